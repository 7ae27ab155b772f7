"""Puts labels that may be wrong into one frame, where the typical shape has a radius of 1."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Array, Floats, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.geometry import Similarity, lengths, radius, to_complex, to_pairs
from workbench.core.labels import Face
from workbench.core.scheme import Scheme
from workbench.evaluation.metrics import known_mean
from workbench.evaluation.truth import FaceRef

FEWEST_POINTS = 3  # two points fit any shape
CANDIDATES = 25  # faces tried as the first guess of the typical shape
REFLECTION = np.array([-1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Poses:
    """A similarity for each of k faces, from the frame to its image."""

    factors: Array  # (k, 1) complex
    shifts: Array  # (k, 1) complex

    def __getitem__(self, row: int) -> Similarity:
        return Similarity(complex(self.factors[row, 0]), complex(self.shifts[row, 0]))

    def to_frame(self, points: Floats) -> Floats:
        return to_pairs((to_complex(points) - self.shifts) / self.factors)

    def to_image(self, points: Floats) -> Floats:
        return to_pairs(to_complex(points) * self.factors + self.shifts)


def alignable(faces: Sequence[tuple[FaceRef, Face]]) -> list[tuple[FaceRef, Face]]:
    usable = [(place, face) for place, face in faces if np.sum(~face.missing) >= FEWEST_POINTS]
    if not usable:
        raise WorkbenchError(f"no face has {FEWEST_POINTS} or more points")
    return usable


def poses_of(points: Floats, shape: Floats, rounds: int = 6) -> Poses:
    """Where an (n, 2) shape lies on each of (k, n, 2) faces; stray points count for little."""
    labels, target = to_complex(points), to_complex(shape)
    known = ~np.isnan(labels + target)
    labels, target = np.where(known, labels, 0), np.where(known, target, 0)
    weights = known.astype(float)
    for _ in range(rounds):
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        centre = (weights * labels).sum(axis=1, keepdims=True)
        origin = (weights * target).sum(axis=1, keepdims=True)
        size = (weights * np.abs(target - origin) ** 2).sum(axis=1, keepdims=True)
        match = (weights * (target - origin).conj() * (labels - centre)).sum(axis=1, keepdims=True)
        factors = match / np.maximum(size, 1e-12)
        factors[np.abs(factors) < 1e-9] = 1e-9
        shifts = centre - factors * origin
        misses = np.abs(labels - factors * target - shifts)
        usual = (weights * misses).sum(axis=1, keepdims=True) + 1e-9
        weights = known / (1 + (misses / (2 * usual)) ** 2)
    return Poses(factors, shifts)


def misfit(points: Floats, shape: Floats) -> Floats:
    """(k,) the mean distance from each aligned face to the shape."""
    return known_mean(lengths(poses_of(points, shape).to_frame(points) - shape), axis=1)


def normalised(shape: Floats) -> Floats:
    """Centred, with a radius of 1. A point that no face has goes to the centre."""
    known = shape[~np.isnan(shape).any(axis=1)]
    return np.asarray(np.nan_to_num(shape - known.mean(axis=0)) / max(radius(known), 1e-9))


def typical_shape(points: Floats) -> Floats:
    """The median of (k, n, 2) aligned faces, with the handedness that most of them have."""
    counts = np.sum(~np.isnan(points[..., 0]), axis=1)
    fullest = points[counts >= np.median(counts)]
    sample = fullest[:: max(1, len(fullest) // CANDIDATES)]
    guesses = [np.where(np.isnan(face), np.nan, normalised(face)) for face in sample]
    shape = min(guesses, key=lambda guess: float(np.median(misfit(sample, guess))))
    anywhere = ~np.isnan(points[..., 0]).all(axis=0)
    for _ in range(2):
        aligned = poses_of(points, shape).to_frame(points)
        shape = np.full(shape.shape, np.nan)
        shape[anywhere] = np.nanmedian(aligned[:, anywhere], axis=0)
    return normalised(shape)


def find_reflected(points: Floats, shape: Floats) -> Mask:
    """(k,) the faces that fit the shape's mirror image far better than the shape."""
    plain = misfit(points, shape)
    return np.asarray((misfit(points * REFLECTION, shape) < plain / 2) & (plain > 0.25))


def unreflected(points: Floats, reflected: Mask, scheme: Scheme) -> Floats:
    """The faces with left and right as in the shape. Only with twins do they stay on the photo."""
    turned = points * REFLECTION if scheme.mirror is None else points[:, list(scheme.mirror)]
    return np.where(reflected[:, None, None], turned, points)
