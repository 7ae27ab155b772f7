"""Local Hough voting at one level, and the CLM that it is compared with."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.fitting.fit import FUSED_MAPS
from workbench.core.fitting.stage import UNKNOWN, FitContext, Proposal, Stage, StageDiagnostics
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import grid_transforms
from workbench.core.shape.shape_model import ShapeModel, invert_2x2
from workbench.core.shape.warp import closeness
from workbench.core.stages.hough.fusion import Fused, Fusion, image_targets, peak_at_one
from workbench.core.stages.hough.response import Experts, square_grid
from workbench.core.stages.hough.voting import AnchorVotes, placed_log_votes, previous_log_votes
from workbench.core.stored import stored

PIN_REACH = 40.0


@stored("local_search")
@dataclass(frozen=True, eq=False)
class LocalSearch:
    """A square map around each point, and the rounds that settle the shape on the maps."""

    experts: Experts
    shape: ShapeModel
    side: int
    rounds: int
    covariance_scale: float  # multiplies the targets' covariances, since neighbours err together
    last_focus: float  # in steps: how near to its point a place must be to count in the last round
    # In steps squared. A target that is much narrower than this is followed whatever the shape
    # model says; a wider one, as along an edge, is left as it is.
    sure_variance: float = 0.0

    @cached_property
    def grid(self) -> Floats:
        return square_grid(np.arange(self.side) * self.experts.step)

    def corners(self, centres: Floats) -> Ints:
        return np.asarray(np.rint(centres / self.experts.step).astype(np.intp) - self.side // 2)

    def respond(self, context: FitContext, corners: Ints) -> Floats:
        """(n, m) responses, flat for a hidden point."""
        response = context.by_window(
            self,
            corners,
            lambda some: self.experts.respond(context.features, some, corners[some], self.side),
        )
        response[context.hidden] = 0
        return response.reshape(len(corners), -1)

    def settle(
        self,
        context: FitContext,
        points: Floats,
        corners: Ints,
        fused: Fused,
        maps: dict[str, Floats],
    ) -> Iterator[Proposal]:
        """Sub-pixel targets from the maps, then the shape solve, narrowing each round."""
        step, grid = self.experts.step, self.grid
        origins = corners * step

        @cache
        def diagnostics() -> StageDiagnostics:
            places, every = grid_transforms(origins, step), np.arange(len(origins))
            size = (-1, self.side, self.side)
            return {
                name: context.maps(maps[name].reshape(size), places, every) for name in maps
            }, {}

        rounds = context.settings.iterations or self.rounds
        for number in range(rounds):
            near = np.zeros(1, np.float32)
            if number:
                focus = self.last_focus * step * 2 ** (1 - number / (rounds - 1))
                at = (points - origins).astype(np.float32)
                near = (at @ grid.T - 0.5 * np.vecdot(grid, grid)) / focus**2
            means, covariances = image_targets(
                fused.logs + near, fused.blind_logs + near, grid, step
            )
            if self.sure_variance:
                wider = invert_2x2(covariances + self.sure_variance * step**2 * np.eye(2))
                covariances = covariances @ wider @ covariances
            covariances *= self.covariance_scale
            covariances[context.hidden] = UNKNOWN * np.eye(2)
            points = self.shape.solve(
                points, origins + means, covariances, context.measured, context.settings.shape_limit
            )
            yield Proposal(points, diagnostics)


@stored("voters")
@dataclass(frozen=True, eq=False)
class Voters:
    """Who votes at a level: the anchors, pins and previous frame, and later the points placed."""

    anchors: AnchorVotes
    points_are_placed: bool
    widen: float

    def vote(
        self, context: FitContext, estimate: Estimate, search: LocalSearch, corners: Ints
    ) -> Floats:
        """(n, m) voting maps with their peaks at 1."""
        step = search.experts.step
        positions = (corners * step).astype(np.float32)[:, None] + search.grid
        width = context.settings.kernel_width
        logs = context.by_window(
            (self, width),
            corners,
            lambda some: np.log(self.anchors.density(some, positions[some], width)),
        )
        pins = estimate.points[context.measured.pinned]
        if self.points_are_placed or len(pins):
            # A stage can be far wrong, so its vote is widened. A pin's vote needs less of that.
            near_pin = closeness(estimate.points, pins, PIN_REACH).max(axis=1, initial=0)
            widen = self.widen * (1 - 0.6 * near_pin)
            logs += placed_log_votes(positions, estimate, widen, 0.5 * step)
        if context.previous:
            logs += previous_log_votes(positions, context.previous, step)
        return peak_at_one(logs)


@stored("hough")
@dataclass(frozen=True, eq=False)
class HoughLevel(Stage):
    kind = "hough"
    title = "Voting"
    map_names = FUSED_MAPS
    fusion_title = "Ridge (equation 13)"

    search: LocalSearch
    voters: Voters
    fusion: Fusion

    @property
    def priors(self) -> tuple[AnchorVotes, ShapeModel]:
        return self.voters.anchors, self.search.shape

    def run(self, context: FitContext, estimate: Estimate) -> Iterator[Proposal]:
        corners = self.search.corners(estimate.points)
        voting = self.voters.vote(context, estimate, self.search, corners)
        response = self.search.respond(context, corners)
        return self.settle(context, estimate.points, corners, voting, response)

    def settle(
        self, context: FitContext, points: Floats, corners: Ints, voting: Floats, response: Floats
    ) -> Iterator[Proposal]:
        evidence = self.search.experts.evidence(response)
        fused = self.fusion.fuse(voting, response, evidence, context.settings.fusion)
        maps = {"voting": voting, "response": response, "fused": peak_at_one(fused.logs)}
        return self.search.settle(context, points, corners, fused, maps)


@stored("clm")
@dataclass(frozen=True, eq=False)
class ClmLevel(Stage):
    """The same search on the response maps alone, in a window of fixed size."""

    kind = "clm"
    title = "CLM"
    map_names = ("response",)

    search: LocalSearch
    sharpness: float

    def run(self, context: FitContext, estimate: Estimate) -> Iterator[Proposal]:
        corners = self.search.corners(estimate.points)
        response = self.search.respond(context, corners)
        logs = self.sharpness * self.search.experts.evidence(response)
        alone = Fused(logs, np.zeros_like(logs))
        return self.search.settle(context, estimate.points, corners, alone, {"response": response})
