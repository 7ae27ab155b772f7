"""The two sides of a face, and where their eyes, brows and mouth corners are."""

from collections.abc import Iterable, Mapping

import numpy as np

from workbench.analysis.measures import measures_of, places_of, take
from workbench.core.arrays import Floats
from workbench.core.measure import Measure
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import to_complex, to_pairs

RIGHT, LEFT = SIDES = ("subject_right", "subject_left")
EYE_OPENING, EYE_WIDTH, BROW_HEIGHT = "eye_opening", "eye_width", "brow_height"
MOUTH_WIDTH = "mouth_width"
BROW_RAISE, MOUTH_EXCURSION = "brow_raise", "mouth_excursion"  # both from rest


def sided(part: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for side in SIDES)


def side_of(name: str) -> str:
    return next((side for side in SIDES if f"{side}_" in name), "")


def word_for(side: str) -> str:
    return side.removeprefix("subject_")


def other_side(side: str) -> str:
    return LEFT if side == RIGHT else RIGHT


def paired(names: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """By its name without the side, each measure together with its twin."""
    given, groups = dict.fromkeys(names), dict[str, tuple[str, ...]]()
    for name in given:
        before, _, after = name.partition(f"{side_of(name)}_")
        twins = tuple(before + each for each in sided(after))
        is_pair = side_of(name) and before + after not in given and given.keys() >= set(twins)
        groups |= {before + after: twins} if is_pair else {name: (name,)}
    return groups


class FaceParts:
    """A scheme's measures say where they are. Bundled ones count even if the user removed them."""

    def __init__(self, scheme: Scheme, measures: Mapping[str, Measure]) -> None:
        known = {**measures_of(scheme.without_measures), **measures_of(scheme), **measures}
        self._spans = {name: each for name, each in known.items() if each.kind == "distance"}
        has_corners = self._spans.keys() >= set(sided(EYE_WIDTH))
        self.has_eyes = has_corners and self._spans.keys() >= set(sided(EYE_OPENING))
        needs = {BROW_RAISE: sided(BROW_HEIGHT), MOUTH_EXCURSION: (MOUTH_WIDTH,)}
        parts = (part for part, names in needs.items() if self._spans.keys() >= set(names))
        self.movements = [name for part in parts if has_corners for name in sided(part)]

    def openness(self, side: str, points: Floats) -> Floats:
        """(k,) the eye's opening over its width."""
        opening, width = (
            take(self._spans, f"{side}_{part}", points) for part in (EYE_OPENING, EYE_WIDTH)
        )
        return np.asarray(opening / np.where(width > 0, width, np.nan))

    def place(self, movement: str, points: Floats) -> Floats:
        """(k, 3): x and y from between the eyes, in eye distances; and that distance.

        x runs from the person's right eye to the left one, and y toward the chin. Both are laid on
        the inner corners, since a blink pulls the outer ones down.
        """
        right, left = (self._places(name, points) for name in sided(EYE_WIDTH))
        distance = np.abs(left.mean(axis=1) - right.mean(axis=1))
        right, left = _nearer(right, left[:, 0]), _nearer(left, right[:, 0])
        side = side_of(movement)
        is_brow = movement.endswith(BROW_RAISE)
        ends = self._places(f"{side}_{BROW_HEIGHT}" if is_brow else MOUTH_WIDTH, points)
        with np.errstate(invalid="ignore", divide="ignore"):
            axis = distance * (left - right) / np.abs(left - right)
            ends = (ends - (left + right)[:, None] / 2) / axis[:, None]
            outward = {RIGHT: -1, LEFT: 1}[side]
            place = _nearer(ends, np.array(-10j if is_brow else 10 * outward))
        return np.column_stack([to_pairs(place), distance])

    def _places(self, name: str, points: Floats) -> np.ndarray:
        return to_complex(places_of(self._spans[name].places, points))


def _nearer(pairs: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Of each (k, 2) pair of complex places; NaN if either is missing."""
    first, second = np.abs(pairs.T - target)
    return np.where(first <= second, pairs[:, 0], np.where(first > second, pairs[:, 1], np.nan))


def moved(movement: str, places: Floats, rest: Floats) -> Floats:
    """How far from `rest`, at its scale: so coming nearer to the camera is no movement."""
    steps = (places[:, :2] - rest[:2]) * rest[2]
    return np.asarray(-steps[:, 1] if movement.endswith(BROW_RAISE) else np.hypot(*steps.T))
