"""A photo's samples as they are stored, and the two ways to 8 bits: for contrast, or for colour."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image as Pillow
from PIL import ImageCms

from workbench.core.arrays import Array, Floats, Image
from workbench.core.pyramid import brightest
from workbench.io.pixels.colours import ColourSpace

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
Colours = bytes | ColourSpace | None  # an ICC profile, another statement, or none
_PROFILE_KINDS = {"L": "gray", "RGB": "rgb", "CMYK": "cmyk"}
_NO_DATA = 1e30  # and beyond: the largest floats are marks, not measurements
_BRIGHTEST_FLOAT = 16  # past this, floats are counts, and 1 is not their white


@dataclass(frozen=True, eq=False)
class Samples:
    values: Array  # (rows, columns, bands)
    mode: str  # as Pillow names the bands
    alpha: Array | None = None  # (rows, columns)
    bits: int = 16  # that the file gives to whole numbers deeper than 8 bits
    is_premultiplied: bool = False

    def by_range(self) -> Image:
        """Grey or RGB, scaled by the range in use."""
        return self._on_white(self._plain(to_8_bits(self._straight())))

    def in_srgb(self, colours: Colours) -> Image:
        """RGB. Where a file states its colours, a sample means the same whatever the others are."""
        values = self._straight()
        codes = to_8_bits(values) if colours is None else _to_codes(values, self.bits)
        if isinstance(colours, bytes) and self.mode in _PROFILE_KINDS:
            import imagecodecs

            with suppress(imagecodecs.CmsError):  # A photo outlives a broken profile.
                levels = imagecodecs.cms_transform(
                    np.ascontiguousarray(codes[..., 0] if self.mode == "L" else codes),
                    colours,
                    SRGB.tobytes(),
                    colorspace=_PROFILE_KINDS[self.mode],
                    outcolorspace="rgb",
                    outdtype=np.uint8,
                    # The faster tables are too coarse for deep shadows.
                    flags=0 if codes.dtype == np.uint8 else ImageCms.Flags.NOOPTIMIZE,
                )
                return self._on_white(levels)
        space = colours if isinstance(colours, ColourSpace) else ColourSpace()
        if self.mode not in ("L", "RGB"):
            codes = self._plain(to_8_bits(codes))
        codes = np.broadcast_to(codes, (*codes.shape[:2], 3))
        is_ready = space.is_srgb and codes.dtype == np.uint8
        return self._on_white(codes.copy() if is_ready else space.to_srgb(codes))

    def _plain(self, levels: Image) -> Image:
        if self.mode in ("L", "RGB"):
            return levels[..., 0] if self.mode == "L" else levels
        picture = Pillow.frombytes(self.mode, levels.shape[1::-1], levels.tobytes())
        return np.array(picture.convert("RGB"))

    def _opacity(self) -> Floats | None:
        if self.alpha is None or not self.alpha.any():  # Some programs leave a fourth band at 0.
            return None
        alpha = np.nan_to_num(self.alpha.astype(np.float32))
        top = float(alpha.max())
        if self.alpha.dtype.kind == "f":
            full = max(top, 1)
        elif top in (255, 1023, 4095, 16383) and self.values.max() <= top:
            full = top  # Shallow data in a deeper file.
        else:
            full = 255 if self.alpha.dtype == np.uint8 else 2**self.bits - 1
        return (alpha / full).clip(0, 1)

    def _straight(self) -> Array:
        if not self.is_premultiplied or (opacity := self._opacity()) is None:
            return self.values
        values: Array = self.values / np.where(opacity, opacity, 1)[..., None]
        if self.values.dtype.kind == "f":
            return values
        top = min(np.iinfo(self.values.dtype).max, 2 ** max(self.bits, 8) - 1)
        return np.rint(values).clip(max=top).astype(self.values.dtype)

    def _on_white(self, levels: Image) -> Image:
        if (opacity := self._opacity()) is None:
            return levels
        picture, mask = map(Pillow.fromarray, (levels, np.rint(255 * opacity).astype(np.uint8)))
        return np.array(
            Pillow.composite(picture, Pillow.new(picture.mode, picture.size, "white"), mask)
        )


def to_8_bits(samples: Array, fewest_bits: int = 8) -> Image:
    """Whole numbers are scaled by the depth in use (8, 10, 12, ... bits), others by range."""
    if samples.dtype == np.uint8 and fewest_bits == 8:
        return samples
    low, high = _range_of(samples)
    if samples.dtype.kind != "f" and low == 0:
        bits = max(fewest_bits, int(high).bit_length())
        high = 2.0 ** (bits + bits % 2 * (bits > 8)) - 1
    return _scaled(samples, low, high, np.uint8)


def _to_codes(samples: Array, bits: int) -> Array:
    """uint8 or uint16, whose top is the white of the file's depth."""
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype.kind == "u":
        return _scaled(samples, 0, 2**bits - 1, np.uint16)
    if samples.dtype.kind == "f" and _range_of(samples)[1] <= _BRIGHTEST_FLOAT:
        return _scaled(samples, 0, 1, np.uint16)
    return to_8_bits(samples)


def _scaled(samples: Array, low: float, high: float, kind: type[np.uint8 | np.uint16]) -> Array:
    with np.errstate(over="ignore"):
        values = np.nan_to_num(samples.astype(np.float32), copy=False, nan=low)
    values.clip(low, high, out=values)
    values -= low
    values *= np.iinfo(kind).max / ((high - low) or 1)
    return np.rint(values, out=values).astype(kind)


def _range_of(samples: Array) -> tuple[float, float]:
    """From 0 or below, without hot pixels and marks for "no data"."""
    if samples.dtype.kind in "ub":
        return 0, brightest(samples.astype(np.float32))
    known = samples[np.abs(samples) < np.float64(_NO_DATA)].astype(np.float32)
    # A mark, such as -9999, is one value far from all others. A file may have several.
    for _ in range(3):
        low, high = known.min(initial=0), known.max(initial=0)
        rest = known[(known > low) & (known < high)]
        if not rest.size or not (span := np.ptp(rest)):
            break
        has_low = low < 0 and rest.min() - low > span / 10
        has_high = high > 3 * max(rest.max(), span)
        if not (has_low or has_high):
            break
        known = known[~(has_low & (known == low) | has_high & (known == high))]
    return (min(float(known.min()), 0), brightest(known)) if known.size else (0, 0)
