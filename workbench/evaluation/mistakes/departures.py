"""How labels usually depart from what is expected of them, as one Gaussian over all points."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.shape.geometry import lengths
from workbench.core.shape.warp import closeness
from workbench.evaluation.metrics import known_mean

FOLDS = 8
PRIOR_FACES = 8  # what the smooth prior weighs against the faces seen
PRIOR_REACH = 1.0  # in the frame: points this near move together
PRIOR_DEVIATION = 0.04
SMALLEST_DEVIATION = 0.006
CLIP = 4  # medians; a larger departure must not teach that such departures are usual


@dataclass(frozen=True, eq=False)
class DepartureModel:
    mean: Floats  # (n, 2)
    precision: Floats  # (2n, 2n)

    def completed(self, departure: Floats) -> Floats:
        """An (n, 2) departure less the mean, with its likeliest values where it is NaN."""
        flat = (departure - self.mean).ravel()
        gaps = np.isnan(flat)
        if gaps.any():
            rows = self.precision[gaps]
            flat[gaps] = -np.linalg.solve(rows[:, gaps], rows[:, ~gaps] @ flat[~gaps])
        return flat.reshape(-1, 2)

    def pull(self, centred: Floats) -> Floats:
        """(n, 2) half the gradient of the squared Mahalanobis distance."""
        return (self.precision @ centred.ravel()).reshape(-1, 2)

    def strays(self, pull: Floats) -> Floats:
        """(n, 2) from where all other points would put each point, to where it is."""
        count, every = len(pull), np.arange(len(pull))
        blocks = self.precision.reshape(count, 2, count, 2)[every, :, every]
        return np.asarray(np.linalg.solve(blocks, pull[..., None])[..., 0])

    def gain(self, pull: Floats, indices: Ints, moves: Floats) -> float:
        """How much moving some points would lower the squared Mahalanobis distance."""
        flat, step = np.add.outer(2 * indices, np.arange(2)).ravel(), moves.ravel()
        block = self.precision[flat[:, None], flat]
        return float(-2 * step @ pull[indices].ravel() - step @ block @ step)


def held_out_models(departures: Floats, shape: Floats) -> Iterator[tuple[Ints, DepartureModel]]:
    """Rows of the (k, n, 2) departures, each time with a usual learned from the other rows."""
    rows = np.arange(len(departures))
    together = closeness(shape, shape, PRIOR_REACH)
    smooth = np.kron(0.97 * together + 0.03 * np.eye(len(shape)), np.eye(2))
    pose = _pose_covariance(shape)
    for fold in range(min(FOLDS, len(rows))):
        held = rows % FOLDS == fold
        mean, covariance = _moments(departures[~held], smooth)
        yield rows[held], DepartureModel(mean, np.linalg.inv(covariance + pose))


def _moments(departures: Floats, smooth: Floats) -> tuple[Floats, Floats]:
    count = int(np.sum(~np.isnan(departures).all(axis=(1, 2))))
    if count == 0:
        return np.zeros(departures.shape[1:]), PRIOR_DEVIATION**2 * smooth
    sizes = lengths(departures)
    overall = np.full((2, sizes.shape[1]), max(float(np.nanmedian(sizes)), PRIOR_DEVIATION / 2))
    limits = CLIP * np.nanmedian(np.vstack([sizes, overall]), axis=0)
    clipped = departures * (limits / np.maximum(sizes, limits))[..., None]
    mean = np.nan_to_num(known_mean(clipped, axis=0)) * count / (count + 1)
    centred = np.nan_to_num(clipped - mean).reshape(len(clipped), -1)
    scatter = centred.T @ centred
    # Some points, such as those on the hair, are far looser than the rest.
    squares = np.diag(scatter).reshape(-1, 2).mean(axis=1).repeat(2)
    deviations = np.sqrt((0.8 * squares + 0.2 * squares.mean() + PRIOR_DEVIATION**2) / count)
    prior = np.outer(deviations, deviations) * smooth
    covariance = (scatter + PRIOR_FACES * prior) / (count + PRIOR_FACES)
    return mean, covariance + SMALLEST_DEVIATION**2 * np.eye(len(covariance))


def _pose_covariance(shape: Floats) -> Floats:
    """Shifting, turning and scaling a face cost next to nothing."""
    turned = shape[:, ::-1] * [-1, 1]
    shifts = np.tile(np.eye(2), len(shape))
    motions = np.vstack([shape.ravel(), turned.ravel(), shifts])
    return motions.T @ motions
