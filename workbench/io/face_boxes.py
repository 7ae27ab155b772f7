"""OpenCV's face detector, set loosely: the model's judge throws out the false boxes."""

import threading
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import cv2
import numpy as np

from workbench.core.arrays import Array, Floats
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity

WINDOW = 20  # the side of the cascades' own window
# Pixels added around the shrunken photo in a thorough search, for a face that the edge cuts.
BORDER = 8

_local = threading.local()


@dataclass(frozen=True, eq=False)
class Box:
    centre: Floats  # (2,)
    width: float
    turn: float  # radians, clockwise as seen
    support: int  # how many windows agreed

    def place(self, positions: Floats) -> Floats:
        """(k, 2) positions, given in widths from the centre of the upright box, in the image."""
        factor = complex(self.width * np.exp(1j * self.turn))
        return Similarity(factor, complex(*self.centre))(positions)


@dataclass(frozen=True)
class Scan:
    angles: tuple[float, ...] = (0,)  # degrees
    cascade: str = "frontalface_alt2"
    size_step: float = 1.15
    evened: bool = False  # with noise smoothed and contrast evened out
    thorough: bool = False  # a single window is enough, and may reach over the edge

    def boxes(self, pyramid: Pyramid, smallest: float) -> list[Box]:
        """Of faces from `smallest` pixels wide, the best supported first."""
        scale = 1.1 * WINDOW / smallest
        if min(pyramid.image.shape[:2]) * scale < WINDOW:
            return []
        grey = _grey(pyramid, scale)
        if self.evened:
            grey = cv2.createCLAHE(3.0, (4, 4)).apply(cv2.GaussianBlur(grey, (0, 0), 0.7))
        found = [box for angle in self.angles for box in self._turned(grey, scale, angle)]
        return sorted(found, key=lambda box: (-box.support, -box.width, *box.centre))

    def _turned(self, grey: Array, scale: float, degrees: float) -> list[Box]:
        turn, (rows, columns) = float(np.radians(degrees)), grey.shape
        cos, sin, border = abs(np.cos(turn)), abs(np.sin(turn)), 2 * BORDER * self.thorough
        size = (
            round(columns * cos + rows * sin) + border,
            round(columns * sin + rows * cos) + border,
        )
        factor = complex(np.exp(1j * turn))
        to_grey = Similarity(factor, (complex(columns, rows) - factor * complex(*size)) / 2)
        fill = cv2.BORDER_REPLICATE if self.thorough else cv2.BORDER_CONSTANT
        turned = cv2.warpAffine(grey, to_grey.inverse.matrix, size, borderMode=fill)
        windows = list(_cascade(self.cascade).detectMultiScale(turned, self.size_step, 0))
        # Sorted, since threads deliver them in any order; doubled, since OpenCV drops lone ones.
        copies = 2 if self.thorough else 1
        groups, counts = cv2.groupRectangles(sorted(map(tuple, windows)) * copies, 1, 0.2)
        return [
            Box(
                (to_grey(np.array([x, y]) + (side - 1) / 2) + 0.5) / scale - 0.5,
                side / scale,
                turn,
                int(count) // copies,
            )
            for (x, y, side, _), count in zip(groups, counts, strict=True)
        ]


def _cascade(name: str) -> Any:
    """One for each thread, since a cascade keeps its working state."""
    if not hasattr(_local, name):
        text = (files("cv2") / "data" / f"haarcascade_{name}.xml").read_text("utf-8")
        # From memory, since OpenCV cannot open every path that Python can.
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        cascade = cv2.CascadeClassifier()
        cascade.read(storage.getFirstTopLevelNode())
        setattr(_local, name, cascade)
    return getattr(_local, name)


def _grey(pyramid: Pyramid, scale: float) -> Array:
    index = pyramid.level_for(1 / scale / 1.5)
    pixels = np.ascontiguousarray(pyramid.level(index))
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
    rest = scale * 2**index
    return cv2.resize(grey, None, fx=rest, fy=rest, interpolation=cv2.INTER_AREA)
