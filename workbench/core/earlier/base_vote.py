"""How models of formats 1 to 3 build on a base: it fits without their pins and settings."""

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
from workbench.core.stages.base import SchemeMapping
from workbench.core.stored import stored


def fit_base(base: Model, features: Features, anchors: Floats) -> Floats:
    """The base model's (m, 2) points in the frame of `features`, from rough anchors in it."""
    inner = features.within(base.frame, anchors)
    measured = Measurements.of(base.scheme, base.frame.anchors, {}, LOCATED)
    context = FitContext(inner, measured, np.zeros(base.scheme.size, bool), FitSettings())
    points = base.pipelines[DEFAULT_METHOD].run(context).points
    return Similarity.between(base.frame.anchors, anchors)(points)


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
