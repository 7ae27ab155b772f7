"""Which points of a scheme the measures of the face literature are made of."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import lengths


@dataclass(frozen=True)
class _Layout:
    anchors: tuple[tuple[int, ...], tuple[int, ...]]
    eye_corners: tuple[int, int, int, int]  # from left to right
    # The four ends of the brows, nose tip, nostrils, mouth corners, top and bottom of the lips.
    others: tuple[int, ...]


# By the number of points: a scheme keeps its layout under any name.
_LAYOUTS = {
    20: _Layout(((0,), (1,)), (9, 10, 11, 12), (4, 5, 6, 7, 14, 15, 16, 2, 3, 17, 18)),
    58: _Layout(
        (tuple(range(21, 29)), tuple(range(13, 21))),
        (21, 25, 17, 13),
        (38, 34, 29, 33, 52, 51, 53, 39, 43, 41, 45),
    ),
    68: _Layout(
        (tuple(range(36, 42)), tuple(range(42, 48))),
        (36, 39, 42, 45),
        (17, 21, 22, 26, 30, 32, 34, 48, 54, 51, 57),
    ),
    189: _Layout(((0,), (1,)), (18, 22, 23, 27), (71, 76, 77, 82, 55, 65, 70, 87, 93, 90, 106)),
}


def me17_groups(scheme: Scheme) -> list[tuple[int, ...]] | None:
    """The groups of points whose centres are BioID's 17 inner points, or the nearest to them."""
    layout = _layout_of(scheme)
    if layout is None:
        return None
    return [*layout.anchors, *((index,) for index in layout.eye_corners + layout.others)]


def outer_eye_corners(scheme: Scheme, mean_shape: Floats) -> tuple[int, int] | None:
    """In an unknown face scheme whose anchors outline the eyes, their points furthest apart."""
    if layout := _layout_of(scheme):
        return layout.eye_corners[0], layout.eye_corners[-1]
    left, right = (list(group) for group in scheme.anchors)
    if not scheme.face or min(len(left), len(right)) < 2:
        return None
    apart = lengths(mean_shape[left, None] - mean_shape[None, right])
    row, column = np.unravel_index(apart.argmax(), apart.shape)
    return left[row], right[column]


def _layout_of(scheme: Scheme) -> _Layout | None:
    layout = _LAYOUTS.get(scheme.size)
    anchors = tuple(tuple(sorted(group)) for group in scheme.anchors)
    return layout if layout and scheme.face and layout.anchors == anchors else None
