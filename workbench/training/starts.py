"""Training starts for a regression stage that look like the estimates it will be given."""

import numpy as np
from scipy.linalg import eigh

from workbench.core.arrays import Floats
from workbench.training.rehearsal import Draft
from workbench.training.shapes import shape_covariance
from workbench.training.spreads import with_mirrors

# Of the error's own size: noise that shows the stage errors in every direction.
EXPLORATION = 0.35
ANCHORED_SHARE = 0.7


class Starts:
    """An estimate is not the truth plus noise: it also leans toward the mean shape.

    It leans most in what the image shows least, such as a point's place along the jaw. A stage
    trained without that lean sees the answer in its start, and learns to add noise in real use.
    """

    def __init__(self, draft: Draft, rng: np.random.Generator) -> None:
        data = draft.rehearsal.data
        self._draft, self._rng = draft, rng
        errors, shapes = draft.spread.covariance, shape_covariance(data.shapes())
        unexplained, vectors = eigh(errors, shapes + 0.1 * errors)
        self._lean = vectors * unexplained.clip(0, 1) @ np.linalg.inv(vectors)
        leaned = self._leaned(draft.rehearsal.truth) - draft.rehearsal.truth
        self._pool = with_mirrors(draft.errors - leaned, data.scheme)
        self._root = np.linalg.cholesky(errors)
        # The errors of a few faces show few of the ways to be wrong.
        self._noise = np.hypot(EXPLORATION, 10 / (10 + draft.rehearsal.face_count))

    def _leaned(self, truth: Floats) -> Floats:
        away = (truth - self._draft.mean).reshape(*truth.shape[:-2], -1)
        return np.asarray(truth - (away @ self._lean).reshape(truth.shape))

    def draw(self, truth: Floats, count: int) -> Floats:
        """(count, n, 2) starts for one (n, 2) true shape."""
        rng = self._rng
        noise = (rng.standard_normal((count, truth.size)) @ self._root.T).reshape(count, -1, 2)
        if self._draft.is_empty:
            starts = self._draft.mean + EXPLORATION * noise
        else:
            signs = rng.choice([-1, 1], (count, 1, 1))
            errors = signs * self._pool[rng.integers(len(self._pool), size=count)]
            starts = self._leaned(truth) + errors + self._noise * noise
        anchored = rng.random((count, 1, 1)) < ANCHORED_SHARE
        return np.where(anchored, self._draft.anchored(starts), starts)
