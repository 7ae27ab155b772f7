"""A method is a list of stages, each trusted as far as held-out faces justified."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.spread import Estimate, Spread
from workbench.core.stage import Proposal, Scene, Stage
from workbench.core.trace import Step


@dataclass(frozen=True, eq=False)
class Link:
    """A stage in its place in a method."""

    title: str
    stage: Stage
    trust: Floats  # (n,)
    spread: Spread  # of the errors that held-out faces had after this stage

    def accept(self, scene: Scene, estimate: Estimate, proposed: Floats) -> Estimate:
        points = estimate.points + self.trust[:, None] * (proposed - estimate.points)
        return self.spread.condition(points, scene.measured)


@dataclass(frozen=True, eq=False)
class Method:
    start: Floats  # (n, 2), the mean shape on the frame's anchors
    start_spread: Spread
    links: tuple[Link, ...]
    error_scale: float = 1.0  # real error over the judge's estimate, on held-out faces

    def run(self, scene: Scene, trace: list[Step] | None = None) -> Estimate:
        """The final estimate, in the frame. Steps are added to `trace` if there is one."""
        estimate = self.start_spread.condition(self.start, scene.measured)
        if trace is not None:
            trace.append(plain_step("anchors", scene.features.to_image(estimate.points)))
        for link in self.links:
            if link.stage.kind in scene.settings.skip:
                continue
            proposals = list(link.stage.run(scene, estimate))
            if trace is not None:
                trace.extend(
                    _step(scene, link, estimate, iteration, proposal)
                    for iteration, proposal in enumerate(proposals)
                )
            estimate = link.accept(scene, estimate, proposals[-1].points)
        return estimate


def plain_step(stage: str, points: Floats) -> Step:
    return Step(stage, stage.capitalize(), 0, points, points, np.ones(len(points)))


def _step(scene: Scene, link: Link, before: Estimate, iteration: int, proposal: Proposal) -> Step:
    to_image = scene.features.to_image
    after = link.accept(scene, before, proposal.points)
    return Step(
        link.stage.kind,
        link.title,
        iteration,
        to_image(after.points),
        to_image(proposal.points),
        link.trust.copy(),
        *proposal.workings(),
    )
