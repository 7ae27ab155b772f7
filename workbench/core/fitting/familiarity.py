"""How much each part of a face is like the examples that the later stages learned from."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.shape.geometry import Similarity, lengths
from workbench.core.stored import stored

SHARPNESS = 4
SHUT, OPEN = 2.5, 4.5  # frame pixels between the lids


@stored("familiarity")
@dataclass(frozen=True, eq=False)
class Familiarity:
    """Stages that saw only shut mouths would shut an open one, so they are not asked about it."""

    mean: Floats  # (n, 2) of the examples
    whitening: Floats  # (2n, 2n): the inverse square root of their covariance
    neighbourhoods: Floats  # (n, n), rows sum to 1
    limits: Floats  # (n,) the surprise at which a point is half familiar
    # (n,) Below this doubt the first stage is surer than it was of the examples, and what later
    # stages learned of its errors does not apply.
    least_doubt: Floats | None = None
    # (eyes, 2, k) points of the upper and the lower lid. People's labels leave a gap in a shut eye,
    # so what was learned from them would open it.
    lids: Ints | None = None

    def surprise(self, points: Floats) -> Floats:
        """(n,) the squared Mahalanobis distance from the examples, shared out among the points."""
        away = Similarity.between(self.mean, points).inverse(points) - self.mean
        whitened = (away.ravel().astype(np.float32) @ self.whitening).reshape(-1, 2)
        return np.asarray(self.neighbourhoods @ np.vecdot(whitened, whitened))

    def of(self, points: Floats) -> Floats:
        """(n,) from 0 to 1."""
        return np.asarray(1 / (1 + (self.surprise(points) / self.limits).clip(0, 1e3) ** SHARPNESS))

    def say(self, points: Floats, familiarity: Floats, doubt: Floats | None) -> Floats:
        """(n,) the share of their trust that the later stages keep."""
        say = familiarity.copy()
        if doubt is not None and self.least_doubt is not None:
            say *= np.minimum(doubt / self.least_doubt, 1) ** SHARPNESS
        for upper, lower in () if self.lids is None else self.lids:
            opening = lengths(points[lower] - points[upper]).mean()
            say[[*upper, *lower]] *= np.interp(opening, (SHUT, OPEN), (0, 1))
        return say
