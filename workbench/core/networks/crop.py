"""The square of a photo that a face network reads, and how its points give that square."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.shape.geometry import Similarity, to_complex
from workbench.core.stored import stored


@stored("face_crop")
@dataclass(frozen=True)
class FaceCrop:
    """A crop is upright with the face, and as large in profile, where the eyes coincide."""

    left_eye: tuple[int, ...] = tuple(range(36, 42))
    right_eye: tuple[int, ...] = tuple(range(42, 48))
    mouth: tuple[int, ...] = tuple(range(48, 60))
    reach: float = 0.68  # half its side, in the longer side of the points' box

    def eyes(self, points: Floats) -> Floats:
        """(2, 2), of (n, 2) points."""
        return np.array([points[list(eye)].mean(axis=0) for eye in (self.left_eye, self.right_eye)])

    def around(self, points: Floats) -> Similarity:
        """From the square between -1 and 1 to the crop of (..., n, 2) points."""
        places = to_complex(points)
        left, right, mouth = (
            places[..., list(group)].mean(axis=-1, keepdims=True)
            for group in (self.left_eye, self.right_eye, self.mouth)
        )
        turn = np.exp(1j * np.angle(right - left - 1j * (mouth - (left + right) / 2)))
        level = places / turn
        low, high = (
            end(level.real, axis=-1, keepdims=True) + 1j * end(level.imag, axis=-1, keepdims=True)
            for end in (np.min, np.max)
        )
        side = np.maximum((high - low).real, (high - low).imag).clip(1e-3)
        crop = Similarity(self.reach * side * turn, (low + high) / 2 * turn)
        return Similarity(crop.factor.item(), crop.shift.item()) if points.ndim == 2 else crop
