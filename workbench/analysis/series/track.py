"""One face over time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.analysis.measures import unit_of
from workbench.analysis.series.blinks import SHORTEST_TRACK, Blink, Eye
from workbench.analysis.series.readings import CONFIDENCE, Readings
from workbench.analysis.series.sides import EYE_OPENING, EYE_WIDTH, SIDES, moved, sided
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.marks import BLINK, REST, YES
from workbench.core.scale import PIXELS
from workbench.io.text import counted


@dataclass(frozen=True, eq=False)
class Timeline:
    """A clip's frames, or a sequence's."""

    title: str
    times: Floats  # of each frame, in seconds; or its number
    is_timed: bool

    @cached_property
    def edges(self) -> Floats:
        """The times, and that at which the last frame ends."""
        step = np.median(np.diff(self.times)) if len(self.times) > 1 else 1
        return np.append(self.times, self.times[-1] + step)

    @property
    def axis(self) -> str:
        return "Time (s)" if self.is_timed else "Frame"


@dataclass(frozen=True, eq=False)
class Track:
    """Its arrays have a row for each frame that has the face, in order."""

    name: str
    timeline: Timeline
    rows: Sequence[tuple[Readings, Ints]]
    chosen_rest: int | None = None  # a frame, in place of the one that is marked

    def column(self, of: Callable[[Readings], Array]) -> Array:
        return np.concatenate([of(readings)[rows] for readings, rows in self.rows])

    @cached_property
    def frames(self) -> Ints:
        return self.column(lambda each: each.frames)

    @property
    def times(self) -> Floats:
        return self.timeline.times[self.frames]

    @property
    def is_one_face(self) -> bool:
        """Faces that were never tracked may be several people's."""
        return bool(np.diff(self.frames).all())

    @property
    def movements(self) -> list[str]:
        return list(self._first.places)

    def curve(self, name: str) -> Floats:
        """A measure, one of the `movements`, or the confidence."""
        if name in self.movements:
            places = self._places(name)
            return moved(name, places, self._at_rest(places))
        values = self.column(lambda each: each.values[name])
        is_length = self.unit_of(name).startswith(self.unit)
        return np.where(self._units == self.unit, values, np.nan) if is_length else values

    @cached_property
    def unit(self) -> str:
        """That of most frames. Lengths in another would be false steps, and are gaps."""
        units, counts = np.unique(self._units, return_counts=True)
        return str(units[counts.argmax()]) if len(units) else PIXELS

    def unit_of(self, name: str) -> str:
        is_share = name == CONFIDENCE and name not in self._first.measures
        return "" if is_share else unit_of(self._first.measures, name, self.unit)

    @cached_property
    def rest(self) -> int | None:
        """The frame that movements are measured from. Without one, they are from their median."""
        if self.chosen_rest is not None and self.chosen_rest in self.frames:
            return self.chosen_rest
        return next((frame for frame, mark in self.marks(REST).items() if mark == YES), None)

    def marks(self, key: str) -> dict[int, str]:
        """By frame."""
        return {
            int(readings.frames[row]): marks[row]
            for readings, rows in self.rows
            if (marks := readings.marks[key])
            for row in rows[np.isin(rows, list(marks))].tolist()
        }

    @cached_property
    def why_no_blinks(self) -> str:
        """Empty if they are looked for."""
        scheme, edges = self._first.scheme, self.timeline.edges
        if not self._first.openness:
            names = ", ".join(sided(EYE_OPENING) + sided(EYE_WIDTH))
            cause = f"the scheme {scheme.name!r} has no eyes. Four distances define them: {names}"
        elif not self.is_one_face:
            cause = "some frames have several faces without a track. Track the clip first"
        elif not self.timeline.is_timed:
            cause = "numbered photos have no times. The command series takes their --rate"
        elif np.diff(edges)[self.frames].sum() < SHORTEST_TRACK:
            cause = (
                f"the track is too short: it has {counted(len(self.frames), 'frame')}, "
                f"and needs {SHORTEST_TRACK:g} second"
            )
        else:
            return ""
        return f"Blinks are not looked for, as {cause}."

    @cached_property
    def eyes(self) -> dict[str, Eye]:
        """By side; none if blinks are not looked for."""
        return {} if self.why_no_blinks else {side: self._eye(side) for side in SIDES}

    @cached_property
    def blinks(self) -> dict[str, list[Blink]]:
        return {side: eye.blinks(self.marks(BLINK[side])) for side, eye in self.eyes.items()}

    def _eye(self, side: str) -> Eye:
        return Eye(self.frames, self.column(lambda each: each.openness[side]), self.timeline.edges)

    @property
    def _first(self) -> Readings:
        return self.rows[0][0]

    @cached_property
    def _units(self) -> Array:
        return self.column(lambda each: each.units)

    def _places(self, movement: str) -> Floats:
        places = self.column(lambda each: each.places[movement])
        is_usable = (self._units == self.unit) & self.is_one_face
        return np.where(is_usable[:, None], places, np.nan)

    def _at_rest(self, places: Floats) -> Floats:
        if self.rest is not None:
            return np.asarray(places[np.searchsorted(self.frames, self.rest)])
        known = places[~np.isnan(places).any(axis=1)]
        return np.asarray(np.median(known, axis=0)) if len(known) else np.full(3, np.nan)
