"""Laying an AAM's pictures, which have the mean shape, back on the face that they came from."""

import cv2
import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.fitting.fit import Maps

SIDE = 96  # cells along the longer side of the result
FRACTION_BITS = 4  # of the corners that OpenCV is given


def on_mesh(maps: Maps, cells: Floats, points: Floats, triangles: Ints) -> Maps:
    """One picture, warped so that the mesh's vertices go from `cells` (v, 2) in it to `points`."""
    corner, step = points.min(axis=0), max(np.ptp(points, axis=0).max(), 1) / SIDE
    places = (points - corner) / step
    columns, rows = np.ceil(places.max(axis=0)).astype(int) + 1
    owners = np.full((rows, columns), len(triangles), np.int32)
    corners = np.rint(places[triangles] * 2**FRACTION_BITS).astype(np.int32)
    for number, triangle in enumerate(corners):
        cv2.fillConvexPoly(owners, triangle, number, shift=FRACTION_BITS)
    # For each triangle, what takes (column, row, 1) here to a cell; the last is for outside.
    affine = np.zeros((len(triangles) + 1, 3, 2), np.float32)
    homogeneous = np.column_stack([places, np.ones(len(places))])[triangles]
    has_area = np.flatnonzero(np.abs(np.linalg.det(homogeneous)) > 1e-6)
    affine[has_area] = np.linalg.solve(homogeneous[has_area], cells[triangles[has_area]])
    across, down, start = (
        affine.transpose(1, 2, 0).reshape(6, -1).take(owners, 1).reshape(3, 2, rows, columns)
    )
    x, y = np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32)[:, None]
    sources = across * x + down * y + start
    # Divided by the share of known cells, so that the unknown ones past the rim do not darken it.
    is_known = np.isfinite(maps.values[0])
    pair = np.dstack([np.where(is_known, maps.values[0], 0), is_known]).astype(np.float32)
    sums, shares = cv2.remap(pair, sources[0], sources[1], cv2.INTER_LINEAR).transpose(2, 0, 1)
    is_inside = (owners < len(triangles)) & (shares > 0)
    values = np.where(is_inside, sums / np.maximum(shares, 1e-9), np.nan)
    return Maps(values[None], np.column_stack([step * np.eye(2), corner])[None])
