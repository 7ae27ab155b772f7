"""What each stage of a fit did to one point, in figures and in words."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.arrays import Floats, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.fitting.fit import Fit, Step
from workbench.explanation.maps import FUSED
from workbench.explanation.stages import fitted_points, stage_ends, step_with, trace_of
from workbench.explanation.vote import NEGLIGIBLE, VoteEffect, vote_effect


@dataclass(frozen=True)
class StageEffect:
    """In pixels of the image. Of several points, each figure is their mean."""

    title: str
    moved: float | None  # None at the start
    proposed: float | None  # how far the stage alone would move it; None if it does not fit it
    error: float | None  # after the stage; None without a truth


@dataclass(frozen=True, eq=False)
class Account:
    stages: tuple[StageEffect, ...]
    vote: VoteEffect | None  # None for all points together, and where nothing voted

    def remarks(self) -> list[str]:
        """On the vote and on a rival peak."""
        return [_on_vote(self.vote), _on_rival(self.vote)] if self.vote else []


def explain(
    fit: Fit, point: int | None = None, truth: ArrayLike | None = None, *, step: Step | None = None
) -> Account:
    """What each stage did to a point.

    fit: made with `trace=True`.
    point: its index, or None for the mean over all points.
    truth: (n, 2) true points in pixels, NaN where missing; it adds the error after each stage.
    step: of the trace, whose vote is described; by default the first level of voting.
    """
    trace, true = trace_of(fit), checked_truth(fit, truth)
    chosen = np.full(len(fit.points), point is None)
    if point is not None:
        chosen[checked_point(fit, point)] = True
    start, *ends, _ = stage_ends(trace)
    stages = [StageEffect(start.title, None, None, _mean_distance(start.points, true, chosen))]
    stages += [
        StageEffect(
            end.title,
            _mean_distance(end.points, before.points, chosen),
            _mean_distance(end.proposal, before.points, chosen & fitted_points(end)),
            _mean_distance(end.points, true, chosen),
        )
        for before, end in pairwise([start, *ends])
    ]
    level = step or step_with(trace, FUSED)
    return Account(
        tuple(stages), vote_effect(level, point) if level and point is not None else None
    )


def checked_point(fit: Fit, point: int) -> int:
    if point not in range(len(fit.points)):
        raise WorkbenchError(f"there is no point {point!r}: they are 0 to {len(fit.points) - 1}")
    return int(point)


def checked_truth(fit: Fit, truth: ArrayLike | None) -> Floats:
    """(n, 2), all NaN if there is none."""
    true = np.full_like(fit.points, np.nan) if truth is None else np.asarray(truth, float)
    if true.shape != fit.points.shape:
        raise WorkbenchError(f"the truth has shape {true.shape}, and the fit {fit.points.shape}")
    return true


def _mean_distance(points: Floats, others: Floats, chosen: Mask) -> float | None:
    distances = np.linalg.norm(points - others, axis=1)[chosen]
    known = distances[np.isfinite(distances)]
    return float(known.mean()) if len(known) else None


def _on_vote(vote: VoteEffect) -> str:
    if vote.changed_nothing:
        return "The vote changed nothing here."
    peak = f"moved the peak {vote.shift:.1f} px" if vote.shift >= 0.05 else "left the peak in place"
    if vote.ruled_out < NEGLIGIBLE:
        return f"The vote ruled out none of the response. Fusion reweighted it and {peak}."
    return f"The vote ruled out {vote.ruled_out:.0%} of the response and {peak}."


def _on_rival(vote: VoteEffect) -> str:
    if (rival := vote.rival) is None:
        return "There is no rival peak."
    which = (
        "The highest response"
        if rival.height == 1
        else f"A rival peak, {rival.height:.0%} as high,"
    )
    fate = "was ruled out" if rival.is_ruled_out else "remains"
    return f"{which} lies {rival.distance:.0f} px away and {fate}."
