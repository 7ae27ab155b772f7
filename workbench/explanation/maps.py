"""Reading a trace's maps: whose they are, where they peak, and what they hold at a place."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.fitting.fit import FUSED_MAPS, Maps
from workbench.core.shape.geometry import peak_cells

VOTING, RESPONSE, FUSED = FUSED_MAPS
RESIDUAL, COST = "residual", "cost"
WIDEST_LOCAL = 25  # cells; a wider map covers the whole face


def is_wide(maps: Maps) -> bool:
    return maps.values.shape[2] > WIDEST_LOCAL or maps.indices is None


def of_points(maps: Maps, points: list[int]) -> Maps | None:
    """The maps that belong to `points`, if there are any."""
    if maps.indices is None:
        return None
    chosen = np.flatnonzero(np.isin(maps.indices, points))
    if not len(chosen):
        return None
    return Maps(maps.values[chosen], maps.to_image[chosen], maps.indices[chosen])


def of_point(maps: Maps, point: int) -> Maps | None:
    """A single map of the point, if it has any."""
    own = of_points(maps, [point])
    return own and Maps(own.values[:1], own.to_image[:1], np.array([point]))


def shares_of_range(values: Floats) -> Floats:
    """(k, rows, columns) to 0 at each map's lowest cell and 1 at its highest. NaN stays."""
    low = np.fmin.reduce(values, axis=(1, 2), keepdims=True)
    high = np.fmax.reduce(values, axis=(1, 2), keepdims=True)
    shares = np.asarray(values - low, np.float32)
    shares /= np.where(high > low, high - low, 1).astype(np.float32)
    return shares


def peaks(maps: Maps, lowest: bool = False) -> Floats:
    """(k, 2): where in the image each map peaks, by a parabola through its highest cell."""
    return from_cells(maps, peak_cells(-maps.values if lowest else maps.values))


def from_cells(maps: Maps, cells: Floats) -> Floats:
    """(k, 2) of (column, row), one for each map or any number for a single map, to the image."""
    return np.asarray((maps.to_image[:, :, :2] @ cells[..., None])[..., 0] + maps.to_image[:, :, 2])


def to_cells(maps: Maps, points: Floats) -> Floats:
    """Image points, one for each map (k, 2) or one for all (2,), to (k, 2) of (column, row)."""
    offsets = points - maps.to_image[:, :, 2]
    return np.asarray(np.linalg.solve(maps.to_image[:, :, :2], offsets[:, :, None])[:, :, 0])


def value_at(maps: Maps, point: Floats) -> tuple[int, float] | None:
    """Which of the maps is strongest at an image point, and the value of its cell there."""
    cells = np.rint(to_cells(maps, point)).astype(int)
    inside = np.flatnonzero(((cells >= 0) & (cells < maps.values.shape[:0:-1])).all(axis=1))
    if not len(inside):
        return None
    columns, rows = cells[inside].T
    best = shares_of_range(maps.values[inside])[np.arange(len(inside)), rows, columns].argmax()
    value = float(maps.values[inside[best], rows[best], columns[best]])
    return None if np.isnan(value) else (int(inside[best]), value)
