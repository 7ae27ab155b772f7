"""Augmented crops of labelled faces, for the response network to learn from."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from workbench.core.features import Frame
from workbench.core.shape.geometry import Similarity, to_pairs
from workbench.io.formats import read_labels
from workbench.io.images import read_image

SIDE = 128
CROP = Frame(SIDE, SIDE, (43.5, 45.0), 40.0)
EYES = CROP.anchors @ [1, 1j]
CENTRE = 63.5 + 63.5j


@dataclass(frozen=True)
class TrainingFace:
    image: np.ndarray  # RGB
    points: np.ndarray  # (n,) complex


def is_held_out(subject: str) -> bool:
    """A tenth of the training faces, which no network sees: the rest is tuned on them."""
    return zlib.crc32(subject.encode()) % 10 == 0


def read_rgb(path: Path) -> np.ndarray:
    image = read_image(path)
    return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)


def read_scenes(data: Path) -> list[np.ndarray]:
    return [read_rgb(path) for path in sorted((data / "scenes" / "train").iterdir())]


def read_faces(data: Path):
    """The scheme, the faces to learn from, and those that are held out."""
    labels, faces = read_labels(data / "300w" / "train.csv"), ([], [])
    for path, face in labels.faces():
        faces[is_held_out(face.subject)].append(TrainingFace(read_rgb(path), face.points @ [1, 1j]))
    return labels.scheme, *faces


def similarity(source: np.ndarray, target: np.ndarray) -> tuple[complex, complex]:
    found = Similarity.between(to_pairs(source), to_pairs(target))
    return found.factor, found.shift


def covered(picture: np.ndarray, points: np.ndarray, size: float, scenes, rng) -> np.ndarray:
    """With a piece of a scene, of skin or of one colour over some points; up to half of `size`."""
    centre, mask = rng.choice(points), np.zeros(picture.shape[:2], np.uint8)
    place, sides = (centre.real, centre.imag), tuple(size * rng.uniform(0.1, 0.5, 2))
    if rng.random() < 0.6:
        cv2.ellipse(mask, (place, sides, rng.uniform(0, 180)), 1, -1)
    else:
        cv2.fillConvexPoly(mask, cv2.boxPoints((place, sides, 0.0)).astype(np.int32), 1)
    if (kind := rng.random()) < 0.25:
        cover = rng.uniform(0, 255) + rng.normal(0, 20, 3)
    else:
        scene = scenes[rng.integers(len(scenes))]
        reach = int(min(scene.shape[:2]) * rng.uniform(0.3, 1))
        top, left = (rng.integers(length - reach + 1) for length in scene.shape[:2])
        cover = cv2.resize(scene[top : top + reach, left : left + reach], mask.shape[::-1])
        if kind < 0.5:
            row, column = np.array(mask.shape) // 2
            skin = picture[row - 8 : row + 8, column - 16 : column + 16]
            grey = cover.mean(axis=2, keepdims=True) + 60
            cover = skin.mean(axis=(0, 1)) * grey / grey.mean()
    return np.where(mask[..., None], cover.clip(0, 255), picture).astype(np.float32)


def degraded(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As another camera and other light would show it. Values are floats from 0 to 255."""
    side = len(crop)
    if rng.random() < 0.2:
        crop = np.repeat(crop @ rng.dirichlet([6, 10, 3]).astype(np.float32)[:, None], 3, axis=2)
    else:
        grey = crop.mean(axis=2, keepdims=True)
        crop = grey + np.float32(rng.uniform(0.5, 1.3)) * (crop - grey)
        crop = crop * np.exp(rng.normal(0, 0.07, 3)).astype(np.float32)
    if rng.random() < 0.4:
        light = np.exp(rng.normal(0, 0.35, (3, 3))).astype(np.float32)
        crop = crop * cv2.resize(light, crop.shape[1::-1], interpolation=cv2.INTER_CUBIC)[..., None]
    crop = 255 * (crop.clip(0, 255) / 255) ** np.float32(np.exp(rng.normal(0, 0.25)))
    if rng.random() < 0.2:
        crop = cv2.GaussianBlur(crop, (0, 0), rng.uniform(0.4, 1.6) * side / SIDE)
    if rng.random() < 0.2:
        level = np.float32(rng.uniform(0.03, 0.4) * crop.std())
        crop = crop + level * rng.standard_normal(crop.shape, np.float32)
    return crop * np.float32(rng.uniform(0.25, 1) if rng.random() < 0.15 else 1)


class Crops:
    def __init__(self, faces, scheme, scenes) -> None:
        self.faces, self.scenes, self.mirror = faces, scenes, list(scheme.mirror)
        self.anchors = [list(group) for group in scheme.anchors]
        shapes = np.array([self._on_eyes(face.points) for face in faces])
        self.mean = shapes.mean(axis=0)
        self.mean = (self.mean + (127 - self.mean[self.mirror]).conj()) / 2
        # Turned heads and open mouths are rare, and are where a fit fails.
        rarity = np.array([self._distance_from_mean(shape) for shape in shapes])
        weights = np.minimum(rarity / np.median(rarity), 2.5) ** 1.5 + 0.3
        self.chances = weights / weights.sum()

    def _eyes(self, points):
        return np.array([points[group].mean() for group in self.anchors])

    def _on_eyes(self, points):
        factor, shift = similarity(self._eyes(points), EYES)
        return factor * points + shift

    def _distance_from_mean(self, shape):
        factor, shift = similarity(shape, self.mean)
        return np.abs(factor * shape + shift - self.mean).mean()

    def plain(self, face, side):
        factor, shift = similarity(face.points, self.mean)
        return self._cut(face, factor, shift, side, lambda z: z)

    def augmented(self, side, rng):
        face = self.faces[rng.choice(len(self.faces), p=self.chances)]
        # A first pass is framed by rough anchors, and a second by the first one's points.
        by_anchors = rng.random() < 0.3
        ends = (self._eyes(face.points), EYES) if by_anchors else (face.points, self.mean)
        factor, shift = similarity(*ends)
        spread = 1.8 if by_anchors else 1.0
        jitter = np.exp(spread * complex(rng.normal(0, 0.07), rng.normal(0, 0.11)))
        shift = jitter * (shift - CENTRE) + CENTRE + spread * complex(*rng.normal(0, 2.5, 2))
        factor *= jitter
        shear = complex(rng.normal(0, 0.04), rng.normal(0, 0.025))
        # The middle of a face is nearest to the camera, and so moves most when the head turns.
        middle = factor * face.points.mean() + shift
        turn = complex(rng.normal(0, 4), rng.normal(0, 2.5))

        def bend(z):
            depth = np.exp(-(np.abs(z - middle) ** 2) / (2 * 26**2))
            return z + shear * (z - CENTRE).conj() + turn * (depth - 0.4)

        crop, points = self._cut(face, factor, shift, side, bend)
        if rng.random() < 0.4:
            crop = covered(crop, points, side, self.scenes, rng)
        if rng.random() < 0.5:
            crop, points = crop[:, ::-1], (side - 1 - points[self.mirror]).conj()
        return degraded(crop, rng), points

    def _cut(self, face, factor, shift, side, bend):
        shrink = side / SIDE
        axis = ((np.arange(side) + 0.5) / shrink - 0.5).astype(np.float32)
        source = (bend(axis + 1j * axis[:, None]) - shift) / factor
        image = face.image
        while abs(factor) * shrink * len(face.image) / len(image) < 1 / 1.5:
            rows, columns = len(image) // 2, image.shape[1] // 2
            image = cv2.resize(image[: 2 * rows, : 2 * columns], (columns, rows))
            source = (source + 0.5 + 0.5j) / 2 - 0.5 - 0.5j
        x, y = source.real.astype(np.float32), source.imag.astype(np.float32)
        crop = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        points = wanted = factor * face.points + shift
        for _ in range(8):
            points = points + wanted - bend(points)
        return crop.astype(np.float32), (points + 0.5 + 0.5j) * shrink - 0.5 - 0.5j
