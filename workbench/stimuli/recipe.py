"""All the settings of a set of pictures."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.io.errors import RequestError
from workbench.io.pictures import Colour

ALIGNMENTS = ("anchors", "points", "procrustes", "size")
MASKS = ("outline", "hull", "oval")
SIDES = range(16, 8193)
MOST_STEPS, FARTHEST_PERCENT = 1001, 1000


@dataclass(frozen=True)
class Recipe:
    align: str = "anchors"  # one of ALIGNMENTS; "size" turns and shifts, and keeps the true size
    points: tuple[int, ...] = ()  # the two that "points" aligns by
    size: tuple[int, int] | None = None  # None: as fine as the photos usually are
    margin: float = 10.0  # around the points, in % of their extent
    places: tuple[
        float, ...
    ] = ()  # x, y, x, y of the anchors or the two points, in % of the picture
    fill: Colour | None = None  # past a photo's edge; None: its background colour

    mask: tuple[str, ...] = ()  # one of MASKS, or names of contours
    feather: float = 2.0  # the width of its soft edge, in % of the picture's
    ground: Colour | None = (128, 128, 128)  # around it; None: transparent
    grey: bool = False
    match: bool = False  # the mean and contrast of all pictures

    texture: bool = False  # averages and a morph's steps keep the fine texture of their faces
    steps: int = 11
    # In %: a morph's first and last step, and how far a transform goes, once or several times.
    start: float = 0.0
    end: float = 100.0
    amount: float | Sequence[float] = 50.0
    changes: str = "both"  # or only "shape", or only "colour"
    gif: bool = False

    def __post_init__(self) -> None:
        percents = (self.start, self.end, *self.amounts, *self.places)
        faults = {
            f"align by one of {', '.join(ALIGNMENTS)}": self.align not in ALIGNMENTS,
            "aligning by points takes two different ones": self.align == "points"
            and len(set(self.points)) != 2,
            f"a picture's sides are {SIDES[0]} to {SIDES[-1]} pixels": any(
                s not in SIDES for s in self.size or ()
            ),
            "the margin is 0 to 300%": not 0 <= self.margin <= 300,
            "the soft edge is 0 to 50%": not 0 <= self.feather <= 50,
            "the places are x, y, x, y of two different spots": len(self.places) not in (0, 4)
            or (self.places and math.dist(self.places[:2], self.places[2:]) < 1),
            "true size leaves no choice of the anchors' places": self.places
            and self.align == "size",
            f"a morph has 2 to {MOST_STEPS} steps": not 2 <= self.steps <= MOST_STEPS,
            f"give 1 to {MOST_STEPS} amounts, such as -50, 50": not 1
            <= len(self.amounts)
            <= MOST_STEPS,
            f"percentages lie within ±{FARTHEST_PERCENT}": not all(
                abs(p) <= FARTHEST_PERCENT for p in percents
            ),
            "what changes is both, shape or colour": self.changes
            not in ("both", "shape", "colour"),
        }
        for fault in filter(faults.get, faults):
            raise RequestError(fault)

    @property
    def amounts(self) -> tuple[float, ...]:
        """Each once, in the order given."""
        return tuple(dict.fromkeys(float(each) + 0.0 for each in np.ravel(self.amount)))

    def shares(self, percent: float) -> tuple[float, float]:
        """How far the shape goes, and how far the colour."""
        return percent / 100 * (self.changes != "colour"), percent / 100 * (self.changes != "shape")


def typed_amounts(text: str) -> tuple[float, ...]:
    """The percentages in a text such as "-50, 0, +50%"."""
    words = re.split(r"[\s;%]+", re.sub("[−–]", "-", text))
    for word in (word.strip(",") for word in words):
        if re.fullmatch(r"[+-]?\d+,[1-9]", word):
            one, two = word.replace(",", "."), word.replace(",", ", ")
            raise RequestError(f"write {word!r} as {one!r} for one amount, or as {two!r} for two")
    try:
        return tuple(float(each) for word in words for each in word.split(",") if each)
    except ValueError:
        raise RequestError(f"amounts are numbers such as -50, 0, 50, not {text!r}") from None
