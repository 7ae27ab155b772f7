"""Which way along a shape's contours a drawn line runs, found as a track is matched to roads.

The line may pass from one contour to another where they share a point. A Viterbi search finds the
way that lies nearest to it and has to be bent and stretched least.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.core.arrays import Floats, Ints, Mask
from workbench.core.shape.geometry import arc_lengths, lengths, radius, resampled

STEPS = 60  # of the line
SUBSTEPS = 4  # places on a contour, to each of those
MOST_STRETCH = 2.5
# Costs are means over the line. Running across a contour, or standing still on it, costs 1.
DISTANCE_COST = 2.0  # of lying one radius of the shape away
OVERSHOOT_COST = 0.12  # of running on past an end or a corner
CHANGE_COST = 0.004  # once, of taking another contour
MOST_BENDING, MOST_DISTANCE = 0.6, 0.6
CORNER_COSINE = 0.35


@dataclass(frozen=True, eq=False)
class Route:
    """The points that a line passes, and those that its first and last contour go on to."""

    indices: Ints  # (k,) in the line's direction; a point may come twice
    along: Floats  # (k,) how far along the route each lies
    is_tip: Mask  # (k,) a contour ends there, or has a corner
    reached: Floats  # (STEPS + 1,) how far along the route the line is, at each of its even steps
    distance: float  # the median, between the two


@dataclass(frozen=True)
class _Leg:
    """From one point to the next, on one contour in one direction."""

    start: int
    end: int
    contour: int
    before: int | None  # its neighbouring legs there
    after: int | None


def route_of(
    line: Floats, points: Floats, contours: Iterable[Sequence[int]], insists: bool = False
) -> Route | None:
    """The way of an (m, 2) line along contours through (n, 2) points; None if it follows none.

    If it `insists`, the likeliest way is taken even if it is far off or of another shape.
    """
    legs, steps = _legs(contours), resampled(line, STEPS + 1)
    if not legs:
        return None
    size = radius(points[~np.isnan(points[:, 0])])
    stride = arc_lengths(line)[-1] / STEPS
    if not (size > 0 and stride > 1e-5 * size):
        return None
    reach = np.inf if insists else MOST_DISTANCE * size
    network = _Network(legs, points, steps, stride, reach)
    if not len(network.places):
        return None
    walks = network.likeliest_walks(steps, stride, size)
    visited = network.places[[walks[0][0], *(walk[-1] for walk in walks)]]
    misfits = np.diff(steps - visited, axis=0) / stride
    distance = float(np.median(lengths(steps - visited)))
    if distance > reach or (np.vecdot(misfits, misfits).mean() > MOST_BENDING and not insists):
        return None
    return network.route(walks, distance)


def _legs(contours: Iterable[Sequence[int]]) -> list[_Leg]:
    legs: list[_Leg] = []
    for number, contour in enumerate(contours):
        for way in (contour, contour[::-1]) if len(set(contour)) > 1 else ():
            own = range(len(legs), len(legs) + len(way) - 1)
            around = [own[-1], *own, own[0]] if way[0] == way[-1] else [None, *own, None]
            legs += [
                _Leg(start, end, number, around[place], around[place + 2])
                for place, (start, end) in enumerate(pairwise(way))
            ]
    return legs


class _Network:
    """Places on the legs near a line, and the walks between them that one step of it may take."""

    def __init__(
        self, legs: list[_Leg], points: Floats, steps: Floats, stride: float, reach: float
    ) -> None:
        self._legs, self._points = legs, points
        starts, ends = points[[leg.start for leg in legs]], points[[leg.end for leg in legs]]
        self._lengths = lengths(ends - starts)
        gap = max(min(stride / SUBSTEPS, float(np.median(self._lengths))), stride / 50)
        # A very short line would cut the contours into too many places.
        reach = min(reach, 2 * STEPS * stride)
        shares = [np.linspace(0, 1, max(round(each / gap), 1) + 1) for each in self._lengths]
        leg = np.repeat(np.arange(len(legs)), [len(each) for each in shares])
        share = np.concatenate(shares)
        places = starts[leg] + share[:, None] * (ends - starts)[leg]
        is_near = lengths(places[:, None] - steps[:: STEPS // 10]).min(axis=1) < reach + 3 * stride
        self._leg, self._share, self.places = leg[is_near], share[is_near], places[is_near]
        self._follows = np.diff(np.flatnonzero(is_near)) == 1
        self._hops = int(np.ceil(MOST_STRETCH * stride / gap))

    def likeliest_walks(self, steps: Floats, stride: float, size: float) -> list[list[int]]:
        """For each step of the line, the places from where it begins to where it ends."""
        walks = self._walks()
        order = np.argsort(walks[:, 1], kind="stable")
        first, last, changes, _ = walks[order].T
        bounds = np.searchsorted(last, np.arange(len(self.places) + 1))
        rests = np.flatnonzero((first == last) & self._at_tips()[last])
        moves = (self.places[last] - self.places[first]) / stride
        fixed = np.vecdot(moves, moves) + 1 + STEPS * CHANGE_COST * changes
        headings = np.diff(steps, axis=0) / stride
        away = DISTANCE_COST / size * lengths(steps[:, None] - self.places)

        def costs(step: int, totals: Floats) -> Floats:
            own = fixed - 2 * moves @ headings[step]
            own[rests] = OVERSHOOT_COST
            return np.asarray(totals[first] + own)

        totals = [away[0]]
        for step in range(STEPS):
            totals.append(
                np.minimum.reduceat(costs(step, totals[-1]), bounds[:-1]) + away[step + 1]
            )
        place, taken = int(totals[-1].argmin()), []
        for step in reversed(range(STEPS)):
            arriving = costs(step, totals[step])[bounds[place] : bounds[place + 1]]
            walk, passed = order[bounds[place] + arriving.argmin()], list[int]()
            while walk >= 0:
                _, place, _, walk = walks[walk].tolist()
                passed.insert(0, place)
            taken.append(passed)
        return taken[::-1]

    def route(self, walks: list[list[int]], distance: float) -> Route:
        taken, counts = [int(self._leg[walks[0][0]])], [0]
        for walk in walks:
            for place in walk:
                if self._leg[place] != taken[-1]:
                    taken.append(int(self._leg[place]))
            counts.append(len(taken) - 1)
        earlier, later = self._onward(taken[0], "before"), self._onward(taken[-1], "after")
        whole = [*earlier[::-1], *taken, *later]
        along = np.append(0, np.cumsum(self._lengths[whole]))
        visited = [walks[0][0], *(walk[-1] for walk in walks)]
        within = self._share[visited] * self._lengths[self._leg[visited]]
        legs = [self._legs[number] for number in whole]
        indices = np.array([legs[0].start, *(leg.end for leg in legs)])
        is_tip = np.array([self._starts_at_tip(legs[0]), *map(self._ends_at_tip, legs)])
        is_tip[1:-1] = [self._is_corner(*indices[at : at + 3]) for at in range(len(legs) - 1)]
        return Route(
            indices, along, is_tip, along[len(earlier) + np.array(counts)] + within, distance
        )

    def _onward(self, number: int, way: str) -> list[int]:
        """The legs that follow on its own contour, once round at most."""
        found: list[int] = []
        last = number
        while (last := getattr(self._legs[last], way)) not in (None, number):
            found.append(last)
        return found

    def _walks(self) -> Ints:
        """(w, 4): the first and last place, changes of contour, and the row one place shorter."""
        sources, targets = self._links().T
        own = np.arange(len(self.places))
        bounds = np.searchsorted(sources, np.append(own, len(own)))
        contour = np.array([leg.contour for leg in self._legs])[self._leg]
        found, rows = [np.column_stack([own, own, 0 * own, 0 * own - 1])], 0
        for _ in range(self._hops):
            first, last, changes, _ = found[-1].T
            counts = bounds[last + 1] - bounds[last]
            old = np.repeat(np.arange(len(last)), counts)
            new = targets[np.arange(len(old)) + (bounds[last + 1] - counts.cumsum())[old]]
            changes = changes[old] + (contour[new] != contour[last[old]])
            distinct = np.unique(first[old] * len(own) + new, return_index=True)[1]
            found.append(np.column_stack([first[old], new, changes, rows + old])[distinct])
            rows += len(last)
        return np.vstack(found)

    def _links(self) -> Ints:
        """(l, 2) each place and one that follows it, sorted. No link turns straight back."""
        within = np.flatnonzero(self._follows & (np.diff(self._leg) == 0))
        leaving = defaultdict(list)
        for place in within[self._share[within] == 0]:
            leaving[self._legs[self._leg[place]].start].append(place + 1)
        links = [(place, place + 1) for place in within]
        for place in np.flatnonzero(self._share == 1):
            leg = self._legs[self._leg[place]]
            links += [
                (place, to) for to in leaving[leg.end] if self._legs[self._leg[to]].end != leg.start
            ]
        return np.array(sorted(links), int).reshape(-1, 2)

    def _at_tips(self) -> Mask:
        starts = np.array([self._starts_at_tip(leg) for leg in self._legs])[self._leg]
        ends = np.array([self._ends_at_tip(leg) for leg in self._legs])[self._leg]
        return np.asarray(starts & (self._share == 0) | ends & (self._share == 1))

    def _starts_at_tip(self, leg: _Leg) -> bool:
        return leg.before is None or self._ends_at_tip(self._legs[leg.before])

    def _ends_at_tip(self, leg: _Leg) -> bool:
        return leg.after is None or self._is_corner(leg.start, leg.end, self._legs[leg.after].end)

    def _is_corner(self, *three: int) -> bool:
        into, out = np.diff(self._points[list(three)], axis=0)
        return bool(into @ out < CORNER_COSINE * lengths(into) * lengths(out))
