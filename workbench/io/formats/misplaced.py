"""Notices points that cannot be where a file's usual coordinates put them."""

from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.core.labels import Face, LabelledImage, LabelSet
from workbench.core.scale import Scale
from workbench.io.clips.names import file_of, frame_number
from workbench.io.formats import values
from workbench.io.formats.conventions import Convention, is_without_photo, translated
from workbench.io.text import listed

# Of a larger set, so many photos are looked at, evenly spread.
MOST_PHOTOS = 2000
# Of the photo's longer side: an object with a scale is seldom smaller.
SMALLEST_SCALED_SHARE = 0.05

_LIKELY = {
    "fractions": "fractions of the photo's size",
    "negative-y": "places with minus y",
    "scaled": "multiplied by their scale already",
    "pixels": "pixels",
    "yx": "given with y first",
    "unrotated": "places before the EXIF rotation",
}


@dataclass(frozen=True)
class Misplacement:
    message: str
    is_general: bool  # of most faces, on photos that are there: the file is being misread


def find_misplacement(
    raw: LabelSet, labels: LabelSet, convention: Convention, source: Path, clips: Container[Path]
) -> Misplacement | None:
    """`labels` is what `convention` made of the file's `raw` coordinates.

    Frames are looked at only in `clips`: opening one takes long, and our own rows fit theirs.
    """
    images = [each for each in labels.images if each.faces and not is_without_photo(each.faces[0])]
    images = images[:: len(images) // MOST_PHOTOS + 1]
    images = [i for i in images if frame_number(i.path) is None or i.path.parent in clips]
    faults = {image.path: fault for image in images if (fault := _fault(image))}
    if not faults:
        return None
    names, fault = listed([path.name for path in faults]), next(iter(faults.values()))
    message = f"{source}: the points of {names} {fault}."
    there = [path for path in faults if file_of(path).is_file()]
    sample = LabelSet(raw.scheme, tuple(each for each in raw.images if each.path in there[:20]))
    for word, meaning in _LIKELY.items():
        tried = translated(sample, convention.switched(word), source, lambda error: None).images
        if tried and not any(map(_fault, tried)):
            message += f" They seem to be {meaning}: convert the file with --read-as {word}."
            break
    else:
        message += " If they are meant so, convert the file with --read-as pixels."
    return Misplacement(message, 2 * len(there) > len(images))


def _fault(image: LabelledImage) -> str:
    size = values.known_size(image.path, at_a_glance=True)
    faults = (_face_fault(face, size) for face in image.faces if not face.missing.all())
    return next(filter(None, faults), "")


def _face_fault(face: Face, size: tuple[int, int] | None) -> str:
    points = face.points[~face.missing]
    extent = np.ptp(points, axis=0).max()
    if len(points) > 1 and extent < 1:
        return "all lie within one pixel"
    if size is None:
        return ""
    if not ((points >= -1) & (points <= size)).all(axis=1).any():
        return "all lie off the photo"
    # Unscaled pixels would reach far past the photo if they were divided by their scale.
    reach = np.minimum(np.abs(points), np.abs(points - [0, size[1]])).max()
    is_tiny = extent < SMALLEST_SCALED_SHARE * max(size)
    scale = Scale.of(face)
    if is_tiny and scale and scale.per_pixel < 0.5 and reach / scale.per_pixel < max(size):
        return "all lie in a corner of the photo"
    return ""
