"""What a regression stage learns from: descriptors at wrong shapes, and the way to the truth."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.shape.geometry import lengths
from workbench.core.stages.regression import Descriptors, raw_descriptors
from workbench.training.covariance import with_mirrors
from workbench.training.cross_validation import PipelineBuilder
from workbench.training.data.augmentation import AugmentedDataset
from workbench.training.threads import shared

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

    def __init__(self, builder: PipelineBuilder, rng: np.random.Generator) -> None:
        validation, size = builder.validation, builder.mean.size
        self._builder, self._rng = builder, rng
        errors = with_mirrors(builder.errors, validation.data.scheme).reshape(-1, size)
        away = with_mirrors(validation.truth - builder.mean, validation.data.scheme).reshape(
            -1, size
        )
        share = np.interp(len(validation.data.samples), LEAN_FACES, (0, 1))
        self._lean = share * np.linalg.solve(
            away.T @ away + len(away) * np.eye(size), away.T @ errors
        )
        self._pool = (errors - away @ self._lean).reshape(len(errors), -1, 2)
        self._root = np.linalg.cholesky(builder.covariance.matrix)
        self._pool_share = float(np.interp(validation.face_count, POOL_FACES, (0, 1)))

    def draw(self, truth: Floats, count: int) -> Floats:
        """(count, n, 2) starts for one (n, 2) true shape."""
        rng = self._rng
        noise = (rng.standard_normal((count, truth.size)) @ self._root.T).reshape(count, -1, 2)
        if self._builder.is_empty:
            starts = self._builder.mean + EXPLORATION * noise
        else:
            signs = rng.choice([-1, 1], (count, 1, 1))
            errors = signs * self._pool[rng.integers(len(self._pool), size=count)]
            lean = ((truth - self._builder.mean).ravel() @ self._lean).reshape(-1, 2)
            real = truth + lean + errors + EXPLORATION * noise
            drawn = truth + rng.uniform(0.5, 1.8, (count, 1, 1)) * noise
            starts = np.where(rng.random((count, 1, 1)) < self._pool_share, real, drawn)
        anchored = rng.random((count, 1, 1)) < ANCHORED_SHARE
        return np.where(anchored, self._builder.anchored(starts), starts)


PCA_VIEWS = 400
PROBE_SPACING = 9.0


@dataclass(frozen=True, eq=False)
class Examples:
    descriptors: Descriptors
    mean: Floats  # (n, 2)
    described: Floats  # (k, probes, dimensions)
    shapes: Floats  # (k, 2n) less the mean
    updates: Floats  # (k, 2n)
    folds: Ints  # (k,)


def choose_probes(mean: Floats, most: int) -> Floats:
    """(m, n): well spread points, and places between them where the points are few."""
    count = len(mean)
    candidates = np.eye(count)
    if count < most:
        first, second = np.triu_indices(count, 1)
        candidates = np.concatenate([candidates, (candidates[first] + candidates[second]) / 2])
    if count > most:
        return candidates[spread_points(mean, most)]
    return candidates[spread_points(candidates @ mean, most, count, PROBE_SPACING)]


def spread_points(places: Floats, most: int, first: int = 1, spacing: float = 0.0) -> list[int]:
    """Of (n, 2) places the `first`, and then always the one that is farthest from those chosen."""
    chosen = list(range(first))
    apart = lengths(places[:, None] - places[chosen]).min(axis=1)
    while len(chosen) < most and apart.max() > spacing:
        chosen.append(int(apart.argmax()))
        apart = np.minimum(apart, lengths(places - places[chosen[-1]]))
    return sorted(chosen)


def train_descriptors(
    dataset: AugmentedDataset, starts: Starts, probes: Floats, step: float, dimensions: int
) -> Descriptors:
    drawn = ((view, probes @ starts.draw(view.truth, 3)) for view in dataset.views(PCA_VIEWS))
    read = shared(lambda pair: raw_descriptors(*pair, step), drawn)
    raw = np.concatenate(list(read)).transpose(1, 0, 2)
    means = raw.mean(axis=1)
    centred = raw - means[:, None]
    modes = np.linalg.eigh(centred.mT @ centred)[1][:, :, -dimensions:]
    return Descriptors(step, probes, means, modes.copy())


def gather_examples(
    dataset: AugmentedDataset, starts: Starts, descriptors: Descriptors, mean: Floats, each: int
) -> Examples:
    probes, _, dimensions = descriptors.modes.shape
    count = dataset.size * each
    described = np.empty((count, probes, dimensions), np.float32)
    shapes, updates = np.empty((2, count, mean.size), np.float32)
    folds = np.empty(count, np.intp)
    pairs = ((view, starts.draw(view.truth, each)) for view in dataset.views())
    read = shared(lambda pair: (*pair, descriptors.read(*pair)), pairs)
    for number, (view, drawn, cells) in enumerate(read):
        rows = slice(number * each, (number + 1) * each)
        described[rows], folds[rows] = cells, view.fold
        shapes[rows] = (drawn - mean).reshape(each, -1)
        updates[rows] = (view.truth - drawn).reshape(each, -1)
    return Examples(descriptors, mean, described, shapes, updates, folds)
