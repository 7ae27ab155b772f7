"""What a face looks like, to know it again after an absence or a crossing."""

import cv2
import numpy as np

from workbench.core.arrays import Floats
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, radius
from workbench.video.flow import cut

SIDE, REACH, BINS = 32, 1.15, 12  # pixels, radii, and levels of each colour


def look_of(photo: Pyramid, points: Floats, mean: Floats, mirrored: bool = False) -> Floats:
    """A unit vector: half its picture on the mean shape, half its colours, which outlast a turn."""
    step = 2 * REACH * radius(mean) / SIDE
    to_mean = Similarity(complex(step), complex(*mean.mean(axis=0) - step * SIDE / 2))
    pixels = cut(photo, to_mean.then(Similarity.between(mean, points, None, mirrored)), SIDE)
    pixels = np.broadcast_to(pixels.reshape(SIDE, SIDE, -1), (SIDE, SIDE, 3)).astype(np.float32)
    picture = cv2.GaussianBlur(pixels, (0, 0), 0.8).ravel() - pixels.mean()
    # Each pixel counts for the two nearest levels of each colour.
    near = (1 - np.abs(pixels.reshape(-1, 3, 1) * (BINS - 1) / 255 - np.arange(BINS))).clip(0)
    red, green, blue = near.transpose(1, 0, 2)
    counts = (red[:, :, None] * green[:, None]).reshape(SIDE * SIDE, -1).T @ blue
    parts = (picture, np.sqrt(counts).ravel())
    return np.concatenate([each / (2**0.5 * np.linalg.norm(each) + 1e-6) for each in parts])
