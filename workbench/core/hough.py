"""Local Hough voting at one level, and the CLM that it is compared with."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.experts import Experts, square_grid
from workbench.core.fusion import Fusion, peak_at_one
from workbench.core.geometry import grid_transforms
from workbench.core.shape_model import ShapeModel
from workbench.core.spread import Estimate
from workbench.core.stage import UNKNOWN, Proposal, Scene, Workings
from workbench.core.voting import AnchorVotes, placed_log_votes


def moments(logs: Floats, grid: Floats) -> tuple[Floats, Floats]:
    """The (n, 2) means and (n, 2, 2) covariances of (n, m) log probabilities on an (m, 2) grid."""
    x, y = grid.T
    powers = np.stack([np.ones_like(x), x, y, x * x, x * y, x * y, y * y], axis=1)
    sums = (peak_at_one(logs) @ powers).astype(np.float64)
    sums /= sums[:, :1]
    means = sums[:, 1:3]
    return means, sums[:, 3:].reshape(-1, 2, 2) - means[:, :, None] * means[:, None]


@dataclass(frozen=True, eq=False)
class Search:
    """A square map around each point, and the rounds that settle the shape on the maps."""

    experts: Experts
    shape: ShapeModel
    side: int
    rounds: int
    caution: float  # multiplies the targets' covariances, since neighbours err together
    last_focus: float  # in steps: how near to its point a place must be to count in the last round

    @property
    def grid(self) -> Floats:
        return square_grid(np.arange(self.side) * self.experts.step)

    def corners(self, centres: Floats) -> Ints:
        return np.rint(centres / self.experts.step).astype(np.intp) - self.side // 2

    def respond(self, scene: Scene, corners: Ints) -> Floats:
        """(n, m) responses, flat for a hidden point."""
        response = self.experts.respond(scene.features, corners, self.side)
        response[scene.hidden] = 0
        return response.reshape(len(corners), -1)

    def settle(
        self, scene: Scene, points: Floats, corners: Ints, logs: Floats, maps: dict[str, Floats]
    ) -> Iterator[Proposal]:
        """Sub-pixel targets from the log probabilities, then the shape solve, narrowing."""
        step, grid = self.experts.step, self.grid
        origins = corners * step

        def workings() -> Workings:
            places, every = grid_transforms(origins, step), np.arange(len(origins))
            size = (-1, self.side, self.side)
            return {name: scene.maps(maps[name].reshape(size), places, every) for name in maps}, {}

        rounds = scene.settings.iterations or self.rounds
        for number in range(rounds):
            focused = logs
            if number:
                focus = self.last_focus * step * 2 ** (1 - number / (rounds - 1))
                at = (points - origins).astype(np.float32)
                focused = logs + (at @ grid.T - 0.5 * np.vecdot(grid, grid)) / focus**2
            means, covariances = moments(focused, grid)
            covariances = self.caution * (covariances + step**2 / 12 * np.eye(2))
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
        logs = np.log(self.anchors.density(positions, scene.settings.kernel_width))
        if self.points_are_placed or len(scene.measured.pinned):
            logs += placed_log_votes(positions, estimate, self.widen, 0.5 * step)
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
        evidence = self.search.experts.evidence(response)
        fused, logs = self.fusion.fuse(voting, response, evidence, scene.settings.fusion)
        maps = {"voting": voting, "response": response, "fused": fused}
        return self.search.settle(scene, estimate.points, corners, logs, maps)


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
        return self.search.settle(scene, estimate.points, corners, logs, {"response": response})
