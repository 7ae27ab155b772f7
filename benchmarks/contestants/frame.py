"""The peers' start: a grey crop, turned and scaled by the anchors, with the same box in each."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from workbench.core.arrays import Floats, Image
from workbench.core.labels import LabelSet
from workbench.io.images import read_image

FACE_ANCHOR_DISTANCE = 128
MARGIN = 0.25  # on each side of the box, as a share of its longer side


@dataclass(frozen=True)
class Frame:
    anchors: Floats  # (2, 2) in the crop
    box: tuple[int, int, int, int]  # left, top, width, height: the mean shape's bounds
    size: tuple[int, int]  # width, height

    @staticmethod
    def around(labels: LabelSet) -> "Frame":
        """The frame for these training faces. With mirror pairs, its flip is the same frame."""
        points = np.array([face.points for _, face in labels.faces()])
        left, right = (labels.scheme.anchors_of(points) @ [1, 1j]).T[..., None]
        # dlib rounds points to whole pixels, so finely labelled objects keep their own scale.
        distance = FACE_ANCHOR_DISTANCE if labels.scheme.face else np.median(abs(right - left))
        mean = ((points @ [1, 1j] - (left + right) / 2) / (right - left)).mean(axis=0) * distance
        width, height = round(2 * abs(mean.real).max()), round(np.ptp(mean.imag))
        margin = round(MARGIN * max(width, height))
        centre = np.array([margin + width / 2, margin - mean.imag.min()])
        return Frame(
            centre + np.array([[-distance / 2, 0], [distance / 2, 0]]),
            (margin, margin, width, height),
            (width + 2 * margin + 1, height + 2 * margin + 1),
        )

    def crop(self, image: Image, anchors: Floats) -> tuple[Image, Floats]:
        """The crop, and the (2, 3) matrix that takes the photo's points into it."""
        source, target = anchors @ [1, 1j], self.anchors @ [1, 1j]
        turn = (target[1] - target[0]) / (source[1] - source[0])
        shift = target[0] - turn * source[0]
        matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
        grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        if abs(turn) < 1:
            grey = cv2.GaussianBlur(grey, (0, 0), 0.5 * np.sqrt(abs(turn) ** -2 - 1))
        return cv2.warpAffine(grey, matrix, self.size, borderMode=cv2.BORDER_REPLICATE), matrix

    def examples(self, labels: LabelSet) -> Iterator[tuple[Image, Floats]]:
        """Each face's crop, and its points in the crop."""
        for path, face in labels.faces():
            crop, matrix = self.crop(read_image(path), face.anchors_in(labels.scheme))
            yield crop, face.points @ matrix[:, :2].T + matrix[:, 2]


def to_photo(points: Floats, matrix: Floats) -> Floats:
    return np.linalg.solve(matrix[:, :2], (points - matrix[:, 2]).T).T


def flipped(crop: Image, points: Floats) -> tuple[Image, Floats]:
    """Left becomes right; the points keep their order."""
    return np.ascontiguousarray(crop[:, ::-1]), points * [-1, 1] + [crop.shape[1] - 1, 0]
