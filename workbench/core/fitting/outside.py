"""The method that fits a model to the response maps of another network."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.features import Features
from workbench.core.fitting.confidence import Confidence, expected_distances, logistic
from workbench.core.fitting.fit import Role
from workbench.core.fitting.pipeline import Pipeline, WeightedStage
from workbench.core.fitting.stage import FitContext
from workbench.core.networks.responses import Responses, means_and_spreads
from workbench.core.object_maps import BACKGROUND, MOST_MISFIT, ObjectMaps
from workbench.core.scheme import Scheme
from workbench.core.settings import DEFAULT_METHOD
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import Similarity, lengths, radius, snapped
from workbench.core.shape.shape_model import ShapeModel
from workbench.core.stages.hough.fusion import peak_at_one
from workbench.core.stages.hough.learned import WideLevel
from workbench.core.stages.hough.voting import AnchorVotes

OUTSIDE_METHODS = (DEFAULT_METHOD, "hough")  # on such maps they are the same
MOST_APART = 0.7  # radii: anchors that lie further from those of the peaks are another object's
LEAST_SHOWN = 0.25  # of the maps that have a peak, which must show something near the anchors
PROFILE = 0.75  # anchors that are closer than this share of the usual cannot tell the size
# A usual peak's variance as a target, in frame pixels squared, from the last round to the first.
VARIANCES = (0.1, 4.0, 30.0, 100.0)
VOTE_WIDTH = 0.7  # at least, in standard deviations of a usual peak
SHARP_AREA = 4.0  # cells: a narrower peak would no longer show where in its cell it lies
# A peak counts half if it has this share of its map's height, or lies so many frame pixels away.
WEAK, FAR = 0.15, 8.0
UNSUPPORTED = 4.0  # times the usual error is expected of a point that lies on no peak


@dataclass(frozen=True, eq=False)
class OutsideReader:
    scheme: Scheme
    mean: Floats  # (n, 2)

    takes_profiles = True

    def _on_peaks(self, context: FitContext) -> Floats | None:
        """The mean shape, if the peaks are of one object and that is the one at the anchors."""
        maps = _maps_of(context)
        laid = maps.laid_over(self.mean, context.features.to_image.mirrored)
        if laid is None or maps.misfit(laid) > MOST_MISFIT:
            return None
        apart = lengths(self.scheme.anchors_of(laid) - context.anchors).min()
        return laid if apart < MOST_APART * radius(laid) else None

    def frame_anchors(self, context: FitContext) -> Floats:
        if not context.responses or (laid := self._on_peaks(context)) is None:
            return context.anchors
        usual = self.scheme.anchors_of(laid)
        given_span, span = (lengths(each[1] - each[0]) for each in (context.anchors, usual))
        return usual if given_span < PROFILE * span else context.anchors

    def respond(self, context: FitContext) -> Responses:
        maps, features = _maps_of(context), context.features
        if (around := self._on_peaks(context)) is None:
            anchors, mirrored = snapped(features.anchors, 0.2, 0.1, 0.2), features.to_image.mirrored
            around = Similarity.between(features.frame.anchors, anchors, None, mirrored)(self.mean)

        def responses(source: Features) -> Responses:
            logs, to_image = maps.on_one_square(around)
            if (logs.max(axis=(1, 2)) > -1).sum() <= LEAST_SHOWN * maps.has_peak.sum():
                raise WorkbenchError(
                    self.scheme.worded("the response maps show no $face at these anchors")
                )
            means, spreads = means_and_spreads(_without_background(logs))
            return Responses(logs, to_image, to_image(means), spreads, 0 * spreads, source)

        return features.remember((maps, around.tobytes()), responses)


def _without_background(logs: Floats) -> Floats:
    """With each map's peak at 0. The background would pull its mean to the middle."""
    logs = logs - logs.max(axis=tuple(range(1, logs.ndim)), keepdims=True)
    logs[logs < np.log(10 * BACKGROUND)] = -np.inf
    return np.asarray(logs)


def _maps_of(context: FitContext) -> ObjectMaps:
    assert context.responses is not None
    return context.responses


@dataclass(frozen=True, eq=False)
class OutsideLevel(WideLevel):
    def least_vote_width(self, responses: Responses) -> float:
        """A vote that is narrower than a peak would cut it off, and hold the point where it is."""
        return max(VOTE_WIDTH * float(np.quantile(responses.spreads, 0.25)), 1)

    def targets(
        self, logs: Floats, grid: Floats, responses: Responses, points: Floats, rounds_left: int
    ) -> tuple[Floats, Floats]:
        """The shape is held stiff until the votes have chosen among the peaks, and then let go.

        A peak is as wide as its network was taught to draw it, so only relative widths count.
        """
        heights, logs = np.exp(logs.max(axis=1)).clip(BACKGROUND), _without_background(logs)
        if rounds_left < 2:  # A wide peak that the vote cuts off would lose its mean.
            area = np.quantile(peak_at_one(logs).sum(axis=1), 0.25)
            logs *= max(float(area) / SHARP_AREA, 1)
        means, covariances = super().targets(logs, grid, responses, points, rounds_left)
        widths = np.trace(covariances, axis1=1, axis2=2) / 2
        variance = VARIANCES[min(rounds_left, len(VARIANCES) - 1)]
        doubt = 1 + (WEAK / heights) ** 2
        if rounds_left:  # Until the last round, a far peak must not drag the shape along.
            doubt = doubt * (1 + (lengths(means - points) / FAR) ** 4)
        scales = variance * doubt / np.quantile(widths, 0.25)
        return means, scales[:, None, None] * covariances


@dataclass(frozen=True, eq=False)
class PeakConfidence(Confidence):
    """The model knows nothing of that network's errors: it can only see where the two agree."""

    reader: OutsideReader
    failure: float
    log_error_deviation: float

    def assess(self, context: FitContext, estimate: Estimate) -> tuple[Floats, float]:
        responses = self.reader.respond(context)
        count, side, _ = responses.logs.shape
        places = responses.to_image.inverse(context.features.to_image(estimate.points))
        corners = np.floor(places)[:, None] + [[0, 0], [0, 1], [1, 0], [1, 1]]
        columns, rows = corners.clip(0, side - 1).astype(np.intp).T
        support = np.exp(responses.logs[np.arange(count), rows, columns].max(axis=0))
        factors = 1 + (UNSUPPORTED - 1) * (1 - support * ~context.hidden) ** 2
        presence = logistic(20 * (support[_maps_of(context).has_peak].mean() - 0.3))
        return expected_distances(estimate.covariances) * factors, presence


def on_outside_maps(
    usual: Pipeline, confidence: Confidence, scheme: Scheme, votes: AnchorVotes, shape: ShapeModel
) -> Pipeline:
    """One wide level, so that the maps alone decide. The AAM and the ASM give second opinions.

    Such maps may be sure of a false peak, so the placed points vote narrowly.
    """
    reader = OutsideReader(scheme, shape.mean)
    level = OutsideLevel(
        reader,
        votes,
        shape,
        rounds=len(VARIANCES),
        widen=0.3,
        pin_reach=40.0,
        pin_blur=8.0,
        covariance_scale=1.0,
        least_peak=0.1,
    )
    whole, covariance = np.ones(len(shape.mean)), usual.stages[-1].covariance
    opinions = (
        replace(each, trust=0 * whole, is_second_opinion=True)
        for each in usual.stages
        if each.stage.role in (Role.INNER, Role.OUTER)
    )
    return replace(
        usual,
        stages=(WeightedStage("Voting 1", level, whole, covariance), *opinions),
        error_scale=1.0,
        confidence=PeakConfidence(reader, confidence.failure, confidence.log_error_deviation),
    )
