"""Which scheme a file's points belong to, and which point is which."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scheme import MAX_POINTS, Scheme
from workbench.core.shape.geometry import Similarity, radius
from workbench.io.folders import natural_key
from workbench.io.formats.base import Points
from workbench.io.formats.values import edges_of, point_count, unnamed_scheme
from workbench.io.schemes import bundled_schemes, load_scheme, typical_shape
from workbench.io.text import quoted

# How like a bundled scheme's typical shape the points must be, from 0 to 1. Many schemes have a
# dozen or twenty points. The larger counts are telling, and must allow for turned heads.
_FEW_POINTS = 20
_LIKENESS_OF_FEW, _LIKENESS_OF_MANY = 0.97, 0.7


def in_scheme(labels: LabelSet, scheme: Scheme, points: Points = Points.IN_ORDER) -> LabelSet:
    """The same labels in the order of `scheme`, matched by name where the names agree."""
    if points is Points.ANCHORS_ONLY and scheme.size != labels.scheme.size:
        return _anchors_alone(labels, scheme)
    places = _places(labels.scheme.names, scheme, points)
    if places is not None:
        return rearranged(labels, scheme, places)
    unknown = [name for name in labels.scheme.names if name not in scheme.names]
    if 0 < len(unknown) < labels.scheme.size and not unknown[0].isdecimal():
        raise WorkbenchError(f"the scheme {scheme.name} has no point named {quoted(unknown[0])}")
    raise WorkbenchError(
        f"has {labels.scheme.size} points, but the scheme {scheme.name} has {scheme.size}"
    )


def in_likely_scheme(labels: LabelSet, path: Path, points: Points) -> LabelSet:
    """The file's stated scheme, else a `scheme.toml` beside it, a bundled one, or its own."""
    own = labels.scheme
    if own.has_anchors:
        return labels
    beside = (path if path.is_dir() else path.parent) / "scheme.toml"
    if beside.is_file():
        scheme = load_scheme(beside)
        places = _places(own.names, scheme, points)
        if places is not None:
            return rearranged(labels, scheme, places)
    if own.name:
        return labels
    numbers = _numbers(own.names)
    if not numbers:
        return LabelSet(replace(own, name=path.stem), labels.images)
    for scheme in map(load_scheme, bundled_schemes()):
        places = _places(own.names, scheme, points)
        if places is not None and scheme.size - 1 in places and _shares_edges(own, scheme, places):
            candidate = rearranged(labels, scheme, places)
            if _has_typical_shape(candidate):
                return candidate
    if points is Points.BY_NAME and max(numbers) < MAX_POINTS:
        names = map(str, range(min(*numbers, 1), max(numbers) + 1))
        return in_scheme(labels, Scheme(path.stem, tuple(names)), points)
    return LabelSet(replace(own, name=path.stem), labels.images)


def united(parts: Sequence[LabelSet], points: Points = Points.IN_ORDER) -> LabelSet:
    """One set from several whose points are matched by name; an image's faces come together."""
    schemes: dict[tuple[str, ...], Scheme] = {}
    for part in sorted(parts, key=lambda part: not part.scheme.name):
        schemes.setdefault(part.scheme.names, part.scheme)
    scheme = next(iter(schemes.values()))
    if not scheme.name or any(_places(names, scheme, Points.BY_NAME) is None for names in schemes):
        names = _united_names(schemes)
        if points is Points.BY_NAME and _is_series(names):
            names = tuple(sorted(names, key=natural_key))
        scheme = schemes.get(names) or unnamed_scheme(names)
    places = {names: _places(names, scheme, Points.BY_NAME) or [] for names in schemes}
    images, faces = dict[Path, LabelledImage](), dict[Path, list[Face]]()
    for part in parts:
        for image in rearranged(part, scheme, places[part.scheme.names]).images:
            images.setdefault(image.path, image)
            faces.setdefault(image.path, []).extend(image.faces)
    return LabelSet(scheme, tuple(replace(images[at], faces=tuple(faces[at])) for at in images))


def rearranged(labels: LabelSet, scheme: Scheme, places: Sequence[int]) -> LabelSet:
    """Point i goes to `places[i]`; the other points of `scheme` are missing."""
    if list(places) == list(range(scheme.size)):
        return LabelSet(scheme, labels.images)
    origins = {place: index for index, place in enumerate(places)}
    order = [origins.get(place) for place in range(scheme.size)]
    renumbered = labels.with_faces(lambda face: face.renumbered(order, Source.IMPORT))
    return LabelSet(scheme, renumbered.images)


def _anchors_alone(labels: LabelSet, scheme: Scheme) -> LabelSet:
    blank = Face.of(np.full((scheme.size, 2), np.nan), Source.MODEL, Status.UNFITTED)
    anchored = labels.with_faces(lambda eyes: replace(blank, anchors=eyes.points))
    return LabelSet(scheme, anchored.images)


def _places(names: Sequence[str], scheme: Scheme, points: Points) -> list[int] | None:
    if tuple(names) == scheme.names or not names:
        return list(range(len(names)))
    numbers = _numbers(names)
    if numbers and points is not Points.BY_NAME and len(names) != scheme.size:
        return None
    for spelling in (str, _plain):
        index = {spelling(name): place for place, name in enumerate(scheme.names)}
        places = [index[spelling(name)] for name in names if spelling(name) in index]
        if len(set(places)) == len(names):
            return places
    if numbers:
        first = 1 if max(numbers) == scheme.size and min(numbers) > 0 else 0
        if max(numbers) - first < scheme.size:
            return [number - first for number in numbers]
    return list(range(scheme.size)) if len(names) == scheme.size and not places else None


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.strip().casefold())


def _numbers(names: Sequence[str]) -> list[int]:
    """Empty unless every name is a number of its own."""
    numbers = [int(name) for name in names if name.isdecimal() and len(name) < 9]
    return numbers if len(set(numbers)) == len(names) else []


def _is_series(names: Iterable[str]) -> bool:
    """Such as p1, p2, p10."""
    return len({name.rstrip("0123456789") for name in names}) == 1


def _united_names(lists: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """Each list keeps its order, as far as the longer ones allow."""
    names: list[str] = []
    for own in sorted(lists, key=len, reverse=True):
        known = set(names)
        point_count(len(known.union(own)))
        for place, name in enumerate(own):
            if name not in known:
                names.insert(names.index(own[place - 1]) + 1 if place else 0, name)
    return tuple(names)


def _shares_edges(own: Scheme, known: Scheme, places: Sequence[int]) -> bool:
    edges = [{places[start], places[end]} for start, end in edges_of(own)]
    known_edges = {frozenset(edge) for edge in edges_of(known)}
    return 2 * sum(edge in known_edges for edge in edges) >= len(edges)


def _has_typical_shape(labels: LabelSet) -> bool:
    """Up to position, size, rotation and reflection, in the median of the first faces."""
    typical = typical_shape(labels.scheme.name)
    likeness = []
    for _, face in islice(labels.faces(), 20):
        placed = ~face.missing
        if 2 * placed.sum() > len(placed):
            shape, known = face.points[placed], typical[placed]
            scale = max(Similarity.between(side, shape).scale for side in (known, known * [-1, 1]))
            likeness.append(scale * radius(known) / (radius(shape) or 1))
    if labels.scheme.size <= _FEW_POINTS:
        return bool(likeness and np.median(likeness) > _LIKENESS_OF_FEW)
    return bool(not likeness or np.median(likeness) > _LIKENESS_OF_MANY)
