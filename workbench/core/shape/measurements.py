"""Anchors and pins, as measurements of the shape."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.scheme import Scheme

# Standard deviations in frame pixels.
PLACED = 0.25
LOCATED = 1.5
ROUGH = 5.0
UNMEASURED = 1e3


@dataclass(frozen=True, eq=False)
class Measurements:
    """k weighted means of the n points, each seen at a position with some error."""

    weights: Floats  # (k, n)
    positions: Floats  # (k, 2)
    variances: Floats  # (k,)
    pinned: Ints  # the points that the first measurements are of
    pins_are_exact: bool = True

    @staticmethod
    def of(
        scheme: Scheme, anchors: Floats, pins: Mapping[int, Floats], anchor_error: float = PLACED
    ) -> "Measurements":
        seen = [((index,), position, PLACED) for index, position in pins.items()]
        # A pin says more than the anchor of its group: holding both would push the rest of the
        # group the opposite way to the correction.
        groups = [
            (group, anchor, anchor_error)
            for group, anchor in zip(scheme.anchors, anchors, strict=True)
            if pins.keys().isdisjoint(group)
        ]
        rows = [*seen, *groups]
        weights = np.zeros((len(rows), scheme.size))
        for row, (group, _, _) in zip(weights, rows, strict=True):
            row[list(group)] = 1 / len(set(group))
        return Measurements(
            weights,
            np.array([position for _, position, _ in rows]),
            np.array([error**2 for _, _, error in rows]),
            np.array(list(pins), dtype=np.intp),
        )

    def loosened(self, variances: Floats) -> "Measurements":
        """With each pin as much less sure as the (n,) variances say for its point."""
        more = np.zeros(len(self.variances))
        more[: len(self.pinned)] = variances[self.pinned]
        return replace(self, variances=self.variances + more, pins_are_exact=False)

    def misfit(self, points: Floats) -> Floats:
        """(..., 2k) what was measured less what the (..., n, 2) points give."""
        return (self.positions - self.weights @ points).reshape(*points.shape[:-2], -1)

    def applied_to(self, basis: Floats) -> Floats:
        """(2n, m) columns of flattened shapes to the (2k, m) values that would be measured."""
        by_point = basis.reshape(self.weights.shape[1], -1)
        return (self.weights @ by_point).reshape(-1, basis.shape[1])
