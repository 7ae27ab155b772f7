"""Turning a trace's maps into coloured pictures that lie exactly on the photo."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
from PySide6.QtGui import QImage

from workbench.core.arrays import Floats, Image
from workbench.core.fitting.fit import Maps
from workbench.ui.drawing.photo import to_qimage

COLOUR_MAPS = ("inferno", "viridis", "magma", "cividis")
LOG_DECADES = 4
WIDEST_LOCAL = 25  # cells; a wider map covers the whole face
# The colour levels between which a map goes from clear to solid. Wide maps have broad peaks, which
# all together would hide the eyes and the mouth.
SOLID, FADED, PEAKS_ONLY = (-2, -1), (16, 128), (70, 260)


@dataclass(frozen=True, eq=False)
class Heat:
    """Maps of one grid joined into one picture, each scaled from its lowest to its highest."""

    shares: Floats  # (rows, columns), 0 to 1; -1 where no map reaches
    to_image: Floats  # (2, 3)


def is_wide(maps: Maps) -> bool:
    return maps.values.shape[2] > WIDEST_LOCAL or maps.indices is None


def spread(maps: Maps) -> float:
    """The standard deviation of one map of chances, in image pixels."""
    (weights,), cells = maps.values.reshape(1, -1), np.indices(maps.values.shape[1:]).reshape(2, -1)
    variance = np.trace(np.cov(cells, aweights=weights, bias=True)) / 2
    return float(np.sqrt(variance) * np.linalg.norm(maps.to_image[0, :, 0]))


def of_points(maps: Maps, points: list[int]) -> Maps | None:
    """The maps that belong to `points`, if there are any."""
    if maps.indices is None:
        return None
    chosen = np.flatnonzero(np.isin(maps.indices, points))
    if not len(chosen):
        return None
    return Maps(maps.values[chosen], maps.to_image[chosen], maps.indices[chosen])


def shares_of_range(values: Floats) -> Floats:
    """(k, rows, columns) to 0 at each map's lowest cell and 1 at its highest. NaN stays."""
    low = np.fmin.reduce(values, axis=(1, 2), keepdims=True)
    high = np.fmax.reduce(values, axis=(1, 2), keepdims=True)
    return np.asarray((values - low) / np.where(high > low, high - low, 1), np.float32)


def on_log_scale(shares: Floats) -> Floats:
    return np.asarray(1 + np.log10(np.maximum(shares, 10.0**-LOG_DECADES)) / LOG_DECADES)


def peaks(maps: Maps, lowest: bool = False) -> Floats:
    """(k, 2): where in the image each map has its highest cell."""
    flat = maps.values.reshape(len(maps.values), -1)
    best = flat.argmin(axis=1) if lowest else flat.argmax(axis=1)
    rows, columns = np.divmod(best, maps.values.shape[2])
    cells = np.stack([columns, rows, np.ones_like(rows)], axis=1)
    return np.asarray(np.einsum("kij,kj->ki", maps.to_image, cells))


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
    return int(inside[best]), float(maps.values[inside[best], rows[best], columns[best]])


def join(maps: Maps, log: bool = False, stretch: bool = True) -> Heat:
    """Where maps overlap the highest wins. They share a step and a direction, as a stage's do."""
    shares = shares_of_range(maps.values) if stretch else maps.values
    if (maps.to_image == maps.to_image[0]).all():
        shares, maps = shares.max(axis=0, keepdims=True), replace(maps, to_image=maps.to_image[:1])
    if log:
        shares = on_log_scale(shares)
    count, rows, columns = shares.shape
    fineness = 9 if count * rows < 100 else 3 if count <= 20 else 2
    axes = maps.to_image[0, :, :2] / fineness
    origins = np.linalg.solve(axes, (maps.to_image[:, :, 2] - maps.to_image[0, :, 2]).T).T
    starts = np.ceil(origins - fineness / 2).astype(int)
    across = _resampler(starts[:, 0] - origins[:, 0], columns, fineness)
    down = _resampler(starts[:, 1] - origins[:, 1], rows, fineness)
    patches = down @ shares @ across.transpose(0, 2, 1)
    corner = starts.min(axis=0)
    starts -= corner
    height, width = patches.shape[1:]
    right, bottom = starts.max(axis=0)
    # Pins far apart can spread the maps widely; each still costs only its own cells.
    sheet = np.full((bottom + height, right + width), -1, np.float32)
    stride = sheet.shape[1]
    patch_cells = (np.arange(height)[:, None] * stride + np.arange(width)).ravel()
    cells = (starts[:, 1] * stride + starts[:, 0])[:, None] + patch_cells
    np.maximum.at(sheet.reshape(-1), cells.ravel(), patches.astype(np.float32).ravel())
    return Heat(sheet, np.column_stack([axes, maps.to_image[0, :, 2] + axes @ corner]))


def _resampler(offsets: Floats, size: int, fineness: int) -> Floats:
    """(k, size * fineness, size): linear interpolation at fine cells that start at `offsets`."""
    places = np.clip((offsets[:, None] + np.arange(size * fineness)) / fineness, 0, size - 1)
    distances = np.abs(places.astype(np.float32)[:, :, None] - np.arange(size, dtype=np.float32))
    return np.asarray(np.maximum(1 - distances, 0))


@cache
def colour_table(name: str) -> Image:
    """(256, 3). "grey" or one of COLOUR_MAPS."""
    ramp = np.arange(256, dtype=np.uint8)[:, None]
    if name == "grey":
        return np.repeat(ramp, 3, axis=1)
    blue_first = cv2.applyColorMap(ramp, getattr(cv2, f"COLORMAP_{name.upper()}"))
    return np.asarray(blue_first[:, 0, ::-1], np.uint8)


def coloured(shares: Floats, colours: str, fade: tuple[int, int] = SOLID) -> QImage:
    """Shares (rows, columns) as a picture, clear where they are negative or NaN."""
    levels = np.where(shares >= 0, shares * 254 + 1.5, 0).astype(np.uint8)
    rgba = _rgba_table(colours, fade).take(levels)
    return to_qimage(rgba.view(np.uint8).reshape(*shares.shape, 4))


@cache
def _rgba_table(colours: str, fade: tuple[int, int]) -> np.typing.NDArray[np.uint32]:
    alpha = np.interp(np.arange(256), fade, (0, 255))
    alpha[0] = 0
    return np.column_stack([colour_table(colours), alpha]).astype(np.uint8).view(np.uint32)[:, 0]
