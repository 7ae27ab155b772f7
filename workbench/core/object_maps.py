"""Another network's maps of one object: where they put it, and how they look on a common grid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.core.arrays import Array, Floats, Mask
from workbench.core.cache import Cache
from workbench.core.shape.geometry import Similarity, lengths, radius, to_complex

# The square on which they are fused: its side in the object's longer side, and its most cells.
REACH, FEWEST_CELLS, MOST_CELLS = 1.7, 8, 64
# Of a map's peak. No place is less likely, so that a vote can overrule even a map's only peak.
BACKGROUND = np.float32(1e-5)
MOST_MISFIT = 0.4  # radii: peaks that usually lie further from a shape are not all of its object
TRIED_PAIRS = 120
NEAR = 0.15  # radii: a peak so far from the mean shape counts half in placing it


@dataclass(frozen=True, eq=False)
class Cells:
    """The few cells of a map that stand out from its background."""

    places: Array  # (m, 2) of (column, row)
    masses: Floats  # (m,), the largest 1

    @staticmethod
    def above(values: Floats, floor: float) -> "Cells":
        rows, columns = np.nonzero(values > floor)
        masses = values[rows, columns] - floor
        places = np.stack([columns, rows], axis=1, dtype=np.int32)
        return Cells(places, masses / masses.max(initial=0))

    @staticmethod
    def none() -> "Cells":
        return Cells(np.empty((0, 2), np.int32), np.empty(0, np.float32))


@dataclass(frozen=True, eq=False)
class ObjectMaps:
    cells: tuple[Cells, ...]  # by point
    peak_cells: Floats  # (n, 2) of (column, row)
    to_image: Floats  # (n, 2, 3)

    @cached_property
    def peaks(self) -> Floats:
        """(n, 2) in the image, as such a network is usually read; NaN for a flat map."""
        turned = np.vecdot(self.to_image[:, :, :2], self.peak_cells[:, None])
        return np.asarray(turned + self.to_image[:, :, 2])

    @cached_property
    def has_peak(self) -> Mask:
        return np.array([len(each.masses) > 0 for each in self.cells])

    def laid_over(self, shape: Floats, mirrored: bool) -> Floats | None:
        """The (n, 2) shape on the peaks, of which nearly half may be false; None with too few."""
        if self.has_peak.sum() < 2:
            return None
        return self._laid.obtain((shape.tobytes(), mirrored), lambda: self._lay(shape, mirrored))

    def show_mirror_image(self, shape: Floats) -> bool:
        plain, flipped = (self.laid_over(shape, way) for way in (False, True))
        if plain is None or flipped is None or self.has_peak.sum() < 3:
            return False
        return self.misfit(flipped) < self.misfit(plain) / 2

    def distance_to(self, points: Floats) -> float:
        """How far the peaks usually lie from (n, 2) points, of which some may be missing."""
        apart = lengths(points - self.peaks)[self.has_peak & ~np.isnan(points[:, 0])]
        return float(np.median(apart)) if len(apart) else np.inf

    def misfit(self, shape: Floats) -> float:
        """The same in the radius of a whole shape."""
        return self.distance_to(shape) / max(radius(shape), 1e-6)

    @cached_property
    def _laid(self) -> Cache[tuple[bytes, bool], Floats]:
        return Cache(4)

    def _lay(self, shape: Floats, mirrored: bool) -> Floats:
        own, peaks = shape[self.has_peak], self.peaks[self.has_peak]
        first, by = np.random.default_rng(0).integers([0, 1], len(own), (TRIED_PAIRS, 2)).T
        pairs = np.stack([first, (first + by) % len(own)], axis=1)
        poses = Similarity.between(own[pairs], peaks[pairs], None, mirrored)
        # A pair always fits itself, so the misfit is that of one more than half of the rest.
        misfits = np.sort(lengths(poses(own) - peaks))[:, min(len(own) // 2 + 1, len(own) - 1)]
        pose = poses[int(misfits.argmin())]
        for _ in range(4):
            apart = lengths(pose(own) - peaks) / (NEAR * radius(shape) * pose.scale + 1e-6)
            pose = Similarity.between(own, peaks, 1 / (1 + apart**2), mirrored)
        return pose(shape)

    def on_one_square(self, around: Floats) -> tuple[Floats, Similarity]:
        """(n, side, side) logs around (n, 2) points, and their place. Every peak keeps its mean.

        Each map's highest cell is at 0, but for those that show nothing there.
        """
        sides = to_complex(self.to_image[:, :, :2].mT)
        coarsest, reach = abs(sides).max(axis=1).argmax(), REACH * np.ptp(around, axis=0).max()
        # On the coarsest map's own grid, so that its cells are not smeared.
        cell, across = abs(sides[coarsest]).max(), sides[coarsest, 0]
        origin = complex(*self.to_image[coarsest, :, 2])
        step = cell * max(np.ceil(reach / MOST_CELLS / cell), 1) * across / abs(across)
        side = int(np.clip(np.ceil(reach / abs(step)), FEWEST_CELLS, MOST_CELLS))
        middle = complex(*(around.min(axis=0) + around.max(axis=0)) / 2)
        corner = np.round((middle - origin) / step - (side - 1) / 2 * (1 + 1j))
        to_image = Similarity(complex(step), complex(origin + step * corner))
        to_square = to_image.inverse
        sums = np.array(
            [
                _shared_out(
                    to_square(each.places @ place[:, :2].T + place[:, 2]), each.masses, side
                )
                for each, place in zip(self.cells, self.to_image, strict=True)
            ]
        )
        heights = sums.max(axis=(1, 2), keepdims=True).clip(BACKGROUND)
        return np.log((sums / heights).clip(BACKGROUND)), to_image


def _shared_out(places: Floats, masses: Floats, side: int) -> Floats:
    """(side, side): each mass at its (column, row) is shared among the four cells around it."""
    inside = ((places > -1) & (places < side)).all(axis=1)
    (x, y), (right, below) = (each.T for each in np.divmod(places[inside] + 1, 1))
    wide = side + 3
    cells = (y * wide + x).astype(np.intp) + np.array([[0], [1], [wide], [wide + 1]])
    shares = np.array([1 - below, below])[:, None] * np.array([1 - right, right]) * masses[inside]
    sums = np.bincount(cells.ravel(), shares.ravel(), wide * wide)
    return np.asarray(sums, np.float32).reshape(wide, wide)[1 : side + 1, 1 : side + 1]
