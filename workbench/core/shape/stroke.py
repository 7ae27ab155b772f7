"""Putting a contour's points onto a stroke that was drawn by hand."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

import numpy as np

from workbench.core.arrays import Floats, Ints, Mask
from workbench.core.shape.geometry import arc_lengths, carried, lengths, resampled
from workbench.core.shape.routes import STEPS, Route, route_of

SAMPLES = 10 * STEPS
# How far from a stroke's end a point may be and still be meant to lie there: in gaps between
# points, and in distances between the stroke and the contour.
TIP_GAPS, TIP_DISTANCES = 0.4, 1.5
PLAIN_GAPS, PLAIN_DISTANCES = 0.2, 0.5
SHORTFALL = 0.04  # of its length, by which a stroke may also stop short of a tip
FALLEN_TOGETHER = 0.4  # of their usual distance
USUAL_SHARE = 0.2  # of the way to their usual places, by which those are parted
EVENINGS = 4
STEADYING = 0.4  # of the gap between points: a wobble shorter than this is the hand's


def onto_stroke(
    stroke: Floats,
    points: Floats,
    contours: Iterable[Sequence[int]],
    pinned: Collection[int] = (),
    reach: float = 0.0,
    usual: Floats | None = None,
    insists: bool = False,
) -> dict[int, Floats]:
    """New places for the points that an (m, 2) stroke runs along; none if it follows no contour.

    The (n, 2) points keep their order and, roughly, their spacing. Missing ones are passed over.
    A pinned point within `reach` of the stroke keeps its place, unless most are pinned: the
    contour is then being drawn again. The (n, 2) `usual` shape tells apart points that have fallen
    together, as on shut lips. If it `insists`, one of the contours is meant, however unlike.
    """
    if (~np.isnan(points[:, 0])).sum() < 2:
        return {}
    line, present = _even(stroke), [_without_missing(contour, points) for contour in contours]
    steady = _steadied(line, np.arange(SAMPLES + 1.0), SAMPLES / STEPS)
    route = route_of(steady, points if usual is None else _parted(points, usual), present, insists)
    if route is None:
        return {}
    unit = arc_lengths(line)[-1] / SAMPLES
    stops, taken, ties = _stops(route, unit)
    if not len(taken):
        return {}
    corners = [at for at in taken[1:-1] if route.is_tip[at]]
    ties |= {at: _corner(line, stops[at], points[route.indices[at - 1 : at + 2]]) for at in corners}
    held, kept = [at for at in taken if route.indices[at] in pinned], []
    for at in held if 2 * len(held) <= len(taken) else ():
        near = np.flatnonzero(np.abs(np.arange(len(line)) - stops[at]) <= _gap(route, at) / unit)
        apart = lengths(line[near] - points[route.indices[at]])
        if apart.min(initial=np.inf) <= reach:
            ties[at] = float(near[apart.argmin()])
            kept.append(int(route.indices[at]))
    stops = _spread(route.along[taken], stops[taken], {at - taken[0]: ties[at] for at in ties})
    places = _steady_places(line, stops, np.isin(taken, corners))
    # Of a point that a loop passes twice, the pass further from the stroke's ends counts.
    order = np.argsort(np.minimum(stops, SAMPLES - stops), kind="stable")
    found = {int(route.indices[taken[each]]): places[each] for each in order}
    found |= {index: points[index] for index in kept}
    return {int(index): found[index] for index in route.indices[taken]}


def evenly_along(
    stroke: Floats, count: int, start: Floats | None = None, end: Floats | None = None
) -> Floats:
    """(count, 2) evenly spaced points from one end of an (m, 2) stroke to the other.

    The stroke loses its wobble. It is cut and bent to begin at `start` and to stop at `end`.
    """
    line, third = _even(stroke), SAMPLES // 3
    first = 0 if start is None else lengths(line[:third] - start).argmin()
    last = 0 if end is None else lengths(line[:-third:-1] - end).argmin()
    line, samples = _even(line[first : len(line) - last]), np.arange(SAMPLES + 1.0)
    steady = _steadied(line, samples, min(STEADYING / count, 1 / STEPS) * SAMPLES)
    fading = (1 - samples[:, None] / third).clip(0) ** 2
    for at, place, share in ((0, start, fading), (-1, end, fading[::-1])):
        steady = steady + share * ((line[at] if place is None else place) - steady[at])
    return resampled(steady, count)


def is_loop(stroke: Floats, reach: float) -> bool:
    """Whether an (m, 2) stroke leaves its start, and toward its end comes back within `reach`."""
    apart = lengths(_even(stroke) - stroke[0])
    return bool(apart[-SAMPLES // 4 :].min() <= min(reach, apart.max() / 3))


def _even(stroke: Floats) -> Floats:
    return resampled(np.asarray(stroke, float), SAMPLES + 1)


def _without_missing(contour: Sequence[int], points: Floats) -> list[int]:
    line = [index for index, _ in groupby(contour) if not np.isnan(points[index, 0])]
    return line + line[:1] * (contour[0] == contour[-1] and line[:1] != line[-1:])


def _parted(points: Floats, usual: Floats) -> Floats:
    known = ~np.isnan(points[:, 0])
    usual = carried(usual, usual[known], points[known])
    now, mostly = (lengths(each[:, None] - each) for each in (points, usual))
    is_crowded = np.asarray((now < FALLEN_TOGETHER * mostly).any(axis=1))
    return np.asarray(points + USUAL_SHARE * (usual - points) * is_crowded[:, None])


def _gap(route: Route, at: int) -> float:
    return float(np.diff(route.along[max(at - 1, 0) : at + 2]).mean())


def _stops(route: Route, unit: float) -> tuple[Floats, Ints, dict[int, float]]:
    """At which sample each point of the route lies, which are drawn, and which lie at the ends."""
    reached, steps = route.reached, np.linspace(0, SAMPLES, STEPS + 1)
    low, high, slack = reached[0], reached[-1], 1e-6 * unit
    # Where the stroke overshoots, it rests on one place of the route.
    first, last = (reached <= low + slack).sum() - 1, (reached < high - slack).sum()
    if last <= first:
        return steps[:0], np.arange(0), {}
    moving, steps = reached[first : last + 1], steps[first : last + 1]
    stops = np.interp(route.along, moving + slack * np.arange(len(moving)) / STEPS, steps)
    stops += (route.along - route.along.clip(low, high)) / unit
    is_passed = (route.along > low + slack) & (route.along < high - slack)
    before, after = (
        np.flatnonzero(route.along <= low + slack),
        np.flatnonzero(route.along >= high - slack),
    )
    taken, ties = np.flatnonzero(is_passed).tolist(), dict[int, float]()
    for beyond, end in ((before[::-1], 0), (after, SAMPLES)):
        tips = [at for at in beyond if route.is_tip[at]][:1]
        choices = [(at, TIP_GAPS, TIP_DISTANCES) for at in tips]
        choices += [(at, PLAIN_GAPS, PLAIN_DISTANCES) for at in beyond[:1]]
        for at, gaps, distances in choices:
            tolerance = (gaps * _gap(route, at) + distances * route.distance) / unit
            is_drawn = 0 <= stops[at] <= SAMPLES
            tolerance += SHORTFALL * SAMPLES * (route.is_tip[at] and not is_drawn)
            is_near = abs(stops[at] - end) <= tolerance
            if is_near or is_drawn:
                taken += beyond[: abs(at - beyond[0]) + 1].tolist()
                ties |= {int(at): float(end)} if is_near else {}
                break
    return stops, np.array(sorted(taken), int), ties


def _spread(along: Floats, matched: Floats, ties: dict[int, float]) -> Floats:
    """The matched stops, moved to meet the ties, and stretched smoothly rather than in jerks."""
    knots = sorted({0, len(along) - 1, *ties})
    fixed = np.array([ties.get(at, matched[at]) for at in knots])
    spaced = np.interp(along, along[knots], fixed)
    ahead = matched + np.interp(along, along[knots], fixed - matched[knots]) - spaced
    for _ in range(EVENINGS):
        ahead = np.convolve(ahead, [0.25, 0.5, 0.25])[1:-1]
        ahead[knots] = 0
    return np.asarray(np.maximum.accumulate(spaced + ahead).clip(0, SAMPLES))


def _corner(line: Floats, stop: float, three: Floats) -> float:
    """The sample near `stop` that juts out furthest, in the way that the middle point does."""
    arms = three[1] - three[[0, 2]]
    outward = (arms / lengths(arms).clip(1e-9)[:, None]).sum(axis=0)
    near = np.flatnonzero(np.abs(np.arange(len(line)) - stop) <= 3 * SAMPLES / STEPS)
    return float(near[(line[near] @ outward).argmax()]) if len(near) else stop


def _steady_places(line: Floats, stops: Floats, is_corner: Mask) -> Floats:
    """The line at these samples. It is steadied between corners, but never round one."""
    gaps = np.gradient(stops) if len(stops) > 1 else np.array([SAMPLES / 2])
    places, bounds = np.empty((len(stops), 2)), [0, *stops[is_corner], SAMPLES]
    for at, (stop, gap) in enumerate(zip(stops, gaps, strict=True)):
        if is_corner[at] or stop in (0, SAMPLES):
            places[at] = line[round(stop)]
            continue
        side = int(np.searchsorted(bounds, stop))
        low, high = int(bounds[side - 1]), int(np.ceil(bounds[side]))
        places[at] = _steadied(
            line[low : high + 1], np.array([stop - low]), STEADYING * float(gap)
        )[0]
    return places


def _steadied(line: Floats, stops: Floats, width: float) -> Floats:
    """At each stop, a parabola through the samples around it: unlike a mean, it cuts no curve."""
    offsets = (np.arange(len(line)) - stops[:, None]) / max(width, 1)
    terms = np.stack([np.ones_like(offsets), offsets, offsets * offsets], axis=1)
    weighted = terms * np.exp(-0.5 * terms[:, 2:])
    system = weighted @ terms.mT + np.diag([0, 1e-9, 1e-9])
    return np.asarray(np.linalg.solve(system, weighted @ line)[:, 0])
