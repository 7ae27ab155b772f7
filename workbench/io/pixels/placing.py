"""Turning a picture upright, and placing one in a frame of another size."""

from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Image

Size = tuple[int, int]  # width and height


class Turn(NamedTuple):
    """What makes stored pixels upright, in this order."""

    swaps: bool
    reverses_x: bool
    reverses_y: bool

    def size(self, stored: Size) -> Size:
        return stored[::-1] if self.swaps else stored

    def upright(self, pixels: Image) -> Image:
        pixels = pixels.swapaxes(0, 1) if self.swaps else pixels
        x_step, y_step = (-1 if reverses else 1 for reverses in self[1:])
        return np.ascontiguousarray(pixels[::y_step, ::x_step])


def shrunk_into(size: Size, frame: Size) -> Size:
    """`size` itself if it fits, or else the largest of its shape that does."""
    scale = min(1, frame[0] / size[0], frame[1] / size[1])
    return round(size[0] * scale) or 1, round(size[1] * scale) or 1


def centred(picture: Image, frame: Size) -> Image:
    """An RGB picture between black bars."""
    columns, rows = frame[0] - picture.shape[1], frame[1] - picture.shape[0]
    bars = [(spare // 2, spare - spare // 2) for spare in (rows, columns, 0)]
    return np.pad(picture, bars) if rows or columns else picture
