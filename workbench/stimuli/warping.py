"""Warping and blending faces in one frame. Pictures are float32 RGB until they are finished."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain

import cv2
import numpy as np

from workbench.core.arrays import Floats
from workbench.core.shape.geometry import Similarity, lengths
from workbench.core.shape.warp import ThinPlate
from workbench.io.pictures import Colour, Reduced, pixel_grid
from workbench.stimuli.mouth import SEAM, Lips, Mouth, MouthWarp
from workbench.stimuli.texture import detail_of, with_detail

# The spline is read at nodes, at least so many pixels apart and at most so many to a side.
NODE_STEP, MOST_NODES = 4, 220
SMOOTHING, UNFOLDINGS = 2e-4, 8
EDGE_RAMP = 0.06  # of the picture: over this a photo's weight fades toward its edge
FEW_OPEN = 0.05  # a smaller share of open mouths than this fills an opening only in part


@dataclass(frozen=True, eq=False)
class PlacedPhoto:
    read: Callable[[], Reduced]
    to_picture: Similarity
    points: Floats  # (n, 2) in the picture

    @staticmethod
    def of(picture: Callable[[], Floats], points: Floats) -> "PlacedPhoto":
        """A picture that was made here, and is made only once."""

        @cache
        def read() -> Reduced:
            pixels = to_bytes(picture())
            return Reduced(pixels, (pixels.shape[1], pixels.shape[0]), None)

        return PlacedPhoto(read, Similarity(1 + 0j, 0j), points)


def to_bytes(picture: Floats) -> np.typing.NDArray[np.uint8]:
    return (picture + 0.5).clip(0, 255).astype(np.uint8)


class SplineWarp:
    """Brings any face to one shape, by a thin-plate spline that holds the picture's rim still."""

    def __init__(
        self,
        shape: Floats,
        size: tuple[int, int],
        fill: Colour | None = None,
        lips: Lips | None = None,
    ) -> None:
        self.shape, self.size, self._fill = shape, size, fill
        self._used = ~np.isnan(shape[:, 0])
        self._lips, self._mouth = lips, None
        if (
            lips
            and (mouth := Mouth.of(lips, shape))
            and (own := MouthWarp(mouth, size)).opening.size
        ):
            self._mouth, self._used[lips.inner] = own, False
        self._step = max(NODE_STEP, -(-max(size) // MOST_NODES))
        self._counts = [-(-side // self._step) for side in size]

    @cached_property
    def _nodes(self) -> Floats:
        axes = ((np.arange(count) + 0.5) * self._step - 0.5 for count in self._counts)
        return np.stack(np.meshgrid(*axes), axis=-1).astype(np.float32)

    @cached_property
    def _controls(self) -> Floats:
        points = self.shape[self._used]
        low, high = np.minimum(points.min(axis=0), 0), np.maximum(points.max(axis=0), self.size)
        shares = np.linspace(-0.15, 1.15, 4)
        rim = [(x, y) for x in shares for y in shares if min(x, y) < 0 or max(x, y) > 1]
        return np.vstack([points, low + (high - low) * rim])

    @cached_property
    def _spline(self) -> ThinPlate:
        return ThinPlate(self._controls, self._nodes.reshape(-1, 2))

    def shifts(self, points: Floats) -> Floats:
        """At each node, the way to where a face with these points has that place.

        Points can cross between two faces, as an iris does a lid. The spline lets go of the points
        around a fold until there is none.
        """
        wanted, smoothing = np.zeros_like(self._controls), np.full(len(self._controls), SMOOTHING)
        wanted[: self._used.sum()] = (points - self.shape)[self._used]
        for _ in range(UNFOLDINGS):
            shifts = self._spline.through(wanted, smoothing).reshape(self._nodes.shape)
            across, down = (
                np.diff(shifts, axis=1)[1:] / self._step,
                np.diff(shifts, axis=0)[:, 1:] / self._step,
            )
            areas = (1 + across[..., 0]) * (1 + down[..., 1]) - across[..., 1] * down[..., 0]
            if not len(folds := self._nodes[1:, 1:][areas <= 0]):
                break
            apart = lengths(folds[:: len(folds) // 200 + 1, None] - self._controls)
            smoothing[np.unique(np.argsort(apart, axis=1)[:, :4])] *= 6
        return shifts

    def _places(self, points: Floats) -> tuple[Floats, Floats]:
        """For each pixel, where in the picture a face with these points has it."""
        x, y = pixel_grid(*self.size)
        if np.nanmax(np.abs(points - self.shape)) > 1e-6:
            fine = cv2.resize(
                self.shifts(points), None, None, self._step, self._step, cv2.INTER_CUBIC
            )
            x, y = x + fine[: len(y), : len(x), 0], y + fine[: len(y), : len(x), 1]
            if self._mouth and (mouth := self._mouth_of(points)):
                self._mouth.redirect(x, y, mouth)
        return x, y

    def _mouth_of(self, points: Floats) -> Mouth | None:
        return Mouth.of(self._lips, points) if self._lips else None

    def _fills(self, source: PlacedPhoto) -> float:
        mouth = self._mouth_of(source.points)
        return self._mouth.fills(mouth) if self._mouth and mouth else 1.0

    def _sampled(self, source: PlacedPhoto) -> tuple[Floats, Floats]:
        """The warped picture, and how far within the photo each of its pixels lies."""
        photo, (x, y) = source.read(), source.to_picture.inverse.move(*self._places(source.points))
        picture = photo.sampled(x, y, self._fill).astype(np.float32)
        if self._mouth and (mouth := self._mouth_of(source.points)):
            self._mouth.shade(picture, mouth)
        inside = np.minimum(
            np.minimum(x, photo.size[0] - 1 - x), np.minimum(y, photo.size[1] - 1 - y)
        )
        return picture, inside * source.to_picture.scale

    def __call__(self, source: PlacedPhoto) -> Floats:
        return self._sampled(source)[0]

    def carried(self, maps: Floats, points: Floats) -> Floats:
        """(k, rows, columns) maps of a face with these points, brought to this shape."""
        x, y = (np.ascontiguousarray(each) for each in np.broadcast_arrays(*self._places(points)))
        border = cv2.BORDER_REPLICATE
        return np.array([cv2.remap(each, x, y, cv2.INTER_LINEAR, None, border) for each in maps])

    def blend(
        self,
        parts: Iterable[tuple[PlacedPhoto, float]],
        change: Floats | float = 0.0,
        lenders: Iterable[PlacedPhoto] = (),
    ) -> Floats:
        """The faces in these shares, plus a (rows, columns, 3) change to all but the teeth.

        Where the mouth is open and theirs are shut, the first lender that can fills it.
        """
        picture = np.zeros((*self.size[::-1], 3), np.float32) + change
        if self._mouth:
            picture[self._mouth.box] *= 1 - self._mouth.near(2 * SEAM)
        inside, open_share = np.zeros(3, np.float32), 0.0
        for source, share in (part for part in parts if part[1]):
            warped, fills = self(source), max(share, 0) * self._fills(source)
            picture = picture + np.float32(share) * warped
            if self._mouth:
                inside, open_share = inside + fills * warped[self._mouth.box], open_share + fills
        self._fill_mouth(picture, inside, open_share, lenders)
        return picture

    def average(
        self,
        sources: Iterable[PlacedPhoto],
        textured: Floats | None = None,
        each: Callable[[], None] = lambda: None,
        retouched: Callable[[Floats], Floats] = lambda picture: picture,
    ) -> Floats:
        """One photo is in memory at a time. Each counts only where it reaches, so no edge shows.

        Where the (rows, columns) mask `textured` is 1, the average has as much detail as they do.
        """
        total = np.zeros((*self.size[::-1], 3), np.float32)
        weights = np.zeros(self.size[::-1], np.float32)
        detail, inside, fills = np.zeros_like(weights), np.zeros(3, np.float32), []
        for source in sources:
            picture, depth = self._sampled(source)
            picture = retouched(picture)
            ramp = (depth / (EDGE_RAMP * max(self.size))).clip(0, 1)
            weight = ramp * ramp + np.float32(0.01)
            cv2.accumulateProduct(picture, cv2.merge([weight] * 3), total)
            weights += weight
            fills.append(self._fills(source))
            if self._mouth:
                inside = inside + fills[-1] * picture[self._mouth.box]
            if textured is not None:
                detail = detail + weight * detail_of(picture)
            each()
        mean = total / weights[..., None]
        self._fill_mouth(mean, inside / len(fills), sum(fills) / len(fills))
        if textured is not None:
            mean += textured[..., None] * (with_detail(mean, detail / weights) - mean)
        return mean

    def _fill_mouth(
        self, picture: Floats, inside: Floats, share: float, lenders: Iterable[PlacedPhoto] = ()
    ) -> None:
        """`inside` sums the openings of the faces that have one, and `share` their weights."""
        if mouth := self._mouth:
            own = [(inside / share, min(share / FEW_OPEN, 1))] if share else []
            lent = ((self(each)[mouth.box], self._fills(each)) for each in lenders)
            mouth.fill(picture, chain(own, lent))
