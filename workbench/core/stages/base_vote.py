"""A stage that lets a model of another scheme vote: its fitted points are further anchors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.features import Features
from workbench.core.fitting.fit import Role
from workbench.core.fitting.stage import FitContext, Proposal, Stage
from workbench.core.model import Model
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import Similarity
from workbench.core.shape.measurements import LOCATED, Measurements
from workbench.core.stored import stored


def fit_base(base: Model, features: Features, anchors: Floats) -> Floats:
    """The base model's (m, 2) points in the frame of `features`, from rough anchors in it."""
    inner = features.within(base.frame, anchors)
    measured = Measurements.of(base.scheme, base.frame.anchors, {}, LOCATED)
    context = FitContext(inner, measured, np.zeros(base.scheme.size, bool), FitSettings())
    points = base.pipelines[DEFAULT_METHOD].run(context).points
    return Similarity.between(base.frame.anchors, anchors)(points)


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


@stored("base_vote")
@dataclass(frozen=True, eq=False)
class BaseVote(Stage):
    kind = "base"
    title = "Base model"
    role = Role.VOTE

    base: Model
    base_anchors: Floats  # (2, 2) in our frame
    mapping: SchemeMapping

    def run(self, context: FitContext, estimate: Estimate) -> Iterator[Proposal]:
        found = fit_base(self.base, context.features, self.base_anchors)
        yield Proposal(
            self.mapping.carry(found),
            lambda: ({}, {"base_points": context.features.to_image(found)}),
        )
