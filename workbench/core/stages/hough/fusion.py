"""Joins a voting and a response map, and takes a target from the result. Maps are flat: (n, m)."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.shape.shape_model import IDENTITY, invert_2x2
from workbench.core.stored import stored

# The voting map sets the search region: places with less than this of the top vote are out.
LOG_SEARCH_LIMIT = float(np.log(1e-2))
_LOWEST_LOG = -40.0


def peak_at_one(logs: Floats) -> Floats:
    values: Floats = logs - logs.max(axis=-1, keepdims=True)
    np.exp(np.maximum(values, _LOWEST_LOG, out=values), out=values)
    return values


def search_region(log_votes: Floats) -> Floats:
    """A log weight that is 0 where the vote is likely enough, and falls quickly outside."""
    return np.asarray(2 * np.minimum(log_votes - LOG_SEARCH_LIMIT, 0))


@dataclass(frozen=True, eq=False)
class Fused:
    logs: Floats  # the log probability of each place, up to a constant
    blind_logs: Floats  # what that would be without the image


@stored("fusion")
@dataclass(frozen=True, eq=False)
class Fusion:
    # (2m + 1, m): W of equation 13, shared by all points; its last row is a constant.
    weights: Floats
    ridge_sharpness: float  # takes the fused map to a log likelihood
    response_sharpness: float  # the same for the experts' evidence

    def fuse(self, voting: Floats, response: Floats, evidence: Floats, how: str) -> Fused:
        log_votes = np.log(voting)
        if how == "product":
            logs = self.response_sharpness * evidence + log_votes
            return Fused(logs, log_votes)
        region = search_region(log_votes)
        if how == "none":
            logs = self.response_sharpness * evidence + region
            return Fused(logs, region)
        count = voting.shape[1]
        from_votes = voting @ self.weights[:count] + self.weights[-1]
        fused = from_votes + response @ self.weights[count:-1]
        sharpness = self.ridge_sharpness
        logs = sharpness * fused + region
        return Fused(logs, sharpness * from_votes + region)

    def image_logs(self, response: Floats, evidence: Floats, how: str) -> Floats:
        """The image's part of the fused map, for a vote that then multiplies it."""
        if how == "ridge":
            return self.ridge_sharpness * (response @ self.weights[response.shape[1] : -1])
        return self.response_sharpness * evidence


# Of a target's best precision: the least that it keeps in any direction, which bounds its shift.
LEAST_PRECISION = 0.1


def moments(logs: Floats, grid: Floats) -> tuple[Floats, Floats]:
    """The (n, 2) means and (n, 2, 2) covariances of (n, m) log probabilities on an (m, 2) grid."""
    powers = np.ones((len(grid), 7), grid.dtype)
    powers[:, 1:3], powers[:, 3:] = grid, (grid[:, :, None] * grid[:, None]).reshape(-1, 4)
    sums = (peak_at_one(logs) @ powers).astype(np.float64)
    sums /= sums[:, :1]
    means = sums[:, 1:3]
    return means, sums[:, 3:].reshape(-1, 2, 2) - means[:, :, None] * means[:, None]


def _eigenvalues(matrices: Floats) -> tuple[Floats, Floats]:
    """The lower and higher eigenvalues of (n, 2, 2) symmetric matrices, each as (n, 1, 1)."""
    xx, xy, yy = matrices[:, :1, :1], matrices[:, :1, 1:], matrices[:, 1:, 1:]
    middle, gap = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    return middle - gap, middle + gap


def _at_least(matrices: Floats, floor: Floats) -> Floats:
    """(n, 2, 2) symmetric matrices with their eigenvalues raised to a floor."""
    low, high = _eigenvalues(matrices)
    along_high = (matrices - low * IDENTITY) / np.maximum(high - low, 1e-12)
    low, high = np.maximum(low, floor), np.maximum(high, floor)
    return np.asarray(low * IDENTITY + (high - low) * along_high)


def image_targets(
    logs: Floats, blind_logs: Floats, grid: Floats, step: float
) -> tuple[Floats, Floats]:
    """What the image alone says: the Gaussian of `logs` divided by that of `blind_logs`.

    The vote picks among a map's peaks. But it comes from the same shapes as the shape model, so
    left in, it would be counted once more for every point, and hold the fit at its start.
    """
    count = len(logs)
    means, covariances = moments(np.concatenate([logs, blind_logs]), grid)
    precisions = invert_2x2(covariances + step**2 / 12 * IDENTITY)
    seeing, blind = precisions[:count], precisions[count:]
    own = invert_2x2(_at_least(seeing - blind, LEAST_PRECISION * _eigenvalues(seeing)[0]))
    further = own @ blind @ (means[:count] - means[count:])[..., None]
    return means[:count] + further[..., 0], own
