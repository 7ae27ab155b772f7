"""Learns which shapes are like the examples."""

from dataclasses import replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.fitting.familiarity import Familiarity
from workbench.core.shape.geometry import procrustes, radius
from workbench.core.shape.warp import closeness
from workbench.training.cross_validation import Folded, PipelineBuilder
from workbench.training.shapes import shape_covariance

NOISE = 0.5  # frame pixels squared: less than this is no surprise, however alike the examples are
REACH = 0.2  # radii
# A point is half familiar at so many times the surprise that held-out faces have there.
LIMIT, LEAST_USUAL_SURPRISE = 4.0, 0.1
DOUBT_SHARE = 0.85  # of the examples' median


def train_familiarity(
    builder: PipelineBuilder, doubts: Floats | None = None
) -> Folded[Familiarity]:
    """For the points of the builder's latest stage, which may have had (views, n) `doubts`."""
    validation = builder.validation
    near = closeness(builder.mean, builder.mean, REACH * radius(builder.mean))
    near = (near / near.sum(axis=1, keepdims=True)).astype(np.float32)
    least_doubt = None if doubts is None else DOUBT_SHARE * np.median(doubts, axis=0)

    def without_limits(fold: int | None) -> Familiarity:
        mean, aligned = procrustes(validation.data.shapes(fold))
        variances, modes = np.linalg.eigh(shape_covariance(aligned))
        whitening = ((modes / np.sqrt(variances + NOISE)) @ modes.T).astype(np.float32)
        return Familiarity(mean, whitening, near, np.ones(len(mean)), least_doubt)

    drafts = validation.each_fold_at_once(without_limits)
    placed = zip(validation.views, builder.errors + validation.truth, strict=True)
    usual = np.mean([validation.unseen_by(view, drafts).surprise(at) for view, at in placed], 0)
    limits = LIMIT * np.maximum((usual + usual.mean()) / 2, LEAST_USUAL_SURPRISE)
    return {fold: replace(each, limits=limits) for fold, each in drafts.items()}
