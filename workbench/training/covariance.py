"""Learns how a stage's errors vary together, from held-out faces."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.scheme import Scheme
from workbench.core.shape.covariance import ErrorCovariance, diagonal_blocks
from workbench.core.shape.geometry import lengths, radius
from workbench.core.shape.warp import closeness

MOST_RANK = 140
LEAST_VARIANCE = 0.02


def neighbourhoods(mean: Floats) -> Floats:
    """(n, n) weights, each row summing to 1, that average a value over nearby points."""
    near = closeness(mean, mean, 0.3 * radius(mean))
    return np.asarray(near / near.sum(axis=1, keepdims=True))


def _sharing_a_contour(scheme: Scheme) -> Floats:
    """(n, n), from 0 to 1; a valid correlation matrix."""
    member = np.zeros((scheme.size, len(scheme.contours) + scheme.size))
    for column, contour in enumerate(scheme.contours.values()):
        member[list(contour), column] = 1
    member[:, len(scheme.contours) :] = np.diag(member.sum(axis=1) == 0)
    member /= np.linalg.norm(member, axis=1, keepdims=True)
    return member @ member.T


def upright_mirror(scheme: Scheme) -> list[int] | None:
    """Each point's twin, if mirroring swaps the anchors and so flips the frame left to right."""
    left, right = scheme.anchors
    if scheme.mirror is None or {scheme.mirror[index] for index in left} != set(right):
        return None
    return list(scheme.mirror)


def with_mirrors(shapes: Floats, scheme: Scheme) -> Floats:
    """(k, n, 2) upright shapes or their errors, then those of their mirror images."""
    if (twins := upright_mirror(scheme)) is None:
        return shapes
    return np.concatenate([shapes, shapes[:, twins] * [-1, 1]])


def error_covariance(errors: Floats, scheme: Scheme, mean: Floats, faces: int) -> Floats:
    """(2n, 2n) from the (k, n, 2) errors of so many different faces.

    The plain covariance of few faces ties far points together by chance, and a pin would then
    move them for nothing. So it is tapered by distance, and shrunk toward one that falls off along
    the contours.
    """
    errors = with_mirrors(errors, scheme)
    sizes = lengths(errors).mean(axis=1)
    # A few failed fits would otherwise make the whole covariance.
    errors = errors * np.minimum(1, 1.2 * np.median(sizes) / sizes.clip(1e-9))[:, None, None]
    flat = errors.reshape(len(errors), -1)
    plain = flat.T @ flat / len(flat)

    blocks = diagonal_blocks(plain)
    around = neighbourhoods(mean) @ np.trace(blocks, axis1=1, axis2=2) / 2
    few = 4 / (4 + faces)
    blocks = (1 - few) * blocks + (few * around + 1e-9)[:, None, None] * np.eye(2)
    values, vectors = np.linalg.eigh(blocks)
    roots = ((vectors * np.sqrt(values.clip(0))[:, None]) @ vectors.mT).reshape(-1, 2)
    size, shared = radius(mean), _sharing_a_contour(scheme)
    correlation = (
        0.18 * closeness(mean, mean, 0.5 * size)
        + 0.67 * closeness(mean, mean, 0.9 * size) * shared
        + 0.15 * np.eye(scheme.size)
    )
    taper = closeness(mean, mean, 1.2 * size * (faces / 100) ** 0.25) * (0.8 + 0.2 * shared)
    assumed = (roots @ roots.T) * np.kron(correlation, np.ones((2, 2)))
    share = 25 / (25 + faces)
    return np.asarray((1 - share) * plain * np.kron(taper, np.ones((2, 2))) + share * assumed)


def train_covariance(errors: Floats, scheme: Scheme, mean: Floats, faces: int) -> ErrorCovariance:
    covariance = error_covariance(errors, scheme, mean, faces)
    values, vectors = np.linalg.eigh(covariance)
    factor = (vectors * np.sqrt(values.clip(0)))[:, -MOST_RANK:]
    whole = np.diag(covariance)
    independent = (whole - (factor**2).sum(axis=1)).clip(0) + 0.05 * whole + LEAST_VARIANCE
    return ErrorCovariance(factor.astype(np.float32), independent)
