"""Trains an active appearance model, on a mesh over the mean shape."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.spatial import ConvexHull, Delaunay

from workbench.core.arrays import Floats
from workbench.core.shape.geometry import radius
from workbench.core.stages.two_step.aam import Aam, AamScale, Appearance, Mesh, Texture, Warp
from workbench.io.models.parts import coarsened
from workbench.training.cross_validation import CrossValidation, Folded
from workbench.training.data.augmentation import AugmentedDataset, AugmentedView
from workbench.training.shapes import train_shape_model
from workbench.training.threads import shared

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


RIM = 7.0
MOST_VIEWS = 500


@dataclass(frozen=True)
class AamPlan:
    grey: bool = False
    # For each scale, coarse to fine: the pooling step, and the spacing of the pixels.
    scales: tuple[tuple[float, float], ...] = ((5.0, 6.0), (3.5, 4.5), (2.0, 2.5))
    shape_modes: int = 40
    appearance_modes: int = 40
    iterations: int = 4
    covariance_scale: float = 100.0  # how many values count as one independent piece of evidence


def picture_gradient(warp: Warp, values: Floats) -> Floats:
    """(m, c) pixel values to (m, c, 2) slopes per frame pixel."""
    picture = np.zeros((*warp.inside.shape, values.shape[1]), np.float32)
    picture[warp.inside] = values
    nearest = distance_transform_edt(~warp.inside, return_distances=False, return_indices=True)
    down, across = np.gradient(picture[tuple(nearest)], warp.spacing, axis=(0, 1))
    return np.stack([across, down], axis=-1)[warp.inside].astype(np.float32)


def _train_appearances(
    validation: CrossValidation,
    textures: Floats,
    folds: tuple[int, ...],
    warp: Warp,
    texture: Texture,
    plan: AamPlan,
) -> Folded[Appearance]:
    """PCA through the (views, views) products, which every fold shares."""
    centre = textures.mean(axis=0)
    flat = (textures - centre).reshape(len(textures), -1)
    products = (flat @ flat.T).astype(np.float64)

    def appearance(fold: int | None) -> Appearance:
        used = np.array([each != fold for each in folds])
        count = int(used.sum())
        among = products[np.ix_(used, used)]
        among = among - among.mean(axis=0) - among.mean(axis=1)[:, None] + among.mean()
        values, vectors = np.linalg.eigh(among)
        kept = min(
            plan.appearance_modes, count // 3, int((values > 1e-6 * values[-1] + 1e-9).sum())
        )
        rest, values, vectors = values[: count - kept], values[::-1][:kept], vectors.T[::-1][:kept]
        mixes = np.zeros((kept + 1, len(flat)), np.float32)
        mixes[:-1, used], mixes[-1, used] = vectors / np.sqrt(values)[:, None], 1 / count
        mixed = mixes @ flat
        mean = centre + mixed[-1].reshape(centre.shape)
        noise = plan.covariance_scale * max(float(rest.sum()) / (count * centre.size), 1e-4)
        deviations, gradient = np.sqrt(values / count), picture_gradient(warp, mean)
        return Appearance(warp, texture, mean, coarsened(mixed[:-1]), deviations, gradient, noise)

    return validation.each_fold_at_once(appearance)


def train_aam(
    validation: CrossValidation, dataset: AugmentedDataset, points: tuple[int, ...], plan: AamPlan
) -> Folded[Aam] | None:
    """None where the points enclose no area."""
    own = np.array(points, dtype=np.intp)
    if len(own) < 4:
        return None
    shapes = validation.each_fold(
        lambda fold: train_shape_model(validation.data.shapes(fold)[:, own], plan.shape_modes)
    )
    mean = shapes[None].mean
    if (mesh := build_mesh(mean, RIM)) is None:
        return None
    scales = [(build_warp(mesh, mean, gap), Texture(step, plan.grey)) for step, gap in plan.scales]

    def examples(view: AugmentedView) -> tuple[int, list[Floats]]:
        points = view.truth[own]
        return view.fold, [texture.read(view, warp.weights @ points) for warp, texture in scales]

    folds, read = zip(*shared(examples, dataset.views(MOST_VIEWS)), strict=True)
    looks = [
        _train_appearances(validation, np.array(textures), folds, *scale, plan)
        for textures, scale in zip(zip(*read, strict=True), scales, strict=True)
    ]
    return validation.each_fold(
        lambda fold: Aam(
            own, mesh, tuple(AamScale(look[fold], shapes[fold]) for look in looks), plan.iterations
        )
    )
