"""One eye's blinks, from how open it is in each frame."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.marks import NO, START, YES

SHORTEST_TRACK = 1.0  # seconds; in less, nothing tells how far the eye is usually open
USUAL_QUANTILE = 0.75  # of an eye's openness: it may be shut for much of an examination
# The closure of a blink. One that is longer, or cut off, needs more: it may be a look downward.
LEAST_CLOSURE, LEAST_LONG_CLOSURE, LONGEST = 0.25, 0.6, 1.0
LEAST_SWING = 0.2  # of its usual openness, by which the eye opens between two blinks
SHOULDER = 0.4  # seconds to each side, in which the eye is seen open
LONGEST_GAP = 2  # frames without the eye that a blink may span


@dataclass(frozen=True)
class Blink:
    """It lasts while the eye is more than halfway to its deepest closure."""

    first: int  # frames
    last: int
    start: float  # seconds
    end: float  # when the frame after `last` is shown
    closure: float  # from 0, open as around it, to 1, lids together
    is_added: bool = False  # by a person

    def overlaps(self, first: int, last: int) -> bool:
        return self.first <= last and first <= self.last


class Eye:
    def __init__(self, frames: Ints, openness: Floats, edges: Floats) -> None:
        """`edges` are the times of all the clip's frames, and that of its end."""
        known = ~np.isnan(openness)
        self._frames, self._openness, self._edges = frames[known], openness[known], edges
        self._times = edges[self._frames]
        self.seconds = float(np.diff(edges)[self._frames].sum())  # for which it is seen

    def blinks(self, marks: Mapping[int, str]) -> list[Blink]:
        """Those that are found and not deleted, and those that are added. `marks` are by frame."""
        added = [self.blink(first, last, True) for first, last in _added(marks)]
        taken = {frame for each in added for frame in range(each.first, each.last + 1)}
        found = (
            blink
            for deepest, blink in self._found()
            if marks.get(deepest) != NO and taken.isdisjoint(range(blink.first, blink.last + 1))
        )
        return sorted([*added, *found], key=lambda blink: blink.first)

    def blink(self, first: int, last: int, is_added: bool = False) -> Blink:
        """Those frames, measured as a blink. Its closure is NaN if the eye is not seen in them."""
        start, end = float(self._edges[first]), float(self._edges[last + 1])
        within = self._openness[slice(*np.searchsorted(self._frames, [first, last + 1]))]
        around = self._around(start, end).max(initial=0)
        closure = 1 - within.min() / around if len(within) and around > 0 else np.nan
        return Blink(first, last, start, end, float(closure), is_added)

    def dip_at(self, frame: int) -> tuple[int, int]:
        """The first and last frame of the dip in which that one lies, however shallow it is."""
        at, time = int(np.searchsorted(self._frames, frame)), self._edges[frame]
        if at == len(self._frames) or self._frames[at] != frame:
            return frame, frame
        low, high = np.searchsorted(self._times, [time - SHOULDER, time + SHOULDER])
        around = self._openness[low : max(high, at + 1)]
        first, last = _below(around, int(at - low), (around.max() + self._openness[at]) / 2)
        return int(self._frames[low + first]), int(self._frames[low + last])

    def _around(self, start: float, end: float) -> Floats:
        ends = np.searchsorted(self._times, [start - SHOULDER, end + SHOULDER])
        return self._openness[slice(*ends)]

    def _found(self) -> Iterator[tuple[int, Blink]]:
        """Each after its deepest frame."""
        if self.seconds < SHORTEST_TRACK:
            return
        usual = float(np.quantile(self._openness, USUAL_QUANTILE))
        breaks = np.flatnonzero(np.diff(self._frames) > LONGEST_GAP + 1) + 1
        for low, high in pairwise([0, *breaks.tolist(), len(self._frames)]):
            frames, openness = self._frames[low:high], self._openness[low:high]
            for first, deepest, last in _dips(openness, usual):
                blink = self.blink(int(frames[first]), int(frames[last]))
                is_whole = first > 0 and last < len(frames) - 1
                is_brief = is_whole and blink.end - blink.start <= LONGEST
                if blink.closure >= (LEAST_CLOSURE if is_brief else LEAST_LONG_CLOSURE):
                    yield int(frames[deepest]), blink


def _dips(openness: Floats, usual: float) -> Iterator[tuple[int, int, int]]:
    """The first, deepest and last index of each. The eye counts as open beyond the ends."""
    levels, swing = [*openness.tolist(), np.inf], LEAST_SWING * usual
    troughs, ridges = list[int](), list[int]()
    extreme, level, is_falling = 0, max(usual, levels[0]), False
    for index, value in enumerate(levels):
        if value < level if is_falling else value > level:
            extreme, level = index, value
        elif abs(value - level) > swing:
            (troughs if is_falling else ridges).append(extreme)
            extreme, level, is_falling = index, value, not is_falling
    for deepest, (low, high) in zip(troughs, pairwise([*ridges, len(levels)]), strict=True):
        half = (min(usual, openness[low : high + 1].max()) + levels[deepest]) / 2
        first, last = _below(openness[low:high], deepest - low, half)
        yield low + first, deepest, low + last


def _below(values: Floats, at: int, level: float) -> tuple[int, int]:
    """The first and last index of the run around `at` that stays under the level."""
    above = np.flatnonzero(values >= level)
    before, after = above[above < at], above[above > at]
    return int(before.max(initial=-1)) + 1, int(after.min(initial=len(values))) - 1


def _added(marks: Mapping[int, str]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for frame, mark in sorted(marks.items()):
        if mark == YES and spans and frame - spans[-1][1] <= LONGEST_GAP + 1:
            spans[-1] = spans[-1][0], frame
        elif mark in (START, YES):
            spans.append((frame, frame))
    return spans
