"""Warping and blending faces in one frame. Pictures are float32 RGB until they are finished."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from workbench.core.arrays import Floats
from workbench.core.shape.geometry import Similarity, lengths
from workbench.core.shape.warp import ThinPlate
from workbench.io.pictures import Colour, Reduced, pixel_grid

# The spline is read at nodes, at least so many pixels apart and at most so many to a side.
NODE_STEP, MOST_NODES = 4, 220
SMOOTHING, UNFOLDINGS = 2e-4, 8
EDGE_RAMP = 0.06  # of the picture: over this a photo's weight fades toward its edge
TEXTURE_BANDS = (0.8, 1.6, 3.2)  # Gaussians' widths, in pixels of a picture 600 wide
MOST_TEXTURE_GAIN = 6.0
LUMA = np.array([0.299, 0.587, 0.114], np.float32)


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

    def __init__(self, shape: Floats, size: tuple[int, int], fill: Colour | None = None) -> None:
        self.shape, self.size, self._fill = shape, size, fill
        self._used = ~np.isnan(shape[:, 0])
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

    def _places(self, source: PlacedPhoto) -> tuple[Floats, Floats]:
        x, y = pixel_grid(*self.size)
        if np.nanmax(np.abs(source.points - self.shape)) > 1e-6:
            fine = cv2.resize(
                self.shifts(source.points),
                None,
                fx=self._step,
                fy=self._step,
                interpolation=cv2.INTER_CUBIC,
            )
            x, y = x + fine[: len(y), : len(x), 0], y + fine[: len(y), : len(x), 1]
        return source.to_picture.inverse.move(x, y)

    def __call__(self, source: PlacedPhoto) -> Floats:
        return source.read().sampled(*self._places(source), self._fill).astype(np.float32)

    def average(
        self,
        sources: Iterable[PlacedPhoto],
        texture: bool = False,
        each: Callable[[], None] = lambda: None,
    ) -> Floats:
        """One photo is in memory at a time. Each counts only where it reaches, so no edge shows."""
        total, weights = (
            np.zeros((*self.size[::-1], 3), np.float32),
            np.zeros(self.size[::-1], np.float32),
        )
        strengths = np.zeros((len(TEXTURE_BANDS) * texture, *weights.shape), np.float32)
        for source in sources:
            photo, (x, y) = source.read(), self._places(source)
            picture = photo.sampled(x, y, self._fill).astype(np.float32)
            inside = np.minimum(
                np.minimum(x, photo.size[0] - 1 - x), np.minimum(y, photo.size[1] - 1 - y)
            )
            ramp = (inside * (source.to_picture.scale / (EDGE_RAMP * max(self.size)))).clip(0, 1)
            weight = ramp * ramp + np.float32(0.01)
            cv2.accumulateProduct(picture, cv2.merge([weight] * 3), total)
            weights += weight
            if texture:
                strengths += weight * np.abs(self._bands(picture @ LUMA))
            each()
        mean = total / weights[..., None]
        return self._textured(mean, strengths / weights) if texture else mean

    def _widths(self) -> Sequence[float]:
        return [width * max(self.size[0] / 600, 1) for width in TEXTURE_BANDS]

    def _bands(self, grey: Floats) -> Floats:
        blurred = [grey, *(cv2.GaussianBlur(grey, (0, 0), width) for width in self._widths())]
        return -np.diff(blurred, axis=0)

    def _textured(self, mean: Floats, strengths: Floats) -> Floats:
        """Each band of detail is made as strong, locally, as it is in the faces on average."""
        for band, wanted, width in zip(
            self._bands(mean @ LUMA), strengths, self._widths(), strict=True
        ):
            has, wanted = (
                cv2.GaussianBlur(each, (0, 0), 2.5 * width) for each in (np.abs(band), wanted)
            )
            mean = (
                mean + (band * ((wanted / (has + 1e-3)).clip(1, MOST_TEXTURE_GAIN) - 1))[..., None]
            )
        return mean
