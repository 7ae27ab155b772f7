"""The point distribution model, and the solve that fits it to uncertain targets."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.arrays import Array, Floats
from workbench.core.shape.geometry import Similarity, to_complex
from workbench.core.shape.measurements import Measurements
from workbench.core.stored import stored

POSE = 4  # scale, turn and two shifts
# The pose is all but free: this only keeps the solve defined when nothing is seen.
POSE_DEVIATION = 30.0
IDENTITY = np.eye(2)
_CHEQUER = np.array([[1.0, -1.0], [-1.0, 1.0]])


def invert_2x2(matrices: Floats) -> Floats:
    """The inverses of (..., 2, 2) symmetric matrices."""
    adjugate = matrices[..., ::-1, ::-1] * _CHEQUER
    determinant = np.vecdot(adjugate[..., 0, :], matrices[..., 0, :])
    return np.asarray(adjugate / determinant[..., None, None])


@stored("shape_model")
@dataclass(frozen=True, eq=False)
class ShapeModel:
    mean: Floats  # (n, 2), upright in the frame
    modes: Floats  # (k, n, 2), orthonormal
    deviations: Floats  # (k,)
    residual_variance: float  # the variance of a coordinate that the modes leave unexplained

    @property
    def mode_count(self) -> int:
        return len(self.modes)

    def instance(self, weights: ArrayLike) -> Floats:
        """(n, 2) for weights of the first modes, in standard deviations."""
        given = np.asarray(weights, dtype=float)[: self.mode_count]
        scaled = given * self.deviations[: len(given)]
        return self.mean + np.tensordot(scaled, self.modes[: len(given)], axes=1)

    def weights_of(self, points: Floats) -> Floats:
        """(k,) standard deviations along each mode, once the points are aligned to the mean."""
        aligned = Similarity.between(self.mean, points).inverse(points)
        return np.asarray(np.tensordot(self.modes, aligned - self.mean) / self.deviations)

    @cached_property
    def _directions(self) -> Array:
        """(POSE + k, n), complex."""
        centred = to_complex(self.mean - self.mean.mean(axis=0))
        centred = centred / max(float(np.sqrt(np.mean(np.abs(centred) ** 2))), 1e-9)
        ones = np.ones_like(centred)
        pose = POSE_DEVIATION * np.array([centred, 1j * centred, ones, 1j * ones])
        return np.concatenate([pose, to_complex(self.modes) * self.deviations[:, None]])

    def basis(self, turn: complex = 1) -> Floats:
        """(2n, POSE + k): what one standard deviation of each parameter does to the points."""
        return np.asarray((turn * self._directions).view(np.float64).T)

    def solve(
        self,
        start: Floats,
        targets: Floats,
        covariances: Floats,
        measured: Measurements,
        limit: float,
    ) -> Floats:
        """The likeliest (n, 2) shape, given (n, 2) targets with (n, 2, 2) covariances.

        `start` gives the turn and scale of the modes, which stay within `limit` deviations.
        """
        pose = Similarity.between(self.mean, start)
        mean, basis = pose(self.mean), self.basis(pose.factor)
        precisions = invert_2x2(covariances + self.residual_variance * IDENTITY)
        weighted = (precisions @ basis.reshape(len(mean), 2, -1)).reshape(basis.shape)
        seen = measured.applied_to(basis)
        noise = measured.variances + self.residual_variance * (measured.weights**2).sum(axis=1)
        seen_weighted = seen / np.repeat(noise, 2)[:, None]

        normal = basis.T @ weighted + seen.T @ seen_weighted + np.eye(basis.shape[1])
        pull = (targets - mean).ravel() @ weighted + measured.misfit(mean) @ seen_weighted
        parameters = limited(normal, pull, limit)
        shape = mean + (basis @ parameters).reshape(-1, 2)
        return shape + self.residual_variance * (precisions @ (targets - shape)[..., None])[..., 0]


def limited(normal: Floats, pull: Floats, limit: float) -> Floats:
    """Solve for pose and modes, hold the modes within the limit, and solve for the pose again."""
    parameters = np.linalg.solve(normal, pull)
    modes = np.clip(parameters[POSE:], -limit, limit)
    if (modes == parameters[POSE:]).all():
        return parameters
    pose = np.linalg.solve(normal[:POSE, :POSE], pull[:POSE] - normal[:POSE, POSE:] @ modes)
    return np.concatenate([pose, modes])
