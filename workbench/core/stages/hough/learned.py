"""Hough voting on learned responses: one level over the whole face, then finer ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.cache import Cache
from workbench.core.features import Features, Frame
from workbench.core.fitting.fit import FUSED_MAPS, Role
from workbench.core.fitting.stage import UNKNOWN, FitContext, Proposal, Stage, StageDiagnostics
from workbench.core.networks.responses import Reader, Responses
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import grid_transforms, lengths
from workbench.core.shape.shape_model import IDENTITY, ShapeModel
from workbench.core.shape.warp import closeness
from workbench.core.stages.hough.fusion import Fusion, moments, peak_at_one, search_region
from workbench.core.stages.hough.level import LocalSearch
from workbench.core.stages.hough.response import square_grid
from workbench.core.stages.hough.voting import AnchorVotes, placed_log_votes, previous_log_votes
from workbench.core.stages.regression import Regression
from workbench.core.stored import stored

# The anchors' votes are tabled on a grid: its step, and how far it reaches past the frame.
TABLE_STEP, TABLE_MARGIN = 4.0, 60.0

# The top of a pin's or the previous frame's log vote is flat, so that it chooses among peaks and
# shifts none.
PLATEAU = np.float32(0.5)


def _diagnostics(
    context: FitContext, to_frame: Floats, log_votes: Floats, response: Floats, logs: Floats
) -> StageDiagnostics:
    maps = {"voting": peak_at_one(log_votes), "response": response, "fused": peak_at_one(logs)}
    count, side = len(logs), round(logs.shape[1] ** 0.5)
    return {
        name: context.maps(values.reshape(count, side, side), to_frame, np.arange(count))
        for name, values in maps.items()
    }, {}


@stored("wide_level")
@dataclass(frozen=True, eq=False)
class WideLevel(Stage):
    """The network's maps, fused with the votes. From the second round the placed points vote."""

    kind = "hough"
    title = "Voting"
    role = Role.WIDE
    map_names = FUSED_MAPS
    fusion_title = "Vote as a mask"

    experts: Reader
    votes: AnchorVotes
    shape: ShapeModel
    rounds: int
    widen: float  # of the placed points' votes
    pin_reach: float
    # Enough to choose among peaks. What is left of a pin's offset then moves its neighbours through
    # the covariance, which a sharper vote would prevent by taking the offset up.
    pin_blur: float
    covariance_scale: float  # multiplies the targets' covariances, since neighbours err together
    # A pin's vote counts only for a point that has a peak of this height where the pin expects it.
    least_peak: float = 0.0

    @property
    def takes_profiles(self) -> bool:
        return self.experts.takes_profiles

    @property
    def priors(self) -> tuple[AnchorVotes, ShapeModel]:
        return self.votes, self.shape

    def frame_anchors(self, context: FitContext) -> Floats:
        return self.experts.frame_anchors(context)

    def steady_features(self, context: FitContext) -> Features:
        return self.experts.respond(context).features

    def run(self, context: FitContext, estimate: Estimate) -> Iterator[Proposal]:
        responses, settings = self.experts.respond(context), context.settings
        count, side, _ = responses.logs.shape
        to_frame = responses.to_image.then(context.features.to_image.inverse)
        grid = to_frame(square_grid(np.arange(side))).astype(np.float32)
        evidence = responses.logs.reshape(count, -1) * ~context.hidden[:, None]
        by_anchors = self._anchor_log_votes(context.features.frame, grid, settings.kernel_width)
        places, points = np.tile(to_frame.matrix, (count, 1, 1)), estimate.points
        by_others = self._pin_log_votes(context, estimate, grid, evidence)
        if context.previous:
            by_previous = previous_log_votes(grid, context.previous, to_frame.scale)
            by_previous = np.minimum(by_previous + PLATEAU, 0)
            by_others = by_previous if by_others is None else by_others + by_previous
        rounds = settings.iterations or self.rounds
        blur = self.least_vote_width(responses) * to_frame.scale
        for number in range(rounds):
            log_votes = by_anchors
            if number:
                placed, widen = Estimate(points, estimate.covariances), np.full(count, self.widen)
                log_votes = log_votes + placed_log_votes(grid, placed, widen, blur)
            logs = evidence + self._prior(log_votes, settings.fusion)
            if by_others is not None:
                logs, log_votes = logs + by_others, log_votes + by_others
            means, covariances = self.targets(logs, grid, responses, points, rounds - 1 - number)
            covariances[context.hidden] = UNKNOWN * IDENTITY
            points = self.shape.solve(
                points, means, covariances, context.measured, settings.shape_limit
            )
            yield Proposal(points, partial(self._shown, context, places, log_votes, evidence, logs))

    def least_vote_width(self, responses: Responses) -> float:
        """Of the placed points' votes, in cells."""
        return 1.0

    def targets(
        self, logs: Floats, grid: Floats, responses: Responses, points: Floats, rounds_left: int
    ) -> tuple[Floats, Floats]:
        """Where the (n, m) fused `logs` send the `points`, and with what covariances."""
        means, covariances = moments(logs, grid)
        cell = float(lengths(grid[1] - grid[0]))
        return means, self.covariance_scale * (covariances + cell**2 / 12 * IDENTITY)

    def _pin_log_votes(
        self, context: FitContext, estimate: Estimate, grid: Floats, evidence: Floats
    ) -> Floats | None:
        """In full near a pin. Further off they would only repeat the mean shape."""
        if not len(pins := estimate.points[context.measured.pinned]):
            return None
        near = closeness(estimate.points, pins, self.pin_reach).max(axis=1).astype(np.float32)
        logs = placed_log_votes(grid, estimate, np.ones(len(near)), self.pin_blur)
        logs = near[:, None] * (logs - logs.max(axis=1, keepdims=True))
        if not self.least_peak:
            return np.asarray(logs)
        logs = np.minimum(logs + PLATEAU, 0)
        has_peak = ((logs == 0) & (evidence > np.log(self.least_peak))).any(axis=1, keepdims=True)
        return np.asarray(has_peak * logs)

    @staticmethod
    def _prior(log_votes: Floats, how: str) -> Floats:
        """The network knows a face's shape, so by default the vote only rules places out."""
        log_votes = log_votes - log_votes.max(axis=1, keepdims=True)
        if how == "product":
            return np.asarray(log_votes)
        return search_region(log_votes) if how == "ridge" else np.zeros_like(log_votes)

    @staticmethod
    def _shown(
        context: FitContext, places: Floats, log_votes: Floats, evidence: Floats, logs: Floats
    ) -> StageDiagnostics:
        return _diagnostics(context, places, log_votes, peak_at_one(evidence), logs)

    @cached_property
    def _tables(self) -> Cache[float, Floats]:
        return Cache(4)

    def _table(self, frame: Frame, width: float) -> Floats:
        """(side, side, n) log votes."""
        reach, count = max(frame.columns, frame.rows) + TABLE_MARGIN, self.votes.exemplars.shape[1]
        axis = np.arange(-TABLE_MARGIN, reach, TABLE_STEP)
        positions = np.broadcast_to(square_grid(axis), (count, len(axis) ** 2, 2))
        density = self.votes.density(np.arange(count), positions, width)
        return np.ascontiguousarray(np.log(density.T)).reshape(len(axis), len(axis), count)

    def _anchor_log_votes(self, frame: Frame, grid: Floats, width: float) -> Floats:
        """(n, m) at (m, 2) places that all points share."""
        table = self._tables.obtain(width, lambda: self._table(frame, width))
        place = np.clip((grid + TABLE_MARGIN) / TABLE_STEP, 0, len(table) - 1.001)
        (column, row), (right, down) = place.astype(np.intp).T, (place % 1).T[..., None]
        upper = table[row, column] * (1 - right) + table[row, column + 1] * right
        lower = table[row + 1, column] * (1 - right) + table[row + 1, column + 1] * right
        return np.ascontiguousarray((upper + (lower - upper) * down).T)


@stored("fine_level")
@dataclass(frozen=True, eq=False)
class FineLevel(Stage):
    """A regression votes, local experts respond, and each point goes to its fused map's mean."""

    kind = "hough"
    title = "Voting"
    map_names = FUSED_MAPS
    inner_kinds = ("regression",)
    fusion_title = "Ridge (equation 13)"

    experts: Reader  # they give the frame, which so stays the same during a drag
    regression: Regression
    shares: Floats  # (n,) of the regression's update that each point's vote takes
    search: LocalSearch
    fusion: Fusion
    widen: float

    def run(self, context: FitContext, estimate: Estimate) -> Iterator[Proposal]:
        features, search = self.experts.respond(context).features, self.search
        inner = replace(context, features=features)
        to_inner = context.features.to_image.then(features.to_image.inverse)
        voted = to_inner(estimate.points)
        if not context.settings.skips(Regression.kind):
            voted += self.shares[:, None] * self.regression.update(features, voted, context.hidden)
        corners, step = search.corners(voted), search.experts.step
        origins = corners * step
        vote = Estimate(voted - origins, estimate.covariances)
        log_votes = placed_log_votes(search.grid, vote, np.full(len(voted), self.widen), 0.6 * step)
        log_votes -= log_votes.max(axis=1, keepdims=True)
        response = search.respond(inner, corners)
        evidence, how = search.experts.evidence(response), context.settings.fusion
        logs = self.fusion.image_logs(response, evidence, how)
        logs += search_region(log_votes) if how == "none" else log_votes
        places = grid_transforms(origins, step)
        yield Proposal(
            to_inner.inverse(origins + moments(logs, search.grid)[0]),
            partial(_diagnostics, inner, places, log_votes, response, logs),
        )
