"""How a stage's errors vary together, and so what a pin says about the other points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.measurements import Measurements


@dataclass(frozen=True, eq=False)
class Estimate:
    points: Floats  # (n, 2)
    covariances: Floats  # (n, 2, 2)


def diagonal_blocks(covariance: Floats) -> Floats:
    """(2n, 2n) to each point's own (n, 2, 2)."""
    count = len(covariance) // 2
    every = np.arange(count)
    return covariance.reshape(count, 2, count, 2)[every, :, every]


@dataclass(frozen=True, eq=False)
class Spread:
    """The covariance of x0, y0, x1, ... as factor @ factor.T + diag(independent)."""

    factor: Floats  # (2n, rank)
    independent: Floats  # (2n,)

    @cached_property
    def covariance(self) -> Floats:
        factor = self.factor.astype(np.float64)
        return factor @ factor.T + np.diag(self.independent)

    def gain(self, measured: Measurements) -> tuple[Floats, Floats]:
        """(2k, 2n) twice: the Kalman gain, and the measurements' covariance with the points."""
        cross = measured.applied_to(self.covariance)
        among = measured.applied_to(cross.T) + np.diag(np.repeat(measured.variances, 2))
        return np.linalg.solve(among, cross), cross

    def condition(self, points: Floats, measured: Measurements) -> Estimate:
        """The Gaussian around `points`, given the measurements. Pins come out exactly."""
        gain, cross = self.gain(measured)
        moved = points + (measured.misfit(points) @ gain).reshape(-1, 2)
        moved[measured.pinned] = measured.positions[: len(measured.pinned)]
        explained = gain.T.reshape(len(points), 2, -1) @ cross.T.reshape(len(points), 2, -1).mT
        return Estimate(moved, diagonal_blocks(self.covariance) - explained)
