"""Giving a blend the fine detail that blending takes away, after Tiddeman, Burt and Perrett."""

from collections.abc import Iterator

import cv2
import numpy as np

from workbench.core.arrays import Floats

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
FINEST, COARSEST = 0.5, 0.013  # Gaussians' widths: in pixels, and in widths of the picture
NEIGHBOURHOOD = 4  # in widths of a band
MOST_GAIN = 6.0
ROUNDS = 4  # the bands overlap, so that strengthening one changes the next
FINEST_ROUNDS = 2  # then of the finest alone, into which all the others leak


def _widths(columns: int) -> Floats:
    octaves = max(int(np.log2(COARSEST * columns / FINEST)), 1)
    return FINEST * 2.0 ** np.arange(octaves + 1)


def _bands(grey: Floats) -> Iterator[Floats]:
    """The first is the Laplacian, which holds the differences between neighbouring pixels."""
    yield (finest := np.asarray(cv2.Laplacian(grey, cv2.CV_32F, scale=-1 / 8), np.float32))
    grey = grey - finest
    for width in _widths(grey.shape[1])[1:]:
        further = width * 0.75**0.5  # on top of the blur before
        smoother = np.asarray(cv2.GaussianBlur(grey, (0, 0), further), np.float32)
        yield grey - smoother
        grey = smoother


def _strength(band: Floats, width: float) -> Floats:
    """The root mean square around each pixel."""
    box = (2 * round(NEIGHBOURHOOD * max(width, 1.5)) + 1,) * 2
    return np.asarray(np.sqrt(cv2.blur(cv2.blur(band * band, box), box).clip(0)))


def detail_of(picture: Floats) -> Floats:
    """(bands, rows, columns): how strong each octave of detail is around each pixel."""
    pairs = zip(_bands(picture @ LUMA), _widths(picture.shape[1]), strict=True)
    return np.array([_strength(band, width) for band, width in pairs])


def with_detail(picture: Floats, wanted: Floats) -> Floats:
    """The RGB picture, with its brightness changed until `detail_of` gives `wanted`."""
    step, widths = MOST_GAIN ** (1 / ROUNDS), _widths(picture.shape[1])
    change = np.zeros(picture.shape[:2], np.float32)
    for count in [len(widths)] * ROUNDS + [1] * FINEST_ROUNDS:
        # Rounded as it will be stored, since that adds detail of its own.
        grey = np.rint(picture + change[..., None]) @ LUMA
        for own, band, width in zip(wanted[:count], _bands(grey), widths, strict=False):
            gain = (own + 0.01) / (_strength(band, width) + 0.01)
            change += band * (gain.clip(1 / step, step) - 1)
    return np.asarray(picture + change[..., None])
