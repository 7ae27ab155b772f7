"""Trains the levels of local Hough voting and of the CLM."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.core.arrays import Floats, Ints, Mask
from workbench.core.fitting.stage import FitContext
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.shape_model import ShapeModel
from workbench.core.stages.hough.fusion import Fusion, search_region
from workbench.core.stages.hough.level import ClmLevel, HoughLevel, LocalSearch, Voters
from workbench.core.stages.hough.response import Experts
from workbench.core.stages.hough.voting import AnchorVotes
from workbench.training.cross_validation import CrossValidation, Folded, PipelineBuilder
from workbench.training.stages.fusion import best_sharpness, train_fusion_weights

MOST_EXEMPLARS = 600
FUSION_VIEWS = 250
VOTE_DISPLACEMENT = 0.8


@dataclass(frozen=True)
class SearchPlan:
    side: int = 15
    rounds: int = 3
    covariance_scale: float = 1.0
    last_focus: float = 2.0
    widen: float = 4.0
    penalties: tuple[float, ...] = (10.0, 100.0, 1000.0)  # choices of λ in equation 13


def train_votes(validation: CrossValidation, rng: np.random.Generator) -> Folded[AnchorVotes]:
    def votes(fold: int | None) -> AnchorVotes:
        shapes = rng.permutation(validation.data.shapes(fold))[:MOST_EXEMPLARS]
        return AnchorVotes(shapes.astype(np.float32), validation.data.frame.anchors)

    return validation.each_fold(votes)


def _searches(
    experts: Folded[Experts], shapes: Folded[ShapeModel], plan: SearchPlan
) -> Folded[LocalSearch]:
    settings = (plan.side, plan.rounds, plan.covariance_scale, plan.last_focus)
    return {fold: LocalSearch(experts[fold], shapes[fold], *settings) for fold in experts}


@dataclass(frozen=True, eq=False)
class _Maps:
    """The held-out faces' maps around some estimates."""

    corners: Ints  # (views, n, 2)
    places: Floats  # (views, n, 2) of the truth, in steps from the corners
    response: Floats  # (views, n, m)
    visible: Mask  # (views, n)

    @staticmethod
    def around(
        validation: CrossValidation, searches: Folded[LocalSearch], points: Floats
    ) -> "_Maps":
        corners = searches[None].corners(points)
        responses = validation.each_view(searches, LocalSearch.respond, corners)
        places = validation.truth / searches[None].experts.step - corners
        return _Maps(corners, places, responses, np.array([v.visible for v in validation.views]))

    def sharpness(self, scores: Floats, prior: Floats) -> float:
        seen = self.visible
        return best_sharpness(
            scores[seen], prior[seen], self.places[seen], math.isqrt(scores.shape[2])
        )


def _votes(
    validation: CrossValidation,
    voters: Folded[Voters],
    search: LocalSearch,
    estimates: list[Estimate],
) -> Floats:
    return validation.each_view(
        voters,
        lambda own, context, at: own.vote(context, at, search, search.corners(at.points)),
        estimates,
    )


@dataclass(frozen=True, eq=False)
class Level:
    """What a voting level is in any method: its search, and W of equation 13."""

    searches: Folded[LocalSearch]
    weights: Folded[Floats]

    def searching(self, rounds: int, sure_variance: float) -> "Level":
        changed = partial(replace, rounds=rounds, sure_variance=sure_variance)
        return Level({key: changed(each) for key, each in self.searches.items()}, self.weights)


def train_level(
    validation: CrossValidation,
    experts: Folded[Experts],
    shapes: Folded[ShapeModel],
    votes: Folded[AnchorVotes],
    plan: SearchPlan,
    rng: np.random.Generator,
) -> Level:
    """W is learned on maps displaced far and evenly, or it would learn to favour their middles."""
    searches = _searches(experts, shapes, plan)
    search, some = searches[None], validation.first(FUSION_VIEWS)
    reach = (plan.side - 2) / 2 * search.experts.step
    shifts = rng.uniform(-reach, reach, some.truth.shape)
    maps = _Maps.around(some, searches, some.truth + shifts)
    # The votes go most of the way with the map, as they do when the anchors are displaced.
    voted = some.truth + (1 - VOTE_DISPLACEMENT) * shifts
    vague = np.tile(reach**2 * np.eye(2), (shifts.shape[1], 1, 1))
    voters = {fold: Voters(votes[fold], True, 1.0) for fold in votes}
    voting = _votes(some, voters, search, [Estimate(at, vague) for at in voted])
    halves = [view.fold for view in some.views] if len(some.folds) != 2 else range(len(shifts))
    is_odd = np.array([[half % 2 == 1] * shifts.shape[1] for half in halves])
    seen = maps.visible
    whole, of_odd, of_even = train_fusion_weights(
        voting[seen], maps.response[seen], maps.places[seen], is_odd[seen], plan.penalties
    )
    weights = validation.each_fold(
        lambda fold: whole if fold is None else (of_odd, of_even)[fold % 2]
    )
    return Level(searches, weights)


def add_hough(
    builder: PipelineBuilder, title: str, level: Level, votes: Folded[AnchorVotes], plan: SearchPlan
) -> None:
    validation, searches, search = builder.validation, level.searches, level.searches[None]
    voters = {fold: Voters(votes[fold], not builder.is_empty, plan.widen) for fold in votes}
    maps = _Maps.around(validation, searches, builder.points)
    voting = _votes(validation, voters, search, builder.estimates)
    evidence, log_votes = search.experts.evidence(maps.response), np.log(voting)
    fused = np.empty_like(voting)
    for at, view in enumerate(validation.views):
        unseen = validation.unseen_by(view, level.weights)
        fused[at] = np.hstack([voting[at], maps.response[at]]) @ unseen[:-1] + unseen[-1]
    ridge = maps.sharpness(fused, search_region(log_votes))
    product = maps.sharpness(evidence, log_votes)
    stages = {
        fold: HoughLevel(searches[fold], voters[fold], Fusion(weights, ridge, product))
        for fold, weights in level.weights.items()
    }

    def settled(stage: HoughLevel, context: FitContext, at: int) -> Floats:
        points = builder.estimates[at].points
        rounds = stage.settle(context, points, maps.corners[at], voting[at], maps.response[at])
        return [*rounds][-1].points

    builder.add(title, stages, list(validation.each_view(stages, settled, range(len(voting)))))


def add_clm(
    builder: PipelineBuilder,
    title: str,
    experts: Folded[Experts],
    shapes: Folded[ShapeModel],
    plan: SearchPlan,
) -> None:
    searches = _searches(experts, shapes, plan)
    maps = _Maps.around(builder.validation, searches, builder.points)
    evidence = experts[None].evidence(maps.response)
    sharpness = maps.sharpness(evidence, np.zeros_like(evidence))
    builder.add(title, {fold: ClmLevel(search, sharpness) for fold, search in searches.items()})
