"""Learns the shape model."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.shape.geometry import procrustes, radius
from workbench.core.shape.shape_model import POSE, ShapeModel
from workbench.core.shape.warp import closeness

LEAST_RESIDUAL_VARIANCE = 0.03


def smooth_covariance(mean: Floats, deviation: float) -> Floats:
    """(2n, 2n) of smooth warps of a shape: what is assumed where faces are too few to tell."""
    size = max(radius(mean), 1.0)
    near = 0.8 * closeness(mean, mean, size) + 0.2 * closeness(mean, mean, size / 4)
    return np.kron(deviation**2 * near, np.eye(2))


def shape_covariance(shapes: Floats) -> Floats:
    """(2n, 2n) of (k, n, 2) shapes, helped by smooth warps the fewer they are."""
    mean = shapes.mean(axis=0)
    away = (shapes - mean).reshape(len(shapes), -1)
    assumed = smooth_covariance(mean, 0.08 * radius(mean)) + 0.5 * np.eye(away.shape[1])
    share = 6 / (5 + len(shapes))
    return np.asarray(away.T @ away / len(shapes) + share * assumed)


def train_shape_model(shapes: Floats, most_modes: int) -> ShapeModel:
    mean, aligned = procrustes(shapes)
    pose = np.linalg.qr(ShapeModel(mean, np.empty((0, *mean.shape)), np.empty(0), 0).basis())[0]
    without_pose = np.eye(mean.size) - pose @ pose.T
    variances, vectors = np.linalg.eigh(without_pose @ shape_covariance(aligned) @ without_pose)
    free = max(mean.size - POSE, 0)
    variances, vectors = variances[::-1][:free].clip(1e-6), vectors.T[::-1][:free]
    count = min(most_modes, int(np.ceil(0.8 * free)))
    residual_variance = max(
        float(variances[count:].sum()) / max(free - count, 1), LEAST_RESIDUAL_VARIANCE
    )
    modes = vectors[:count].reshape(count, *mean.shape).copy()
    return ShapeModel(mean, modes, np.sqrt(variances[:count]), residual_variance)
