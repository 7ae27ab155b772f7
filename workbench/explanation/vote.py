"""What the vote did to one point's response."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbench.core.arrays import Floats, Ints
from workbench.core.fitting.fit import FUSED_MAPS, Maps, Step
from workbench.core.stages.hough.fusion import LOG_SEARCH_LIMIT
from workbench.explanation.maps import from_cells, of_point, peaks, shares_of_range

SEARCH_LIMIT = float(np.exp(LOG_SEARCH_LIMIT))  # of the top vote; places with less are ruled out
NEGLIGIBLE = 0.01  # of a map's weight
# A rival is at least this high beside the response's highest peak, and on the way to it from the
# chosen peak the response dips below this share of the lower of the two.
LEAST_RIVAL, DIP = 0.2, 0.7


@dataclass(frozen=True, eq=False)
class RivalPeak:
    """A second place that looks like the point."""

    place: Floats  # (2,) in the image
    distance: float  # in pixels, from the fused map's peak
    height: float  # as a share of the response's highest peak
    is_ruled_out: bool  # in the fused map it is too low to be a rival


@dataclass(frozen=True, eq=False)
class VoteEffect:
    title: str  # of the stage
    ruled_out: float  # the share of the response's weight that was lost outside the search region
    changed: float  # the share of its weight that lies elsewhere in the fused map
    shift: float  # in pixels, from the response's peak to the fused map's
    rival: RivalPeak | None

    @property
    def changed_nothing(self) -> bool:
        return self.changed < NEGLIGIBLE


def vote_effect(step: Step, point: int) -> VoteEffect | None:
    """None unless the step has all three maps for the point, on one grid."""
    voting, response, fused = (
        of_point(step.maps[name], point) if name in step.maps else None for name in FUSED_MAPS
    )
    if not (voting and response and fused):
        return None
    if not voting.values.shape == response.values.shape == fused.values.shape:
        return None
    lost = np.maximum(_weights(response) - _weights(fused), 0)
    outside = voting.values[0] < SEARCH_LIMIT * voting.values.max()
    shift = float(np.linalg.norm(peaks(fused) - peaks(response)))
    rival = _rival_peak(response, fused)
    return VoteEffect(step.title, float(lost[outside].sum()), float(lost.sum()), shift, rival)


def _weights(maps: Maps) -> Floats:
    """One map, summing to 1. A flat one is spread evenly."""
    values = maps.values[0].astype(np.float64)
    values = values - min(values.min(), 0) + 1e-30
    return np.asarray(values / values.sum())


def _rival_peak(response: Maps, fused: Maps) -> RivalPeak | None:
    heights, kept = shares_of_range(response.values)[0], shares_of_range(fused.values)[0]
    chosen = np.array(np.unravel_index(kept.argmax(), kept.shape))
    highest_near = sliding_window_view(np.pad(heights, 1), (3, 3)).max(axis=(2, 3))
    tops = np.argwhere((heights == highest_near) & (heights >= LEAST_RIVAL))
    for top in tops[np.argsort(-heights[*tops.T])]:
        is_ruled_out = bool(kept[*top] < LEAST_RIVAL)
        # A pin can hold the fused peak at the very foot of the response's, with no dip between.
        was_left = is_ruled_out and heights[*chosen] < DIP * heights[*top]
        if was_left or _is_apart(heights, chosen, top):
            (place,) = from_cells(response, top[None, ::-1])
            distance = float(np.linalg.norm(place - peaks(fused)[0]))
            return RivalPeak(place, distance, float(heights[*top]), is_ruled_out)
    return None


def _is_apart(heights: Floats, chosen: Ints, top: Ints) -> bool:
    """A ridge along a contour has many small tops, which are one peak."""
    cells = np.rint(np.linspace(chosen, top, np.abs(top - chosen).max() + 1)).astype(int)
    way = heights[*cells.T]
    lower_side = np.minimum(np.maximum.accumulate(way), way[-1])
    return bool((way < DIP * lower_side).any())
