"""Training starts for a regression stage that look like the estimates it will be given."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.training.rehearsal import Draft
from workbench.training.spreads import with_mirrors

# Of the error's own size: noise that shows the stage errors in every direction.
EXPLORATION = 0.4
ANCHORED_SHARE = 0.7
# The lean is left out below the first number of faces, and is whole from the second.
LEAN_FACES = (1000, 2500)
# Likewise for real errors: a few faces' would be learned by heart, so Gaussian ones stand in.
POOL_FACES = (20, 200)


class Starts:
    """The truth, plus an error that another, held-out face had.

    A real estimate also leans toward the mean shape, most in what the image shows least, such as
    a point's place along the jaw. With many faces it pays to copy that lean. With few, a stage
    would use it to learn each person by heart.
    """

    def __init__(self, draft: Draft, rng: np.random.Generator) -> None:
        rehearsal, size = draft.rehearsal, draft.mean.size
        self._draft, self._rng = draft, rng
        errors = with_mirrors(draft.errors, rehearsal.data.scheme).reshape(-1, size)
        away = with_mirrors(rehearsal.truth - draft.mean, rehearsal.data.scheme).reshape(-1, size)
        share = np.interp(len(rehearsal.data.samples), LEAN_FACES, (0, 1))
        self._lean = share * np.linalg.solve(
            away.T @ away + len(away) * np.eye(size), away.T @ errors
        )
        self._pool = (errors - away @ self._lean).reshape(len(errors), -1, 2)
        self._root = np.linalg.cholesky(draft.spread.covariance)
        self._pool_share = float(np.interp(rehearsal.face_count, POOL_FACES, (0, 1)))

    def draw(self, truth: Floats, count: int) -> Floats:
        """(count, n, 2) starts for one (n, 2) true shape."""
        rng = self._rng
        noise = (rng.standard_normal((count, truth.size)) @ self._root.T).reshape(count, -1, 2)
        if self._draft.is_empty:
            starts = self._draft.mean + EXPLORATION * noise
        else:
            signs = rng.choice([-1, 1], (count, 1, 1))
            errors = signs * self._pool[rng.integers(len(self._pool), size=count)]
            lean = ((truth - self._draft.mean).ravel() @ self._lean).reshape(-1, 2)
            real = truth + lean + errors + EXPLORATION * noise
            drawn = truth + rng.uniform(0.5, 1.8, (count, 1, 1)) * noise
            starts = np.where(rng.random((count, 1, 1)) < self._pool_share, real, drawn)
        anchored = rng.random((count, 1, 1)) < ANCHORED_SHARE
        return np.where(anchored, self._draft.anchored(starts), starts)
