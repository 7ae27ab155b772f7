"""Trains the confidence model on held-out fits: ordinary, failed, and to what is no face."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.linear_model import GammaRegressor, LogisticRegression
from sklearn.preprocessing import StandardScaler

from workbench.core.arrays import Floats
from workbench.core.features import Features, Frame
from workbench.core.fitting.confidence import (
    Confidence,
    ConfidenceModel,
    Quality,
    QualityFeatures,
    expected_distances,
)
from workbench.core.fitting.fit import Role
from workbench.core.fitting.stage import FitContext
from workbench.core.networks.trunk import TrunkExperts
from workbench.core.pyramid import Pyramid
from workbench.core.settings import FitSettings
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import Similarity, lengths, radius, to_complex
from workbench.core.shape.shape_model import ShapeModel
from workbench.core.stages.hough.response import FilterExperts
from workbench.core.stages.regression import Regression
from workbench.training.covariance import neighbourhoods
from workbench.training.cross_validation import CrossValidation, Folded, PipelineBuilder
from workbench.training.data.augmentation import Augmentation, AugmentedView, spoilt
from workbench.training.threads import shared

# Percent of the anchor distance from which a fit has failed, unless the model is far better,
# or errs nearly that much as a rule.
FAILURE = 8.0
HARD_ANCHOR_ERRORS = (0.5, 1.0, 2.0, 5.0, 9.0)
SPOILT = 0.4
FEWEST_HARD_CASES = 20


@dataclass(frozen=True, eq=False)
class Case:
    signs: Floats  # (n, own and whole signs)
    whole: Floats
    usual: Floats  # (n,) the error expected before looking
    real: Floats  # (n,); NaN where the truth is not known

    @staticmethod
    def of(quality: Quality, context: FitContext, estimate: Estimate, truth: Floats) -> "Case":
        own, whole = quality.signs(context, estimate.points)
        signs = np.column_stack([own, np.tile(whole, (len(own), 1))])
        usual = expected_distances(estimate.covariances)
        return Case(signs, whole, usual, lengths(estimate.points - truth))


def train_quality(
    validation: CrossValidation,
    points: Floats,
    experts: Folded[FilterExperts | TrunkExperts],
    regression: Folded[Regression],
    shapes: Folded[ShapeModel],
) -> Folded[QualityFeatures]:
    pairs = list(zip(validation.views, points, strict=True))
    responses = [validation.unseen_by(view, experts).score(view, at) for view, at in pairs]
    updates = [
        lengths(validation.unseen_by(view, regression).update(view, at)) for view, at in pairs
    ]
    usual = (np.mean(responses, axis=0), np.mean(updates, axis=0) + 0.02)
    near = neighbourhoods(shapes[None].mean)
    return validation.each_fold(
        lambda fold: QualityFeatures(experts[fold], regression[fold], shapes[fold], *usual, near)
    )


def elsewhere(view: AugmentedView, mean: Floats, rng: np.random.Generator) -> Features:
    """A frame on a part of the face, beside it, or upside down."""
    factor = np.exp(rng.uniform(np.log(0.25), np.log(1.1)))
    turn = rng.uniform(-np.pi, np.pi) if rng.random() < 0.5 else rng.normal(0, 0.3)
    nearest = 1.0 if factor > 0.5 and abs(turn) < 1.3 else 0.0
    away = radius(mean) * rng.uniform(nearest, 2.2) * np.exp(2j * np.pi * rng.random())
    centre, linear = complex(to_complex(mean).mean()), complex(factor * np.exp(1j * turn))
    move = Similarity(linear, complex(centre + away - linear * centre))
    return view.within(view.frame, move(view.frame.anchors))


def _texture(frame: Frame, rng: np.random.Generator) -> Features:
    """A frame on noise of some grain, in which a search finds something like any point."""
    grain = float(np.exp(rng.uniform(0, 2.5)))
    size = (int(frame.rows / grain) + 2, int(frame.columns / grain) + 2)
    return Features(Pyramid(rng.integers(0, 256, size, np.uint8)), frame, frame.anchors / grain)


def _weights_of(estimator: Any, inputs: Floats, outputs: Floats, weight: float = 1.0) -> Floats:
    """Of a linear model that is fitted on standardised inputs; the last is its constant."""
    scaler = StandardScaler().fit(inputs)
    estimator.fit(scaler.transform(inputs), outputs, np.full(len(outputs), weight))
    weights = estimator.coef_.ravel() / scaler.scale_
    return np.append(weights, estimator.intercept_ - weights @ scaler.mean_)


def train_confidence(
    builder: PipelineBuilder,
    qualities: Folded[Quality],
    rng: np.random.Generator,
    ways: Sequence[FitSettings] = (),
) -> Folded[ConfidenceModel]:
    """Hard cases are fitted in each of the `ways` in turn; without any, as cheaply as will do."""
    validation, data = builder.validation, builder.validation.data
    methods, unhidden = validation.each_fold(builder.method), np.zeros(data.scheme.size, bool)
    # Where a regression leads, voting only polishes.
    polish = {"hough"} if methods[None].stages[0].stage.role is Role.VOTE else set()
    ways, seed = (
        ways or [FitSettings(skip=frozenset({"aam", "asm", *polish}))],
        int(rng.integers(2**32)),
    )

    def case(
        view: AugmentedView, features: Features, way: FitSettings, at: Estimate | None = None
    ) -> Case:
        context = FitContext(features, validation.measured, unhidden, way)
        estimate = at or validation.unseen_by(view, methods).run(context)
        truth = np.where(view.known[:, None], view.truth, np.nan)
        return Case.of(validation.unseen_by(view, qualities), context, estimate, truth)

    def hard_cases(number: int) -> tuple[list[Case], list[Floats]]:
        own, plain = np.random.default_rng([seed, number]), validation.views[number % len(faces)]
        badly = Augmentation(HARD_ANCHOR_ERRORS[number % len(HARD_ANCHOR_ERRORS)], bend=2.0)
        view = AugmentedView(data, spoilt(plain.sample, SPOILT, own), False, badly, own)
        nothing = [elsewhere(view, builder.mean, own)]
        nothing += [_texture(data.frame, own)] if number % 3 == 0 else []
        cases = [case(view, view, way) for way in ways] + [case(plain, plain, w) for w in ways[1:]]
        return cases, [case(view, each, ways[number % len(ways)]).whole for each in nothing]

    placed = zip(validation.views, builder.estimates, strict=True)
    faces = [case(view, view, FitSettings(), at) for view, at in placed]
    failure, others = failure_of(builder), []
    count = max(len(validation.views) // 2, FEWEST_HARD_CASES)
    for hard, nothing in list(shared(hard_cases, range(count))):
        faces += hard
        others += nothing

    confidence = fit_confidence(qualities[None], faces, others, failure)
    return {fold: replace(confidence, quality=quality) for fold, quality in qualities.items()}


def failure_of(builder: PipelineBuilder) -> float:
    """In frame pixels."""
    percent = min(3 * builder.error, max(FAILURE, 2 * builder.error))
    return percent * builder.validation.data.frame.span / 100


def log_error_deviation(real: Floats, expected: Floats) -> float:
    """Of faces' (k,) mean errors."""
    return 0.6 * float(np.std(np.log((real + 1e-3) / expected))) + 0.03


def fit_confidence(
    quality: Quality, faces: list[Case], others: list[Floats], failure: float
) -> ConfidenceModel:
    """`others` are the signs of fits to what is no face."""
    real, usual = np.array([each.real for each in faces]), np.array([each.usual for each in faces])
    known, signs = ~np.isnan(real), np.array([each.signs for each in faces])
    error_weights = _weights_of(
        GammaRegressor(alpha=0.02), signs[known], (real / usual)[known].clip(0.05, 30)
    )
    expected = usual * np.exp(signs @ error_weights[:-1] + error_weights[-1])
    mean_real = np.nanmean(real, axis=1)
    deviation = log_error_deviation(mean_real, expected.mean(axis=1))
    present = [
        each.whole for each, error in zip(faces, mean_real, strict=True) if error < 2 * failure
    ]
    present = present or [faces[int(np.nanargmin(mean_real))].whole]
    labels = np.repeat([1.0, 0.0], [len(present), len(others)])
    presence_weights = _weights_of(
        LogisticRegression(), np.array(present + others), labels, 1 / (0.002 * len(labels))
    )
    return ConfidenceModel(quality, error_weights, presence_weights, failure, deviation)


def stated_errors(builder: PipelineBuilder, confidences: Folded[Confidence]) -> Floats:
    """(views, n) of the held-out faces."""
    return builder.validation.each_view(
        confidences, lambda own, context, at: own.stated(context, at)[0], builder.estimates
    )


def error_scale(builder: PipelineBuilder, confidences: Folded[Confidence]) -> float:
    """What makes the stated errors of a method match its real ones on the held-out faces."""
    validation, stated = builder.validation, stated_errors(builder, confidences)
    # The same faces chose the trust, which flatters the method the more the fewer they are.
    real = validation.mean_error(builder.points) * (1 + 0.8 / validation.face_count)
    return real / float(stated[validation.known].mean())
