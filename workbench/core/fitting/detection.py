"""From rough guesses at where faces are to one fit for each real face."""

from collections.abc import Iterable
from dataclasses import dataclass

from workbench.core.arrays import Floats
from workbench.core.fitting.fit import Fit
from workbench.core.model import Model, anchor_fault
from workbench.core.pyramid import Pyramid
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.core.shape.geometry import lengths
from workbench.core.shape.measurements import LOCATED
from workbench.core.stages.base_vote import BaseVote

# In anchor distances: anchors that moved further than this are refined again from their new place.
SETTLED = 0.15
QUICK = FitSettings(skip=frozenset({"hough", "aam", "asm"}))


@dataclass(frozen=True, eq=False)
class Candidate:
    points: Floats  # (n, 2) in the image, by the model that finds faces
    anchors: Floats
    presence: float

    def covers(self, position: Floats) -> bool:
        return bool(((position > self.points.min(0)) & (position < self.points.max(0))).all())

    def is_same_face(self, other: "Candidate") -> bool:
        spans = [lengths(each.anchors[1] - each.anchors[0]) for each in (self, other)]
        apart = lengths(self.points.mean(axis=0) - other.points.mean(axis=0))
        return bool(apart < 0.8 * max(spans))


def distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The likeliest of each face."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda each: -each.presence):
        if not any(map(candidate.is_same_face, kept)):
            kept.append(candidate)
    return kept


def finder_of(model: Model) -> Model:
    """The model that finds faces for this one."""
    return model if model.finder or model.locator or not model.base else finder_of(model.base)


def _moved_far(before: Floats, after: Floats) -> bool:
    return bool(lengths(after - before).max() > SETTLED * lengths(before[1] - before[0]))


def refine_candidate(finder: Model, pyramid: Pyramid, guess: Floats) -> Candidate | None:
    """The best fit near (2, 2) guessed anchors; None if they run off the image."""
    assert finder.locator is not None
    anchors = guess
    for _ in range(3):
        before, anchors = anchors, finder.locator.refine(pyramid, finder.scheme, anchors)
        if anchor_fault(anchors, pyramid):
            return None
        if not _moved_far(before, anchors):
            break
    context = finder.context(pyramid, anchors, {}, (), QUICK, LOCATED)
    estimate = finder.pipelines[DEFAULT_METHOD].run(context)
    _, presence = finder.confidence.assess(context.features, estimate, context.hidden)
    points = context.features.to_image(estimate.points)
    anchors = finder.scheme.anchors_of(points)
    if anchor_fault(anchors, pyramid):
        return None
    return Candidate(points, anchors, presence)


def _anchors_for(model: Model, candidate: Candidate) -> Floats:
    """The model's own anchors, which need not be those of the model that found the face."""

    def points_for(wanted: Model) -> Floats:
        if wanted is finder_of(model):
            return candidate.points
        vote = wanted.pipelines[DEFAULT_METHOD].stages[0].stage
        assert isinstance(vote, BaseVote)
        return vote.mapping.carry(points_for(vote.base))

    return model.scheme.anchors_of(points_for(model))


def fit_candidate(
    model: Model, pyramid: Pyramid, candidate: Candidate, method: str, settings: FitSettings | None
) -> Fit | None:
    anchors = _anchors_for(model, candidate)
    if anchor_fault(anchors, pyramid):
        return None
    if model is not finder_of(model):
        context = model.context(pyramid, anchors, {}, (), FitSettings(), LOCATED)
        points = model.pipelines[DEFAULT_METHOD].run(context).points
        refined = context.features.to_image(model.scheme.anchors_of(points))
        anchors = anchors if anchor_fault(refined, pyramid) else refined
    return model.fit(pyramid, anchors, method=method, settings=settings)
