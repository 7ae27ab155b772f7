"""Harder versions of a photo. Each takes the labels along with the pixels."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from workbench.core.arrays import Floats, Image
from workbench.core.scheme import Scheme
from workbench.evaluation.metrics import span

LARGEST_TURN = 45  # degrees
COVERED_SHARE = 0.2  # of the box around the points
DIM_GAIN = 0.25
NOISE = 6  # grey levels, after dimming
TINY_EYE_DISTANCE = 20
SCENE_SIZE = (6000, 4000)
SCENE_EYE_DISTANCE = 60


@dataclass(frozen=True, eq=False)
class Photo:
    image: Image
    points: Floats
    scheme: Scheme

    @property
    def anchors(self) -> Floats:
        return self.scheme.anchors_of(self.points)


def turned_by(photo: Photo, degrees: float) -> Photo:
    """On a canvas that holds all of it, with its edges repeated outwards."""
    size = np.array(photo.image.shape[1::-1])
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    canvas = np.ceil(np.abs(matrix[:, :2]) @ size - 1e-6).astype(int)
    matrix[:, 2] = (canvas - 1) / 2 - matrix[:, :2] @ (size - 1) / 2
    image = cv2.warpAffine(
        photo.image, matrix, canvas, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return replace(photo, image=image, points=photo.points @ matrix[:, :2].T + matrix[:, 2])


def turned(photo: Photo, random: Generator) -> Photo:
    return turned_by(photo, random.uniform(-LARGEST_TURN, LARGEST_TURN))


def covered(photo: Photo, random: Generator) -> Photo:
    """A rectangle of clutter anywhere on the face, an eye not excepted."""
    limits = np.array(photo.image.shape[1::-1])
    low, high = np.clip([photo.points.min(axis=0), photo.points.max(axis=0)], 0, limits)
    stretch = 2 ** random.uniform(-0.5, 0.5)
    size = np.rint((high - low) * np.sqrt(COVERED_SHARE) * [stretch, 1 / stretch]).astype(int)
    corner = random.uniform(low, high - size).astype(int)
    return replace(photo, image=_pasted(photo.image, _clutter(*size, random), corner))


def dim_and_noisy(photo: Photo, random: Generator) -> Photo:
    values = DIM_GAIN * photo.image + random.normal(0, NOISE, photo.image.shape)
    return replace(photo, image=np.clip(np.rint(values), 0, 255).astype(np.uint8))


def tiny(photo: Photo, random: Generator) -> Photo:
    return _with_eye_distance(photo, TINY_EYE_DISTANCE)


def in_scene(photo: Photo, random: Generator) -> Photo:
    small = _with_eye_distance(photo, SCENE_EYE_DISTANCE)
    corner = random.integers(np.subtract(SCENE_SIZE, small.image.shape[1::-1]))
    return replace(
        photo, image=_pasted(_scene(), small.image, corner), points=small.points + corner
    )


def _with_eye_distance(photo: Photo, distance: float) -> Photo:
    scale, size = distance / span(photo.anchors), np.array(photo.image.shape[1::-1])
    wanted = np.rint(scale * size).astype(int)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    image = cv2.resize(photo.image, wanted, interpolation=method)
    return replace(photo, image=image, points=(photo.points + 0.5) * wanted / size - 0.5)


@cache
def _scene() -> Image:
    return _clutter(*SCENE_SIZE, np.random.default_rng(0))


def _clutter(width: int, height: int, random: Generator) -> Image:
    """Blotches of every size down to a few pixels: a flat fill would be too easy to pass over."""
    values = random.normal(0, 30, (2, 2, 3)).astype(np.float32)
    while max(values.shape[:2]) < max(width, height) / 8:
        values = cv2.pyrUp(values)
        values += 16 * random.standard_normal((*values.shape[:2], 1), np.float32)
    coarse = np.clip(128 + values, 0, 255).astype(np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def _pasted(ground: Image, patch: Image, corner: Floats) -> Image:
    """A copy of the ground, grey or in colour as that is."""
    if patch.ndim != ground.ndim:
        patch = cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY if patch.ndim == 3 else cv2.COLOR_GRAY2RGB)
    (left, top), (height, width) = corner, patch.shape[:2]
    image = ground.copy()
    image[top : top + height, left : left + width] = patch
    return image
