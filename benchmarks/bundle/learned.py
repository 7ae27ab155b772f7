"""Gives a trained model a default method on the networks' maps.

Everything here learns from the faces that the networks learned from, and is tuned on the rest.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks.bundle.networks.crops import CROP, covered, degraded, is_held_out
from benchmarks.bundle.networks.weights import read_finder, read_response_network
from workbench.core.features import Features
from workbench.core.fitting.confidence import ConfidenceModel, MapQuality
from workbench.core.fitting.pipeline import Pipeline, WeightedStage
from workbench.core.fitting.stage import FitContext
from workbench.core.labels import LabelSet
from workbench.core.model import Model
from workbench.core.networks.finder import elected
from workbench.core.networks.response import NetworkExperts
from workbench.core.pyramid import Pyramid
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.core.shape.geometry import lengths
from workbench.core.stages.hough.fusion import Fusion
from workbench.core.stages.hough.learned import FineLevel, WideLevel
from workbench.training.confidence import FAILURE, Case, elsewhere, fit_confidence, train_quality
from workbench.training.covariance import neighbourhoods, train_covariance
from workbench.training.cross_validation import CrossValidation, PipelineBuilder
from workbench.training.data.augmentation import PLAIN, Augmentation, AugmentedView
from workbench.training.data.samples import load_training_set
from workbench.training.parts import Parts
from workbench.training.presets import PRESETS
from workbench.training.stages.hough import train_level
from workbench.training.stages.regression import train_regression

SNAP = (0.35, float(np.log(2) / 3), float(np.pi / 8))
WIDE = {
    "rounds": 2,
    "widen": 1.5,
    "pin_reach": 40.0,
    "pin_blur": 8.0,
    "covariance_scale": 0.03,
}
FINE_STEPS = ((3.0, 2.0), (1.8, 1.2))  # of each level's regression, and of its experts
PIN_LOOSENESS = 3.0
COVARIANCE_STRIDE = 3
SHARES = np.linspace(0, 1, 11)
SHARPNESSES = (1.0, 2.0, 3.0, 4.0, 6.0, 9.0)


@dataclass(frozen=True, eq=False)
class HeldOut(CrossValidation):
    """One split in place of folds: the views show faces that `data` lacks."""

    folds = (None,)

    def unseen_by(self, view, trained):
        return trained[None]


def split(labels: LabelSet, model: Model, rng: np.random.Generator) -> HeldOut:
    data, held = (
        replace(load_training_set(labels.only(choose), rng, lambda _: None), frame=model.frame)
        for choose in (lambda f: not is_held_out(f.subject), lambda f: is_held_out(f.subject))
    )
    views = tuple(AugmentedView(held, sample, False, PLAIN, rng) for sample in held.samples)
    return HeldOut(data, views, CrossValidation.of(held, rng).measured, len(views))


def proposals_of(builder: PipelineBuilder, stage) -> np.ndarray:
    pairs = zip(builder.validation.views, builder.estimates, strict=True)
    return np.array([[*stage.run(builder.validation.context(v), at)][-1].points for v, at in pairs])


def tuned(builder: PipelineBuilder, level: FineLevel) -> FineLevel:
    """How far the regression's vote goes, and then how much the image counts beside it."""
    validation, before = builder.validation, builder.points
    blind = replace(level, fusion=Fusion(level.fusion.weights, 0.0, 0.0))
    way = builder.anchored(proposals_of(builder, blind)) - before
    curves = np.array([lengths(before + s * way - validation.truth).mean(axis=0) for s in SHARES])
    curves += curves[:, list(validation.data.scheme.mirror)]
    level = replace(level, shares=SHARES[(curves @ neighbourhoods(builder.mean).T).argmin(axis=0)])

    def error_at(fusion: Fusion) -> float:
        proposed = proposals_of(builder, replace(level, fusion=fusion))
        return validation.mean_error(builder.anchored(proposed))

    choices = (Fusion(level.fusion.weights, each, each) for each in SHARPNESSES)
    return replace(level, fusion=min(choices, key=error_at))


def spoilt_view(validation: HeldOut, sample, scenes, rng: np.random.Generator) -> AugmentedView:
    """Covered, badly photographed or badly anchored, as real photos are."""
    image = sample.pyramid.image
    image = (image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)).astype("f4")
    if rng.random() < 0.6:
        size = 2 * np.ptp(sample.points, axis=0).max()
        image = covered(image, sample.points @ [1, 1j], 0.8 * size, scenes, rng)
    image = degraded(image, rng).clip(0, 255).astype(np.uint8)
    augmentation = Augmentation(rng.choice((0.3, 0.3, 1.0, 2.0, 4.0)), bend=2.0)
    spoilt = replace(sample, pyramid=Pyramid(image))
    return AugmentedView(validation.data, spoilt, rng.random() < 0.5, augmentation, rng)


def pipeline_of(builder: PipelineBuilder, rng: np.random.Generator) -> Pipeline:
    """Held-out faces alone are too few to tell how a pin should move the other points."""
    validation, pipeline = builder.validation, builder.method()
    data, errors = validation.data, [*builder.errors, *builder.errors]
    for sample in data.samples[::COVARIANCE_STRIDE]:
        view = AugmentedView(data, sample, False, Augmentation(bend=2.0), rng)
        errors.append(pipeline.run(validation.context(view)).points - view.truth)
    covariance = train_covariance(np.array(errors), data.scheme, builder.mean, len(errors))
    last = replace(pipeline.stages[-1], covariance=covariance)
    return replace(pipeline, stages=(*pipeline.stages[:-1], last), pin_looseness=PIN_LOOSENESS)


def train_map_confidence(builder, pipeline, quality, finder, scenes, rng) -> ConfidenceModel:
    validation = builder.validation
    unhidden = np.zeros(len(builder.mean), bool)

    def case(view: AugmentedView) -> Case:
        estimate = pipeline.run(FitContext(view, validation.measured, unhidden, FitSettings()))
        return Case.of(quality, view, estimate, view.truth)

    def signs(features: Features) -> np.ndarray:
        # As in a search, where the anchors are those that the maps show.
        seen = quality.experts.respond(features).features.anchors
        return quality.signs(features.at(features.frame, seen), builder.mean, unhidden)[1]

    faces, others = [], []
    for view in validation.views:
        faces.append(case(view))
        view.forget_others()
        faces += [case(spoilt_view(validation, view.sample, scenes, rng)) for _ in range(2)]
        if rng.random() < 0.4:
            others.append(
                quality.signs(elsewhere(view, builder.mean, rng), builder.mean, unhidden)[1]
            )
            view.forget_others()
    for scene in map(Pyramid, scenes):
        for eyes, _ in list(elected(finder.scan(scene, 0.6), -1.0))[:1]:
            others.append(signs(Features(scene, validation.data.frame, eyes)))
    return fit_confidence(quality, faces, others, FAILURE * validation.data.frame.span / 100)


def second_opinions(model: Model, pipeline: Pipeline) -> Pipeline:
    """The two-step method's AAM and ASM follow, with no trust."""
    last = pipeline.stages[-1]
    opinions = (
        WeightedStage(each.title, each.stage, np.zeros_like(last.trust), last.covariance, True)
        for each in model.pipelines["two-step"].stages
        if each.stage.kind in ("aam", "asm")
    )
    return replace(pipeline, stages=(*pipeline.stages, *opinions))


def with_networks(model: Model, labels: LabelSet, scenes, folder: Path) -> Model:
    """`folder` holds the networks' weights."""
    rng = np.random.default_rng(0)
    network, mean = read_response_network(folder / "response.npz")
    experts = NetworkExperts(network, model.scheme, CROP, mean, SNAP)
    validation = split(labels, model, rng)
    parts = Parts(validation.data, PRESETS["default"], rng, validation=validation)
    builder = PipelineBuilder(validation, learns_trust=False)
    votes = model.pipelines["hough"].stages[0].stage.voters.anchors
    builder.add("Voting 1", {None: WideLevel(experts, votes, parts.shapes[None], **WIDE)})
    print(f"Voting 1: {builder.error:.3f}")
    for number, (step, experts_step) in enumerate(FINE_STEPS, 2):
        regression = train_regression(builder, parts.dataset, step, parts.regression_size, rng)
        filters = parts.filters(experts_step)
        local = train_level(validation, filters, parts.shapes, parts.votes, parts.preset.hough, rng)
        fusion, whole = Fusion(local.weights[None], 1.0, 1.0), np.ones(len(mean))
        level = FineLevel(experts, regression[None], whole, local.searches[None], fusion, 1.0)
        builder.add(f"Voting {number}", {None: tuned(builder, level)})
        print(f"Voting {number}: {builder.error:.3f}")
    local = train_quality(validation, builder.points, parts.filters(), regression, parts.shapes)
    spreads = np.median([experts.respond(view).spreads for view in validation.views], axis=0)
    finder, quality = read_finder(folder / "finder.npz"), MapQuality(experts, local[None], spreads)
    pipeline = pipeline_of(builder, rng)
    confidence = train_map_confidence(builder, pipeline, quality, finder, scenes, rng)
    pipeline = second_opinions(model, replace(pipeline, confidence=confidence))
    return replace(
        model,
        info=replace(model.info, cross_validated_error=builder.error),
        pipelines={**model.pipelines, DEFAULT_METHOD: pipeline},
        locator=None,
        finder=finder,
    )
