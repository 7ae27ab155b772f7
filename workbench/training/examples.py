"""What a regression stage learns from: descriptors at wrong shapes, and the way to the truth."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.geometry import lengths
from workbench.core.regression import Descriptors, raw_descriptors
from workbench.training.bank import ViewBank
from workbench.training.starts import Starts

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
    places = candidates @ mean
    chosen = list(range(count)) if count <= most else [0]
    apart = lengths(places[:, None] - places[chosen]).min(axis=1)
    while len(chosen) < most and apart.max() > (PROBE_SPACING if count < most else 0):
        chosen.append(int(apart.argmax()))
        apart = np.minimum(apart, lengths(places - places[chosen[-1]]))
    return candidates[sorted(chosen)]


def train_descriptors(
    bank: ViewBank, starts: Starts, probes: Floats, step: float, dimensions: int
) -> Descriptors:
    raw = np.concatenate(
        [
            raw_descriptors(view, probes @ starts.draw(view.truth, 3), step)
            for view in bank.views(PCA_VIEWS)
        ]
    ).transpose(1, 0, 2)
    means = raw.mean(axis=1)
    centred = raw - means[:, None]
    modes = np.linalg.eigh(centred.mT @ centred)[1][:, :, -dimensions:]
    return Descriptors(step, probes, means, modes.copy())


def gather_examples(
    bank: ViewBank, starts: Starts, descriptors: Descriptors, mean: Floats, each: int
) -> Examples:
    probes, _, dimensions = descriptors.modes.shape
    count = bank.size * each
    described = np.empty((count, probes, dimensions), np.float32)
    shapes, updates = np.empty((2, count, mean.size), np.float32)
    folds = np.empty(count, np.intp)
    for number, view in enumerate(bank.views()):
        rows, drawn = slice(number * each, (number + 1) * each), starts.draw(view.truth, each)
        described[rows], folds[rows] = descriptors.read(view, drawn), view.fold
        shapes[rows] = (drawn - mean).reshape(each, -1)
        updates[rows] = (view.truth - drawn).reshape(each, -1)
    return Examples(descriptors, mean, described, shapes, updates, folds)
