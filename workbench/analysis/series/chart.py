"""What a plot of a track shows, whether the window draws it or a figure."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from workbench.analysis.measures import SIZE
from workbench.analysis.series.readings import CONFIDENCE
from workbench.analysis.series.sides import (
    BROW_RAISE,
    EYE_OPENING,
    LEFT,
    MOUTH_EXCURSION,
    RIGHT,
    SIDES,
    paired,
    side_of,
    word_for,
)
from workbench.analysis.series.track import Track
from workbench.core.arrays import Floats, Ints
from workbench.core.head.pose import ANGLES

# They can be told apart by the colour-blind, and on a light or a dark ground.
SIDE_COLOURS = {RIGHT: "#d55e00", LEFT: "#2b8fd6"}
COLOURS = ("#009e73", "#cc79a7", "#8c7ae6")
CORRECTED, CHECKED, ABSENT = "#f0a020", "#35a35a", "#8a919c"
HEAD_POSE = "head_pose"
USUAL = (EYE_OPENING, BROW_RAISE, MOUTH_EXCURSION)
MOST_OTHERS = 5


@dataclass(frozen=True, eq=False)
class Curve:
    title: str
    colour: str
    times: Floats
    values: Floats  # NaN in each gap

    def thinned(self, start: float, end: float, columns: int) -> tuple[Floats, Floats]:
        """What lies between those times, with only the extremes of each of so many columns."""
        low, high = np.searchsorted(self.times, [start, end])
        times, values = (each[max(low - 1, 0) : high + 1] for each in (self.times, self.values))
        if len(times) <= 2 * columns:
            return times, values
        firsts = np.arange(0, len(times), len(times) // columns)
        extremes = [each.reduceat(values, firsts) for each in (np.fmin, np.fmax)]
        return times[firsts].repeat(2), np.column_stack(extremes).ravel()


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    unit: str
    curves: list[Curve]

    @property
    def axis(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title


@dataclass(frozen=True, eq=False)
class Lane:
    """A row of bars under the curves."""

    title: str
    colour: str
    spans: Floats  # (m, 2): when each starts and ends


def title_of(name: str) -> str:
    return name.replace("subject_", "" if side_of(name) else "subject ").replace("_", " ")


def groups_of(names: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """The curves that share a plot: the two sides of a measure, and the angles of the pose."""
    groups = paired(names)
    if not groups.keys() >= set(ANGLES):
        return groups
    return {name: own for name, own in groups.items() if name not in ANGLES} | {HEAD_POSE: ANGLES}


def usual_groups(names: Iterable[str]) -> list[str]:
    """Those that are plotted unasked."""
    groups = groups_of(names)
    others = [name for name in groups if name not in (SIZE, CONFIDENCE, HEAD_POSE)] or [SIZE]
    usual = [name for name in USUAL if name in groups] or others[:MOST_OTHERS]
    return usual + [HEAD_POSE] * (HEAD_POSE in groups)


def plots_of(track: Track, names: Iterable[str]) -> list[Plot]:
    gaps = np.flatnonzero(np.diff(track.frames) > 1) + 1
    times = np.insert(track.times, gaps, track.timeline.times[track.frames[gaps - 1] + 1])

    def curve(number: int, name: str) -> Curve:
        colour = SIDE_COLOURS.get(side_of(name), COLOURS[number])
        return Curve(title_of(name), colour, times, np.insert(track.curve(name), gaps, np.nan))

    return [
        Plot(
            title_of(title),
            track.unit_of(group[0]),
            [curve(number, name) for number, name in enumerate(group)],
        )
        for title, group in groups_of(names).items()
    ]


def lanes_of(track: Track) -> list[Lane]:
    edges, frames = track.timeline.edges, track.frames
    blinks = [
        Lane(
            f"{word_for(side)} blinks",
            SIDE_COLOURS[side],
            np.array([(each.start, each.end) for each in track.blinks[side]]).reshape(-1, 2),
        )
        for side in SIDES
        if side in track.blinks
    ]
    states = (
        ("corrected", CORRECTED, frames[track.column(lambda each: each.corrected | each.carried)]),
        ("checked", CHECKED, frames[track.column(lambda each: each.checked)]),
        ("gaps", ABSENT, np.flatnonzero(np.bincount(frames, minlength=len(edges) - 1) == 0)),
    )
    return blinks + [Lane(title, colour, edges[_runs(own)]) for title, colour, own in states]


def _runs(frames: Ints) -> Ints:
    """(m, 2): the first frame of each run, and the one after its last."""
    breaks = np.flatnonzero(np.diff(frames) > 1)
    firsts, lasts = (
        np.append(frames[:1], frames[breaks + 1]),
        np.append(frames[breaks], frames[-1:]),
    )
    return np.column_stack([firsts, lasts + 1])
