"""Similarity transforms, Procrustes alignment and directions along contours."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.core.arrays import Array, Floats, Ints
from workbench.core.scheme import Scheme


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
    """z -> factor * z + shift, with the point (x, y) taken as the number x + iy."""

    factor: complex
    shift: complex

    @staticmethod
    def between(source: Floats, target: Floats, weights: Floats | None = None) -> "Similarity":
        """The least-squares transform from (n, 2) source points to (n, 2) target points."""
        start, end = to_complex(source), to_complex(target)
        share = np.full(len(start), 1 / len(start)) if weights is None else weights / weights.sum()
        start_centre, end_centre = share @ start, share @ end
        centred = start - start_centre
        size = max(float(share @ np.abs(centred) ** 2), 1e-18)
        factor = share @ (centred.conj() * (end - end_centre)) / size
        return Similarity(complex(factor), complex(end_centre - factor * start_centre))

    def __call__(self, points: Floats) -> Floats:
        return to_pairs(self.factor * to_complex(points) + self.shift)

    def move(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The same for separate coordinates, which may be a row and a column of a grid."""
        cos, sin = self.factor.real, self.factor.imag
        return cos * x + (self.shift.real - sin * y), sin * x + (self.shift.imag + cos * y)

    @property
    def scale(self) -> float:
        return abs(self.factor)

    @property
    def inverse(self) -> "Similarity":
        return Similarity(1 / self.factor, -self.shift / self.factor)

    @property
    def matrix(self) -> Floats:
        """(2, 3), takes (x, y, 1) to the moved (x, y)."""
        cos, sin = self.factor.real, self.factor.imag
        return np.array([[cos, -sin, self.shift.real], [sin, cos, self.shift.imag]])


def procrustes(shapes: Floats, rounds: int = 4) -> tuple[Floats, Floats]:
    """Align (k, n, 2) shapes to their mean, which keeps the place and size of the plain mean.

    Returns the mean and the aligned shapes, projected into the mean's tangent space.
    """
    plain = shapes.mean(axis=0)
    centred = to_complex(shapes - shapes.mean(axis=1, keepdims=True))
    mean = centred.mean(axis=0)
    for _ in range(rounds):
        aligned = centred * (np.vdot(mean, mean) / (centred @ mean.conj()))[:, None]
        mean = aligned.mean(axis=0)
    return to_pairs(mean) + plain.mean(axis=0), to_pairs(aligned) + plain.mean(axis=0)


def resampled(line: Floats, count: int) -> Floats:
    """(count, 2) points evenly spaced along an (n, 2) polyline, from end to end."""
    along = np.append(0, np.cumsum(lengths(np.diff(line, axis=0))))
    stops = np.linspace(0, along[-1], count)
    return np.column_stack([np.interp(stops, along, line[:, axis]) for axis in (0, 1)])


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
