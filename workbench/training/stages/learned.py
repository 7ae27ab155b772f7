"""Trains the levels that follow the face networks. They are tuned on faces that those lack."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.fitting.confidence import ConfidenceModel, ReadingQuality
from workbench.core.fitting.pipeline import Pipeline
from workbench.core.networks.reader import FaceReader, steadied
from workbench.core.scheme import Scheme
from workbench.core.settings import FitSettings
from workbench.core.shape.geometry import carried, lengths
from workbench.core.stages.hough.fusion import Fusion
from workbench.core.stages.hough.learned import FineLevel, WideLevel
from workbench.core.stages.hough.voting import AnchorVotes
from workbench.training.confidence import train_confidence
from workbench.training.covariance import neighbourhoods, train_covariance, with_mirrors
from workbench.training.cross_validation import Folded, PipelineBuilder
from workbench.training.data.augmentation import Augmentation, AugmentedView
from workbench.training.familiarity import train_familiarity
from workbench.training.parts import SHAPE_MODES, Parts
from workbench.training.shapes import train_shape_model
from workbench.training.stages.hough import MOST_EXEMPLARS
from workbench.training.threads import shared

FINE_STEPS = ((3.0, 2.0), (1.8, 1.2))  # of each level's regression, and of its experts
LIDS = np.array([[1, 2], [5, 4]])  # of the six points of an eye: the upper lid, and the lower
SHARES = np.linspace(0, 1, 11)
SHARPNESSES = (1.0, 2.0, 3.0, 4.5, 7.0)
PIN_LOOSENESS = 3.0
COVARIANCE_FACES = 600


@dataclass(frozen=True, eq=False)
class Networks:
    """Trained face networks, for a model of their own points."""

    reader: FaceReader
    shapes: Floats  # (k, n, 2): a sample of the faces that they know, profiles and all
    is_held_out: Callable[[str], bool]  # by subject: whether they have not seen it


def wide_level(networks: Networks, anchors: Floats, scheme: Scheme) -> WideLevel:
    crop = networks.reader.crop
    shapes = [
        carried(each, steadied(crop.eyes(each), crop.around(each)), anchors)
        for each in networks.shapes
    ]
    shapes = with_mirrors(np.array(shapes) - anchors.mean(axis=0), scheme) + anchors.mean(axis=0)
    exemplars = shapes[:: -(-len(shapes) // MOST_EXEMPLARS)].astype(np.float32)
    return WideLevel(
        networks.reader,
        AnchorVotes(exemplars, anchors),
        train_shape_model(shapes, SHAPE_MODES),
        rounds=2,
        widen=1.5,
        pin_reach=40.0,
        pin_blur=8.0,
        covariance_scale=0.001,  # any more, and the shape model opens an eye beside an open one
        least_peak=0.02,
    )


def add_wide_level(builder: PipelineBuilder, networks: Networks) -> None:
    data = builder.validation.data
    level = wide_level(networks, data.frame.anchors, data.scheme)
    builder.add("Voting 1", dict.fromkeys(builder.validation.folds, level), in_full=True)
    eyes = np.array([networks.reader.crop.left_eye, networks.reader.crop.right_eye])
    familiarities = train_familiarity(builder).items()
    builder.limit_to_familiar({k: replace(each, lids=eyes[:, LIDS]) for k, each in familiarities})


def add_fine_level(
    builder: PipelineBuilder, parts: Parts, reader: FaceReader, step: float, experts_step: float
) -> None:
    """Tunes how far the regression's vote goes, and then how much the image counts beside it."""
    validation, before = builder.validation, builder.points
    regressions = parts.next_regression(builder, step)
    local = parts.levels[parts.preset.filter_steps.index(experts_step)]

    def levels(shares: Floats, sharpness: float) -> Folded[FineLevel]:
        def level(fold: int | None) -> FineLevel:
            fusion = Fusion(local.weights[fold], sharpness, sharpness)
            return FineLevel(reader, regressions[fold], shares, local.searches[fold], fusion, 1.0)

        return validation.each_fold(level)

    way = builder.anchored(builder.proposals_of(levels(np.ones(len(builder.mean)), 0.0))) - before
    curves = np.array([lengths(before + s * way - validation.truth).mean(axis=0) for s in SHARES])
    curves += curves[:, list(validation.data.scheme.mirror or range(len(builder.mean)))]
    shares = SHARES[(curves @ neighbourhoods(builder.mean).T).argmin(axis=0)]

    def error(stages: Folded[FineLevel]) -> float:
        return validation.mean_error(builder.anchored(builder.proposals_of(stages)))

    best = min((levels(shares, each) for each in SHARPNESSES), key=error)
    builder.add(builder.numbered("Voting"), best, in_full=True)


def train_reading_confidence(
    builder: PipelineBuilder, reader: FaceReader, rng: np.random.Generator
) -> Folded[ConfidenceModel]:
    validation = builder.validation
    spreads = [reader.first_reading(validation.context(view)).spreads for view in validation.views]
    quality = ReadingQuality(reader, np.median(spreads, axis=0), neighbourhoods(builder.mean))
    ways = (FitSettings(), FitSettings(quick=True))
    return train_confidence(builder, dict.fromkeys(validation.folds, quality), rng, ways)


def with_wider_covariance(builder: PipelineBuilder, rng: np.random.Generator) -> Pipeline:
    """Held-out faces alone are too few to tell how a pin should move the other points."""
    validation, pipeline = builder.validation, builder.method()
    data = validation.data
    views = (
        AugmentedView(data, sample, False, Augmentation(bend=2.0), rng)
        for sample in data.samples[:: -(-len(data.samples) // COVARIANCE_FACES)]
    )
    more = shared(lambda view: pipeline.run(validation.context(view)).points - view.truth, views)
    errors = np.array([*builder.errors, *builder.errors, *more])
    covariance = train_covariance(errors, data.scheme, builder.mean, len(errors))
    stages = tuple(
        replace(each, covariance=covariance) if each.covariance is builder.covariance else each
        for each in pipeline.stages
    )
    return replace(pipeline, stages=stages, pin_looseness=PIN_LOOSENESS)
