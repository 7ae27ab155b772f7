"""Voting maps: where the anchors, the pins and the points already placed expect each point."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.cache import Cache
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import grid_transforms
from workbench.core.shape.shape_model import invert_2x2
from workbench.core.stages.hough.fusion import peak_at_one
from workbench.core.stages.hough.response import square_grid
from workbench.core.stored import stored

TABLE_SIDE = 64
# A face unlike any in training still gets a vote: the density never falls below this of its peak.
DENSITY_FLOOR = 1e-3
# Nor does the previous frame rule a place out, or a blink could not be followed.
PREVIOUS_FLOOR = np.float32(-4)


@dataclass(frozen=True, eq=False)
class _Table:
    low: Floats  # (2 coordinates, 2 anchors, n, 1)
    cell: Floats  # the same shape
    density: Floats  # (2 anchors, n, TABLE_SIDE, TABLE_SIDE)


@stored("anchor_votes")
@dataclass(frozen=True, eq=False)
class AnchorVotes:
    """The kernel density of equation 10, over distance and angle from each anchor.

    The angle is taken as an arc at the point's mean distance, so that one width serves both.
    """

    exemplars: Floats  # (k, n, 2) training shapes in the frame
    anchors: Floats  # (2, 2)

    @cached_property
    def _mean_polar(self) -> tuple[Floats, Floats]:
        offsets = self.exemplars[:, None] - self.anchors[:, None]
        distance = np.hypot(offsets[..., 0], offsets[..., 1]).mean(axis=0)
        x, y = np.moveaxis(offsets.mean(axis=0), -1, 0)
        return distance[..., None].astype(np.float32), np.arctan2(y, x)[..., None].astype(
            np.float32
        )

    def polar(self, points: Ints, positions: Floats) -> Floats:
        """(k, m, 2) positions of k points to (distance or arc, anchor, k, m)."""
        mean_distance, mean_angle = (each[:, points] for each in self._mean_polar)
        anchors = self.anchors.astype(np.float32)[:, :, None, None]
        x = positions[..., 0].astype(np.float32) - anchors[:, 0]
        y = positions[..., 1].astype(np.float32) - anchors[:, 1]
        cos, sin = np.cos(mean_angle), np.sin(mean_angle)
        angle = np.arctan2(y * cos - x * sin, x * cos + y * sin)
        return np.stack([np.sqrt(x * x + y * y), angle * mean_distance])

    @cached_property
    def _tables(self) -> Cache[float, _Table]:
        return Cache(4)

    def _table(self, width: float) -> _Table:
        samples = self.polar(np.arange(self.exemplars.shape[1]), self.exemplars.transpose(1, 0, 2))
        low = samples.min(axis=-1, keepdims=True) - 4 * width
        cell = (samples.max(axis=-1, keepdims=True) + 4 * width - low) / (TABLE_SIDE - 1)
        nodes = low + cell * np.arange(TABLE_SIDE, dtype=np.float32)
        density = np.empty((*samples.shape[1:3], TABLE_SIDE, TABLE_SIDE), np.float32)
        for point in range(density.shape[1]):
            apart = (nodes[:, :, point, :, None] - samples[:, :, point, None]) / width
            # The cap keeps the products of two kernels clear of slow denormal numbers.
            by_distance, by_arc = np.exp(-0.5 * np.minimum(apart * apart, 60))
            density[:, point] = by_distance @ by_arc.mT
        density /= density.max(axis=(0, 2, 3), keepdims=True)
        return _Table(low, cell, density)

    def density(self, points: Ints, positions: Floats, width: float) -> Floats:
        """(k, m): the mean of both anchors' votes at (k, m, 2) positions, at most about 1."""
        table = self._tables.obtain(width, lambda: self._table(width))
        place = (self.polar(points, positions) - table.low[:, :, points]) / table.cell[:, :, points]
        place = np.clip(place, 0, TABLE_SIDE - 1.001)
        corner = np.floor(place)
        down, right = place - corner
        first = np.stack([points, points + table.density.shape[1]])[..., None] * TABLE_SIDE**2
        at = first + (corner[0] * TABLE_SIDE + corner[1]).astype(np.intp)
        a, b, c, d = (table.density.take(at + by) for by in (0, 1, TABLE_SIDE, TABLE_SIDE + 1))
        top, bottom = a + (b - a) * right, c + (d - c) * right
        return np.asarray((top + (bottom - top) * down).mean(axis=0) + DENSITY_FLOOR)


def placed_log_votes(positions: Floats, estimate: Estimate, widen: Floats, blur: float) -> Floats:
    """(n, m): the log vote of the pins and the points already placed, at (n, m, 2) positions.

    Together they make one Gaussian for each point, widened by (n,) factors and blurred by pixels.
    Where all points share (m, 2) positions, each point's log vote lacks a constant.
    """
    covariances = widen[:, None, None] ** 2 * estimate.covariances + blur**2 * np.eye(2)
    if positions.ndim == 2:
        precisions, middle = invert_2x2(covariances), positions.mean(axis=0)
        away, centres = positions - middle, (estimate.points - middle)[:, None]
        squares = (away[:, :, None] * away[:, None]).reshape(-1, 4)
        factors = np.hstack([-0.5 * precisions.reshape(-1, 4), (centres @ precisions)[:, 0]])
        return np.asarray(factors.astype(np.float32) @ np.hstack([squares, away]).T)
    precision = invert_2x2(covariances).astype(np.float32)[..., None]
    centre = estimate.points.astype(np.float32)[..., None]
    x, y = positions[..., 0] - centre[:, 0], positions[..., 1] - centre[:, 1]
    return np.asarray(
        -0.5
        * (x * (precision[:, 0, 0] * x + 2 * precision[:, 0, 1] * y) + precision[:, 1, 1] * y * y)
    )


def previous_log_votes(positions: Floats, previous: Estimate, blur: float) -> Floats:
    """As `placed_log_votes`, of the frame before; each with its peak near 0."""
    logs = placed_log_votes(positions, previous, np.ones(len(previous.points)), blur)
    return np.asarray(np.maximum(logs - logs.max(axis=1, keepdims=True), PREVIOUS_FLOOR))


def drawn_votes(vote: Estimate, side: int = 21) -> tuple[Floats, Floats]:
    """Gaussian votes as (n, side, side) maps, with their (n, 2, 3) places."""
    step = float(np.sqrt(vote.covariances.max())) * 6 / side
    origins = vote.points - step * (side // 2)
    centred = Estimate(vote.points - origins, vote.covariances)
    grid = square_grid(np.arange(side) * step)
    logs = placed_log_votes(grid, centred, np.ones(len(origins)), 0.5 * step)
    return peak_at_one(logs).reshape(-1, side, side), grid_transforms(origins, step)
