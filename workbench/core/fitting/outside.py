"""The method that fits a model to the response maps of another network."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.features import Features
from workbench.core.fitting.fit import Role
from workbench.core.fitting.pipeline import Pipeline, WeightedStage
from workbench.core.fitting.stage import FitContext
from workbench.core.networks.responses import Responses, means_and_spreads
from workbench.core.shape.shape_model import ShapeModel
from workbench.core.stages.hough.learned import WideLevel
from workbench.core.stages.hough.voting import AnchorVotes


@dataclass(frozen=True, eq=False)
class OutsideReader:
    mean: Floats  # (n, 2)

    takes_profiles = False

    def frame_anchors(self, context: FitContext) -> Floats:
        return context.anchors

    def respond(self, context: FitContext) -> Responses:
        maps, features = context.responses, context.features
        assert maps is not None

        def responses(source: Features) -> Responses:
            logs, to_image = maps.on_one_square(
                maps.laid_over(self.mean, features.to_image.mirrored)
            )
            means, spreads = means_and_spreads(logs)
            return Responses(logs, to_image, to_image(means), spreads, 0 * spreads, source)

        return features.remember((self, maps), responses)


def on_outside_maps(usual: Pipeline, votes: AnchorVotes, shape: ShapeModel) -> Pipeline:
    """One wide level, so that the maps alone decide. The AAM and the ASM give second opinions.

    Such maps may be sure of a false peak, so the placed points vote narrowly.
    """
    level = WideLevel(
        OutsideReader(shape.mean),
        votes,
        shape,
        rounds=3,
        widen=0.3,
        pin_reach=40.0,
        pin_blur=8.0,
        covariance_scale=0.03,
        least_peak=0.1,
    )
    whole, covariance = np.ones(len(shape.mean)), usual.stages[-1].covariance
    opinions = (
        replace(each, trust=0 * whole, is_second_opinion=True)
        for each in usual.stages
        if each.stage.role in (Role.INNER, Role.OUTER)
    )
    stages = (WeightedStage("Voting 1", level, whole, covariance), *opinions)
    return replace(usual, stages=stages, error_scale=1.0, confidence=None)
