"""Joins a voting map and a response map. Maps are flat here: (n, m)."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats

# The voting map sets the search region: places with less than this of the top vote are out.
LOG_SEARCH_LIMIT = float(np.log(1e-2))
_LOWEST_LOG = -40.0


def peak_at_one(logs: Floats) -> Floats:
    return np.asarray(np.exp(np.maximum(logs - logs.max(axis=-1, keepdims=True), _LOWEST_LOG)))


def search_region(log_votes: Floats) -> Floats:
    """A log weight that is 0 where the vote is likely enough, and falls quickly outside."""
    return np.asarray(2 * np.minimum(log_votes - LOG_SEARCH_LIMIT, 0))


@dataclass(frozen=True, eq=False)
class Fused:
    logs: Floats  # the log probability of each place, up to a constant
    blind_logs: Floats  # what that would be without the image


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
