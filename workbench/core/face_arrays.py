"""Many faces as one array for each property, since an hour of video has too many for a loop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats, Mask
from workbench.core.labels import Face, Source, Status


@dataclass(frozen=True, eq=False)
class FaceArrays:
    points: Floats  # (k, n, 2)
    hidden: Mask  # (k, n)
    sources: NDArray[np.uint8]  # (k, n)
    pinned: Mask  # (k, n)
    approved: Mask  # (k,)
    confidence: Floats  # (k,); NaN where there is none
    tracks: Sequence[str]
    extras: Sequence[Mapping[str, str]]

    @staticmethod
    def of(faces: Sequence[Face]) -> "FaceArrays":
        return FaceArrays(
            np.array([face.points for face in faces]),
            np.array([face.hidden for face in faces]),
            np.array([face.sources for face in faces]),
            np.array([face.pinned for face in faces]),
            np.array([face.status is Status.APPROVED for face in faces]),
            np.array([face.confidence for face in faces], float),
            [face.track for face in faces],
            [face.extras for face in faces],
        )

    @property
    def corrected(self) -> Mask:
        return np.asarray((self.sources == int(Source.PERSON)).any(axis=1))

    @property
    def checked(self) -> Mask:
        """Approved, or placed wholly by people and imports."""
        placed = ~np.isnan(self.points[..., 0])
        by_model = ((self.sources == int(Source.MODEL)) & placed).any(axis=1)
        return np.asarray(placed.any(axis=1) & (self.approved | ~by_model))
