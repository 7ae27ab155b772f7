"""Small square pictures cut from photos, for galleries and contact sheets."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Image
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, to_complex

OUTSIDE_GREY = 60
FACE_MARGIN = 1.25


@dataclass(frozen=True, eq=False)
class Cutout:
    pixels: Image  # (side, side, 3)
    to_image: Similarity

    def place(self, points: Floats) -> Floats:
        """Image points in the cutout's pixels."""
        return self.to_image.inverse(points)


def cut(photo: Pyramid, centre: Floats, across: complex, side: int) -> Cutout:
    """`across` leads from the left edge of the square to its right edge, in the image."""
    factor = across / side
    middle = (side - 1) / 2 * (1 + 1j)
    to_image = Similarity(factor, complex(to_complex(centre)) - factor * middle)
    grid = np.stack(np.meshgrid(np.arange(side), np.arange(side)), axis=-1).astype(float)
    x, y = np.moveaxis(to_image(grid), -1, 0)
    pixels = np.moveaxis(photo.sample(x, y, to_image.scale, np.eye(3, dtype=np.float32)), 0, -1)
    height, width = photo.image.shape[:2]
    pixels[(x < -0.5) | (y < -0.5) | (x > width - 0.5) | (y > height - 0.5)] = OUTSIDE_GREY
    return Cutout(np.ascontiguousarray(pixels.round(), np.uint8), to_image)


def cut_face(photo: Pyramid, points: Floats, side: int) -> Cutout:
    """A square around all the (n, 2) points that are not missing."""
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    return cut(photo, (low + high) / 2, FACE_MARGIN * max(*(high - low), 1.0), side)
