"""How a stage's errors vary together, and so what a pin says about the other points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.cache import Cache
from workbench.core.shape.geometry import Similarity
from workbench.core.shape.measurements import Measurements
from workbench.core.stored import stored


@dataclass(frozen=True, eq=False)
class Estimate:
    points: Floats  # (n, 2)
    covariances: Floats  # (n, 2, 2)
    familiarity: Floats | float = 1.0  # (n,) from 0 to 1: see `Familiarity`

    def moved(self, by: Similarity) -> "Estimate":
        linear = by.matrix[:, :2]
        return Estimate(by(self.points), linear @ self.covariances @ linear.T, self.familiarity)


def diagonal_blocks(covariance: Floats) -> Floats:
    """(2n, 2n) to each point's own (n, 2, 2)."""
    count = len(covariance) // 2
    every = np.arange(count)
    return covariance.reshape(count, 2, count, 2)[every, :, every]


@dataclass(frozen=True, eq=False)
class Conditional:
    """What k measurements do to an estimate whose errors have a known covariance."""

    measured: Measurements
    gain: Floats  # (2k, 2n)
    covariances: Floats  # (n, 2, 2) that remain

    def move(self, shapes: Floats) -> Floats:
        """(..., n, 2) shapes, given the measurements."""
        measured = self.measured
        moved = shapes + (measured.misfit(shapes) @ self.gain).reshape(shapes.shape)
        if measured.pins_are_exact:
            moved[..., measured.pinned, :] = measured.positions[: len(measured.pinned)]
        return moved

    def estimate(self, points: Floats) -> Estimate:
        return Estimate(self.move(points), self.covariances)


@stored("error_covariance")
@dataclass(frozen=True, eq=False)
class ErrorCovariance:
    """The covariance of x0, y0, x1, ... as factor @ factor.T + diag(independent)."""

    factor: Floats  # (2n, rank)
    independent: Floats  # (2n,)

    @cached_property
    def matrix(self) -> Floats:
        factor = self.factor.astype(np.float64)
        return factor @ factor.T + np.diag(self.independent)

    @cached_property
    def variances(self) -> Floats:
        """(n,) of each point's coordinates."""
        return np.asarray(np.diag(self.matrix).reshape(-1, 2).mean(axis=1))

    @cached_property
    def _gains(self) -> Cache[bytes, tuple[Floats, Floats]]:
        """They depend on what is measured, not on where it is, and so last throughout a drag."""
        return Cache(4)

    def given(self, measured: Measurements) -> Conditional:
        key = measured.weights.tobytes() + measured.variances.tobytes()
        return Conditional(measured, *self._gains.obtain(key, lambda: self._gain(measured)))

    def _gain(self, measured: Measurements) -> tuple[Floats, Floats]:
        cross = measured.applied_to(self.matrix)
        among = measured.applied_to(cross.T) + np.diag(measured.variances.repeat(2))
        gain, count = np.linalg.inv(among) @ cross, measured.weights.shape[1]
        explained = gain.T.reshape(count, 2, -1) @ cross.T.reshape(count, 2, -1).mT
        return gain, diagonal_blocks(self.matrix) - explained
