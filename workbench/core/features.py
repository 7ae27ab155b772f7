"""The face's own frame, and the channels that the stages read in it."""

import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeVar, cast

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.cache import Cache
from workbench.core.errors import WorkbenchError
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity
from workbench.core.stored import stored

T = TypeVar("T")
DIRECTIONS = 8
BRIGHTNESS, REDNESS = DIRECTIONS, DIRECTIONS + 1
CHANNELS = DIRECTIONS + 2
MIRRORED_CHANNELS = (4, 3, 2, 1, 0, 7, 6, 5, BRIGHTNESS, REDNESS)
MAX_FRAME_SIDE = 1024
BAND = 16

_GREY_AND_RED = np.array([[0.299, 0.587, 0.114], [1, -1, 0]], np.float32)
_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_REACH = np.cos(_ANGLES[1])
# Takes (gx, gy, magnitude) to a share of the magnitude that ends at the neighbouring directions.
_SPLIT = (
    np.stack([np.cos(_ANGLES), np.sin(_ANGLES), np.full(DIRECTIONS, -_REACH)], 1) / (1 - _REACH)
).astype(np.float32)


@stored("frame")
@dataclass(frozen=True)
class Frame:
    """A picture of fixed size in which the anchors are level, `span` pixels apart."""

    columns: int
    rows: int
    left_anchor: tuple[float, float]
    span: float
    contrast_window: float = 17.0  # pixels over which the channels' contrast is evened out

    def __post_init__(self) -> None:
        if not all(8 <= side <= MAX_FRAME_SIDE for side in (self.columns, self.rows)):
            raise WorkbenchError(f"a frame's sides are 8 to {MAX_FRAME_SIDE} pixels")

    @property
    def anchors(self) -> Floats:
        x, y = self.left_anchor
        return np.array([[x, y], [x + self.span, y]])


@lru_cache(maxsize=64)
def pooling_matrix(size: int, step: float) -> Floats:
    """(samples, size): means under triangles `step` apart that reach two steps to each side."""
    centres = np.arange(int((size - 1) / step) + 2) * step
    weights = np.maximum(0, 1 - np.abs(np.arange(size) - centres[:, None]) / (2 * step))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), dtype=np.float32)


@lru_cache(maxsize=64)
def _bands(size: int, step: float) -> list[tuple[slice, slice, Floats]]:
    """The pooling matrix is mostly zeros: these are its blocks that are not, with their places."""
    matrix, bands = pooling_matrix(size, step), []
    for first in range(0, len(matrix), BAND):
        samples = slice(first, min(first + BAND, len(matrix)))
        pixels = slice(max(0, int((first - 2) * step)), int((samples.stop + 1) * step) + 1)
        bands.append((samples, pixels, matrix[samples, pixels].copy()))
    return bands


def pool(channels: Floats, step: float) -> Floats:
    """(c, rows, columns) pixels to (c, fewer rows, fewer columns) cells."""
    count, rows, columns = channels.shape
    down, across = _bands(rows, step), _bands(columns, step)
    by_row = np.empty((count, down[-1][0].stop, columns), np.float32)
    for samples, pixels, weights in down:
        np.matmul(weights, channels[:, pixels], out=by_row[:, samples])
    lines = by_row.reshape(-1, columns)
    cells = np.empty((len(lines), across[-1][0].stop), np.float32)
    for samples, pixels, weights in across:
        np.matmul(lines[:, pixels], weights.T, out=cells[:, samples])
    return cells.reshape(count, -1, cells.shape[1])


@lru_cache(maxsize=16)
def _local_mean_factors(size: int, window: float) -> tuple[Floats, Floats]:
    step = window / 3
    down = pooling_matrix(size, step)
    up = np.maximum(0, 1 - np.abs(np.arange(size)[:, None] / step - np.arange(len(down))))
    return down, up.astype(np.float32)


def local_mean(plane: Floats, window: float) -> Floats:
    rows_down, rows_up = _local_mean_factors(plane.shape[0], window)
    columns_down, columns_up = _local_mean_factors(plane.shape[1], window)
    return rows_up @ (rows_down @ plane @ columns_down.T) @ columns_up.T


def make_channels(grey: Floats, red: Floats, seen: Floats | None, window: float) -> Floats:
    """(CHANNELS, rows, columns): gradient by direction, brightness and redness.

    All are relative to their surroundings, so lighting matters little; they are 0 where not `seen`.
    """
    gradient = np.zeros((3, *grey.shape), np.float32)
    np.subtract(grey[:, 2:], grey[:, :-2], out=gradient[0, :, 1:-1])
    np.subtract(grey[2:], grey[:-2], out=gradient[1, 1:-1])
    np.sqrt(gradient[0] ** 2 + gradient[1] ** 2, out=gradient[2])
    gain = 1 / (local_mean(gradient[2], window) + (0.15 * float(gradient[2].mean()) + 0.1))
    if seen is not None:
        gain *= seen
    gradient *= gain
    channels = np.empty((CHANNELS, *grey.shape), np.float32)
    directions = channels[:DIRECTIONS].reshape(DIRECTIONS, -1)
    np.matmul(_SPLIT, gradient.reshape(3, -1), out=directions)
    np.maximum(directions, 0, out=directions)
    around = local_mean(grey, window)
    np.multiply(grey - around, 0.25 * gain, out=channels[BRIGHTNESS])
    redness = red / (grey + (0.25 * float(around.mean()) + 1))
    redness -= local_mean(redness, window)
    redness *= 0.15 / (float(np.abs(redness).mean()) + 0.01)
    channels[REDNESS] = redness if seen is None else redness * seen
    return channels


class Features:
    """One face as the stages see it. Positions are frame pixels; results are kept for reuse."""

    def __init__(
        self, pyramid: Pyramid, frame: Frame, anchors: Floats, mirrored: bool = False
    ) -> None:
        self.pyramid = pyramid
        self.frame = frame
        self.anchors = anchors  # in the image
        self.to_image = Similarity.between(frame.anchors, anchors, mirrored=mirrored)
        self._pooled: dict[float, Floats] = {}
        self.latest_maps: dict[Hashable, tuple[Ints, Floats]] = {}  # see `FitContext.by_window`
        self._others = Cache[Hashable, Any](np.inf)

    @property
    def photo(self) -> Pyramid | None:
        """The pyramid, unless these features show it changed."""
        return self.pyramid

    def at(self, frame: Frame, anchors: Floats) -> "Features":
        """The features of another frame, whose anchors lie at these positions of the image."""
        return Features(self.pyramid, frame, anchors, self.to_image.mirrored)

    def within(self, frame: Frame, anchors: Floats) -> "Features":
        """The same for anchors at these positions of this frame; kept for reuse."""
        key = (frame, anchors.tobytes())
        return cast(
            Features, self._others.obtain(key, lambda: self.at(frame, self.to_image(anchors)))
        )

    def remember(self, key: Hashable, make: Callable[["Features"], T]) -> T:
        """For what does not depend on where this frame lies: all frames on the photo share it."""
        mirrored = self.to_image.mirrored
        return self.pyramid.remember(
            (key, mirrored), lambda twin: make(Features(twin, self.frame, self.anchors, mirrored))
        )

    def forget_others(self) -> None:
        """Free what `within` has kept."""
        self._others.clear()

    def in_image(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Where the pixels for frame positions are read."""
        return self.to_image.move(x, y)

    def _grid(self) -> tuple[Floats, Floats]:
        x = np.arange(self.frame.columns, dtype=np.float32)
        return self.in_image(x, np.arange(self.frame.rows, dtype=np.float32)[:, None])

    def colours(self, positions: Floats, step: float = 1.0) -> Floats:
        """(3, ...) red, green and blue at (..., 2) positions that are about `step` apart."""
        x, y = self.in_image(*np.moveaxis(positions.astype(np.float32), -1, 0))
        return self.pyramid.sample(x, y, step * self.to_image.scale)

    def picture(self) -> Floats:
        """The frame's (rows, columns, 3) colours."""
        return np.moveaxis(self.pyramid.sample(*self._grid(), self.to_image.scale), 0, -1)

    def greys(self, positions: Floats, step: float = 1.0) -> Floats:
        """(...) grey values at (..., 2) positions that are about `step` apart."""
        x, y = self.in_image(*np.moveaxis(positions.astype(np.float32), -1, 0))
        return np.asarray(
            self.pyramid.sample(x, y, step * self.to_image.scale, _GREY_AND_RED[:1])[0]
        )

    def planes(self) -> tuple[Floats, Floats, Floats | None]:
        """The frame's grey values, its red minus green, and which pixels lie on the image."""
        x, y = self._grid()
        grey, red = self.pyramid.sample(x, y, self.to_image.scale, _GREY_AND_RED)
        rows, columns = self.pyramid.image.shape[:2]
        seen = (x > -0.5) & (x < columns - 0.5) & (y > -0.5) & (y < rows - 0.5)
        return grey, red, None if seen.all() else seen.astype(np.float32)

    @cached_property
    def channels(self) -> Floats:
        return make_channels(*self.planes(), self.frame.contrast_window)

    def pooled(self, step: float) -> Floats:
        """(rows, columns, CHANNELS) cells two steps wide; cell (r, c) is at (c, r) * step."""
        if step not in self._pooled:
            cells = pool(self.channels, step)
            np.sqrt(cells[:DIRECTIONS], out=cells[:DIRECTIONS])
            self._pooled[step] = np.ascontiguousarray(cells.transpose(1, 2, 0))
        return self._pooled[step]

    def cells(self, positions: Floats, step: float) -> Floats:
        """(..., CHANNELS) cells centred on (..., 2) positions, interpolated."""
        pooled = self.pooled(step)
        rows, columns = pooled.shape[:2]
        place = np.multiply(positions.reshape(-1, 2).T, 1 / step, dtype=np.float32, order="C")
        np.maximum(place, 0, out=place)
        np.minimum(place, np.array([[columns - 1.001], [rows - 1.001]], np.float32), out=place)
        corner = np.floor(place)
        shares = np.empty((2, *place.shape), np.float32)  # (near or far side, x or y, positions)
        np.subtract(1, np.subtract(place, corner, out=shares[1]), out=shares[0])
        weights = (shares[:, None, 1] * shares[None, :, 0]).reshape(4, -1)
        at = (corner[1] * columns + corner[0]).astype(np.intp)
        corners = pooled.reshape(-1, CHANNELS).take(
            at + np.array([[0], [1], [columns], [columns + 1]]), axis=0
        )
        return np.asarray(np.einsum("kn,knc->nc", weights, corners)).reshape(
            *positions.shape[:-1], CHANNELS
        )


class WarpedFeatures(Features):
    """Features whose `in_image` bends the photo, which frames laid on them must then do too."""

    photo = None

    def at(self, frame: Frame, anchors: Floats) -> Features:
        return _Nested(self, frame, anchors)

    def remember(self, key: Hashable, make: Callable[[Features], T]) -> T:
        return cast(T, self._others.obtain(key, lambda: make(self)))


class _Nested(WarpedFeatures):
    def __init__(self, outer: Features, frame: Frame, anchors: Floats) -> None:
        super().__init__(outer.pyramid, frame, anchors)
        # A weak reference, so that the outer features are freed as soon as their fit is done.
        self._outer = weakref.proxy(outer)
        self._to_outer = self.to_image.then(outer.to_image.inverse)

    def at(self, frame: Frame, anchors: Floats) -> Features:
        return cast(Features, self._outer.at(frame, anchors))

    def in_image(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        moved: tuple[Floats, Floats] = self._outer.in_image(*self._to_outer.move(x, y))
        return moved
