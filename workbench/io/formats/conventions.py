"""Between a file's coordinates and ours: from 0, whole at pixel centres, y down, upright."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.columns import WITHOUT_PHOTO
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelSet
from workbench.core.scale import SCALE_KEYS, Scale
from workbench.io.clips.names import file_of
from workbench.io.errors import FileError, OnError
from workbench.io.images import TURNS, exif_orientation, image_size

# The extras that formats and scales bring. Any other is a column of the user's own.
CARRIED_KEYS = ("id", "comment", "variables", *SCALE_KEYS, *WITHOUT_PHOTO)

# The words of `--read-as` and `--write-as`.
SWITCHES: dict[str, dict[str, Any]] = {
    "from-0": {"origin": 0.0},
    "from-1": {"origin": 1.0},
    "from-corner": {"origin": 0.5},
    "y-up": {"y_up": True, "negative_y": False},
    "y-down": {"y_up": False, "negative_y": False},
    "negative-y": {"y_up": False, "negative_y": True},
    "xy": {"y_first": False},
    "yx": {"y_first": True},
    "unrotated": {"unrotated": True},
    "pixels": {"fractions": False, "scaled": False},
    "fractions": {"fractions": True, "origin": 0.5},
    "scaled": {"scaled": True},
}


@dataclass(frozen=True)
class Convention:
    origin: float = 0.0  # what the file calls the centre of the first pixel: 0, 0.5 or 1
    y_up: bool = False  # from the photo's bottom
    y_first: bool = False
    unrotated: bool = False  # refers to the pixels as stored, before the EXIF rotation
    fractions: bool = False  # of the image's width and height
    negative_y: bool = False  # up from the photo's top
    scaled: bool = False  # multiplied by each face's own scale

    def switched(self, word: str) -> "Convention":
        return replace(self, **SWITCHES[word])

    def to_ours(self, photo: Path) -> Floats:
        """(3, 3), takes the file's (x, y, 1) to ours."""
        needs_photo = self.y_up or self.unrotated or self.fractions
        size = image_size(photo) if needs_photo else (0, 0)
        swap, reverse_x, reverse_y = TURNS[exif_orientation(photo) if self.unrotated else 1]
        width, height = size[::-1] if swap else size
        matrix = np.eye(3)
        if self.y_first:
            matrix = matrix[[1, 0, 2]]
        if self.fractions:
            matrix[:2] *= [[width], [height]]
        if self.negative_y:
            matrix[1] *= -1
        elif self.y_up:
            matrix[1] = height * matrix[2] - matrix[1]
        matrix[:2, 2] -= self.origin
        if swap:
            matrix = matrix[[1, 0, 2]]
        for axis in np.flatnonzero([reverse_x, reverse_y]):
            matrix[axis] = (size[axis] - 1) * matrix[2] - matrix[axis]
        return matrix


def is_without_photo(face: Face) -> bool:
    return WITHOUT_PHOTO.items() <= face.extras.items()


def moved(face: Face, matrix: Floats) -> Face:
    """`matrix` is (2, 3) or (3, 3)."""
    linear, shift = matrix[:2, :2].T, matrix[:2, 2]
    anchors = None if face.anchors is None else face.anchors @ linear + shift
    return replace(face, points=face.points @ linear + shift, anchors=anchors)


def translated(
    labels: LabelSet,
    convention: Convention,
    file: Path,
    on_error: OnError,
    *,
    to_file: bool = False,
    shapes_only: bool = False,
) -> LabelSet:
    """To our coordinates, or `to_file`. An image whose photo is needed and absent is reported.

    With `shapes_only`, a y that points up is turned over even then, about the line y = 0.
    """
    if convention == Convention():
        return labels
    images = []
    for image in labels.images:
        own = convention
        if not image.faces or is_without_photo(image.faces[0]):
            fractions = own.fractions and bool(image.faces)
            own = replace(own, y_up=False, unrotated=False, fractions=fractions)
        elif shapes_only and own.y_up and not file_of(image.path).is_file():
            own = own.switched("negative-y")
        try:
            matrix = own.to_ours(image.path)
        except WorkbenchError as error:
            on_error(FileError(file, f"its coordinates depend on the photo's size: {error}"))
            continue
        faces = []
        for face in image.faces:
            scale = known.per_pixel if own.scaled and (known := Scale.of(face)) else 1
            to_ours: Floats = matrix / np.array([scale, scale, 1.0])
            faces.append(moved(face, np.linalg.inv(to_ours) if to_file else to_ours))
        images.append(replace(image, faces=tuple(faces)))
    return LabelSet(labels.scheme, tuple(images))
