"""Trains the levels of local Hough voting and of the CLM."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.experts import Experts
from workbench.core.hough import ClmLevel, HoughLevel, Search, Voters
from workbench.core.shape_model import ShapeModel
from workbench.core.voting import AnchorVotes
from workbench.training.fusion import best_sharpness, train_fusion
from workbench.training.rehearsal import Draft, Folded, Rehearsal

MOST_EXEMPLARS = 600


@dataclass(frozen=True)
class SearchPlan:
    side: int = 15
    rounds: int = 3
    caution: float = 1.5
    last_focus: float = 2.0
    widen: float = 2.0
    penalties: tuple[float, ...] = (10.0, 100.0, 1000.0)  # choices of λ in equation 13


def train_votes(rehearsal: Rehearsal, rng: np.random.Generator) -> Folded[AnchorVotes]:
    def votes(fold: int | None) -> AnchorVotes:
        shapes = rng.permutation(rehearsal.data.shapes(fold))[:MOST_EXEMPLARS]
        return AnchorVotes(shapes.astype(np.float32), rehearsal.data.frame.anchors)

    return rehearsal.each_fold(votes)


def _searches(
    experts: Folded[Experts], shapes: Folded[ShapeModel], plan: SearchPlan
) -> Folded[Search]:
    return {
        fold: Search(
            experts[fold], shapes[fold], plan.side, plan.rounds, plan.caution, plan.last_focus
        )
        for fold in experts
    }


def _responses(draft: Draft, searches: Folded[Search]) -> tuple[Floats, Floats]:
    """The held-out faces' (views, n, m) responses, and their (views, n, 2) true places on them."""
    rehearsal, search = draft.rehearsal, searches[None]
    corners = search.corners(draft.points)
    responses = [
        rehearsal.unseen_by(view, searches).respond(rehearsal.scene(view), at)
        for view, at in zip(rehearsal.views, corners, strict=True)
    ]
    return np.array(responses), rehearsal.truth / search.experts.step - corners


def add_hough(
    draft: Draft,
    title: str,
    experts: Folded[Experts],
    shapes: Folded[ShapeModel],
    votes: Folded[AnchorVotes],
    plan: SearchPlan,
) -> None:
    rehearsal, searches = draft.rehearsal, _searches(experts, shapes, plan)
    voters = {fold: Voters(votes[fold], not draft.is_empty, plan.widen) for fold in votes}
    search, views = searches[None], rehearsal.views
    corners = search.corners(draft.points)
    response, places = _responses(draft, searches)
    evidence = search.experts.evidence(response)
    voting = np.array(
        [
            rehearsal.unseen_by(view, voters).vote(rehearsal.scene(view), estimate, search, at)
            for view, estimate, at in zip(views, draft.estimates, corners, strict=True)
        ]
    )
    visible = np.array([view.visible for view in views])
    half = (
        np.array([view.fold if rehearsal.is_held_out else at for at, view in enumerate(views)]) % 2
    )
    fusion, unseen = train_fusion(
        (voting[visible], response[visible], evidence[visible]),
        places[visible],
        np.broadcast_to(half[:, None] == 1, visible.shape)[visible],
        plan.side,
        plan.penalties,
    )

    proposals = []
    for at, view in enumerate(views):
        scene, points = rehearsal.scene(view), draft.estimates[at].points
        logs = unseen[half[at]].fuse(voting[at], response[at], evidence[at], scene.settings.fusion)[
            1
        ]
        rounds = rehearsal.unseen_by(view, searches).settle(scene, points, corners[at], logs, {})
        proposals.append([*rounds][-1].points)
    draft.add(
        title, {key: HoughLevel(searches[key], voters[key], fusion) for key in searches}, proposals
    )


def add_clm(
    draft: Draft, title: str, experts: Folded[Experts], shapes: Folded[ShapeModel], plan: SearchPlan
) -> None:
    searches = _searches(experts, shapes, plan)
    response, places = _responses(draft, searches)
    visible = np.array([view.visible for view in draft.rehearsal.views])
    evidence = experts[None].evidence(response[visible])
    sharpness = best_sharpness(evidence, np.zeros_like(evidence), places[visible], plan.side)
    draft.add(title, {fold: ClmLevel(search, sharpness) for fold, search in searches.items()})
