"""Colour spaces that a file states without an ICC profile, and the way from them to sRGB."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from workbench.core.arrays import Array, Floats, Image

Primaries = tuple[float, ...]  # x and y of white, red, green and blue
Curve = Literal["sRGB", "PQ", "HLG"] | float  # or a gamma

_D65 = (0.3127, 0.3290)
_BT709 = (*_D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
_BT2020 = (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046)
_P3 = (0.680, 0.320, 0.265, 0.690, 0.150, 0.060)
# By their codes in ITU-T H.273. Television's other primaries and curves are shown as sRGB.
_PRIMARIES = {1: _BT709, 9: _BT2020, 11: (0.314, 0.351, *_P3), 12: (*_D65, *_P3)}
_CURVES: dict[int, Curve] = {8: 1.0, 16: "PQ", 17: 2.6, 18: "HLG"}
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
_BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)

HDR_WHITE = 203  # cd/m², as in ITU-R BT.2408
HLG_PEAK, HLG_GAMMA = 1000, 1.2  # of the reference display
KNEE, BRIGHTEST = 0.75, 8  # in whites: HDR between the two is compressed into what is left
_STEPS = 2**16 - 1
_BATCH = 2**14  # pixels, which stay in the processor's cache


@dataclass(frozen=True)
class ColourSpace:
    primaries: Primaries = _BT709
    curve: Curve = "sRGB"

    @staticmethod
    def coded(primaries: int, curve: int) -> "ColourSpace":
        """By the codes of H.273, which clips, HEIC's `nclx` and PNG's `cICP` share."""
        usual = _BT2020 if _CURVES.get(curve) in ("PQ", "HLG") else _BT709
        return ColourSpace(_PRIMARIES.get(primaries, usual), _CURVES.get(curve, "sRGB"))

    @staticmethod
    def measured(primaries: Primaries | None, gamma: float | None) -> "ColourSpace":
        """Programs write a gamma of 2.2 where they mean sRGB's curve, and nonsense too."""
        is_own_curve = gamma and 0.5 < gamma < 4 and abs(gamma - 2.2) > 0.05
        xy = np.array(primaries if primaries and len(primaries) == 8 else _BT709).reshape(4, 2)
        has_own_gamut = abs(xy.ravel() - _BT709).max() > 0.002 and _is_around_white(xy)
        return ColourSpace(
            primaries if primaries and has_own_gamut else _BT709,
            gamma if gamma and is_own_curve else "sRGB",
        )

    @property
    def is_srgb(self) -> bool:
        return self == ColourSpace()

    @property
    def is_hdr(self) -> bool:
        return self.curve in ("PQ", "HLG")

    def to_srgb(self, codes: Array) -> Image:
        """From (rows, columns, 3), of uint8 or uint16 that use their whole range."""
        light_of, matrix, level_of = _tables(self, np.iinfo(codes.dtype).max)
        pixels = codes.reshape(-1, 3)
        levels = np.empty(pixels.shape, np.uint8)
        for start in range(0, len(pixels), _BATCH):
            light = light_of.take(pixels[start : start + _BATCH])
            if self.curve == "HLG":
                light *= ((light @ _BT2020_LUMINANCE) ** (HLG_GAMMA - 1))[:, None]
            steps = (light @ matrix + 0.5).astype(np.intp)
            level_of.take(steps, out=levels[start : start + _BATCH], mode="clip")
        return levels.reshape(codes.shape)


ADOBE_RGB = ColourSpace((*_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06), 563 / 256)


@lru_cache(maxsize=8)
def _tables(space: ColourSpace, top_code: int) -> tuple[Floats, Floats, Image]:
    """Each code's light; from that to steps of light in sRGB's primaries; each step's level."""
    light = _light(np.linspace(0, 1, top_code + 1), space.curve)
    white = {"PQ": HDR_WHITE / 10_000, "HLG": HDR_WHITE / HLG_PEAK}.get(str(space.curve), 1)
    top = BRIGHTEST if space.is_hdr else 1
    matrix = np.linalg.solve(_to_cones(_BT709), _to_cones(space.primaries)) * _STEPS / top / white
    shown = np.linspace(0, top, _STEPS + 1)
    if space.is_hdr:
        over = np.maximum(shown - KNEE, 0)
        shown = np.minimum(shown, KNEE) + over / (1 + over / (1 - KNEE))
    levels = np.where(shown < 0.0031308, 12.92 * shown, 1.055 * shown ** (1 / 2.4) - 0.055)
    return (
        light.astype(np.float32),
        matrix.T.astype(np.float32, order="C"),
        np.rint(255 * levels).astype(np.uint8),
    )


def _light(signal: Floats, curve: Curve) -> Floats:
    """From 0 to 1. PQ and HLG are those of ITU-R BT.2100."""
    if curve == "PQ":
        root = signal ** (32 / 2523)
        signal = (root - 107 / 128).clip(0) / (2413 / 128 - 2392 / 128 * root)
        return np.asarray(signal ** (8192 / 1305))
    if curve == "HLG":
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(signal <= 0.5, signal**2 / 3, bright)
    if curve == "sRGB":
        return np.where(signal < 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return signal**curve


def _to_cones(primaries: Primaries) -> Floats:
    """From linear RGB to Bradford's cone responses, relative to those of white."""
    x, y = np.reshape(primaries, (4, 2)).T
    cones = _BRADFORD @ np.array([x, y, 1 - x - y])
    relative: Floats = cones[:, 1:] / cones[:, :1]
    return relative * np.linalg.solve(relative, np.ones(3))


def _is_around_white(xy: Floats) -> bool:
    """Whether red, green and blue surround a white that lies where whites do."""
    spokes = (xy[1:] - xy[0]) @ [1, 1j]
    return bool(
        (spokes.conj() * np.roll(spokes, -1)).imag.min() > 0 and abs(xy[0] - 0.33).max() < 0.15
    )
