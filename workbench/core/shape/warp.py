"""Smooth displacement fields over a shape."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.shape.geometry import lengths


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
