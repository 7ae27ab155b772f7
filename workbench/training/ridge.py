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
    """XᵀX and XᵀY, kept apart for each held-out fold. All other rows go under None."""

    def __init__(self, folds: Iterable[int | None], inputs: int, outputs: int) -> None:
        self._grams = {fold: np.zeros((inputs, inputs), np.float32) for fold in folds}
        self._crosses = {fold: np.zeros((inputs, outputs), np.float32) for fold in self._grams}

    def add(self, fold: int | None, inputs: Floats, outputs: Floats) -> None:
        key = fold if fold in self._grams else None
        self._grams[key] += inputs.T @ inputs
        self._crosses[key] += inputs.T @ outputs

    def without(self, fold: int | None) -> tuple[Floats, Floats]:
        kept = [key for key in self._grams if key is None or key != fold]
        gram, cross = self._grams[kept[0]].copy(), self._crosses[kept[0]].copy()
        for key in kept[1:]:
            gram += self._grams[key]
            cross += self._crosses[key]
        return gram, cross
