"""Trains the locator, which takes a detector's box to the anchors."""

from dataclasses import replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.features import Frame
from workbench.core.fitting.locator import Locator
from workbench.core.shape.geometry import lengths, radius
from workbench.core.shape.measurements import UNMEASURED
from workbench.io.cascades import CascadeScan
from workbench.training.cross_validation import CrossValidation, PipelineBuilder
from workbench.training.data.augmentation import Augmentation, AugmentationRanges, AugmentedDataset
from workbench.training.data.samples import TrainingSet
from workbench.training.stages.regression import (
    FACES_FOR_A_NETWORK,
    RegressionSize,
    train_regression,
)

SURVEYED_FACES = 16
SHRINK = 0.45
STEPS = (5.0, 3.0, 2.0)
# In the small frame's pixels: a box's errors of place, size and turn, as errors of the anchors.
ANCHOR_ERRORS = (1.5, 3.0, 4.0, 5.0)


def find_box_anchors(data: TrainingSet) -> Floats | None:
    """The anchors' usual place in a detector's box; None if it finds none of these faces."""
    found = []
    for sample in data.samples[:: -(-len(data.samples) // SURVEYED_FACES)]:
        size, centre = radius(sample.points), sample.points.mean(axis=0)
        anchors = data.scheme.anchors_of(sample.points)
        for box in CascadeScan().boxes(sample.pyramid, smallest=1.2 * size):
            if lengths(box.centre - centre) < size:
                found.append((anchors - box.centre) / box.width)
                break
    return np.median(found, axis=0) if found else None


def train_locator(data: TrainingSet, rng: np.random.Generator) -> Locator | None:
    if (box_anchors := find_box_anchors(data)) is None:
        return None
    frame = data.frame
    columns, rows = (int(SHRINK * side) + 8 for side in (frame.columns, frame.rows))
    x, y = (SHRINK * value + 4 for value in frame.left_anchor)
    small = replace(data, frame=Frame(columns, rows, (x, y), SHRINK * frame.span))
    validation = CrossValidation.of(
        small, rng, Augmentation(anchor_error=3.5), UNMEASURED, least_views=200
    )
    views = int(np.clip(3 * len(data.samples), 600, 10000))
    dataset = AugmentedDataset(
        small, views, AugmentationRanges(ANCHOR_ERRORS, 1.5, 0.15), STEPS, int(rng.integers(2**32))
    )
    has_many = len(data.samples) >= FACES_FOR_A_NETWORK
    size = RegressionSize(30, 48, 4, None) if has_many else RegressionSize(24, 24, 3, 0.5)
    builder = PipelineBuilder(validation, learns_trust=False)
    stages = []
    for step in STEPS:
        regression = train_regression(builder, dataset, step, size, rng)
        builder.add("Locator", regression)
        stages.append(regression[None])
    return Locator(box_anchors, small.frame, builder.mean, tuple(stages))
