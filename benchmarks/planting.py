"""Puts mistakes of the four kinds into correct labels."""

from dataclasses import replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.labels import LabelSet
from workbench.core.scheme import Scheme
from workbench.evaluation.metrics import span
from workbench.evaluation.mistakes.diagnosis import Kind

FAR_OFF = (0.15, 0.5)  # of the anchor distance


def plant_mistakes(
    labels: LabelSet, share: float, random: np.random.Generator
) -> tuple[LabelSet, dict[int, Kind]]:
    """The spoilt labels, and the kind of mistake for each spoilt face, by its place in the set."""
    paths, faces = zip(*labels.faces(), strict=True)
    scheme = labels.scheme
    kinds = [kind for kind in Kind if scheme.mirror or kind is not Kind.SWAPPED]
    rows = random.choice(len(faces), max(1, round(share * len(faces))), replace=False)
    first = random.integers(len(kinds))
    planted = {int(row): kinds[(first + turn) % len(kinds)] for turn, row in enumerate(rows)}
    spoilt = list(faces)
    for row, kind in planted.items():
        if kind is Kind.OTHER_PHOTO:
            others = [other for other, path in enumerate(paths) if path != paths[row]]
            points = faces[random.choice(others)].points
        else:
            points = _SPOILERS[kind](faces[row].points.copy(), scheme, random)
        spoilt[row] = replace(faces[row], points=points)
    queue = iter(spoilt)
    images = [replace(im, faces=tuple(next(queue) for _ in im.faces)) for im in labels.images]
    return LabelSet(scheme, tuple(images)), planted


def _swap_sides(points: Floats, scheme: Scheme, random: np.random.Generator) -> Floats:
    """Of the whole face, or as often of one contour and its twin."""
    twins = np.array(scheme.mirror)
    if random.random() < 0.5:
        return points[twins]
    sided = [list(line) for line in scheme.contours.values() if list(twins[[*line]]) != [*line]]
    line = sided[random.integers(len(sided))]
    both = np.union1d(line, twins[line])
    points[both] = points[twins[both]]
    return points


def _disorder(points: Floats, scheme: Scheme, random: np.random.Generator) -> Floats:
    """Two to four neighbours on a contour, in reverse."""
    contours = list(scheme.contours.values())
    line = list(dict.fromkeys(contours[random.integers(len(contours))]))
    count = min(random.integers(2, 5), len(line))
    start = random.integers(len(line) - count + 1)
    run = line[start : start + count]
    points[run] = points[run[::-1]]
    return points


def _move_one(points: Floats, scheme: Scheme, random: np.random.Generator) -> Floats:
    distance = random.uniform(*FAR_OFF) * span(scheme.anchors_of(points))
    angle = random.uniform(0, 2 * np.pi)
    points[random.integers(len(points))] += distance * np.array([np.cos(angle), np.sin(angle)])
    return points


_SPOILERS = {Kind.SWAPPED: _swap_sides, Kind.ORDER: _disorder, Kind.FAR: _move_one}
