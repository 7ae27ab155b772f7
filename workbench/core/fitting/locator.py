"""From a face detector's box to anchors."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.features import Features, Frame
from workbench.core.pyramid import Pyramid
from workbench.core.scheme import Scheme
from workbench.core.stages.regression import Regression
from workbench.core.stored import stored


@stored("locator")
@dataclass(frozen=True, eq=False)
class Locator:
    """A small regression cascade in a small frame, trained on anchors that are far off."""

    box_anchors: Floats  # (2, 2): the usual anchors, from a box's centre and in box widths
    frame: Frame
    start: Floats  # (n, 2)
    stages: tuple[Regression, ...]

    def refine(self, pyramid: Pyramid, scheme: Scheme, guess: Floats) -> Floats:
        """(2, 2) better anchors."""
        features, points = Features(pyramid, self.frame, guess), self.start
        for stage in self.stages:
            points = points + stage.update(features, points)
        return np.asarray(features.to_image(scheme.anchors_of(points)))
