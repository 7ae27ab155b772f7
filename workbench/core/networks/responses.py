"""Response maps that cover a whole object, and what gives them."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.features import Features
from workbench.core.fitting.stage import FitContext
from workbench.core.shape.geometry import Similarity
from workbench.core.stages.hough.fusion import moments
from workbench.core.stages.hough.response import square_grid


@dataclass(frozen=True, eq=False)
class Responses:
    """What a network saw in one face. It belongs to the photo, and not to anchors or pins."""

    logs: Floats  # (n, side, side), each with its peak at 0
    to_image: Similarity  # from (column, row)
    means: Floats  # (n, 2) in the image
    spreads: Floats  # (n,) each map's standard deviation, in cells
    disagreement: Floats  # (n,) between two readings, in cells
    features: Features  # for the finer levels, in a frame on the anchors that the maps show
    signs: dict[object, tuple[Floats, Floats]] = field(default_factory=dict)  # for a `Quality`


class Reader(Protocol):
    @property
    def takes_profiles(self) -> bool:
        """Whether the anchors may coincide."""

    def respond(self, context: FitContext) -> Responses: ...

    def frame_anchors(self, context: FitContext) -> Floats:
        """(2, 2): the given anchors, or in a profile those that a frame is better laid on."""


def means_and_spreads(logs: Floats) -> tuple[Floats, Floats]:
    """Of (n, side, side) log maps, in cells."""
    means, covariances = moments(logs.reshape(len(logs), -1), square_grid(np.arange(logs.shape[1])))
    return means, np.sqrt(np.trace(covariances, axis1=1, axis2=2).clip(0) / 2)


def standardised_crop(crop: Floats) -> Floats:
    """By the mean and the spread of its middle, where the face is."""
    quarter = len(crop) // 4
    middle = crop[quarter:-quarter, quarter:-quarter]
    return np.asarray((crop - middle.mean()) / (middle.std() + 4))
