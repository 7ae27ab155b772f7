"""Trains an active shape model."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.shape.geometry import contour_neighbours, normals
from workbench.core.shape.shape_model import ShapeModel
from workbench.core.stages.two_step.asm import Asm, ProfileModel, ProfileReader
from workbench.training.cross_validation import CrossValidation, Folded
from workbench.training.data.augmentation import AugmentedDataset, AugmentedView
from workbench.training.threads import shared

MOST_VIEWS = 1000


@dataclass(frozen=True)
class AsmPlan:
    steps: tuple[float, ...]
    length: int
    width: int
    search: tuple[int, int]
    modes: int
    iterations: int
    softness: float
    covariance_scale: float
    slide: float


def train_profiles(reader: ProfileReader, profiles: Floats, used: Mask, modes: int) -> ProfileModel:
    """From (k, views, d) profiles, of which (k, views) count."""
    profiles, used = profiles[:, used.any(axis=0)], used[:, used.any(axis=0)]
    weights = (used / used.sum(axis=1, keepdims=True).clip(1)).astype(np.float32)[..., None]
    means = (weights * profiles).sum(axis=1)
    centred = (profiles - means[:, None]) * np.sqrt(weights)
    _, views, size = centred.shape
    # The products of few views have the same eigenvalues as the covariance, and are far smaller.
    if modes < views < size:
        values, mixes = np.linalg.eigh(centred @ centred.mT)
        vectors = np.linalg.qr(centred.mT @ mixes[:, :, : -modes - 1 : -1])[0][:, :, ::-1]
    else:
        values, vectors = np.linalg.eigh(centred.mT @ centred)
    floor = 0.05 * values.sum(axis=1) / size + 1e-6
    rest = values[:, :-modes].sum(axis=1) / (size - modes) + floor
    variances = values[:, -modes:] + floor[:, None]
    return ProfileModel(reader, means, vectors[:, :, -modes:].copy(), variances, rest)


def train_asm(
    validation: CrossValidation,
    dataset: AugmentedDataset,
    points: tuple[int, ...],
    shapes: Folded[ShapeModel],
    plan: AsmPlan,
) -> Folded[Asm]:
    own = np.array(points, dtype=np.intp)
    neighbours = contour_neighbours(dataset.data.scheme)[own]
    readers = [ProfileReader(step, plan.length, plan.width) for step in plan.steps]

    def examples(view: AugmentedView) -> tuple[int, Mask, list[Floats]]:
        across = normals(view.truth, neighbours)
        profiles = [reader.read(view, view.truth[own], across, 1, 1)[:, 0] for reader in readers]
        return view.fold, view.visible[own], profiles

    folds, visible, read = zip(*shared(examples, dataset.views(MOST_VIEWS)), strict=True)
    by_scale = np.array(read).transpose(1, 2, 0, 3)

    def asm(fold: int | None) -> Asm:
        used = np.array(visible).T & np.array([each != fold for each in folds])
        scales = tuple(
            train_profiles(reader, profiles, used, plan.modes)
            for reader, profiles in zip(readers, by_scale, strict=True)
        )
        settings = (plan.search, plan.iterations, plan.softness, plan.covariance_scale, plan.slide)
        return Asm(own, neighbours, shapes[fold], scales, *settings)

    return validation.each_fold_at_once(asm)
