"""The appearance model of an AAM: what a face looks like once it is warped to the mean shape."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.arrays import Floats, Ints, Mask
from workbench.core.features import BRIGHTNESS, Features


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles over k points, with a rim around them so that both sides of an edge are seen."""

    vertices: Floats  # (v, k): each vertex as a weighted sum of the points
    triangles: Ints  # (t, 3)


@dataclass(frozen=True, eq=False)
class Warp:
    """The piecewise affine warp. A pixel keeps its place in its triangle, so it is linear."""

    weights: Floats  # (m, k): each pixel's position as a weighted sum of the points
    inside: Mask  # (rows, columns) of the reference picture, m of them true
    origin: Floats  # (2,) where the picture's first pixel lies on the mean shape
    spacing: float

    def picture(self, values: Floats) -> Floats:
        """(m,) pixel values laid out as (rows, columns), NaN outside the mesh."""
        picture = np.full(self.inside.shape, np.nan, np.float32)
        picture[self.inside] = values
        return picture


@dataclass(frozen=True, eq=False)
class Texture:
    """What is read at each pixel: the channels pooled at `step`, or the paper's grey values."""

    step: float
    grey: bool

    def read(self, features: Features, positions: Floats) -> Floats:
        """(m, 2) positions to (m, values a pixel)."""
        if not self.grey:
            return features.cells(positions, self.step)
        values = features.greys(positions, self.step)
        return np.asarray((values - values.mean()) / (values.std() + 1))[:, None]

    def brightness(self, values: Floats) -> Floats:
        return values[:, 0 if self.grey else BRIGHTNESS]


@dataclass(frozen=True, eq=False)
class Appearance:
    warp: Warp
    texture: Texture
    mean: Floats  # (m, c)
    modes: Floats  # (q, m * c), orthonormal
    deviations: Floats  # (q,)
    gradient: Floats  # (m, c, 2) of the mean appearance
    noise: float  # the variance of a value, scaled up because neighbouring pixels err together

    @property
    def mode_count(self) -> int:
        return len(self.modes)

    def render(self, weights: ArrayLike) -> Floats:
        """The brightness, (rows, columns), for weights of the first modes in deviations."""
        given = np.asarray(weights, dtype=float)[: self.mode_count]
        change = (given * self.deviations[: len(given)]) @ self.modes[: len(given)]
        return self.picture(self.mean + change.reshape(self.mean.shape))

    def picture(self, values: Floats) -> Floats:
        return self.warp.picture(self.texture.brightness(values))
