"""Joins a voting map and a response map. Maps are flat here: (n, m)."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats

# The voting map sets the search region: places with less than this of the top vote are out.
LOG_SEARCH_LIMIT = float(np.log(1e-3))
_LOWEST_LOG = -40.0


def peak_at_one(logs: Floats) -> Floats:
    return np.exp(np.maximum(logs - logs.max(axis=-1, keepdims=True), _LOWEST_LOG))


@dataclass(frozen=True, eq=False)
class Fusion:
    # (2m + 1, m): W of equation 13, shared by all points; its last row is a constant.
    weights: Floats
    ridge_sharpness: float  # takes the fused map to a log likelihood
    response_sharpness: float  # the same for the experts' evidence

    def fuse(
        self, voting: Floats, response: Floats, evidence: Floats, how: str
    ) -> tuple[Floats, Floats]:
        """The fused map, and the log probability of each place that it stands for."""
        log_votes = np.log(voting)
        if how == "product":
            logs = self.response_sharpness * evidence + log_votes
            return peak_at_one(logs), logs
        if how == "none":
            ruled_out = 2 * np.minimum(log_votes - LOG_SEARCH_LIMIT, 0)
            return response, self.response_sharpness * evidence + ruled_out
        fused = np.concatenate([voting, response], axis=1) @ self.weights[:-1] + self.weights[-1]
        return fused, self.ridge_sharpness * self.evidence(fused) + self.prior(log_votes)

    @staticmethod
    def evidence(fused: Floats) -> Floats:
        return fused

    @staticmethod
    def prior(log_votes: Floats) -> Floats:
        return 2 * np.minimum(log_votes - LOG_SEARCH_LIMIT, 0)
