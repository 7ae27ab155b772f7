"""Turning a trace's maps into coloured pictures that lie exactly on the photo."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from contourpy import contour_generator
from PySide6.QtGui import QImage

from workbench.core.arrays import Floats, Image
from workbench.core.fitting.fit import Maps
from workbench.explanation.maps import from_cells, shares_of_range
from workbench.ui.drawing.photo import to_qimage

COLOUR_MAPS = ("inferno", "viridis", "magma", "cividis")
LOG_DECADES = 4
# The colour levels between which a map goes from clear to solid. The broad peaks of
# many maps together would hide the eyes and the mouth.
SOLID, VEILED, FADED, SHEER, PEAKS_ONLY = (-2, -1), (-50, 170), (2, 90), (0, 480), (60, 260)


@dataclass(frozen=True, eq=False)
class Heat:
    """Maps of one grid joined into one picture, each scaled from its lowest to its highest."""

    shares: Floats  # (rows, columns), 0 to 1; -1 where no map reaches
    to_image: Floats  # (2, 3)


def on_log_scale(shares: Floats) -> Floats:
    return np.asarray(1 + np.log10(np.maximum(shares, 10.0**-LOG_DECADES)) / LOG_DECADES)


def low_end(log: bool) -> str:
    """What the darkest colour stands for."""
    return f"{10.0**-LOG_DECADES:g} of the range" if log else "lowest"


def sheets(maps: Maps, log: bool = False, stretch: bool = True) -> list[Heat]:
    """One for all the maps, where the highest wins; or one for each if they are turned apart."""
    shares, places = shares_of_range(maps.values) if stretch else maps.values, maps.to_image
    if (places == places[0]).all():
        shares, places = shares.max(axis=0, keepdims=True), places[:1]
    if log:
        shares = on_log_scale(shares)
    if len(places) == 1:
        return [_refined(shares[0], places[0])]
    if np.abs(places[:, :, :2] - places[0, :, :2]).max() < 1e-6:
        return [_joined(shares, places)]
    return list(map(Heat, shares, places))


def outlines(maps: Maps, share: float) -> list[Floats]:
    """Image polylines (m, 2) along which a single map has this share of its highest value."""
    logs = np.log(np.maximum(maps.values[0] / maps.values.max(), 1e-30))
    lines = contour_generator(z=logs).lines(np.log(share))
    return [from_cells(maps, np.asarray(line)) for line in lines]


def _refined(shares: Floats, to_image: Floats) -> Heat:
    """Each cell's centre keeps its value."""
    fineness = 5 if len(shares) <= 64 else 1
    size, is_known = [fineness * side for side in shares.shape[::-1]], np.isfinite(shares)
    fine = cv2.resize(np.where(is_known, shares, 0).astype(np.float32), size)
    if not is_known.all():
        fine[cv2.resize(is_known.astype(np.float32), size) < 0.5] = -1
    first = (1 / fineness - 1) / 2
    return Heat(
        np.asarray(fine, np.float32),
        to_image @ [[1 / fineness, 0, first], [0, 1 / fineness, first], [0, 0, 1]],
    )


def _joined(shares: Floats, places: Floats) -> Heat:
    """Of grids that share a step and a direction."""
    count, rows, columns = shares.shape
    fineness = 9 if count * rows < 100 else 3 if count <= 20 else 2
    axes = places[0, :, :2] / fineness
    origins = np.linalg.solve(axes, (places[:, :, 2] - places[0, :, 2]).T).T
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
    return Heat(sheet, np.column_stack([axes, places[0, :, 2] + axes @ corner]))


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
    picture = to_qimage(rgba.view(np.uint8).reshape(*shares.shape, 4))
    return picture.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)  # quickest to draw


def pictures(heats: list[Heat], colours: str, fade: tuple[int, int]) -> list[tuple[QImage, Floats]]:
    """Of sheets of one size, each with its transform to the image. They are coloured in one go."""
    whole = coloured(np.concatenate([each.shares for each in heats]), colours, fade)
    rows, columns = heats[0].shares.shape
    return [
        (whole.copy(0, at * rows, columns, rows), each.to_image) for at, each in enumerate(heats)
    ]


@cache
def ramp(colours: str) -> QImage:
    return coloured(np.linspace(0, 1, 128)[None], colours)


@cache
def _rgba_table(colours: str, fade: tuple[int, int]) -> np.typing.NDArray[np.uint32]:
    alpha = np.interp(np.arange(256), fade, (0, 255))
    alpha[0] = 0
    return np.column_stack([colour_table(colours), alpha]).astype(np.uint8).view(np.uint32)[:, 0]
