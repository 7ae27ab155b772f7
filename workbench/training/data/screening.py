"""Finds the labelled faces that would spoil a model, such as one with a mistyped coordinate."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import lengths
from workbench.io.errors import FileError, OnError
from workbench.io.images import image_size

# A point's reach is its distance from its face's middle, over the median of those distances.
# It is astray at a reach of so many times its usual one, plus so much.
USUAL_REACHES, SPARE_REACH = 2.0, 2.5
# Also if it lies this far off the photo, in the same unit, since few faces tell nothing usual.
OFF_THE_PHOTO = 4.0
FEWEST_FACES = 3
# The anchors of one face are at most this many times closer, for its size, than the others'.
CLOSEST_ANCHORS = 5.0


def usable_faces(
    faces: Sequence[tuple[Path, Face]], scheme: Scheme, on_error: OnError
) -> Iterator[tuple[Path, Face]]:
    if not faces:
        return
    points = np.array([face.points for _, face in faces])
    distances = lengths(points - np.nanmedian(points, axis=1, keepdims=True))
    sizes = np.maximum(np.nanmedian(distances, axis=1), 1e-9)
    reaches = distances / sizes[:, None]
    anchors = scheme.anchors_of(points)
    spans = lengths(anchors[:, 1] - anchors[:, 0]) / sizes
    limits, least_span = (
        USUAL_REACHES * _usual(reaches) + SPARE_REACH,
        _usual(spans) / CLOSEST_ANCHORS,
    )
    for (path, face), size, reach, span in zip(faces, sizes, reaches, spans, strict=True):
        try:
            off = lengths(face.points - np.clip(face.points, -1, image_size(path)))
            if not (off == 0).any():
                raise FileError(path, scheme.worded("all the points of $a_face lie off the image"))
            # A close-up has many points off the photo, but none far from the others.
            is_lost = (off > OFF_THE_PHOTO * size) & (reach > OFF_THE_PHOTO)
            for index in np.flatnonzero(is_lost | (reach > limits)):
                x, y = face.points[index]
                place = f"point {scheme.names[index]} at ({x:g}, {y:g})"
                raise FileError(
                    path, f"{place} lies far from the others; the {scheme.noun} is left out"
                )
            if span * size < 1 or span < least_span:
                raise FileError(
                    path, scheme.worded("the anchors of $a_face nearly coincide; it is left out")
                )
        except WorkbenchError as error:
            on_error(error)
        else:
            yield path, face


def _usual(values: Floats) -> Floats:
    """The median over the faces; NaN where too few of them tell."""
    is_told = np.isfinite(values).sum(axis=0) >= FEWEST_FACES
    return np.where(is_told, np.nanmedian(np.where(is_told, values, 0), axis=0), np.nan)
