"""Triangulates a mean shape, and lays the AAM's pixels over it."""

import numpy as np
from scipy.spatial import ConvexHull, Delaunay

from workbench.core.appearance import Mesh, Warp
from workbench.core.arrays import Floats
from workbench.core.geometry import radius

MOST_PIXELS = 1300


def build_mesh(mean: Floats, rim: float) -> Mesh | None:
    """None where the (k, 2) points are too few, or too nearly in line, to enclose an area."""
    centred = mean - mean.mean(axis=0)
    if (
        len(mean) < 4
        or np.linalg.svd(centred, compute_uv=False)[1] < 0.1 * radius(mean) * len(mean) ** 0.5
    ):
        return None
    hull = ConvexHull(mean).vertices
    edges = np.roll(mean[hull], -1, axis=0) - mean[hull]
    outward = edges[:, ::-1] * [1, -1] / np.linalg.norm(edges, axis=1, keepdims=True)
    outward += np.roll(outward, 1, axis=0)
    outward *= rim / np.linalg.norm(outward, axis=1, keepdims=True)
    # A rim vertex follows its hull point, at an offset that turns and scales with the whole shape.
    rim_vertices = np.eye(len(mean))[hull] + outward @ np.linalg.pinv(centred)
    vertices = np.concatenate([np.eye(len(mean)), rim_vertices])
    return Mesh(vertices, Delaunay(vertices @ mean).simplices.astype(np.int32))


def build_warp(mesh: Mesh, mean: Floats, spacing: float) -> Warp:
    corners = mesh.vertices @ mean
    spacing = max(spacing, float(np.sqrt(ConvexHull(corners).volume / MOST_PIXELS)))
    origin = corners.min(axis=0)
    columns, rows = (np.ptp(corners, axis=0) // spacing).astype(int) + 1
    pixels = origin + spacing * np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1)
    triangulation = Delaunay(corners)
    triangle = triangulation.find_simplex(pixels)
    inside = triangle >= 0
    transform = triangulation.transform[triangle[inside]]
    shares = (transform[:, :2] @ (pixels[inside] - transform[:, 2])[..., None])[..., 0]
    shares = np.concatenate([shares, 1 - shares.sum(axis=1, keepdims=True)], axis=1)
    own_vertices = mesh.vertices[triangulation.simplices[triangle[inside]]]
    return Warp((shares[:, None] @ own_vertices)[:, 0], inside, origin, spacing)
