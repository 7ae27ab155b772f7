"""Teaches a model to find its object, in the poses that the examples suggest."""

import math
from dataclasses import replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.features import Frame
from workbench.core.networks.object_finder import QUARTER, SIZE_TOLERANCE, ObjectFinder, Poses
from workbench.core.networks.trunk import TrunkExperts
from workbench.core.shape.geometry import Similarity, radius, to_complex
from workbench.training.cross_validation import Folded, PipelineBuilder
from workbench.training.data.samples import TrainingSet
from workbench.training.stages.heads import HeadsPlan, train_heads
from workbench.training.stages.regression_examples import spread_points

SCAN_RADIUS, CROP_SIDE = 26.0, 112
MOST_VOTERS = 24
FINDER = HeadsPlan(2, (72, 200), 250, 1.1 * QUARTER / 2, 1.1 * math.log(SIZE_TOLERANCE), 0.16, 6.0)
# A range reaches so many standard deviations to each side, and further the fewer the examples are.
RANGE = 1.9
LEAST_SIZE_RANGE = 0.2  # of the logarithm
LEAST_VOTE = 0.17
# The evidence is at least what clutter reaches, and a share of what held-out examples gave.
LEAST_EVIDENCE, LEAST_EVIDENCE_SHARE = 0.195, 0.5


def _reach(values: Floats) -> float:
    """Of values whose mean is 0."""
    spread = float(np.sqrt(np.sum(values**2) / max(len(values) - 1, 1)))
    return max(RANGE * spread * (1 + 1.5 / len(values)), float(np.quantile(np.abs(values), 0.98)))


def _size_range(sizes: list[float]) -> tuple[float, float]:
    logs = np.log(sizes)
    reach = max(_reach(logs - logs.mean()), LEAST_SIZE_RANGE)
    return math.exp(logs.mean() - reach), math.exp(logs.mean() + reach)


def poses_of(data: TrainingSet, mean: Floats) -> tuple[Poses, complex]:
    """With the turn from the frame to how the examples mostly lie."""
    turns = np.array([Similarity.between(mean, each.points).factor for each in data.samples])
    usual = complex(np.exp(1j * np.angle(np.exp(1j * np.angle(turns)).sum())))
    poses = [sample.pose for sample in data.samples]
    return Poses(
        _size_range([pose.radius for pose in poses]),
        _size_range([pose.share for pose in poses]),
        min(_reach(np.angle(turns / usual)), math.pi),
        any(pose.mirrored for pose in poses),
    ), usual


def train_object_finder(
    builder: PipelineBuilder, experts: Folded[TrunkExperts], rng: np.random.Generator
) -> ObjectFinder:
    """`builder` holds the finished default method."""
    validation, mean, trunk = builder.validation, builder.mean, experts[None].trunk
    data, voters = validation.data, np.array(spread_points(mean, MOST_VOTERS))
    poses, usual = poses_of(data, mean)
    factor = usual * SCAN_RADIUS / radius(mean)
    to_scan = Similarity(factor, -factor * complex(to_complex(mean[voters]).mean()))
    crop = Frame(CROP_SIDE, CROP_SIDE, (0.0, 0.0), CROP_SIDE)
    in_crop = to_scan(mean) + CROP_SIDE / 2
    heads = train_heads(
        replace(validation, views=()),  # without folds
        trunk,
        crop,
        voters,
        lambda view: Similarity.between(in_crop, view.truth),
        FINDER,
        rng,
    )
    responses = [
        validation.unseen_by(view, experts).score(view, points).mean()
        for view, points in zip(validation.views, builder.points, strict=True)
    ]
    least = max(LEAST_EVIDENCE, LEAST_EVIDENCE_SHARE * float(np.median(responses)))
    shape, anchors = to_scan(mean[voters]), to_scan(data.scheme.anchors_of(mean))
    return ObjectFinder(
        trunk, heads[None], voters, shape, anchors, poses, LEAST_VOTE, experts[None], least
    )
