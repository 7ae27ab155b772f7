"""Roughly where a scheme's points lie, for diagrams. A scheme itself does not say."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from workbench.controller.session import Session
from workbench.core.arrays import Floats
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import carried
from workbench.io.schemes import bundled_schemes, load_scheme, typical_shape

MOST_PHOTOS = 200
ROW_LENGTH = 6


@dataclass(frozen=True, eq=False)
class Sketch:
    points: Floats  # (n, 2), all finite
    is_lifelike: bool  # otherwise it shows only how the points are joined


def example_shapes(session: Session) -> Iterator[Floats]:
    """Shapes of the project's scheme: the model's mean, then the current face, then others."""
    document = session.document
    if model := session.models.model:
        yield model.shape.mean
    if face := session.cursor.face:
        yield face.points
    labelled = (image for image, entry in document.entries.items() if entry.statuses)
    for image in islice(labelled, MOST_PHOTOS):
        yield from (face.points for face in document.labels(image).faces)


def sketch_of(scheme: Scheme, examples: Iterable[Floats] = ()) -> Sketch:
    """Each example is (n, 2), and may lack points."""
    if scheme.name in bundled_schemes() and scheme.has_points_of(load_scheme(scheme.name)):
        return Sketch(typical_shape(scheme.name), True)
    points = _pieced_together(examples, scheme.size)
    unknown = np.isnan(points[:, 0])
    if 2 * unknown.sum() >= scheme.size:
        return Sketch(_schematic(scheme), False)
    # What no example shows waits in a row below.
    low, high = points[~unknown].min(axis=0), points[~unknown].max(axis=0)
    points[unknown, 0] = np.linspace(low[0], high[0], unknown.sum() + 2)[1:-1]
    points[unknown, 1] = high[1] + 0.15 * (high - low).max()
    return Sketch(points, True)


def _pieced_together(examples: Iterable[Floats], size: int) -> Floats:
    points = np.full((size, 2), np.nan)
    for example in examples:
        has, offers = ~np.isnan(points[:, 0]), ~np.isnan(example[:, 0])
        if (shared := has & offers).sum() >= 2:
            points[~has] = carried(example[~has], example[shared], points[shared])
        elif offers.sum() > has.sum():
            points = example.copy()
        if not np.isnan(points).any():
            break
    return points


def _schematic(scheme: Scheme) -> Floats:
    """Each contour is a ring or an arch in a cell of its own, and other points stand in rows."""
    cells: list[tuple[list[int], Floats]] = []
    loose = dict.fromkeys(range(scheme.size))
    for contour in scheme.contours.values():
        if own := [index for index in dict.fromkeys(contour) if index in loose]:
            is_closed = contour[0] == contour[-1]
            turns = np.linspace(0, np.pi * (1 + is_closed), len(own), endpoint=not is_closed)
            cells.append((own, -0.38 * np.column_stack([np.cos(turns), np.sin(turns)])))
            for index in own:
                del loose[index]
    rest = list(loose)
    for start in range(0, len(rest), ROW_LENGTH):
        own = rest[start : start + ROW_LENGTH]
        cells.append((own, np.linspace([-0.38, 0], [0.38, 0], len(own))))
    points, columns = np.zeros((scheme.size, 2)), math.isqrt(len(cells))
    for number, (own, layout) in enumerate(cells):
        points[own] = layout + divmod(number, columns)[::-1]
    return points
