"""Local experts, which score each place by how much it looks like one point."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbench.core.arrays import Floats, Ints
from workbench.core.features import CHANNELS, Features
from workbench.core.networks.trunk import TrunkExperts
from workbench.core.stored import stored

FILTER_SIDE, CELL_SPACING = 7, 2


def cell_offsets(side: int = FILTER_SIDE, spacing: int = CELL_SPACING) -> Ints:
    """In steps, from the middle of a filter to each of its cells."""
    return spacing * (np.arange(side) - side // 2)


def square_grid(offsets: Floats | Ints) -> Floats:
    """(k * k, 2) as (x, y), row by row."""
    return np.stack(np.meshgrid(offsets, offsets), axis=-1).reshape(-1, 2).astype(np.float32)


@stored("filter_experts")
@dataclass(frozen=True, eq=False)
class FilterExperts:
    """A linear filter on the channels for each point; it gives about 1 on the point."""

    step: float
    filters: Floats  # (n, cells, cells, CHANNELS)
    biases: Floats  # (n,)
    cell_spacing: int = CELL_SPACING  # in steps

    def respond(self, features: Features, points: Ints, corners: Ints, side: int) -> Floats:
        """(k, side, side) scores of k points; [i, r, c] is for (corners[i] + (c, r)) * step."""
        cells, gap, pooled = self.filters.shape[1], self.cell_spacing, features.pooled(self.step)
        reach, count, share = gap * (cells // 2), len(points), -(-side // gap)
        # Rows that are a cell apart come together: a filter's column is then one run of numbers.
        rows = gap * np.arange(share + cells - 1) + np.arange(gap)[:, None] - reach
        x = np.clip(corners[:, :1] + np.arange(side + 2 * reach) - reach, 0, pooled.shape[1] - 1)
        y = np.clip(corners[:, 1, None, None] + rows, 0, pooled.shape[0] - 1)
        at = y[:, :, None] * pooled.shape[1] + x[:, None, :, None]
        area = pooled.reshape(-1, CHANNELS).take(at, axis=0).reshape(*at.shape[:3], -1)
        runs = sliding_window_view(area, cells * CHANNELS, axis=3)[:, :, :, ::CHANNELS]
        # Each column of the filter against every column of the area; then summed where they meet.
        products = runs.transpose(0, 3, 1, 2, 4) @ self._columns[points, None, None]
        response = np.empty((count, share, gap, side), np.float32)
        response[:] = self.biases[points, None, None, None]
        for column in range(cells):
            response += products[..., gap * column : gap * column + side, column]
        return response.reshape(count, gap * share, side)[:, :side]

    @cached_property
    def _columns(self) -> Floats:
        """(n, cells * CHANNELS, cells): each filter, column by column."""
        return self.filters.transpose(0, 1, 3, 2).reshape(
            len(self.filters), -1, self.filters.shape[2]
        )

    def score(self, features: Features, points: Floats) -> Floats:
        """(n,) the response exactly at each of the (n, 2) points."""
        grid = square_grid(cell_offsets(self.filters.shape[1], self.cell_spacing))
        cells = features.cells(points[:, None] + grid * self.step, self.step)
        flat = self.filters.reshape(len(points), -1)
        return np.asarray(np.vecdot(cells.reshape(flat.shape), flat) + self.biases)

    @staticmethod
    def evidence(response: Floats) -> Floats:
        """Up to a factor, the log likelihood that the point is there."""
        return response


def standardised(patches: Floats) -> Floats:
    """Flat patches with zero mean and about unit length; a blank patch stays near zero."""
    centred = patches - patches.mean(axis=-1, keepdims=True)
    return np.asarray(centred / np.sqrt(np.vecdot(centred, centred) + patches.shape[-1])[..., None])


@stored("svm_experts")
@dataclass(frozen=True, eq=False)
class SvmExperts:
    """The paper's experts: an RBF SVM on grey patches, calibrated as in equation 5."""

    step: float
    patch_side: int
    gamma: float
    support: tuple[Floats, ...]  # for each point (k, patch_side ** 2)
    duals: tuple[Floats, ...]  # for each point (k,)
    biases: Floats  # (n,)
    calibration: Floats  # (n, 2): a and b

    def decide(self, point: int, patches: Floats) -> Floats:
        """The SVM's decision values for (m, patch_side ** 2) standardised patches."""
        support = self.support[point]
        kernel = patches @ (2 * self.gamma * support.T)
        kernel -= self.gamma * np.vecdot(support, support)
        kernel -= self.gamma * np.vecdot(patches, patches)[:, None]
        return np.asarray(np.exp(kernel, out=kernel) @ self.duals[point] + self.biases[point])

    def respond(self, features: Features, points: Ints, corners: Ints, side: int) -> Floats:
        """(k, side, side) probabilities, laid out as `FilterExperts.respond` does."""
        wide = side + self.patch_side - 1
        grid = corners[:, None] + square_grid(np.arange(wide) - self.patch_side // 2)
        areas = features.greys(grid * self.step, self.step).reshape(-1, wide, wide)
        response = np.empty((len(corners), side * side), np.float32)
        for row, (point, area) in enumerate(zip(points, areas, strict=True)):
            a, b = self.calibration[point]
            patches = sliding_window_view(area, (self.patch_side,) * 2).reshape(side * side, -1)
            odds = a * self.decide(point, standardised(patches)) + b
            response[row] = 1 / (1 + np.exp(np.clip(odds, -30, 30)))
        return response.reshape(-1, side, side)

    @staticmethod
    def evidence(response: Floats) -> Floats:
        return np.asarray(np.log(response + 1e-6))


Experts: TypeAlias = FilterExperts | SvmExperts | TrunkExperts
