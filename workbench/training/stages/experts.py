"""Trains the local experts: ridge filters on the channels, or the paper's SVMs."""

from collections import defaultdict

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from workbench.core.arrays import Floats, Ints
from workbench.core.features import CHANNELS, MIRRORED_CHANNELS
from workbench.core.shape.geometry import lengths
from workbench.core.stages.hough.response import (
    FILTER_SIDE,
    FilterExperts,
    SvmExperts,
    cell_offsets,
    square_grid,
    standardised,
)
from workbench.training.covariance import upright_mirror
from workbench.training.cross_validation import CrossValidation, Folded
from workbench.training.data.augmentation import AugmentedDataset, AugmentedView
from workbench.training.ridge import FoldSums, solve_ridge
from workbench.training.threads import shared

FILTER_SIZE = FILTER_SIDE**2 * CHANNELS
# In steps: the width of the Gaussian that a filter should give, and how far off it is shown.
TARGET_WIDTH = 1.0
SHIFT_SIZES = np.array([0.4, 0.8, 1.2, 1.6, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 5.5])
PENALTY = 12.0
MOST_VIEWS = 4000
# Each point holds a megabyte for each fold, and each group is one pass over the views.
POINTS_AT_ONCE, POINTS_AT_ONCE_IF_KEPT = 100, 12
VIEWS_AT_ONCE = 96

PATCH_SIDE = 11
NEAREST_NEGATIVE, FARTHEST_NEGATIVE = 8.0, 18.0
NEGATIVES = 4
SVM_VIEWS = 300
SVM_GAMMA, SVM_C = 1.0, 2.0


def _windows(pooled: Floats, corners: Ints, offsets: Ints) -> Floats:
    """(..., k, k, CHANNELS) cells at k offsets from (..., 2) corners given as (column, row)."""
    rows, columns = pooled.shape[:2]
    x = np.clip(corners[..., 0, None] + offsets, 0, columns - 1)
    y = np.clip(corners[..., 1, None] + offsets, 0, rows - 1)
    at = y[..., :, None] * columns + x[..., None, :]
    return np.asarray(pooled.reshape(rows * columns, -1).take(at, axis=0))


def _examples(view: AugmentedView, points: Ints, step: float, rng: np.random.Generator) -> Floats:
    """(points, shifts, FILTER_SIZE + 2): cells, a constant and the target; 0 if not visible."""
    truth = view.truth[points, None] / step
    shifts = rng.standard_normal((len(points), len(SHIFT_SIZES), 2)) * SHIFT_SIZES[:, None]
    places = np.rint(truth + shifts).astype(np.intp)
    rows = np.ones((*places.shape[:2], FILTER_SIZE + 2), np.float32)
    rows[..., :-2] = _windows(view.pooled(step), places, cell_offsets()).reshape(
        *places.shape[:2], -1
    )
    rows[..., -1] = np.exp(-0.5 * (lengths(places - truth) / TARGET_WIDTH) ** 2)
    rows[~view.visible[points]] = 0
    return rows


def _train_some_filters(
    validation: CrossValidation,
    dataset: AugmentedDataset,
    points: Ints,
    step: float,
    rng: np.random.Generator,
) -> Folded[Floats]:
    sums = [FoldSums(validation.folds) for _ in points]
    waiting: dict[int, list[Floats]] = defaultdict(list)

    def flush(fold: int) -> None:
        by_point = np.concatenate(waiting.pop(fold), axis=1)
        for total, rows in zip(sums, by_point, strict=True):
            total.add(fold, rows[:, :-1], rows[:, -1:])

    for view in dataset.views(MOST_VIEWS):
        waiting[view.fold].append(_examples(view, points, step, rng))
        if len(waiting[view.fold]) == VIEWS_AT_ONCE:
            flush(view.fold)
    for fold in list(waiting):
        flush(fold)

    # Views of one face say much the same, so λ follows the views for each face.
    repeats = min(dataset.size, MOST_VIEWS) / min(len(dataset.data.samples), MOST_VIEWS)
    penalty = np.append(np.full(FILTER_SIZE, PENALTY * repeats), 1e-2)
    return validation.each_fold(
        lambda fold: np.array([solve_ridge(*total.without(fold), penalty)[:, 0] for total in sums])
    )


def train_filters(
    validation: CrossValidation, dataset: AugmentedDataset, step: float, rng: np.random.Generator
) -> Folded[FilterExperts]:
    """The views show each face both ways round, so a twin's filter is the mirror image."""
    every = np.arange(dataset.data.scheme.size)
    twins = np.array(upright_mirror(dataset.data.scheme) or every)
    own = every[twins >= every]
    at_once = POINTS_AT_ONCE_IF_KEPT if dataset.keeps_views else POINTS_AT_ONCE
    groups = np.array_split(own, -(-len(own) // at_once))
    jobs = zip(groups, rng.spawn(len(groups)), strict=True)
    # Views that are not kept are made afresh in each pass, and so in one pass at a time.
    run = shared if dataset.keeps_views else map
    parts = list(
        run(lambda job: _train_some_filters(validation, dataset, job[0], step, job[1]), jobs)
    )

    def joined(fold: int | None) -> FilterExperts:
        weights = np.concatenate([part[fold] for part in parts])
        trained = weights[:, :-1].reshape(-1, FILTER_SIDE, FILTER_SIDE, CHANNELS)
        filters, biases = (
            np.empty((len(every), *trained.shape[1:]), np.float32),
            np.empty(len(every)),
        )
        filters[twins[own]] = trained[:, :, ::-1][..., MIRRORED_CHANNELS]
        filters[own] = trained
        biases[twins[own]] = biases[own] = weights[:, -1]
        return FilterExperts(step, filters, biases)

    return validation.each_fold(joined)


def _patches(view: AugmentedView, rng: np.random.Generator) -> Floats:
    """(n, 1 + NEGATIVES, PATCH_SIDE ** 2): the patch on each point, then patches away from it."""
    size = (len(view.truth), 1 + NEGATIVES)
    away = rng.uniform(NEAREST_NEGATIVE, FARTHEST_NEGATIVE, size)
    away[:, 0] = 0
    angles = rng.uniform(0, 2 * np.pi, size)
    centres = view.truth[:, None] + away[..., None] * np.stack([np.cos(angles), np.sin(angles)], -1)
    grid = square_grid(np.arange(PATCH_SIDE) - PATCH_SIDE // 2)
    return standardised(view.greys(centres[:, :, None] + grid))


def train_svms(
    validation: CrossValidation, dataset: AugmentedDataset, rng: np.random.Generator
) -> Folded[SvmExperts]:
    drawn = [(_patches(view, rng), view.fold) for view in dataset.views(SVM_VIEWS)]
    patches = np.array([each for each, _ in drawn]).transpose(1, 0, 2, 3)
    folds = np.repeat([fold for _, fold in drawn], 1 + NEGATIVES)
    aligned = np.tile(np.arange(1 + NEGATIVES) == 0, len(drawn))
    found: dict[int | None, list[tuple[Floats, Floats, float]]] = defaultdict(list)
    calibration = []
    for rows in patches.reshape(len(patches), -1, PATCH_SIDE**2):
        squares = np.vecdot(rows, rows)
        kernel = np.exp(SVM_GAMMA * (2 * rows @ rows.T - squares - squares[:, None]))
        decisions = np.full(len(rows), np.nan)
        for fold in validation.folds:
            used = np.flatnonzero(folds != fold)
            svm = SVC(C=SVM_C, kernel="precomputed").fit(kernel[np.ix_(used, used)], aligned[used])
            support, duals, bias = used[svm.support_], svm.dual_coef_[0], float(svm.intercept_[0])
            found[fold].append((rows[support], duals.astype(np.float32), bias))
            held = folds == fold if validation.is_held_out else folds >= 0
            decisions[held] = kernel[held][:, support] @ duals + bias
        tested = ~np.isnan(decisions)
        curve = LogisticRegression().fit(decisions[tested, None], aligned[tested])
        calibration.append([-curve.coef_[0, 0], -curve.intercept_[0]])

    def joined(fold: int | None) -> SvmExperts:
        support, duals, biases = zip(*found[fold], strict=True)
        return SvmExperts(
            1.0, PATCH_SIDE, SVM_GAMMA, support, duals, np.array(biases), np.array(calibration)
        )

    return validation.each_fold(joined)
