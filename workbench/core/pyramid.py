"""An image with its reductions, so that a face of any size costs the same to sample."""

from collections.abc import Callable, Hashable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from workbench.core.arrays import Array, Floats, Image
from workbench.core.cache import Cache
from workbench.core.errors import WorkbenchError

T = TypeVar("T")

# A level is read with at most this many of its pixels between samples; more would alias.
WIDEST_STEP = 1.5
_RGB = np.eye(3, dtype=np.float32)
# A pyramid remembers one face's features, and its twin what they remember: enough for a drag.
KEPT_RESPONSES = 6
KEPT_READINGS = 12


def as_image(pixels: Array) -> Image:
    """Grey, RGB or RGBA pixels of the usual types as 8-bit grey or RGB."""
    pixels = np.asarray(pixels)
    if pixels.ndim == 3 and pixels.shape[2] in (1, 2):
        pixels = pixels[..., 0]
    is_colour = pixels.ndim == 3 and pixels.shape[2] in (3, 4)
    if not (pixels.ndim == 2 or is_colour) or pixels.size == 0 or pixels.dtype.kind not in "buif":
        raise WorkbenchError(
            f"an image is numbers of shape (rows, columns) or (rows, columns, 3), "
            f"not {pixels.dtype} of shape {pixels.shape}"
        )
    pixels = pixels[..., :3] if is_colour else pixels
    if pixels.dtype == np.uint8:
        return pixels
    values = np.nan_to_num(pixels.astype(np.float32), posinf=0, neginf=0)
    peak = brightest(values)
    white = 1.0 if peak <= 1.5 else max(peak, 255.0)
    return np.asarray(np.clip(values * (255 / white) + 0.5, 0, 255), dtype=np.uint8)


def brightest(values: Array) -> float:
    """The largest value, but for a few hot pixels that outshine all the rest."""
    sample = values.ravel()[:: values.size // 1_000_000 + 1]
    usual, peak = float(np.quantile(sample, 0.999, method="lower")), float(values.max())
    return usual if 0 < 3 * usual < peak else peak


def halve(image: Image) -> Image:
    """Means of 2×2 blocks; an odd last row or column is left out."""
    rows, columns = image.shape[0] // 2 * 2, image.shape[1] // 2 * 2
    pairs = np.add(image[0:rows:2, :columns], image[1:rows:2, :columns], dtype=np.uint16)
    halved = np.empty((rows // 2, columns // 2, *image.shape[2:]), np.uint8)
    for colour in np.ndindex(image.shape[2:]):  # NumPy is slow along an axis of three
        halved[:, :, *colour] = (pairs[:, 0::2, *colour] + pairs[:, 1::2, *colour] + 2) >> 2
    return halved


class Pyramid:
    """An image with its reductions, and what models have read in it.

    Pass one in place of its image to fit the same photo again and again. The image is
    (rows, columns) or (rows, columns, 3): 8-bit, 16-bit, or floats from 0 to 1.
    """

    def __init__(self, image: Array, path: Path | None = None) -> None:
        self.image, self.path = as_image(image), path  # where it was read, if that is known
        self._levels = {0: self.image}
        self._latest = Cache[Hashable, Any]()
        self._readings = Cache[Hashable, Any](KEPT_READINGS)

    @staticmethod
    def of(image: "Array | Pyramid") -> "Pyramid":
        return image if isinstance(image, Pyramid) else Pyramid(image)

    def level_for(self, step: float) -> int:
        """The level to read when samples are `step` image pixels apart."""
        wanted = int(np.ceil(np.log2(max(step / WIDEST_STEP, 1))))
        return min(wanted, int(np.log2(min(self.image.shape[:2]))))

    def level(self, index: int) -> Image:
        if index not in self._levels:
            self._levels[index] = halve(self.level(index - 1))
        return self._levels[index]

    def remember(self, key: Hashable, make: Callable[["Pyramid"], T]) -> T:
        """What `make` gives for this image, reused while the key is among the latest."""
        return cast(T, self._latest.obtain(key, lambda: make(self._twin)))

    def reading(self, key: Hashable, make: Callable[[], T]) -> T:
        """The same for what does not refer to the pyramid, and so can be shared with its twins."""
        return cast(T, self._readings.obtain(key, make))

    @cached_property
    def _twin(self) -> "Pyramid":
        """For what is remembered to refer to: a cycle would keep a large photo alive."""
        twin = Pyramid(self.image)
        twin._levels, twin._latest = self._levels, Cache(KEPT_RESPONSES)
        twin._readings = self._readings
        return twin

    def resampled(self, x: Floats, y: Floats, step: float) -> Floats:
        """(len(y), len(x), 3): as `sample` on an upright grid, one axis at a time."""
        index = self.level_for(step)
        pixels: Array = self.level(index)
        pixels, shrink = pixels.reshape(*pixels.shape[:2], -1), 0.5**index
        for axis, places in enumerate((y, x)):
            places = np.clip(places * shrink + (shrink - 1) / 2, 0, pixels.shape[axis] - 1)
            before = places.astype(np.intp)
            near, far = (pixels.take(at, axis, mode="clip") for at in (before, before + 1))
            shares = (places - before).astype(np.float32)
            # Spelt out for each colour, since NumPy is slow along an axis of three.
            shares = shares[:, None].repeat(near.shape[2], 1) if axis else shares[:, None, None]
            pixels = np.subtract(far, near, dtype=np.float32) * shares + near
        return pixels if pixels.shape[2] == 3 else pixels.repeat(3, axis=2)

    def sample(self, x: Floats, y: Floats, step: float, mix: Floats = _RGB) -> Floats:
        """Bilinear samples at image positions, as (planes, *x.shape); edges repeat outwards.

        Each row of `mix`, (planes, 3), makes one plane from red, green and blue.
        """
        index = self.level_for(step)
        pixels, shrink = self.level(index), 0.5**index
        x = np.clip(x * shrink + (shrink - 1) / 2, 0, pixels.shape[1] - 1)
        y = np.clip(y * shrink + (shrink - 1) / 2, 0, pixels.shape[0] - 1)
        left, top = int(x.min()), int(y.min())
        crop = pixels[top : int(y.max()) + 2, left : int(x.max()) + 2].astype(np.float32)
        if crop.ndim == 3:
            planes = mix @ crop.reshape(-1, 3).T
        else:
            planes = mix.sum(axis=1, keepdims=True) * crop.reshape(1, -1)
        column, row = np.floor(x), np.floor(y)
        right, down = x - column, y - row
        width = crop.shape[1]
        at = ((row - top) * width + (column - left)).astype(np.intp)
        samples = np.empty((len(mix), *x.shape), np.float32)
        # A neighbour past the last row or column has no weight, so any pixel may stand in for it.
        padded = np.zeros(planes.shape[1] + width + 1, np.float32)
        for plane, out in zip(planes, samples, strict=True):
            padded[: len(plane)] = plane
            a, b, c, d = (padded[by:].take(at) for by in (0, 1, width, width + 1))
            a += (b - a) * right
            c += (d - c) * right
            np.add(a, (c - a) * down, out=out)
        return samples
