"""Smooth displacement fields over a shape."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.shape.geometry import lengths, radius


def closeness(first: Floats, second: Floats, reach: float) -> Floats:
    """(len(first), len(second)) Matérn 3/2 correlations, which fall off over `reach`."""
    distance = np.sqrt(3) * lengths(first[:, None] - second[None]) / reach
    return np.asarray((1 + distance) * np.exp(-distance))


def warp_weights(controls: Floats, points: Floats, reach: float, smoothing: float = 0.02) -> Floats:
    """(points, controls): takes displacements of the controls to displacements of the points.

    More `smoothing` follows the controls less closely.
    """
    among = closeness(controls, controls, reach) + smoothing * np.eye(len(controls))
    return np.asarray(np.linalg.solve(among, closeness(controls, points, reach)).T)


def _spline_kernel(first: Floats, second: Floats) -> Floats:
    x, y = (first[:, axis, None] - second[:, axis] for axis in (0, 1))
    squares = x * x + y * y + first.dtype.type(1e-30)
    return np.asarray(squares * np.log(squares))


def _spline_system(controls: Floats, smoothing: float | Floats) -> Floats:
    affine = np.column_stack([np.ones(len(controls)), controls])
    among = _spline_kernel(controls, controls) + smoothing * np.eye(len(controls))
    return np.block([[among, affine], [affine.T, np.zeros((3, 3))]])


def _spline_inverse(controls: Floats, smoothing: float) -> Floats:
    """(n + 3, n). Controls that coincide share their pull."""
    system = _spline_system(controls, smoothing)
    return np.linalg.pinv(system, rcond=1e-12, hermitian=True)[:, : len(controls)]


class ThinPlate:
    """Thin-plate splines through (n, 2) controls, read at (m, 2) points."""

    def __init__(self, controls: Floats, points: Floats) -> None:
        centre, size = controls.mean(axis=0), max(radius(controls), 1e-300)
        self._controls = (controls - centre) / size
        points = ((points - centre) / size).astype(points.dtype)
        kernel = _spline_kernel(points, self._controls.astype(points.dtype))
        self._terms = np.column_stack([kernel, np.ones(len(points), points.dtype), points])

    def weights(self, smoothing: float = 0.0) -> Floats:
        """(m, n): takes values at the controls to those at the points."""
        return np.asarray(self._terms @ _spline_inverse(self._controls, smoothing))

    def through(self, values: Floats, smoothing: Floats) -> Floats:
        """The same for (n, c) values, each followed the less closely the more its smoothing is."""
        system = _spline_system(self._controls, smoothing)
        factors = np.linalg.solve(system, np.pad(values, ((0, 3), (0, 0))))
        return np.asarray(self._terms @ factors.astype(self._terms.dtype))


def bending_matrix(shape: Floats) -> Floats:
    """(n, n) B: bending the shape into (n, 2) points Y takes the energy trace(YᵀBY)."""
    return _spline_inverse(shape, 0.0)[: len(shape)]
