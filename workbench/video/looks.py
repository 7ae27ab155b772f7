"""What a head looks like, to know it again after an absence, a crossing or a cut."""

import cv2
import numpy as np

from workbench.core.arrays import Floats
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, radius
from workbench.video.flow import cut

SIDE, CELL, WAYS = 64, 4, 8  # pixels of the picture and of a cell; and directions of an edge
REACH, RAISED = 2.0, 0.4  # radii: hair and ears tell people apart better than a face alone
DARK = 20  # grey levels, below which a ratio of two is mostly noise

_ANGLES = np.arange(WAYS) * 2 * np.pi / WAYS
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)
_ACROSS = np.linspace(-1, 1, SIDE // CELL)
# An oval with a soft rim, since all who sit in one chair have one background.
_OVAL = (3 * (1 - np.hypot(_ACROSS, _ACROSS[:, None] / 1.15))).clip(0, 1)[..., None]


def look_of(photo: Pyramid, points: Floats, mean: Floats, mirrored: bool = False) -> Floats:
    """A unit vector: which way the edges run in each cell of the head, laid on the mean shape.

    Colour and shading are left out. Under one lamp they are much the same for everyone.
    """
    size = radius(mean)
    corner = mean.mean(axis=0) - size * np.array([REACH, REACH + RAISED])
    to_mean = Similarity(complex(2 * REACH * size / SIDE), complex(*corner))
    pixels = cut(photo, to_mean.then(Similarity.between(mean, points, None, mirrored)), SIDE)
    grey = np.log(pixels.reshape(SIDE, SIDE, -1).mean(axis=2, dtype=np.float32) + DARK)
    slopes = np.dstack(np.gradient(cv2.GaussianBlur(grey, (0, 0), 0.7)))
    steepness = np.linalg.norm(slopes, axis=2, keepdims=True) + 1e-6
    shares = np.square(np.square((slopes / steepness @ _DIRECTIONS).clip(0)))
    edges = shares * steepness / (steepness + steepness.mean())
    cells = cv2.GaussianBlur(edges, (0, 0), 1.5)[CELL // 2 :: CELL, CELL // 2 :: CELL]
    look = (_OVAL * (cells - cells.mean(axis=2, keepdims=True))).ravel()
    return np.asarray(look / (np.linalg.norm(look) + 1e-6))
