"""Says how far off each point of a fit is likely to be, and whether there is a face at all."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.fitting.stage import FitContext
from workbench.core.networks.reader import FaceReader
from workbench.core.networks.trunk import TrunkExperts
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import lengths, radius
from workbench.core.shape.shape_model import ShapeModel
from workbench.core.stages.hough.response import FilterExperts
from workbench.core.stages.regression import Regression
from workbench.core.stored import stored

MAX_LOG_FACTOR = 3.0
USUAL_MODES = 20
# A hidden point counts as one whose map is twice as wide as usual.
HIDDEN_SIGN = 0.7
MOST_SCORE = 8.0
UNFAMILIAR_ERROR, UNFAMILIAR_DEVIATION = 0.4, 1.0


def logistic(value: float) -> float:
    return float(0.5 + 0.5 * np.tanh(value / 2))


def expected_distances(covariances: Floats) -> Floats:
    """(n,) mean lengths of Gaussian errors with (n, 2, 2) covariances, taken as round."""
    return np.asarray(np.sqrt(np.pi / 4 * np.trace(covariances, axis1=1, axis2=2).clip(0)))


class Quality(Protocol):
    def signs(self, context: FitContext, points: Floats) -> tuple[Floats, Floats]:
        """(n, signs) for each point, and (signs,) for the face as a whole."""


@stored("quality_features")
@dataclass(frozen=True, eq=False)
class QualityFeatures:
    """Gathers the signs of a good or bad fit. They do not depend on the method that made it."""

    experts: FilterExperts | TrunkExperts
    regression: Regression
    shape: ShapeModel
    usual_responses: Floats  # (n,)
    usual_updates: Floats  # (n,)
    neighbourhoods: Floats  # (n, n), rows sum to 1

    def signs(self, context: FitContext, points: Floats) -> tuple[Floats, Floats]:
        features, hidden = context.features, context.hidden
        likeness = self.experts.score(features, points) - self.usual_responses
        update = lengths(self.regression.update(features, points, hidden))
        unrest = np.log(0.5 + update / self.usual_updates)
        likeness[hidden] = -(1 if hidden.all() else 0.5) * self.usual_responses[hidden]
        own = np.stack([likeness, unrest], axis=1)
        seen = own if hidden.all() else own[~hidden]
        whole = np.array(
            [
                *seen.mean(axis=0),
                np.sort(seen[:, 0])[len(seen) // 2 :].mean(),
                np.log(
                    0.2 + np.sum(self.shape.weights_of(points)[:USUAL_MODES] ** 2) / USUAL_MODES
                ),
                np.log(max(radius(points), 1e-3) / radius(self.shape.mean)),
            ]
        )
        return np.concatenate([own, self.neighbourhoods @ own], axis=1), whole


@stored("reading_quality")
@dataclass(frozen=True, eq=False)
class ReadingQuality:
    """The same from the networks' maps: a point with two peaks, or none, has a wide one.

    It does not ask where the fit has put the points, so a correction cannot count against it.
    """

    reader: FaceReader
    usual_spreads: Floats  # (n,) of the first reading
    neighbourhoods: Floats

    def signs(self, context: FitContext, points: Floats) -> tuple[Floats, Floats]:
        first, last = self.reader.first_reading(context), self.reader.respond(context)
        is_quick, usual = self.reader.stops_early(context), self.usual_spreads
        spreads = (np.log(np.maximum(each.spreads, 0.1) / usual) for each in (first, last))
        own = np.stack([*spreads, np.log(0.3 + last.disagreement / usual)], axis=1)
        eyes, crop = self.reader.crop.eyes(last.means), self.reader.crop.around(last.means)
        whole = [
            *own.mean(axis=0),
            np.sort(own[:, 0])[: len(own) // 3].mean(),
            np.log(max(crop.scale, 0.4 * first.crop.scale) / context.features.to_image.scale),
            np.log(0.05 + lengths(eyes - context.anchors).mean() / first.crop.scale),
            np.clip(first.score, -MOST_SCORE, MOST_SCORE),
            is_quick,
        ]
        own[context.hidden] = HIDDEN_SIGN
        return np.hstack([own, self.neighbourhoods @ own]), np.array(whole)


class Confidence(ABC):
    failure: float  # the mean error, in frame pixels, from which a fit counts as failed
    log_error_deviation: float  # the spread of the log of real over expected error

    @abstractmethod
    def assess(self, context: FitContext, estimate: Estimate) -> tuple[Floats, float]:
        """The (n,) expected errors in frame pixels, and the chance that there is a face."""

    def stated(self, context: FitContext, estimate: Estimate) -> tuple[Floats, float]:
        """The same, with the errors larger where the face is unlike the examples."""
        errors, presence = self.assess(context, estimate)
        return errors * (1 + UNFAMILIAR_ERROR * (1 - estimate.familiarity)), presence

    def chance_of_success(self, errors: Floats, familiarity: Floats | float = 1.0) -> float:
        """The examples tell how far to believe the errors only of faces that are like them."""
        deviation = self.log_error_deviation + UNFAMILIAR_DEVIATION * (1 - np.mean(familiarity))
        return logistic(np.log(self.failure / max(float(errors.mean()), 1e-6)) / deviation)


@stored("confidence_model")
@dataclass(frozen=True, eq=False)
class ConfidenceModel(Confidence):
    quality: Quality
    # On the point's signs, the face's signs and a constant: the log of real over usual error.
    error_weights: Floats
    # On the face's signs and a constant: the log odds that there is such an object here.
    presence_weights: Floats
    failure: float
    log_error_deviation: float

    def assess(self, context: FitContext, estimate: Estimate) -> tuple[Floats, float]:
        own, whole = self.quality.signs(context, estimate.points)
        whole, split = np.append(whole, 1), own.shape[1]
        log_factor = own @ self.error_weights[:split] + whole @ self.error_weights[split:]
        factor = np.exp(np.clip(log_factor, -MAX_LOG_FACTOR, MAX_LOG_FACTOR))
        presence = logistic(float(whole @ self.presence_weights))
        return expected_distances(estimate.covariances) * factor, presence
