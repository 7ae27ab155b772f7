"""Ridge regression from running sums, so that leaving a fold out costs one subtraction."""

from collections.abc import Iterable

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from workbench.core.arrays import Floats


def solve_ridge(gram: Floats, cross: Floats, penalty: float | Floats) -> Floats:
    """W of (XᵀX + λI) W = XᵀY. In single precision, rounding can call for a higher λ."""
    extra = 0.0
    while True:
        normal = gram.copy()
        normal.flat[:: len(normal) + 1] += penalty + extra
        try:
            factor = cho_factor(normal.T, overwrite_a=True, check_finite=False)
        except np.linalg.LinAlgError:
            extra = max(10 * extra, 1e-6 * float(np.trace(gram)) / len(gram), 1e-9)
            if not np.isfinite(extra):
                raise
        else:
            return np.asarray(cho_solve(factor, cross, check_finite=False))


class FoldSums:
    """XᵀX and XᵀY of all rows, and of each held-out fold's own."""

    def __init__(self, folds: Iterable[int | None]) -> None:
        self._folds = set(folds)
        self._sums: dict[int | None, tuple[Floats, Floats]] = {}

    def add(self, fold: int | None, inputs: Floats, outputs: Floats) -> None:
        gram, cross = inputs.T @ inputs, inputs.T @ outputs
        for key in {None, fold} & self._folds:
            if key in self._sums:
                for total, more in zip(self._sums[key], (gram, cross), strict=True):
                    np.add(total, more, out=total)
            else:
                self._sums[key] = (gram.copy(), cross) if key is None else (gram, cross.copy())

    def absorb(self, other: "FoldSums") -> None:
        """Take over the sums of other folds' rows."""
        mine, theirs = self._sums.get(None), other._sums[None]
        self._sums |= other._sums
        if mine:
            self._sums[None] = (mine[0] + theirs[0], mine[1] + theirs[1])

    def without(self, fold: int | None) -> tuple[Floats, Floats]:
        gram, cross = self._sums[None]
        if fold is None or fold not in self._sums:
            return gram, cross
        return gram - self._sums[fold][0], cross - self._sums[fold][1]
