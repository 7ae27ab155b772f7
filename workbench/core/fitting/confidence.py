"""Says how far off each point of a fit is likely to be, and whether there is a face at all."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.features import Features
from workbench.core.networks.response import NetworkExperts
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


def logistic(value: float) -> float:
    return float(0.5 + 0.5 * np.tanh(value / 2))


def expected_distances(covariances: Floats) -> Floats:
    """(n,) mean lengths of Gaussian errors with (n, 2, 2) covariances, taken as round."""
    return np.asarray(np.sqrt(np.pi / 4 * np.trace(covariances, axis1=1, axis2=2).clip(0)))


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

    def signs(self, features: Features, points: Floats, hidden: Mask) -> tuple[Floats, Floats]:
        """(n, signs) for each point, and (signs,) for the face as a whole."""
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


@stored("map_quality")
@dataclass(frozen=True, eq=False)
class MapQuality:
    """The same from the network's maps: a point with two peaks, or none, has a wide one.

    It does not ask where the fit has put the points, so a correction cannot count against it.
    """

    experts: NetworkExperts
    local: QualityFeatures  # read at the maps' means
    usual_spreads: Floats  # (n,)

    def signs(self, features: Features, points: Floats, hidden: Mask) -> tuple[Floats, Floats]:
        responses = self.experts.respond(features)
        inner = responses.features
        if self not in responses.signs:
            seen = inner.to_image.inverse(responses.means)
            responses.signs[self] = self.local.signs(inner, seen, np.zeros(len(seen), bool))
        local, local_whole = responses.signs[self]
        span = lengths(features.anchors[1] - features.anchors[0])
        spread = np.log(np.maximum(responses.spreads, 0.1) / self.usual_spreads)
        own = np.stack([spread, np.log(0.3 + responses.disagreement / self.usual_spreads)], axis=1)
        whole = [
            *own.mean(axis=0),
            np.sort(spread)[: len(spread) // 3].mean(),
            np.log(responses.to_image.scale * features.frame.span / span),
            np.log(0.1 + lengths(inner.anchors - features.anchors).mean() / span),
        ]
        own[hidden] = HIDDEN_SIGN
        near = self.local.neighbourhoods @ own
        return np.hstack([own, near, local]), np.concatenate([whole, local_whole])


Quality = QualityFeatures | MapQuality


@stored("confidence_model")
@dataclass(frozen=True, eq=False)
class ConfidenceModel:
    quality: Quality
    # On the point's signs, the face's signs and a constant: the log of real over usual error.
    error_weights: Floats
    # On the face's signs and a constant: the log odds that there is such an object here.
    presence_weights: Floats
    failure: float  # the mean error, in frame pixels, from which a fit counts as failed
    log_error_deviation: float  # the spread of the log of real over expected error

    def assess(self, features: Features, estimate: Estimate, hidden: Mask) -> tuple[Floats, float]:
        """The (n,) expected errors in frame pixels, and the chance that there is a face."""
        own, whole = self.quality.signs(features, estimate.points, hidden)
        whole, split = np.append(whole, 1), own.shape[1]
        log_factor = own @ self.error_weights[:split] + whole @ self.error_weights[split:]
        factor = np.exp(np.clip(log_factor, -MAX_LOG_FACTOR, MAX_LOG_FACTOR))
        presence = logistic(float(whole @ self.presence_weights))
        return expected_distances(estimate.covariances) * factor, presence

    def chance_of_success(self, errors: Floats) -> float:
        return logistic(
            np.log(self.failure / max(float(errors.mean()), 1e-6)) / self.log_error_deviation
        )
