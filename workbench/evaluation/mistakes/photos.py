"""What the photos say about their labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, lengths, to_pairs
from workbench.evaluation.mistakes.references import ReferenceModel
from workbench.evaluation.runner import Progress, rows_by_image
from workbench.evaluation.truth import FaceRef
from workbench.io.images import read_image

MOST_POINTS = 32
SIDE = 9
STEP = 0.025  # in the frame
GREY = np.full((1, 3), 1 / 3, np.float32)
FEWEST_LOOKS = 4  # to tell what the set looks like
LEAST_LIKENESS = 0.2  # below it, the set's photos have too little in common to judge one by


def look_of(photo: Pyramid, points: Floats, pose: Similarity) -> Floats:
    """Grey patches around some of the points, turned with the face, as one unit vector."""
    line = (np.arange(SIDE) - SIDE // 2) * STEP
    offsets = to_pairs((line + 1j * line[:, None]).ravel() * pose.factor)
    every = -(-len(points) // MOST_POINTS)
    x, y = np.moveaxis(points[::every, None] + offsets, -1, 0)
    patches = photo.sample(x, y, STEP * pose.scale, GREY)[0]
    patches -= patches.mean(axis=1, keepdims=True)
    # The added contrast keeps the noise of a blank patch from counting as a pattern.
    patches /= patches.std(axis=1, keepdims=True) + 2
    return np.asarray(patches.ravel() / (np.linalg.norm(patches) + 1e-9), np.float16)


@dataclass(frozen=True, eq=False)
class PhotoEvidence:
    """A row for each of k faces; NaN where there is nothing to tell."""

    outside: Floats  # (k,) the share of the points that lie off the image
    likeness: Floats  # (k,) to the other photos, over the set's median
    fitted: Floats  # (k, n, 2) the reference's points, in the frame
    distance: Floats  # (k,) the median from the labels to those points, in the frame
    confidence: Floats  # (k,) the reference's
    unreadable: tuple[str, ...]


def examine_photos(
    faces: Sequence[FaceRef],
    points: Floats,
    poses: Similarity,
    on_photo: Mask,
    reference: ReferenceModel | None,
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
            if reference is not None:
                try:
                    fitted[row], confidence[row] = reference.fit_to(photo, points[row])
                except WorkbenchError:  # the anchors coincide or lie off the image
                    confidence[row] = 0
    in_frame = poses.inverse(fitted)
    distance = np.median(lengths(in_frame - poses.inverse(points)), axis=1)
    alike = _relative_likeness(looks, len(faces))
    return PhotoEvidence(outside, alike, in_frame, distance, confidence, tuple(unreadable))


def _relative_likeness(looks: dict[int, Floats], count: int) -> Floats:
    """The correlation of each look with the mean of all the others, over the median of that."""
    relative = np.full(count, np.nan)
    if len(looks) >= FEWEST_LOOKS:
        total = sum(look.astype(np.float64) for look in looks.values())
        others = ((look, total - look) for look in looks.values())
        values = np.array([look @ rest / (np.linalg.norm(rest) + 1e-9) for look, rest in others])
        if (usual := np.median(values)) >= LEAST_LIKENESS:
            relative[list(looks)] = values / usual
    return relative
