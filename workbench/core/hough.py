"""Local Hough voting at one level, and the CLM that it is compared with."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import ClassVar

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.experts import Experts, square_grid
from workbench.core.fusion import Fused, Fusion, peak_at_one
from workbench.core.geometry import grid_transforms
from workbench.core.shape_model import ShapeModel
from workbench.core.spread import Estimate
from workbench.core.stage import UNKNOWN, Proposal, Scene, Workings
from workbench.core.targets import image_targets
from workbench.core.voting import AnchorVotes, placed_log_votes
from workbench.core.warp import closeness

PIN_REACH = 40.0


@dataclass(frozen=True, eq=False)
class Search:
    """A square map around each point, and the rounds that settle the shape on the maps."""

    experts: Experts
    shape: ShapeModel
    side: int
    rounds: int
    caution: float  # multiplies the targets' covariances, since neighbours err together
    last_focus: float  # in steps: how near to its point a place must be to count in the last round

    @cached_property
    def grid(self) -> Floats:
        return square_grid(np.arange(self.side) * self.experts.step)

    def corners(self, centres: Floats) -> Ints:
        return np.asarray(np.rint(centres / self.experts.step).astype(np.intp) - self.side // 2)

    def respond(self, scene: Scene, corners: Ints) -> Floats:
        """(n, m) responses, flat for a hidden point."""
        response = scene.by_window(
            self,
            corners,
            lambda some: self.experts.respond(scene.features, some, corners[some], self.side),
        )
        response[scene.hidden] = 0
        return response.reshape(len(corners), -1)

    def settle(
        self, scene: Scene, points: Floats, corners: Ints, fused: Fused, maps: dict[str, Floats]
    ) -> Iterator[Proposal]:
        """Sub-pixel targets from the maps, then the shape solve, narrowing each round."""
        step, grid = self.experts.step, self.grid
        origins = corners * step

        @cache
        def workings() -> Workings:
            places, every = grid_transforms(origins, step), np.arange(len(origins))
            size = (-1, self.side, self.side)
            return {name: scene.maps(maps[name].reshape(size), places, every) for name in maps}, {}

        rounds = scene.settings.iterations or self.rounds
        for number in range(rounds):
            near = np.zeros(1, np.float32)
            if number:
                focus = self.last_focus * step * 2 ** (1 - number / (rounds - 1))
                at = (points - origins).astype(np.float32)
                near = (at @ grid.T - 0.5 * np.vecdot(grid, grid)) / focus**2
            means, covariances = image_targets(
                fused.logs + near, fused.blind_logs + near, grid, step
            )
            covariances *= self.caution
            covariances[scene.hidden] = UNKNOWN * np.eye(2)
            points = self.shape.solve(
                points, origins + means, covariances, scene.measured, scene.settings.shape_limit
            )
            yield Proposal(points, workings)


@dataclass(frozen=True, eq=False)
class Voters:
    """Who votes at a level: always the anchors and pins, later the points already placed."""

    anchors: AnchorVotes
    points_are_placed: bool
    widen: float

    def vote(self, scene: Scene, estimate: Estimate, search: Search, corners: Ints) -> Floats:
        """(n, m) voting maps with their peaks at 1."""
        step = search.experts.step
        positions = (corners * step).astype(np.float32)[:, None] + search.grid
        width = scene.settings.kernel_width
        logs = scene.by_window(
            (self, width),
            corners,
            lambda some: np.log(self.anchors.density(some, positions[some], width)),
        )
        pins = estimate.points[scene.measured.pinned]
        if self.points_are_placed or len(pins):
            # A stage can be far wrong, so its vote is widened. A pin's vote needs less of that.
            near_pin = closeness(estimate.points, pins, PIN_REACH).max(axis=1, initial=0)
            widen = self.widen * (1 - 0.6 * near_pin)
            logs += placed_log_votes(positions, estimate, widen, 0.5 * step)
        return peak_at_one(logs)


@dataclass(frozen=True, eq=False)
class HoughLevel:
    kind: ClassVar[str] = "hough"

    search: Search
    voters: Voters
    fusion: Fusion

    def run(self, scene: Scene, estimate: Estimate) -> Iterator[Proposal]:
        corners = self.search.corners(estimate.points)
        voting = self.voters.vote(scene, estimate, self.search, corners)
        response = self.search.respond(scene, corners)
        return self.settle(scene, estimate.points, corners, voting, response)

    def settle(
        self, scene: Scene, points: Floats, corners: Ints, voting: Floats, response: Floats
    ) -> Iterator[Proposal]:
        evidence = self.search.experts.evidence(response)
        fused = self.fusion.fuse(voting, response, evidence, scene.settings.fusion)
        maps = {"voting": voting, "response": response, "fused": peak_at_one(fused.logs)}
        return self.search.settle(scene, points, corners, fused, maps)


@dataclass(frozen=True, eq=False)
class ClmLevel:
    """The same search on the response maps alone, in a window of fixed size."""

    kind: ClassVar[str] = "clm"

    search: Search
    sharpness: float

    def run(self, scene: Scene, estimate: Estimate) -> Iterator[Proposal]:
        corners = self.search.corners(estimate.points)
        response = self.search.respond(scene, corners)
        logs = self.sharpness * self.search.experts.evidence(response)
        alone = Fused(logs, np.zeros_like(logs))
        return self.search.settle(scene, estimate.points, corners, alone, {"response": response})
