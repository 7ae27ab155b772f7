"""Local experts, which score each place by how much it looks like one point."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbench.core.arrays import Floats, Ints
from workbench.core.features import CHANNELS, Features, windows

FILTER_SIDE = 7
# In steps, from the middle of a filter to each of its cells.
FILTER_OFFSETS = 2 * (np.arange(FILTER_SIDE) - FILTER_SIDE // 2)


def square_grid(offsets: Floats | Ints) -> Floats:
    """(k * k, 2) as (x, y), row by row."""
    return np.stack(np.meshgrid(offsets, offsets), axis=-1).reshape(-1, 2).astype(np.float32)


@dataclass(frozen=True, eq=False)
class FilterExperts:
    """A linear filter on the channels for each point; it gives about 1 on the point."""

    step: float
    filters: Floats  # (n, FILTER_SIDE, FILTER_SIDE, CHANNELS)
    biases: Floats  # (n,)

    def respond(self, features: Features, corners: Ints, side: int) -> Floats:
        """(n, side, side) scores; [i, r, c] is for the position (corners[i] + (c, r)) * step."""
        reach = int(FILTER_OFFSETS[-1])
        wide = side + 2 * reach
        area = windows(features.pooled(self.step), corners, np.arange(wide) - reach)
        count = len(corners)
        # Every filter cell against every cell of the area, then summed where they line up.
        cells = self.filters.reshape(count, -1, CHANNELS)
        response = np.empty((count, side, side), np.float32)
        for point in range(0, count, 8):
            some = slice(point, point + 8)
            products = cells[some] @ area[some].reshape(-1, wide * wide, CHANNELS).mT
            by_point, by_cell, item = products.strides
            lined_up = np.lib.stride_tricks.as_strided(
                products,
                (len(products), FILTER_SIDE, FILTER_SIDE, (side - 1) * wide + side),
                (by_point, FILTER_SIDE * by_cell + 2 * wide * item, by_cell + 2 * item, item),
                writeable=False,
            ).sum(axis=(1, 2))
            response[some] = sliding_window_view(lined_up, side, axis=1)[:, ::wide]
        return response + self.biases[:, None, None].astype(np.float32)

    def score(self, features: Features, points: Floats) -> Floats:
        """(n,) the response exactly at each of the (n, 2) points."""
        cells = features.cells(points[:, None] + square_grid(FILTER_OFFSETS) * self.step, self.step)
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

    def respond(self, features: Features, corners: Ints, side: int) -> Floats:
        """(n, side, side) probabilities, laid out as `FilterExperts.respond` does."""
        wide = side + self.patch_side - 1
        grid = corners[:, None] + square_grid(np.arange(wide) - self.patch_side // 2)
        areas = features.greys(grid * self.step, self.step).reshape(-1, wide, wide)
        response = np.empty((len(corners), side * side), np.float32)
        for point, (area, (a, b)) in enumerate(zip(areas, self.calibration, strict=True)):
            patches = sliding_window_view(area, (self.patch_side,) * 2).reshape(side * side, -1)
            odds = a * self.decide(point, standardised(patches)) + b
            response[point] = 1 / (1 + np.exp(np.clip(odds, -30, 30)))
        return response.reshape(-1, side, side)

    @staticmethod
    def evidence(response: Floats) -> Floats:
        return np.asarray(np.log(response + 1e-6))


Experts: TypeAlias = FilterExperts | SvmExperts
