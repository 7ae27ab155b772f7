"""A method is a list of stages, each trusted as far as held-out faces justified."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.fitting.confidence import Confidence
from workbench.core.fitting.familiarity import Familiarity
from workbench.core.fitting.fit import Role, Step, StepDetails
from workbench.core.fitting.stage import FitContext, Proposal, Stage
from workbench.core.settings import FitSettings
from workbench.core.shape.covariance import Conditional, ErrorCovariance, Estimate, diagonal_blocks
from workbench.core.stages.hough.voting import drawn_votes
from workbench.core.stored import stored


@stored("weighted_stage")
@dataclass(frozen=True, eq=False)
class WeightedStage:
    """A stage in its place in a method."""

    title: str
    stage: Stage
    trust: Floats  # (n,)
    covariance: ErrorCovariance  # of the errors that held-out faces had after this stage
    is_second_opinion: bool = False  # an AAM or ASM that moves no point, and runs when looked at
    familiarity: Familiarity | None = None  # of its points; it limits the trust of later stages

    def is_skipped(self, settings: FitSettings) -> bool:
        return settings.skips(self.stage.kind, self.stage.title, self.title)

    def step(self, iteration: int, points: Floats, details: Callable[[], StepDetails]) -> Step:
        stage, trust = self.stage, self.trust
        return Step(
            stage.kind, self.title, iteration, points, trust, details, stage.role, stage.map_names
        )

    def trusted(self, before: Floats, proposed: Floats) -> Floats:
        return before + self.trust[:, None] * (proposed - before)


@stored("pipeline")
@dataclass(frozen=True, eq=False)
class Pipeline:
    start: Floats  # (n, 2), the mean shape on the frame's anchors
    start_covariance: ErrorCovariance
    stages: tuple[WeightedStage, ...]
    error_scale: float = 1.0  # real error over the confidence's estimate, on held-out faces
    # A pin's variance between stages, in variances of that point's final error.
    pin_looseness: float = 3.0
    confidence: Confidence | None = None  # in place of the model's

    @property
    def usual_errors(self) -> Floats:
        """(n,) each point's standard deviation on held-out faces, in frame pixels."""
        return np.sqrt(self.stages[-1].covariance.variances)

    @property
    def takes_profiles(self) -> bool:
        return any(each.stage.takes_profiles for each in self.stages[:1])

    def framed(self, context: FitContext) -> FitContext:
        """The context to run in. In a profile the anchors cannot tell the frame's size."""
        first = self.stages[:1]
        return context.reframed(first[0].stage.frame_anchors(context)) if first else context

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
        familiarity: Floats | float = 1.0
        say, allowed = familiarity, len(self.stages)
        for weighted in self.stages:
            if weighted.is_skipped(context.settings):
                continue
            if weighted.is_second_opinion:
                if trace is not None:
                    trace.extend(_second_opinion(context, self.stages[0].stage, weighted, estimate))
                continue
            if (allowed := allowed - 1) < 0:
                continue
            weighted = replace(weighted, trust=say * weighted.trust)
            is_needed = trace is not None or weighted.trust.any()
            proposals = (
                list(weighted.stage.run(context, estimate)) if is_needed else [Proposal(carried)]
            )
            given, last = weighted.covariance.given(exact), proposals[-1]
            if trace is not None:
                trace.extend(_steps(context, weighted, carried, given, proposals))
            estimate, carried = arrive(
                weighted.covariance, given, weighted.trusted(carried, last.points)
            )
            if weighted.familiarity:
                familiarity = known = weighted.familiarity.of(last.points)
                say = weighted.familiarity.say(last.points, known, last.doubt)
            if context.settings.quick and weighted.stage.has_quick_reading:
                allowed = 1
        return replace(estimate, familiarity=familiarity)


def plain_step(stage: str, points: Floats) -> Step:
    role, trust = Role.RESULT if stage == "result" else Role.START, np.ones(len(points))
    return Step(stage, stage.capitalize(), 0, points, trust, partial(StepDetails, points), role)


def _steps(
    context: FitContext,
    weighted: WeightedStage,
    before: Floats,
    given: Conditional,
    proposals: list[Proposal],
) -> Iterator[Step]:
    """For each iteration, the estimate that there would be if the stage ended with it."""
    own = count()
    for proposal in proposals:
        after = context.features.to_image(given.move(weighted.trusted(before, proposal.points)))
        details = partial(_details, context, weighted, proposal)
        if inner := proposal.passed_on:
            yield replace(inner, points=after, trust=weighted.trust, make_details=details)
        else:
            yield weighted.step(next(own), after, details)


def _second_opinion(
    context: FitContext, first: Stage, weighted: WeightedStage, estimate: Estimate
) -> Iterator[Step]:
    stage, points = weighted.stage, context.features.to_image(estimate.points)

    @cache
    def opinion() -> tuple[FitContext, list[Proposal]]:
        steady = context.on(first.steady_features(context))
        start = estimate.moved(context.features.to_image.then(steady.features.to_image.inverse))
        return steady, list(stage.run(steady, start))

    def details(iteration: int) -> StepDetails:
        steady, proposals = opinion()
        return _details(steady, weighted, proposals[iteration])

    for number in range(stage.step_count(context.settings)):
        yield weighted.step(number, points, partial(details, number))


def _details(context: FitContext, weighted: WeightedStage, proposal: Proposal) -> StepDetails:
    maps, arrays = proposal.diagnostics()
    if weighted.stage.role is Role.VOTE and not proposal.passed_on:
        vote = Estimate(proposal.points, diagonal_blocks(weighted.covariance.matrix))
        maps = {"voting": context.maps(*drawn_votes(vote), np.arange(len(vote.points)))}
    return StepDetails(context.features.to_image(proposal.points), maps, arrays)
