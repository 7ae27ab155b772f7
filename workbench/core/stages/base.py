"""Building on a base: a model of other points fits the face, and ours follow its points."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.core.arrays import Floats, Ints, Mask
from workbench.core.fitting.confidence import Confidence, expected_distances
from workbench.core.fitting.fit import Maps, Role, Step
from workbench.core.fitting.pipeline import Pipeline
from workbench.core.fitting.stage import UNKNOWN, FitContext, Proposal, Stage, StageDiagnostics
from workbench.core.model import Model
from workbench.core.settings import DEFAULT_METHOD
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import Similarity
from workbench.core.stored import stored


@stored("scheme_mapping")
@dataclass(frozen=True, eq=False)
class SchemeMapping:
    """Carries the mean shape along with the base points."""

    base_mean: Floats  # (m, 2)
    mean: Floats  # (n, 2)
    weights: Floats  # (2m, 2n): from the base points' departures from their mean to ours

    def carry(self, base_points: Floats) -> Floats:
        pose = Similarity.between(self.base_mean, base_points)
        departure = pose.inverse(base_points) - self.base_mean
        return pose(self.mean + (departure.ravel() @ self.weights).reshape(-1, 2))


@stored("base_fit")
@dataclass(frozen=True, eq=False)
class BaseFit(Stage):
    """Runs the base's default method. Its steps are passed on, with their maps at our points."""

    kind = "base"
    title = "Base model"
    role = Role.VOTE

    base: Model
    base_anchors: Floats  # (2, 2) in our frame
    anchor_error: float  # with which our anchors tell where those are
    mapping: SchemeMapping
    leads: Ints  # (n,) the base point that each of ours follows most
    is_shared: Mask  # (n,) it is the same point, so the base can be told of its pin

    @property
    def _method(self) -> Pipeline:
        return self.base.pipelines[DEFAULT_METHOD]

    @property
    def inner_kinds(self) -> tuple[str, ...]:
        stages = [each.stage for each in self._method.stages]
        return tuple(kind for each in stages for kind in (*each.inner_kinds, each.kind))

    @property
    def fusion_title(self) -> str:
        return next(filter(None, (each.stage.fusion_title for each in self._method.stages)), "")

    @property
    def takes_profiles(self) -> bool:
        return self._method.takes_profiles

    def frame_anchors(self, context: FitContext) -> Floats:
        theirs = self._base_context(context).features.anchors
        return Similarity.between(self.base_anchors, theirs)(context.features.frame.anchors)

    def _base_context(self, context: FitContext) -> FitContext:
        return context.remembered((self, "context"), partial(self._translated, context))

    def _translated(self, context: FitContext) -> FitContext:
        features, measured, mapping = context.features, context.measured, self.mapping
        to_image = Similarity.between(features.frame.anchors, context.anchors)
        inner = features.at(self.base.frame, to_image(self.base_anchors))
        offsets = mapping.base_mean[self.leads] - mapping.mean
        pins = {
            int(self.leads[index]): features.to_image(position + offsets[index])
            for index, position in zip(measured.pinned, measured.positions, strict=False)
            if self.is_shared[index]
        }
        hidden = self.leads[context.hidden & self.is_shared].tolist()
        previous = None
        if context.previous:  # It only frames the base's first reading.
            pose = Similarity.between(mapping.mean, features.to_image(context.previous.points))
            vague = np.tile(UNKNOWN * np.eye(2), (len(mapping.base_mean), 1, 1))
            previous = Estimate(pose(mapping.base_mean), vague)
        error = max(self.anchor_error, context.anchor_error)
        theirs = self.base.context(inner, pins, hidden, context.settings, error, previous)
        return self._method.framed(theirs)

    def _fit(self, context: FitContext, steps: list[Step] | None = None) -> "BaseResult":
        theirs = self._base_context(context)
        estimate = self._method.run(theirs, steps)
        errors, presence = self.base.confidence_of(self._method).assess(theirs, estimate)
        usual = expected_distances(estimate.covariances)
        factors = (errors + 1e-6) / (usual + 1e-6)
        return BaseResult(theirs.features.to_image(estimate.points), factors, presence)

    def result(self, context: FitContext) -> "BaseResult":
        return context.remembered(self.base, partial(self._fit, context))

    def run(self, context: FitContext, estimate: Estimate) -> Iterator[Proposal]:
        steps: list[Step] = []
        if context.keeps_maps:
            context.memo[self.base] = self._fit(context, steps)
        result, to_frame = self.result(context), context.features.to_image.inverse
        for step in steps[1:]:
            points = self.mapping.carry(to_frame(step.points))
            yield Proposal(points, partial(self._passed_on, context, step, points), step)
        yield Proposal(
            self.mapping.carry(to_frame(result.points)),
            lambda: ({}, {"base_points": result.points}),
            doubt=result.doubt[self.leads],
        )

    def _passed_on(self, context: FitContext, step: Step, points: Floats) -> StageDiagnostics:
        """Each point gets the maps of its lead, shifted as far as it lies from that."""
        shifts, maps = context.features.to_image(points) - step.points[self.leads], {}
        for name, theirs in step.maps.items():
            places = theirs.to_image[self.leads]
            places[:, :, 2] += shifts
            maps[name] = Maps(theirs.values[self.leads], places, np.arange(len(points)))
        return maps, {}


@dataclass(frozen=True, eq=False)
class BaseResult:
    points: Floats  # (m, 2) in the image
    doubt: Floats  # (m,) its expected errors over its usual ones
    presence: float


@stored("base_confidence")
@dataclass(frozen=True, eq=False)
class BaseConfidence(Confidence):
    """The base has seen far more faces go wrong than the examples can show."""

    stage: BaseFit
    failure: float
    log_error_deviation: float

    def assess(self, context: FitContext, estimate: Estimate) -> tuple[Floats, float]:
        result = self.stage.result(context)
        doubt = result.doubt[self.stage.leads]
        return expected_distances(estimate.covariances) * doubt, result.presence


@stored("offsets")
@dataclass(frozen=True, eq=False)
class Offsets(Stage):
    """How the examples' points lie beside those that follow the base, given the shape nearby."""

    kind = "base"
    title = "Base model"
    role = Role.VOTE

    mapping: SchemeMapping

    def run(self, context: FitContext, estimate: Estimate) -> Iterator[Proposal]:
        yield Proposal(self.mapping.carry(estimate.points))
