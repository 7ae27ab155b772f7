"""Checks of the anchors and pins that a fit is given."""

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import lengths

MIN_ANCHOR_DISTANCE = 2.0
FARTHEST_PIN = 1e7


def numbers(value: ArrayLike | None) -> Floats:
    try:
        return np.array(value, dtype=np.float64)
    except (TypeError, ValueError):
        return np.empty(0)


def checked_pin(index: int, position: ArrayLike) -> Floats:
    pin = numbers(position)
    if pin.shape != (2,) or not (np.abs(pin) < FARTHEST_PIN).all():
        raise WorkbenchError(f"the pin of point {index} is not a position (x, y): {position!r}")
    return pin


def anchor_fault(
    anchors: Floats, pyramid: Pyramid, least: float = MIN_ANCHOR_DISTANCE
) -> str | None:
    """Why these anchors cannot start a fit, if they cannot."""
    if anchors.shape != (2, 2) or not np.isfinite(anchors).all():
        return "the anchors are two positions (x, y), the left one first"
    if lengths(anchors[1] - anchors[0]) < least:
        return f"the anchors coincide: put them at least {least:g} pixels apart"
    rows, columns = pyramid.image.shape[:2]
    off = ((anchors < -0.5) | (anchors > [columns - 0.5, rows - 0.5])).any(axis=1)
    # One anchor may be just out of the picture, as for a face that the edge cuts in half.
    reach = lengths(anchors - np.clip(anchors, 0, [columns - 1, rows - 1])).max()
    if off.all() or reach > max(rows, columns) / 4:
        return f"the anchors lie off the image, which is {columns}×{rows} pixels"
    return None
