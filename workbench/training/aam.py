"""Trains an active appearance model."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import distance_transform_edt

from workbench.core.aam import Aam, AamScale
from workbench.core.appearance import Appearance, Texture, Warp
from workbench.core.arrays import Floats
from workbench.training.bank import ViewBank
from workbench.training.mesh import build_mesh, build_warp
from workbench.training.rehearsal import Folded, Rehearsal
from workbench.training.shapes import train_shape_model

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
    caution: float = 100.0  # how many values count as one independent piece of evidence


def picture_gradient(warp: Warp, values: Floats) -> Floats:
    """(m, c) pixel values to (m, c, 2) slopes per frame pixel."""
    picture = np.zeros((*warp.inside.shape, values.shape[1]), np.float32)
    picture[warp.inside] = values
    nearest = distance_transform_edt(~warp.inside, return_distances=False, return_indices=True)
    down, across = np.gradient(picture[tuple(nearest)], warp.spacing, axis=(0, 1))
    return np.stack([across, down], axis=-1)[warp.inside].astype(np.float32)


def _train_appearances(
    rehearsal: Rehearsal,
    textures: Floats,
    folds: list[int],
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
        noise = plan.caution * max(float(rest.sum()) / (count * centre.size), 1e-4)
        deviations, gradient = np.sqrt(values / count), picture_gradient(warp, mean)
        return Appearance(warp, texture, mean, mixed[:-1], deviations, gradient, noise)

    return rehearsal.each_fold(appearance)


def train_aam(
    rehearsal: Rehearsal, bank: ViewBank, points: tuple[int, ...], plan: AamPlan
) -> Folded[Aam] | None:
    """None where the points enclose no area."""
    own = np.array(points, dtype=np.intp)
    if len(own) < 4:
        return None
    shapes = rehearsal.each_fold(
        lambda fold: train_shape_model(rehearsal.data.shapes(fold)[:, own], plan.shape_modes)
    )
    mean = shapes[None].mean
    if (mesh := build_mesh(mean, RIM)) is None:
        return None
    scales = [(build_warp(mesh, mean, gap), Texture(step, plan.grey)) for step, gap in plan.scales]
    folds, read = [], []
    for view in bank.views(MOST_VIEWS):
        folds.append(view.fold)
        read.append(
            [texture.read(view, warp.weights @ view.truth[own]) for warp, texture in scales]
        )
    looks = [
        _train_appearances(rehearsal, np.array(textures), folds, *scale, plan)
        for textures, scale in zip(zip(*read, strict=True), scales, strict=True)
    ]
    return rehearsal.each_fold(
        lambda fold: Aam(
            own, mesh, tuple(AamScale(look[fold], shapes[fold]) for look in looks), plan.iterations
        )
    )
