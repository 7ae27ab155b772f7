"""The regression vote: from descriptors around the points to an update of the whole shape."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.features import Features
from workbench.core.fitting.fit import Role
from workbench.core.fitting.stage import FitContext, Proposal, Stage
from workbench.core.shape.covariance import Estimate
from workbench.core.stages.hough.response import square_grid
from workbench.core.stored import stored

# In steps: 4×4 cells around a probe.
CELL_OFFSETS = (-3, -1, 1, 3)


def raw_descriptors(
    features: Features, positions: Floats, step: float, offsets: tuple[int, ...] = CELL_OFFSETS
) -> Floats:
    """(..., 2) positions to (..., cells * CHANNELS)."""
    cells = features.cells(positions[..., None, :] + square_grid(np.array(offsets)) * step, step)
    return cells.reshape(*positions.shape[:-1], -1)


@stored("descriptors")
@dataclass(frozen=True, eq=False)
class Descriptors:
    """Reads a descriptor at each of m probes, and shortens it by that probe's own modes."""

    step: float
    probes: Floats  # (m, n): each probe is a point, or lies between points
    means: Floats  # (m, raw)
    modes: Floats  # (m, raw, d)
    biases: Floats | None = None  # (m, d), if the d numbers are a network's rectified units
    cell_offsets: tuple[int, ...] = CELL_OFFSETS

    def read(self, features: Features, shapes: Floats) -> Floats:
        """(k, n, 2) shapes to (k, m, d)."""
        raw = raw_descriptors(features, self.probes @ shapes, self.step, self.cell_offsets)
        short = ((raw - self.means).transpose(1, 0, 2) @ self.modes).transpose(1, 0, 2)
        return short if self.biases is None else np.asarray(np.maximum(short + self.biases, 0))


@stored("regression")
@dataclass(frozen=True, eq=False)
class Regression(Stage):
    kind = "regression"
    title = "Regression"
    role = Role.VOTE

    descriptors: Descriptors
    weights: Floats  # (m * d, 2n)
    shape_weights: Floats  # (2n, 2n): what the present shape itself says about its error
    offset: Floats  # (2n,)

    @staticmethod
    def around(
        mean: Floats, descriptors: Descriptors, weights: Floats, by_shape: Floats, offset: Floats
    ) -> "Regression":
        """From (2n, 2n) weights that apply to a shape less the (n, 2) mean."""
        by_shape = by_shape.astype(np.float64)
        return Regression(descriptors, weights, by_shape, offset - mean.ravel() @ by_shape)

    def update(self, features: Features, points: Floats, hidden: Mask | None = None) -> Floats:
        """(n, 2) from the points to where the image says that they are."""
        described = self.descriptors.read(features, points[None])[0]
        if hidden is not None and hidden.any():
            described[self.descriptors.probes @ hidden > 0] = 0
        change = described.ravel() @ self.weights + points.ravel() @ self.shape_weights
        return np.asarray(change + self.offset).reshape(-1, 2)

    def run(self, context: FitContext, estimate: Estimate) -> Iterator[Proposal]:
        yield Proposal(
            estimate.points + self.update(context.features, estimate.points, context.hidden)
        )
