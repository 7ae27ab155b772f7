"""Trains the levels of local Hough voting and of the CLM."""

import math
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.arrays import Floats, Ints, Mask
from workbench.core.experts import Experts
from workbench.core.fusion import Fusion, search_region
from workbench.core.hough import ClmLevel, HoughLevel, Search, Voters
from workbench.core.shape_model import ShapeModel
from workbench.core.spread import Estimate
from workbench.core.voting import AnchorVotes
from workbench.training.fusion import best_sharpness, train_fusion_weights
from workbench.training.rehearsal import Draft, Folded, Rehearsal

MOST_EXEMPLARS = 600
FUSION_VIEWS = 250
VOTE_DISPLACEMENT = 0.8


@dataclass(frozen=True)
class SearchPlan:
    side: int = 15
    rounds: int = 3
    caution: float = 1.0
    last_focus: float = 2.0
    widen: float = 4.0
    penalties: tuple[float, ...] = (10.0, 100.0, 1000.0)  # choices of λ in equation 13


def train_votes(rehearsal: Rehearsal, rng: np.random.Generator) -> Folded[AnchorVotes]:
    def votes(fold: int | None) -> AnchorVotes:
        shapes = rng.permutation(rehearsal.data.shapes(fold))[:MOST_EXEMPLARS]
        return AnchorVotes(shapes.astype(np.float32), rehearsal.data.frame.anchors)

    return rehearsal.each_fold(votes)


def _searches(
    experts: Folded[Experts], shapes: Folded[ShapeModel], plan: SearchPlan
) -> Folded[Search]:
    settings = (plan.side, plan.rounds, plan.caution, plan.last_focus)
    return {fold: Search(experts[fold], shapes[fold], *settings) for fold in experts}


@dataclass(frozen=True, eq=False)
class _Maps:
    """The held-out faces' maps around some estimates."""

    corners: Ints  # (views, n, 2)
    places: Floats  # (views, n, 2) of the truth, in steps from the corners
    response: Floats  # (views, n, m)
    visible: Mask  # (views, n)

    @staticmethod
    def around(rehearsal: Rehearsal, searches: Folded[Search], points: Floats) -> "_Maps":
        corners = searches[None].corners(points)
        responses = [
            rehearsal.unseen_by(view, searches).respond(rehearsal.scene(view), at)
            for view, at in zip(rehearsal.views, corners, strict=True)
        ]
        places = rehearsal.truth / searches[None].experts.step - corners
        return _Maps(
            corners, places, np.array(responses), np.array([v.visible for v in rehearsal.views])
        )

    def sharpness(self, scores: Floats, prior: Floats) -> float:
        seen = self.visible
        return best_sharpness(
            scores[seen], prior[seen], self.places[seen], math.isqrt(scores.shape[2])
        )


def _votes(
    rehearsal: Rehearsal, voters: Folded[Voters], search: Search, estimates: list[Estimate]
) -> Floats:
    return np.array(
        [
            rehearsal.unseen_by(view, voters).vote(
                rehearsal.scene(view), at, search, search.corners(at.points)
            )
            for view, at in zip(rehearsal.views, estimates, strict=True)
        ]
    )


@dataclass(frozen=True, eq=False)
class Level:
    """What a voting level is in any method: its search, and W of equation 13."""

    searches: Folded[Search]
    weights: Folded[Floats]

    def in_rounds(self, rounds: int) -> "Level":
        return Level(
            {key: replace(each, rounds=rounds) for key, each in self.searches.items()}, self.weights
        )


def train_level(
    rehearsal: Rehearsal,
    experts: Folded[Experts],
    shapes: Folded[ShapeModel],
    votes: Folded[AnchorVotes],
    plan: SearchPlan,
    rng: np.random.Generator,
) -> Level:
    """W is learned on maps displaced far and evenly, or it would learn to favour their middles."""
    searches = _searches(experts, shapes, plan)
    search, some = searches[None], rehearsal.first(FUSION_VIEWS)
    reach = (plan.side - 2) / 2 * search.experts.step
    shifts = rng.uniform(-reach, reach, some.truth.shape)
    maps = _Maps.around(some, searches, some.truth + shifts)
    # The votes go most of the way with the map, as they do when the anchors are displaced.
    voted = some.truth + (1 - VOTE_DISPLACEMENT) * shifts
    vague = np.tile(reach**2 * np.eye(2), (shifts.shape[1], 1, 1))
    voters = {fold: Voters(votes[fold], True, 1.0) for fold in votes}
    voting = _votes(some, voters, search, [Estimate(at, vague) for at in voted])
    is_odd = np.array([[view.fold % 2 == 1] * shifts.shape[1] for view in some.views])
    seen = maps.visible
    whole, of_odd, of_even = train_fusion_weights(
        voting[seen], maps.response[seen], maps.places[seen], is_odd[seen], plan.penalties
    )
    weights = rehearsal.each_fold(
        lambda fold: whole if fold is None else (of_odd, of_even)[fold % 2]
    )
    return Level(searches, weights)


def add_hough(
    draft: Draft, title: str, level: Level, votes: Folded[AnchorVotes], plan: SearchPlan
) -> None:
    rehearsal, searches, search = draft.rehearsal, level.searches, level.searches[None]
    voters = {fold: Voters(votes[fold], not draft.is_empty, plan.widen) for fold in votes}
    maps = _Maps.around(rehearsal, searches, draft.points)
    voting = _votes(rehearsal, voters, search, draft.estimates)
    evidence, log_votes = search.experts.evidence(maps.response), np.log(voting)
    fused = np.empty_like(voting)
    for at, view in enumerate(rehearsal.views):
        unseen = rehearsal.unseen_by(view, level.weights)
        fused[at] = np.hstack([voting[at], maps.response[at]]) @ unseen[:-1] + unseen[-1]
    ridge = maps.sharpness(fused, search_region(log_votes))
    product = maps.sharpness(evidence, log_votes)
    stages = {
        fold: HoughLevel(searches[fold], voters[fold], Fusion(weights, ridge, product))
        for fold, weights in level.weights.items()
    }
    proposals = []
    for at, view in enumerate(rehearsal.views):
        stage, points = rehearsal.unseen_by(view, stages), draft.estimates[at].points
        rounds = stage.settle(
            rehearsal.scene(view), points, maps.corners[at], voting[at], maps.response[at]
        )
        proposals.append([*rounds][-1].points)
    draft.add(title, stages, proposals)


def add_clm(
    draft: Draft, title: str, experts: Folded[Experts], shapes: Folded[ShapeModel], plan: SearchPlan
) -> None:
    searches = _searches(experts, shapes, plan)
    maps = _Maps.around(draft.rehearsal, searches, draft.points)
    evidence = experts[None].evidence(maps.response)
    sharpness = maps.sharpness(evidence, np.zeros_like(evidence))
    draft.add(title, {fold: ClmLevel(search, sharpness) for fold, search in searches.items()})
