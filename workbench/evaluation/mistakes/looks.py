"""Whether a photo looks, under its labels, as the set's other photos do. It needs no model."""

from collections.abc import Collection

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.geometry import Similarity, to_pairs
from workbench.core.pyramid import Pyramid

MOST_POINTS = 32
SIDE = 9
STEP = 0.025  # in the frame
GREY = np.full((1, 3), 1 / 3, np.float32)


def look_of(photo: Pyramid, points: Floats, pose: Similarity) -> Floats:
    """Grey patches around some of the points, turned with the face, as one unit vector."""
    line = (np.arange(SIDE) - SIDE // 2) * STEP
    offsets = to_pairs((line + 1j * line[:, None]).ravel() * pose.factor)
    every = -(-len(points) // MOST_POINTS)
    x, y = np.moveaxis(points[::every, None] + offsets, -1, 0)
    patches = photo.sample(x, y, STEP * pose.scale, GREY)[0]
    patches -= patches.mean(axis=1, keepdims=True)
    # The added contrast keeps the noise of a blank patch from counting as a pattern.
    patches /= patches.std(axis=1, keepdims=True) + 2
    return np.asarray(patches.ravel() / (np.linalg.norm(patches) + 1e-9), np.float16)


def likeness(looks: Collection[Floats]) -> Floats:
    """The correlation of each look with the mean of all the others."""
    total = sum(look.astype(np.float64) for look in looks)
    others = ((look, total - look) for look in looks)
    return np.array([look @ rest / (np.linalg.norm(rest) + 1e-9) for look, rest in others])
