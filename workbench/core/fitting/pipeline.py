"""A method is a list of stages, each trusted as far as held-out faces justified."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.fitting.fit import Step
from workbench.core.fitting.stage import FitContext, Proposal, Stage
from workbench.core.shape.covariance import Conditional, ErrorCovariance, Estimate


@dataclass(frozen=True, eq=False)
class WeightedStage:
    """A stage in its place in a method."""

    title: str
    stage: Stage
    trust: Floats  # (n,)
    covariance: ErrorCovariance  # of the errors that held-out faces had after this stage

    def trusted(self, before: Floats, proposed: Floats) -> Floats:
        return before + self.trust[:, None] * (proposed - before)


@dataclass(frozen=True, eq=False)
class Pipeline:
    start: Floats  # (n, 2), the mean shape on the frame's anchors
    start_covariance: ErrorCovariance
    stages: tuple[WeightedStage, ...]
    error_scale: float = 1.0  # real error over the confidence's estimate, on held-out faces
    # A pin's variance between stages, in variances of that point's final error.
    pin_looseness: float = 3.0

    def run(self, context: FitContext, trace: list[Step] | None = None) -> Estimate:
        """The final estimate, in the frame. Steps are added to `trace` if there is one.

        Each stage starts from points that honour the pins exactly. But a person pins a point that
        the image misleads about, and covariances from few faces spread that over the whole face.
        So what is carried from stage to stage can take the pins loosely.
        """
        exact = context.measured
        is_loose = bool(len(exact.pinned) and self.pin_looseness and self.stages)
        if is_loose:
            loose = exact.loosened(self.pin_looseness * self.stages[-1].covariance.variances)
            context = replace(context, measured=loose)

        def arrive(
            covariance: ErrorCovariance, given: Conditional, points: Floats
        ) -> tuple[Estimate, Floats]:
            estimate = given.estimate(points)
            carried = (
                covariance.given(context.measured).move(points) if is_loose else estimate.points
            )
            return estimate, carried

        estimate, carried = arrive(
            self.start_covariance, self.start_covariance.given(exact), self.start
        )
        if trace is not None:
            trace.append(plain_step("anchors", context.features.to_image(estimate.points)))
        for weighted in self.stages:
            if weighted.stage.kind in context.settings.skip:
                continue
            # A stage that is not trusted at all runs only to be looked at.
            is_needed = trace is not None or weighted.trust.any()
            proposals = (
                list(weighted.stage.run(context, estimate)) if is_needed else [Proposal(carried)]
            )
            given = weighted.covariance.given(exact)
            if trace is not None:
                trace.extend(_steps(context, weighted, carried, given, proposals))
            estimate, carried = arrive(
                weighted.covariance, given, weighted.trusted(carried, proposals[-1].points)
            )
        return estimate


def plain_step(stage: str, points: Floats) -> Step:
    return Step(stage, stage.capitalize(), 0, points, points, np.ones(len(points)))


def _steps(
    context: FitContext,
    weighted: WeightedStage,
    before: Floats,
    given: Conditional,
    proposals: list[Proposal],
) -> Iterator[Step]:
    """For each iteration, the estimate that there would be if the stage ended with it."""
    to_image = context.features.to_image
    for iteration, proposal in enumerate(proposals):
        after = to_image(given.move(weighted.trusted(before, proposal.points)))
        proposed = to_image(proposal.points)
        yield Step(
            weighted.stage.kind,
            weighted.title,
            iteration,
            after,
            proposed,
            weighted.trust,
            *proposal.diagnostics(),
        )
