"""A method is a list of stages, each trusted as far as held-out faces justified."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.spread import Conditional, Estimate, Spread
from workbench.core.stage import Proposal, Scene, Stage
from workbench.core.trace import Step


@dataclass(frozen=True, eq=False)
class Link:
    """A stage in its place in a method."""

    title: str
    stage: Stage
    trust: Floats  # (n,)
    spread: Spread  # of the errors that held-out faces had after this stage

    def trusted(self, before: Floats, proposed: Floats) -> Floats:
        return before + self.trust[:, None] * (proposed - before)


@dataclass(frozen=True, eq=False)
class Method:
    start: Floats  # (n, 2), the mean shape on the frame's anchors
    start_spread: Spread
    links: tuple[Link, ...]
    error_scale: float = 1.0  # real error over the judge's estimate, on held-out faces
    # A pin's variance between stages, in variances of that point's final error.
    pin_looseness: float = 3.0

    def run(self, scene: Scene, trace: list[Step] | None = None) -> Estimate:
        """The final estimate, in the frame. Steps are added to `trace` if there is one.

        Each stage starts from points that honour the pins exactly. But a person pins a point that
        the image misleads about, and covariances from few faces spread that over the whole face.
        So what is carried from stage to stage can take the pins loosely.
        """
        exact = scene.measured
        is_loose = bool(len(exact.pinned) and self.pin_looseness and self.links)
        if is_loose:
            loose = exact.loosened(self.pin_looseness * self.links[-1].spread.variances)
            scene = replace(scene, measured=loose)

        def arrive(spread: Spread, given: Conditional, points: Floats) -> tuple[Estimate, Floats]:
            estimate = given.estimate(points)
            carried = spread.given(scene.measured).move(points) if is_loose else estimate.points
            return estimate, carried

        estimate, carried = arrive(self.start_spread, self.start_spread.given(exact), self.start)
        if trace is not None:
            trace.append(plain_step("anchors", scene.features.to_image(estimate.points)))
        for link in self.links:
            if link.stage.kind in scene.settings.skip:
                continue
            # A stage that is not trusted at all runs only to be looked at.
            is_needed = trace is not None or link.trust.any()
            proposals = list(link.stage.run(scene, estimate)) if is_needed else [Proposal(carried)]
            given = link.spread.given(exact)
            if trace is not None:
                trace.extend(_steps(scene, link, carried, given, proposals))
            estimate, carried = arrive(
                link.spread, given, link.trusted(carried, proposals[-1].points)
            )
        return estimate


def plain_step(stage: str, points: Floats) -> Step:
    return Step(stage, stage.capitalize(), 0, points, points, np.ones(len(points)))


def _steps(
    scene: Scene, link: Link, before: Floats, given: Conditional, proposals: list[Proposal]
) -> Iterator[Step]:
    """For each iteration, the estimate that there would be if the stage ended with it."""
    to_image = scene.features.to_image
    for iteration, proposal in enumerate(proposals):
        after = to_image(given.move(link.trusted(before, proposal.points)))
        proposed = to_image(proposal.points)
        yield Step(
            link.stage.kind,
            link.title,
            iteration,
            after,
            proposed,
            link.trust,
            *proposal.workings(),
        )
