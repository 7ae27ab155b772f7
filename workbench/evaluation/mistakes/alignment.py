"""Puts labels that may be wrong into one frame, where the typical shape has a radius of 1."""

from collections.abc import Sequence

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity, lengths, radius
from workbench.evaluation.metrics import known_mean
from workbench.evaluation.truth import FaceRef

FEWEST_POINTS = 3  # two points fit any shape
CANDIDATES = 25  # faces tried as the first guess of the typical shape
REFLECTION = np.array([-1.0, 1.0])


def alignable(faces: Sequence[tuple[FaceRef, Face]]) -> list[tuple[FaceRef, Face]]:
    usable = [(place, face) for place, face in faces if np.sum(~face.missing) >= FEWEST_POINTS]
    if not usable:
        raise WorkbenchError(f"no face has {FEWEST_POINTS} or more points")
    return usable


def poses_of(points: Floats, shape: Floats, rounds: int = 6) -> Similarity:
    """From an (n, 2) shape to each of (k, n, 2) faces; stray points count for little."""
    known = ~np.isnan(points + shape).any(axis=2)
    points, shape, weights = np.nan_to_num(points), np.nan_to_num(shape), known.astype(float)
    for _ in range(rounds):
        poses = Similarity.between(shape, points, weights)
        poses.factor[np.abs(poses.factor) < 1e-9] = 1e-9
        misses = lengths(points - poses(shape))
        usual = np.vecdot(weights, misses) / np.maximum(weights.sum(axis=1), 1e-300) + 1e-9
        weights = known / (1 + (misses / (2 * usual[:, None])) ** 2)
    return poses


def misfit(points: Floats, shape: Floats) -> Floats:
    """(k,) the mean distance from each aligned face to the shape."""
    return known_mean(lengths(poses_of(points, shape).inverse(points) - shape), axis=1)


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
        aligned = poses_of(points, shape).inverse(points)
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
