"""The pictures of a contact sheet: one point on every face, each at the same size and angle."""

from functools import lru_cache

import numpy as np

from workbench.core.arrays import Floats, Image
from workbench.core.labels import LabelSet
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import lengths
from workbench.evaluation.cutouts import Cutout, cut
from workbench.evaluation.metrics import known_mean
from workbench.evaluation.mistakes import alignment
from workbench.evaluation.truth import numbered_faces
from workbench.io.images import read_image

TILE_REACH = 0.75  # across a tile, in radii of the face
FACE_SIDE = 448
CACHED_FACES = 120


class Contacts:
    """A row for each face that has enough points to tell its size and angle."""

    def __init__(self, labels: LabelSet) -> None:
        usable = alignment.alignable(numbered_faces(labels))
        self.faces = [place for place, _ in usable]
        self.points = np.array([face.points for _, face in usable])
        self._shape = alignment.typical_shape(self.points)
        self._poses = alignment.poses_of(self.points, self._shape)
        self._departures = self._poses.inverse(self.points) - self._shape
        # Going to another point then needs no photo to be decoded again.
        self._face_cutout = lru_cache(CACHED_FACES)(self._cut_face)

    def strays(self, point: int) -> Floats:
        """(k,) how far the point is from its usual place among its nearest points; NaN: missing."""
        departures = self._departures
        others = np.argsort(lengths(self._shape - self._shape[point]))
        nearest = departures[:, others[others != point][:4]]
        return lengths(departures[:, point] - np.nan_to_num(known_mean(nearest, axis=1)))

    def tile(self, row: int, point: int, side: int) -> Image:
        """With the point, which must not be missing, at its centre."""
        face = self._face_cutout(row)
        across = TILE_REACH * self._poses[row].factor / face.to_image.factor
        return cut(Pyramid(face.pixels), face.place(self.points[row, point]), across, side).pixels

    def _cut_face(self, row: int) -> Cutout:
        low, high = np.nanmin(self.points[row], axis=0), np.nanmax(self.points[row], axis=0)
        across = max(high - low) + 1.5 * TILE_REACH * self._poses[row].scale
        return cut(Pyramid(read_image(self.faces[row].path)), (low + high) / 2, across, FACE_SIDE)
