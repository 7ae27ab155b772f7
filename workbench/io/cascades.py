"""Finding faces for a model that has no finder network.

OpenCV's detector is set loosely, and the model's confidence throws out the false boxes.
"""

import math
import threading
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import cv2
import numpy as np

from workbench.core.arrays import Array, Floats
from workbench.core.fitting.detection import Candidate, refine_candidate
from workbench.core.model import Model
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
class CascadeScan:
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


# The narrowest face that is looked for: in pixels, and as a share of the photo's mean side.
SMALLEST_PIXELS, SMALLEST_SHARE = 36, 1 / 80
# Smaller and tilted faces are looked for down to this share of the narrowest one found.
ALIKE_SHARE = 0.6
TILTED = CascadeScan(angles=(-30, 30))
# Tried in turn while nothing is found, each down to its share of the photo's mean side.
FURTHER_SCANS = (
    (CascadeScan(angles=(-25, 25, -45, 45)), 1 / 16),
    (CascadeScan(angles=(0, -15, 15), size_step=1.1, evened=True, thorough=True), 1 / 10),
    (
        CascadeScan(
            angles=(0, -20, 20), cascade="frontalface_default", size_step=1.1, thorough=True
        ),
        1 / 8,
    ),
)
SMALLEST_FURTHER_PIXELS, MOST_FURTHER_BOXES = 24, 12
# The odds of a face, times the number of windows that agreed on the box, must reach this.
LEAST_ODDS, MOST_SUPPORT = 12.0, 16


def _is_face(candidate: Candidate, box: Box) -> bool:
    return candidate.presence * min(box.support, MOST_SUPPORT) >= LEAST_ODDS * (
        1 - candidate.presence
    )


def cascade_candidates(pyramid: Pyramid, finder: Model) -> list[Candidate]:
    found: list[Candidate] = []
    widths: list[float] = []
    if (locator := finder.locator) is None:
        return found

    def examine(boxes: list[Box]) -> None:
        for box in boxes:
            if any(known.covers(box.centre) for known in found):
                continue
            new = refine_candidate(finder, pyramid, box.place(locator.box_anchors))
            if new and _is_face(new, box) and not any(map(new.is_same_face, found)):
                found.append(new)
                widths.append(box.width)

    side = math.sqrt(math.prod(pyramid.image.shape[:2]))
    smallest = max(SMALLEST_PIXELS, SMALLEST_SHARE * side)
    examine(CascadeScan().boxes(pyramid, smallest))
    if found:
        alike = ALIKE_SHARE * min(widths)
        if alike < smallest:
            examine(CascadeScan(size_step=1.1).boxes(pyramid, max(alike, SMALLEST_FURTHER_PIXELS)))
        examine(TILTED.boxes(pyramid, max(alike, smallest)))
    for scan, share in FURTHER_SCANS:
        if found:
            break
        least = (
            max(SMALLEST_FURTHER_PIXELS, share * side)
            if scan.thorough
            else max(smallest, share * side)
        )
        examine(scan.boxes(pyramid, least)[:MOST_FURTHER_BOXES])
    return found
