"""Models that say where the photo itself would put a face's points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.model import Model
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, lengths
from workbench.core.shape.warp import warp_weights
from workbench.evaluation.truth import FaceRef
from workbench.io.detection import find_faces
from workbench.io.images import read_image

PHOTOS_TO_LEARN_FROM = 12
WARP_REACH = 1.0  # in the frame
NEARBY = 1.5  # in the frame, from the centre of the labels to that of a face found


@dataclass(frozen=True, eq=False)
class OwnModel:
    """A model of the labels' scheme."""

    model: Model

    def fit_to(self, photo: Pyramid, points: Floats) -> tuple[Floats, float]:
        """The (n, 2) points of a fit that starts from complete labels, and its confidence."""
        fit = self.model.fit(photo, self.model.scheme.anchors_of(points))
        return fit.points, fit.confidence


@dataclass(frozen=True, eq=False)
class BorrowedModel:
    """A face model of another scheme, whose points carry the labels' typical shape along."""

    model: Model
    shape: Floats  # (n, 2), the labels' typical shape
    model_shape: Floats  # (m, 2), where the model's points lie on that shape

    def fit_to(self, photo: Pyramid, points: Floats) -> tuple[Floats, float]:
        eyes = _carry(self.model.scheme.anchors_of(self.model_shape), self.shape, points)
        fit = self.model.fit(photo, eyes)
        return _carry(self.shape, self.model_shape, fit.points), fit.confidence


ReferenceModel = OwnModel | BorrowedModel


def borrow(
    model: Model, faces: Sequence[FaceRef], points: Floats, shape: Floats
) -> BorrowedModel | None:
    """Learns from a few photos how the schemes relate. None if the labels are not on faces."""
    rows = np.unique(np.linspace(0, len(faces) - 1, PHOTOS_TO_LEARN_FROM).astype(int))
    seen = []
    for row in rows:
        try:
            fits = find_faces(read_image(faces[row].path), model)
        except WorkbenchError:
            continue  # reported when every photo is read
        to_frame = Similarity.between(shape, points[row]).inverse
        found = [to_frame(fit.points) for fit in fits]
        nearest = min(found, key=_off_centre, default=None)
        if nearest is not None and _off_centre(nearest) < NEARBY:
            seen.append(nearest)
    if len(seen) < len(rows) / 2:
        return None
    return BorrowedModel(model, shape, np.median(seen, axis=0))


def _off_centre(points: Floats) -> float:
    return float(lengths(points.mean(axis=0)))


def _carry(riders: Floats, controls: Floats, moved: Floats) -> Floats:
    """Where points of the frame go in the image, when the controls go to `moved`."""
    pose = Similarity.between(controls, moved)
    bends = pose.inverse(moved) - controls
    return pose(riders + warp_weights(controls, riders, WARP_REACH) @ bends)
