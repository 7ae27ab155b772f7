"""OpenCV's face detector, set loosely: the model's judge throws out the false boxes."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from workbench.core.arrays import Array, Floats
from workbench.core.geometry import Similarity
from workbench.core.pyramid import Pyramid

# The narrowest face that is looked for: in pixels, and as a share of the photo's mean side.
SMALLEST_PIXELS = 36
SMALLEST_SHARE = 1 / 80
# The first, quick look is for faces of at least this share.
ORDINARY_SHARE = 1 / 12
SIZE_STEP = 1.15
WINDOW = 20  # the cascade's own size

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


def _cascade() -> Any:
    """One for each thread, since a cascade keeps its working state."""
    if not hasattr(_local, "cascade"):
        from importlib.resources import files

        text = (files("cv2") / "data" / "haarcascade_frontalface_alt2.xml").read_text("utf-8")
        # From memory, since OpenCV cannot open every path that Python can.
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        _local.cascade = cv2.CascadeClassifier()
        _local.cascade.read(storage.getFirstTopLevelNode())
    return _local.cascade


def _shrunk(pyramid: Pyramid, smallest: float) -> tuple[Array, float]:
    """The grey photo with the smallest face as wide as the cascade's window, and its scale."""
    scale = min(1.0, 1.1 * WINDOW / smallest)
    index = pyramid.level_for(1 / scale / 1.5)
    pixels = np.ascontiguousarray(pyramid.level(index))
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
    rest = scale * 2**index
    if min(grey.shape) * rest < WINDOW:
        return np.zeros((1, 1), np.uint8), scale
    return cv2.resize(grey, None, fx=rest, fy=rest, interpolation=cv2.INTER_AREA), scale


def _detect(
    grey: Array, scale: float, degrees: float, largest: float | None, least_support: int
) -> list[Box]:
    turn = float(np.radians(degrees))
    to_grey = Similarity(1, 0)
    if degrees:
        rows, columns = grey.shape
        cos, sin = abs(np.cos(turn)), abs(np.sin(turn))
        size = (int(columns * cos + rows * sin) + 1, int(columns * sin + rows * cos) + 1)
        factor = complex(np.exp(1j * turn))
        to_grey = Similarity(factor, (complex(columns, rows) - factor * complex(*size)) / 2)
        grey = cv2.warpAffine(grey, to_grey.inverse.matrix, size)
    limit = (int(largest * scale) if largest else 0,) * 2
    rectangles, counts = _cascade().detectMultiScale2(
        grey, SIZE_STEP, least_support - 1, maxSize=limit
    )
    boxes = [
        Box(
            (to_grey(np.array([x, y]) + (side - 1) / 2) + 0.5) / scale - 0.5,
            side / scale,
            turn,
            int(count),
        )
        for (x, y, side, _), count in zip(rectangles, counts, strict=True)
    ]
    return sorted(boxes, key=lambda box: (-box.support, -box.width, *box.centre))


def upright_boxes(pyramid: Pyramid, smallest: float) -> list[Box]:
    """The best supported first."""
    return _detect(*_shrunk(pyramid, smallest), 0, None, 2)


def searches(pyramid: Pyramid) -> Iterator[list[Box]]:
    """Boxes from ever more desperate searches. The first serves nearly every photo."""
    side = float(np.sqrt(np.prod(pyramid.image.shape[:2], dtype=float)))
    smallest = max(SMALLEST_PIXELS, SMALLEST_SHARE * side)
    ordinary = _shrunk(pyramid, max(smallest, ORDINARY_SHARE * side))
    turned = [
        box
        for degrees in (-30, 30)
        for box in _detect(*_shrunk(pyramid, max(smallest, side / 8)), degrees, None, 3)
    ]
    yield upright_boxes(pyramid, smallest) + turned
    evened = (
        cv2.createCLAHE(3.0, (4, 4)).apply(cv2.GaussianBlur(ordinary[0], (0, 0), 0.7)),
        ordinary[1],
    )
    yield [box for degrees in (0, -20, 20, -42, 42) for box in _detect(*evened, degrees, None, 2)]
