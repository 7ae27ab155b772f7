"""Trains the stages of the regression vote."""

from dataclasses import dataclass

import numpy as np

from workbench.core.stages.regression import Regression
from workbench.training.cross_validation import CrossValidation, Folded, PipelineBuilder
from workbench.training.data.augmentation import AugmentedDataset
from workbench.training.ridge import FoldSums, solve_ridge
from workbench.training.stages.regression_examples import (
    Examples,
    Starts,
    choose_probes,
    gather_examples,
    train_descriptors,
)
from workbench.training.stages.regression_network import train_network

FACES_FOR_A_NETWORK = 400
# Brings the shape, in frame pixels, to the size of the descriptors, so that one λ serves both.
SHAPE_SCALE = 0.05


@dataclass(frozen=True)
class RegressionSize:
    probes: int
    dimensions: int  # of a probe's descriptor
    starts: int  # for each view
    # λ of a ridge regression, relative to the descriptors' mean variance; None for a network.
    penalty: float | None

    @staticmethod
    def for_faces(count: int) -> "RegressionSize":
        """More faces can support more numbers, held less tightly."""
        if count >= FACES_FOR_A_NETWORK:
            return RegressionSize(68, 64, 6, None)
        return RegressionSize(40, 26, 10, float(np.clip(40 / count, 1.2, 4)))


def _train_ridges(
    validation: CrossValidation, examples: Examples, penalty: float
) -> Folded[Regression]:
    count, size = examples.shapes.shape
    parts = [
        examples.described.reshape(count, -1),
        SHAPE_SCALE * examples.shapes,
        np.ones((count, 1)),
    ]
    inputs = np.concatenate(parts, axis=1, dtype=np.float32)
    # Errors are scored by distance, not squared distance, so far starts count for less.
    distances = np.sqrt((examples.updates**2).mean(axis=1, keepdims=True))
    weights = np.minimum(1, 0.85 * np.median(distances) / distances)
    sums = FoldSums(validation.folds)
    for fold in np.unique(examples.folds).tolist():
        rows = examples.folds == fold
        sums.add(fold, inputs[rows] * weights[rows], examples.updates[rows] * weights[rows])

    def ridge(fold: int | None) -> Regression:
        gram, cross = sums.without(fold)
        unit = float(np.diag(gram)[: -size - 1].mean()) + 1e-6
        by_image, by_shape, offset = np.split(
            solve_ridge(gram, cross, penalty * unit), [-size - 1, -1]
        )
        return Regression.around(
            examples.mean, examples.descriptors, by_image.copy(), SHAPE_SCALE * by_shape, offset[0]
        )

    return validation.each_fold_at_once(ridge)


def train_regression(
    builder: PipelineBuilder,
    dataset: AugmentedDataset,
    step: float,
    size: RegressionSize,
    rng: np.random.Generator,
) -> Folded[Regression]:
    """One stage, on the errors that the builder still makes."""
    starts, probes = Starts(builder, rng), choose_probes(builder.mean, size.probes)
    descriptors = train_descriptors(dataset, starts, probes, step, size.dimensions)
    examples = gather_examples(dataset, starts, descriptors, builder.mean, size.starts)
    if size.penalty is not None:
        return _train_ridges(builder.validation, examples, size.penalty)
    return builder.validation.each_fold(
        lambda fold: train_network(examples, np.flatnonzero(examples.folds != fold), rng)
    )
