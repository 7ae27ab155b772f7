"""Between a file's coordinates and ours: from 0, whole at pixel centres, y down, upright."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet
from workbench.io.errors import OnError
from workbench.io.images import TURNS, exif_orientation, image_size


@dataclass(frozen=True)
class Convention:
    origin: float = 0.0  # what the file calls the centre of the first pixel: 0, 0.5 or 1
    y_up: bool = False
    y_first: bool = False
    unrotated: bool = False  # refers to the pixels as stored, before the EXIF rotation
    fractions: bool = False  # of the image's width and height

    @property
    def needs_photo(self) -> bool:
        return self.y_up or self.unrotated or self.fractions

    def to_ours(self, photo: Path) -> Floats:
        """(3, 3), takes the file's (x, y, 1) to ours."""
        size = image_size(photo) if self.needs_photo else (0, 0)
        swap, reverse_x, reverse_y = TURNS[exif_orientation(photo) if self.unrotated else 1]
        width, height = size[::-1] if swap else size
        matrix = np.eye(3)
        if self.y_first:
            matrix = matrix[[1, 0, 2]]
        if self.fractions:
            matrix[:2] *= [[width], [height]]
        if self.y_up:
            matrix[1] = height * matrix[2] - matrix[1]
        matrix[:2, 2] -= self.origin
        if swap:
            matrix = matrix[[1, 0, 2]]
        for axis in np.flatnonzero([reverse_x, reverse_y]):
            matrix[axis] = (size[axis] - 1) * matrix[2] - matrix[axis]
        return matrix

    def from_ours(self, photo: Path) -> Floats:
        return np.linalg.inv(self.to_ours(photo))


def moved(face: Face, matrix: Floats) -> Face:
    """`matrix` is (2, 3) or (3, 3)."""
    linear, shift = matrix[:2, :2].T, matrix[:2, 2]
    anchors = None if face.anchors is None else face.anchors @ linear + shift
    return replace(face, points=face.points @ linear + shift, anchors=anchors)


def translated(
    labels: LabelSet, matrix_of: Callable[[Path], Floats], file: Path, on_error: OnError
) -> LabelSet:
    """An image whose photo is needed and cannot be read is reported and left out."""
    images = []
    for image in labels.images:
        try:
            matrix = matrix_of(image.path) if image.faces else np.eye(3)
        except WorkbenchError as error:
            on_error(WorkbenchError(f"{file}: its coordinates depend on the photo's size: {error}"))
        else:
            faces = tuple(moved(face, matrix) for face in image.faces)
            images.append(LabelledImage(image.path, faces))
    return LabelSet(labels.scheme, tuple(images))
