"""Similarity transforms, Procrustes alignment and directions along contours."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.core.arrays import Array, Floats, Ints, Mask
from workbench.core.scheme import Scheme

SAME_OBJECT = 1.5  # standard deviations of the points


def to_complex(points: Floats) -> Array:
    """(..., 2) to (...); a view of the points where that is possible."""
    return np.ascontiguousarray(points, np.float64).view(np.complex128)[..., 0]


def to_pairs(numbers: Array) -> Floats:
    return np.asarray(numbers, np.complex128, order="C")[..., None].view(np.float64)


def lengths(vectors: Floats) -> Floats:
    """(..., 2) to (...)."""
    return np.asarray(np.hypot(vectors[..., 0], vectors[..., 1]))


def radius(points: Floats) -> float:
    """The root mean square distance of (n, 2) points from their centre."""
    return float(np.sqrt(points.var(axis=0).sum()))


@dataclass(frozen=True)
class Similarity:
    """z -> factor * z + shift, with the point (x, y) taken as the number x + iy.

    Both are numbers; or (k, 1) arrays, for k transforms of (k, n, 2) points.
    """

    factor: Any
    shift: Any
    mirrored: bool = False  # z is conjugated first

    @staticmethod
    def between(
        source: Floats, target: Floats, weights: Floats | None = None, mirrored: bool = False
    ) -> "Similarity":
        """The least-squares transform from source to target points, both (..., n, 2)."""
        start, end = _conjugated(to_complex(source), mirrored), to_complex(target)
        share = np.ones(start.shape[-1]) if weights is None else weights
        share = share / np.maximum(share.sum(axis=-1, keepdims=True), 1e-300)
        start_centre, end_centre = (np.vecdot(share, each)[..., None] for each in (start, end))
        weighted = share * (start - start_centre)
        size = np.maximum(np.vecdot(weighted, start - start_centre).real, 1e-18)
        factor = (np.vecdot(weighted, end - end_centre) / size)[..., None]
        shift = end_centre - factor * start_centre
        if shift.ndim == 1:
            factor, shift = factor.item(), shift.item()
        return Similarity(factor, shift, mirrored)

    def __getitem__(self, row: int) -> "Similarity":
        return Similarity(self.factor[row].item(), self.shift[row].item(), self.mirrored)

    def __call__(self, points: Floats) -> Floats:
        return to_pairs(self.factor * _conjugated(to_complex(points), self.mirrored) + self.shift)

    def then(self, other: "Similarity") -> "Similarity":
        factor, shift = (_conjugated(each, other.mirrored) for each in (self.factor, self.shift))
        mirrored = self.mirrored != other.mirrored
        return Similarity(other.factor * factor, other.factor * shift + other.shift, mirrored)

    def move(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The same for separate coordinates, which may be a row and a column of a grid."""
        cos, sin, y = self.factor.real, self.factor.imag, -y if self.mirrored else y
        return cos * x + (self.shift.real - sin * y), sin * x + (self.shift.imag + cos * y)

    @property
    def scale(self) -> float:
        return float(abs(self.factor))

    @property
    def inverse(self) -> "Similarity":
        factor, shift = (_conjugated(each, self.mirrored) for each in (self.factor, self.shift))
        return Similarity(1 / factor, -shift / factor, self.mirrored)

    @property
    def matrix(self) -> Floats:
        """(2, 3), takes (x, y, 1) to the moved (x, y)."""
        cos, sin, down = self.factor.real, self.factor.imag, -1 if self.mirrored else 1
        return np.array([[cos, -sin * down, self.shift.real], [sin, cos * down, self.shift.imag]])


def _conjugated(numbers: Any, mirrored: bool) -> Any:
    return numbers.conjugate() if mirrored else numbers


def is_mirror_image(points: Floats, shape: Floats) -> Mask:
    """Whether (..., n, 2) points, some perhaps missing, fit the shape far better in a mirror."""
    known = ~np.isnan(points[..., 0])
    points, weights = np.nan_to_num(points), known.astype(float)
    plain, flipped = (
        np.vecdot(weights, lengths(Similarity.between(shape, points, weights, way)(shape) - points))
        for way in (False, True)
    )
    return np.asarray((flipped < plain / 2) & (known.sum(axis=-1) > 2))


def lie_on_other_side(shapes: Floats) -> Mask:
    """(k,) those of (k, n, 2) shapes that are mirror images of most."""
    known = ~np.isnan(shapes[..., 0])
    fullest = known.sum(axis=1).argmax()
    others = is_mirror_image(shapes[:, known[fullest]], shapes[fullest, known[fullest]])
    return ~others if others.mean() > 0.5 else others


def snapped(anchors: Floats, place: float, size: float, turn: float) -> Floats:
    """Nearby anchors on a grid, so that they can share what is read there.

    Its steps are of the place in anchor distances, of the size's logarithm, and in radians.
    """
    left, right = to_complex(anchors)
    logarithm = np.log(right - left)
    # Whole numbers, so that -0.0 and 0.0 make one key.
    span = np.exp(size * round(logarithm.real / size) + 1j * turn * round(logarithm.imag / turn))
    middle = (left + right) / 2 / (cell := place * abs(span))
    middle = cell * complex(round(middle.real), round(middle.imag))
    return to_pairs(middle + span * np.array([-0.5, 0.5]))


def procrustes(shapes: Floats, rounds: int = 4) -> tuple[Floats, Floats]:
    """Align (k, n, 2) shapes to their mean, which keeps the place and size of the plain mean.

    Returns the mean and the aligned shapes, projected into the mean's tangent space.
    """
    centred = shapes - shapes.mean(axis=1, keepdims=True)
    mean, centre = centred.mean(axis=0), shapes.mean(axis=(0, 1))
    for _ in range(rounds):
        aligned = Similarity.between(mean, centred).inverse(centred)
        mean = aligned.mean(axis=0)
    return mean + centre, aligned + centre


def carried(points: Floats, source: Floats, target: Floats) -> Floats:
    """`points` under the similarity that takes `source` closest to `target`."""
    return Similarity.between(source, target)(points)


def completed(points: Floats, shape: Floats) -> Floats:
    """(n, 2) points, with the shape, laid over the others, in place of those that are missing."""
    known = np.asarray(~np.isnan(points).any(axis=1))
    if not 2 <= known.sum() < len(known):
        return points
    return np.where(known[:, None], points, carried(shape, shape[known], points[known]))


def arc_lengths(line: Floats) -> Floats:
    """(n,) how far along an (n, 2) polyline each of its corners lies."""
    return np.append(0, np.cumsum(lengths(np.diff(line, axis=0))))


def resampled(line: Floats, count: int) -> Floats:
    """(count, 2) points evenly spaced along an (n, 2) polyline, from end to end."""
    along = arc_lengths(line)
    stops = np.linspace(0, along[-1], count)
    return np.column_stack([np.interp(stops, along, line[:, axis]) for axis in (0, 1)])


# (4, 4): the weights of four points in a row, at four places between the middle two.
_SPLINE = (np.arange(4)[:, None] / 4) ** np.arange(4) @ np.array(
    [[0, 1, 0, 0], [-0.5, 0, 0.5, 0], [1, -2.5, 2, -0.5], [-0.5, 1.5, -1.5, 0.5]]
)


def smooth_curve(points: Floats, closed: bool) -> Floats:
    """A Catmull-Rom spline through `points` (n, 2); a closed one ends where it begins."""
    count = len(points)
    padded = points[[-2 if closed else 0, *range(count), 1 if closed else -1]]
    spans = padded[np.arange(count - 1)[:, None] + np.arange(4)]
    return np.concatenate([(_SPLINE @ spans).reshape(-1, 2), points[-1:]])


def contour_neighbours(scheme: Scheme) -> Ints:
    """(n, 2): the points before and after each point on its first contour, or the point itself."""
    neighbours = np.repeat(np.arange(scheme.size)[:, None], 2, axis=1)
    for contour in scheme.contours.values():
        for before, after in pairwise(contour):
            if neighbours[before, 1] == before and neighbours[before, 0] != after:
                neighbours[before, 1] = after
            if neighbours[after, 0] == after and neighbours[after, 1] != before:
                neighbours[after, 0] = before
    return neighbours


def normals(points: Floats, neighbours: Ints) -> Floats:
    """(k, 2) unit vectors across the line that joins each of k pairs of neighbours.

    A point with no neighbours looks away from the centre of the shape.
    """
    numbers = to_complex(points)
    across = 1j * (numbers[neighbours[:, 1]] - numbers[neighbours[:, 0]])
    alone = neighbours[:, 0] == neighbours[:, 1]
    across = np.where(alone, numbers[neighbours[:, 0]] - numbers.mean(), across)
    return to_pairs(np.exp(1j * np.angle(across)))


def grid_transforms(origins: Floats, step: float) -> Floats:
    """(k, 2, 3) transforms of upright grids whose first samples lie at (k, 2) origins."""
    transforms = np.zeros((len(origins), 2, 3))
    transforms[:, 0, 0] = transforms[:, 1, 1] = step
    transforms[:, :, 2] = origins
    return transforms


def peak_cells(values: Floats) -> Floats:
    """(k, 2) of (column, row) for (k, rows, columns) maps, by a parabola through the top cell."""
    count, rows, columns = values.shape
    row, column = np.divmod(values.reshape(count, -1).argmax(axis=1), columns)
    each, around = np.arange(count)[:, None], np.array([-1, 0, 1])
    across = values[each, row[:, None], (column[:, None] + around).clip(0, columns - 1)]
    down = values[each, (row[:, None] + around).clip(0, rows - 1), column[:, None]]
    cells = [column + _vertex(across) * (column % max(columns - 1, 1) > 0)]
    cells.append(row + _vertex(down) * (row % max(rows - 1, 1) > 0))
    return np.stack(cells, axis=1)


def _vertex(triples: Floats) -> Floats:
    before, top, after = triples.T
    bend = 2 * top - before - after
    return np.asarray((after - before) / np.where(bend > 0, 2 * bend, np.inf))


def is_same_object(one: Floats, other: Floats) -> bool:
    """Whether the centre of either set of points lies among the other's, however it is turned."""
    apart = one.mean(axis=0) - other.mean(axis=0)
    spreads = (
        np.cov(each.T, bias=True) + (0.15 * radius(each) + 1e-6) ** 2 * np.eye(2)
        for each in (one, other)
    )
    return any(apart @ np.linalg.solve(spread, apart) < SAME_OBJECT**2 for spread in spreads)
