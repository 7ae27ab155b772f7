"""What a head looks like, to know it again after an absence, a crossing or a cut."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from workbench.core.arrays import Floats
from workbench.core.fitting.fit import Fit
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, lengths, radius
from workbench.video.flow import cut

SIDE, CELL, WAYS = 64, 4, 8  # pixels of the picture and of a cell; and directions of an edge
REACH, RAISED = 2.0, 0.4  # radii: hair and ears tell people apart better than a face alone
DARK = 20  # grey levels, below which a ratio of two is mostly noise
# Of a dissolve: the share of detail that is left halfway, the likeness of its ends, and the radii
# that its points move from one head to the next.
FADED, UNLIKE, SLOW = 0.87, 0.87, 0.12

_ANGLES = np.arange(WAYS) * 2 * np.pi / WAYS
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)
_ACROSS = np.linspace(-1, 1, SIDE // CELL)
# An oval with a soft rim, since all who sit in one chair have one background.
_OVAL = (3 * (1 - np.hypot(_ACROSS, _ACROSS[:, None] / 1.15))).clip(0, 1)[..., None]
_FACE = np.hypot(*(np.indices((SIDE, SIDE)) - (SIDE - 1) / 2)) < 0.38 * SIDE


class Head:
    """A small picture of it, laid on the mean shape."""

    def __init__(self, photo: Pyramid, fit: Fit, mean: Floats) -> None:
        size = radius(mean)
        corner = mean.mean(axis=0) - size * np.array([REACH, REACH + RAISED])
        to_mean = Similarity(complex(2 * REACH * size / SIDE), complex(*corner))
        to_image = to_mean.then(Similarity.between(mean, fit.points, None, fit.mirrored))
        pixels = cut(photo, to_image, SIDE).reshape(SIDE, SIDE, -1)
        self._grey = np.log(pixels.mean(axis=2, dtype=np.float32) + DARK)
        self.points = fit.points

    @cached_property
    def look(self) -> Floats:
        """A unit vector: which way the edges run in each cell.

        Colour and shading are left out. Under one lamp they are much the same for everyone.
        """
        slopes = np.dstack(np.gradient(cv2.GaussianBlur(self._grey, (0, 0), 0.7)))
        steepness = np.linalg.norm(slopes, axis=2, keepdims=True) + 1e-6
        shares = np.square(np.square((slopes / steepness @ _DIRECTIONS).clip(0)))
        edges = shares * steepness / (steepness + steepness.mean())
        cells = cv2.GaussianBlur(edges, (0, 0), 1.5)[CELL // 2 :: CELL, CELL // 2 :: CELL]
        look = (_OVAL * (cells - cells.mean(axis=2, keepdims=True))).ravel()
        return np.asarray(look / (np.linalg.norm(look) + 1e-6))

    @cached_property
    def detail(self) -> float:
        fine, coarse = (cv2.GaussianBlur(self._grey, (0, 0), width) for width in (0.6, 2))
        return float(np.linalg.norm((fine - coarse)[_FACE]))


def is_dissolve(heads: Sequence[Head]) -> bool:
    """Whether the first fades into another, the last, though each is like its neighbour.

    Halfway, the two pictures' details cancel. Blur dims them too, but comes of quick motion.
    """
    first, middle, last = heads[0], heads[len(heads) // 2], heads[-1]
    if middle.detail**2 >= FADED**2 * first.detail * last.detail:
        return False
    points = np.array([head.points for head in heads])
    is_slow = lengths(np.diff(points, axis=0)).mean(axis=1).max() < SLOW * radius(middle.points)
    return bool(is_slow and first.look @ last.look < UNLIKE)
