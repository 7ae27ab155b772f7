"""The image's own motion around a face, from one frame to another."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbench.core.arrays import Floats, Image, Ints
from workbench.core.pyramid import Pyramid
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import Similarity, lengths, radius
from workbench.core.shape.shape_model import ShapeModel

STILL = Similarity(1 + 0j, 0j)
# A patch's side, and the radius of the points in it. So any face takes the same time.
SIDE, RADIUS = 208, 44.0
MIDDLE = slice(SIDE // 2 - int(RADIUS), SIDE // 2 + int(RADIUS), 3)
WIDE_WINDOW, WINDOW = (15, 15), (11, 11)
FARTHEST = 10.0  # that a point moves by itself, in a patch's pixels
# The squared slope, in contrasts a pixel, below which a window does not tell its motion.
FLAT = 4e-4
# The vote's standard deviation in radii: where nothing has changed, and for each unit of change.
SURE_VOTE, VOTE_BY_CHANGE = 0.025, 0.3
# The same for a window's motion; and the deviations of a shape's modes between two frames.
FLOW_NOISE, NOISE_BY_CHANGE, DEFORMATION = 0.004, 0.08, 0.3
WHOLE_STEP = 0.1  # radii: motion that the shape does not explain counts as change, and this in full
# In a patch's pixels: the side of a point's surroundings, most of an eye; and how far they may
# have shifted against the face.
SURROUNDINGS, PLAY = 17, 2
FAINT = 0.2  # contrasts: surroundings that vary less show mostly noise


def cut(photo: Pyramid, to_image: Similarity, side: int) -> Image:
    """A square picture whose pixels lie at `to_image`."""
    level = photo.level_for(to_image.scale)
    shrink = 0.5**level
    matrix = to_image.then(Similarity(complex(shrink), (shrink - 1) / 2 * (1 + 1j))).matrix
    flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    return np.asarray(
        cv2.warpAffine(photo.level(level), matrix, (side, side), None, flags, border), np.uint8
    )


def _grey(photo: Pyramid, to_image: Similarity) -> Image:
    pixels = cut(photo, to_image, SIDE)
    return (
        pixels
        if pixels.ndim == 2
        else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
    )


def _flow(
    before: Image, after: Image, places: Floats, window: tuple[int, int], levels: int
) -> tuple[Floats, Floats]:
    """Lucas and Kanade's: the (n, 2) new places, and the grey levels that still differ there."""
    start = places.astype(np.float32)
    end, found, errors = cv2.calcOpticalFlowPyrLK(
        before, after, start, start.copy(), None, None, window, levels
    )
    return np.asarray(end, float), np.where(found[:, 0], errors[:, 0], np.inf)


@dataclass(frozen=True, eq=False)
class Motion:
    points: Floats  # (n, 2) in the image
    change: Floats  # (n,) around each, unexplained by motion; 0 to 1, of the face's contrast
    rigid: Floats  # (n, 2): where the face as a whole takes them
    freedom: Floats  # (n, 2, 2): how far the image tells each one's own motion, from 0 to 1

    def plausible(self, shape: ShapeModel, mirrored: bool) -> "Motion":
        """Only so far as such shapes deform: one window may follow a collar, or a pupil."""
        turn = Similarity.between(shape.mean, self.rigid, None, mirrored).matrix[:, :2]
        basis = turn @ shape.basis().reshape(len(self.points), 2, -1)
        size, steps = radius(self.rigid), self.points - self.rigid
        noise = size * (FLOW_NOISE + NOISE_BY_CHANGE * self.change)
        weighted = (self.freedom @ basis / noise[:, None, None] ** 2).reshape(-1, basis.shape[2])
        normal = (
            weighted.T @ basis.reshape(weighted.shape) + np.eye(basis.shape[2]) / DEFORMATION**2
        )
        points = self.rigid + basis @ np.linalg.solve(normal, weighted.T @ steps.ravel())
        change = np.maximum(self.change, lengths(self.points - points) / (WHOLE_STEP * size))
        return Motion(points, change.clip(0, 1), self.rigid, self.freedom)

    @property
    def vote(self) -> Estimate:
        deviations = radius(self.points) * (SURE_VOTE + VOTE_BY_CHANGE * self.change)
        return Estimate(self.points, deviations[:, None, None] ** 2 * np.eye(2))


@dataclass(frozen=True, eq=False)
class Patch:
    """A face as one frame shows it."""

    pixels: Image
    to_image: Similarity
    points: Floats  # (n, 2) in the image, none missing

    @staticmethod
    def of(photo: Pyramid, points: Floats) -> "Patch":
        scale = max(radius(points), 2.0) / RADIUS
        to_image = Similarity(complex(scale), complex(*points.mean(axis=0) - scale * SIDE / 2))
        return Patch(_grey(photo, to_image), to_image, points)

    @cached_property
    def _places(self) -> Floats:
        return self.to_image.inverse(self.points)

    @cached_property
    def _cells(self) -> tuple[Ints, Ints]:
        columns, rows = np.rint(self._places).clip(0, SIDE - 1).astype(int).T
        return rows, columns

    @cached_property
    def _contrast(self) -> float:
        return float(self.pixels[MIDDLE, MIDDLE].std()) + 3

    def _relit(self, photo: Pyramid, to_image: Similarity) -> Image:
        """Another frame's patch, as bright as this one: a camera's exposure is no motion."""
        pixels = _grey(photo, to_image)
        gain = np.median((self.pixels[MIDDLE, MIDDLE] + 1.0) / (pixels[MIDDLE, MIDDLE] + 1.0))
        return np.asarray(cv2.convertScaleAbs(pixels, alpha=float(gain)), np.uint8)

    @cached_property
    def _freedom(self) -> Floats:
        """(n, 2, 2): along an edge or on plain skin a point goes with the face, not with noise."""
        slopes = np.dstack(cv2.spatialGradient(self.pixels)) / np.float32(8 * self._contrast)
        products = (slopes[..., :, None] * slopes[..., None, :]).reshape(SIDE, SIDE, 4)
        tensors = cv2.blur(products, WINDOW)[self._cells].reshape(-1, 2, 2)
        return np.asarray(np.linalg.solve(tensors + FLAT * np.eye(2), tensors))

    def rigid_motion(self, photo: Pyramid, guess: Similarity = STILL) -> Similarity:
        """Of the face as a whole, to another frame; from image to image."""
        places = np.vstack([self._places, (self._places + SIDE / 2) / 2])
        places = places[:: len(places) // 48 + 1]
        to_image = self.to_image.then(guess)
        moved, errors = _flow(self.pixels, self._relit(photo, to_image), places, WIDE_WINDOW, 3)
        if (found := errors < self._contrast).sum() < 3:
            return guess
        _, agree = cv2.estimateAffinePartial2D(places[found], moved[found], None, cv2.RANSAC, 2.0)
        if agree is None or agree.sum() < 3:
            return guess
        move = Similarity.between(places[found], moved[found], agree[:, 0].astype(float))
        return self.to_image.inverse.then(move).then(to_image) if 0.7 < move.scale < 1.4 else guess

    def motion(self, photo: Pyramid, rigid: Similarity) -> Motion:
        """Of each point, after the face's own."""
        to_image = self.to_image.then(rigid)
        pixels = self._relit(photo, to_image)
        moved, errors = _flow(self.pixels, pixels, self._places, WINDOW, 1)
        steps = (self._freedom @ (moved - self._places)[..., None])[..., 0]
        # Flow runs off along a straight edge, and finds nothing on plain skin. Such a point goes
        # with the face, and is judged by what differs there.
        if (is_lost := np.isinf(errors) | (lengths(steps) > FARTHEST)).any():
            differences = cv2.blur(cv2.absdiff(self.pixels, pixels), WINDOW)[self._cells]
            steps[is_lost], errors[is_lost] = 0, differences[is_lost]
        change = (errors / self._contrast).clip(0, 1)
        return Motion(to_image(self._places + steps), change, rigid(self.points), self._freedom)

    def unlikeness(self, photo: Pyramid, rigid: Similarity) -> Floats:
        """(n,) of each point's surroundings in another frame: 0 the same, 1 unrelated.

        Flow cannot tell this. A lower lid stays where it is while the eye above it opens.
        """
        own = self._around(self.pixels, SURROUNDINGS)[:, None, None]
        wider = self._around(self._relit(photo, self.to_image.then(rigid)), SURROUNDINGS + 2 * PLAY)
        other = sliding_window_view(wider, (SURROUNDINGS, SURROUNDINGS), (1, 2))
        both = own.var(axis=(3, 4)) + other.var(axis=(3, 4)) + (FAINT * self._contrast) ** 2
        return np.asarray(((own - other).var(axis=(3, 4)) / both).min(axis=(1, 2)), float)

    def _around(self, pixels: Image, side: int) -> Floats:
        """(n, side, side), smoothed."""
        smooth = cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), 1)
        return np.array([cv2.getRectSubPix(smooth, (side, side), at) for at in self._places])


def previous_vote(before: Pyramid, points: Floats, photo: Pyramid) -> Estimate:
    """Where points of the frame before lie in this one."""
    patch = Patch.of(before, points)
    return patch.motion(photo, patch.rigid_motion(photo)).vote
