"""What the photos say about their labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.geometry import lengths
from workbench.core.pyramid import Pyramid
from workbench.evaluation.mistakes.alignment import Poses
from workbench.evaluation.mistakes.looks import likeness, look_of
from workbench.evaluation.mistakes.witnesses import Witness
from workbench.evaluation.runner import Progress, rows_by_image
from workbench.evaluation.truth import FaceRef
from workbench.io.images import read_image

FEWEST_LOOKS = 4  # to tell what the set looks like
LEAST_LIKENESS = 0.2  # below it, the set's photos have too little in common to judge one by


@dataclass(frozen=True, eq=False)
class PhotoEvidence:
    """A row for each of k faces; NaN where there is nothing to tell."""

    outside: Floats  # (k,) the share of the points that lie off the image
    likeness: Floats  # (k,) to the other photos, over the set's median
    fitted: Floats  # (k, n, 2) the witness's points, in the frame
    distance: Floats  # (k,) the median from the labels to those points, in the frame
    confidence: Floats  # (k,) the witness's
    unreadable: tuple[str, ...]


def examine_photos(
    faces: Sequence[FaceRef],
    points: Floats,
    poses: Poses,
    on_photo: Mask,
    witness: Witness | None,
    progress: Progress,
) -> PhotoEvidence:
    """`points` are (k, n, 2) complete labels in their images, of use only where `on_photo`."""
    outside, confidence = np.full((2, len(faces)), np.nan)
    fitted = np.full(points.shape, np.nan)
    looks, unreadable = {}, []
    for path, rows in rows_by_image(faces):
        progress("Looking at the photos", rows[0] / len(faces))
        try:
            photo = Pyramid(read_image(path))
        except WorkbenchError as error:
            unreadable.append(str(error))
            continue
        size = photo.image.shape[1::-1]
        for row in (row for row in rows if on_photo[row]):
            outside[row] = np.mean(((points[row] < -1) | (points[row] > size)).any(axis=1))
            looks[row] = look_of(photo, points[row], poses[row])
            if witness is not None:
                try:
                    fitted[row], confidence[row] = witness.testify(photo, points[row])
                except WorkbenchError:  # the anchors coincide or lie off the image
                    confidence[row] = 0
    in_frame = poses.to_frame(fitted)
    distance = np.median(lengths(in_frame - poses.to_frame(points)), axis=1)
    alike = _relative_likeness(looks, len(faces))
    return PhotoEvidence(outside, alike, in_frame, distance, confidence, tuple(unreadable))


def _relative_likeness(looks: dict[int, Floats], count: int) -> Floats:
    relative = np.full(count, np.nan)
    if len(looks) >= FEWEST_LOOKS:
        values = likeness(looks.values())
        if (usual := np.median(values)) >= LEAST_LIKENESS:
            relative[list(looks)] = values / usual
    return relative
