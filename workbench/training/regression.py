"""Trains the stages of the regression vote."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.geometry import lengths
from workbench.core.regression import Descriptors, Regression, raw_descriptors
from workbench.training.bank import ViewBank
from workbench.training.rehearsal import Draft, Folded
from workbench.training.ridge import FoldSums, solve_ridge
from workbench.training.starts import Starts

PCA_VIEWS = 300
ROWS_AT_ONCE = 4000
PROBE_SPACING = 9.0
MANY_FACES = 1500


@dataclass(frozen=True)
class RegressionSize:
    probes: int
    dimensions: int  # of a probe's descriptor
    starts: int  # for each view
    shape_scale: float  # brings the shape to the size of the descriptors, so that one λ serves both
    penalties: tuple[float, ...]  # choices of λ, relative to the descriptors' mean variance

    @staticmethod
    def for_faces(count: int) -> "RegressionSize":
        """More faces can support more numbers, held less tightly."""
        if count > MANY_FACES:
            return RegressionSize(68, 56, 4, 0.12, (0.08, 0.25))
        if count > 300:
            return RegressionSize(48, 40, 5, 0.05, (0.3, 1.0))
        return RegressionSize(40, 26, 10, 0.05, (1.2,))


def choose_probes(mean: Floats, most: int) -> Floats:
    """(m, n): well spread points, and places between them where the points are few."""
    count = len(mean)
    candidates = np.eye(count)
    if count < most:
        first, second = np.triu_indices(count, 1)
        candidates = np.concatenate([candidates, (candidates[first] + candidates[second]) / 2])
    places = candidates @ mean
    chosen = list(range(count)) if count <= most else [0]
    apart = lengths(places[:, None] - places[chosen]).min(axis=1)
    while len(chosen) < most and apart.max() > (PROBE_SPACING if count < most else 0):
        chosen.append(int(apart.argmax()))
        apart = np.minimum(apart, lengths(places - places[chosen[-1]]))
    return candidates[sorted(chosen)]


def _train_descriptors(
    bank: ViewBank, starts: Starts, probes: Floats, step: float, dimensions: int
) -> Descriptors:
    raw = np.concatenate(
        [
            raw_descriptors(view, probes @ starts.draw(view.truth, 3), step)
            for view in bank.views(PCA_VIEWS)
        ]
    ).transpose(1, 0, 2)
    means = raw.mean(axis=1)
    centred = raw - means[:, None]
    modes = np.linalg.eigh(centred.mT @ centred)[1][:, :, -dimensions:]
    return Descriptors(step, probes, means, modes.copy())


def _inputs(described: Floats, shapes: Floats, mean: Floats, shape_scale: float) -> Floats:
    count = len(shapes)
    away = shape_scale * (shapes - mean).reshape(count, -1)
    parts = [described.reshape(count, -1), away, np.ones((count, 1))]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def _sum_up(
    draft: Draft, bank: ViewBank, starts: Starts, descriptors: Descriptors, size: RegressionSize
) -> FoldSums:
    mean, each = draft.mean, size.starts
    width = descriptors.modes.shape[0] * descriptors.modes.shape[2] + mean.size + 1
    sums = FoldSums(draft.rehearsal.folds)
    usual = float(np.sqrt(np.median((draft.errors**2).mean(axis=(1, 2)))))
    waiting: dict[int, list[Floats]] = defaultdict(list)

    def flush(fold: int) -> None:
        rows = np.concatenate(waiting.pop(fold))
        sums.add(fold, rows[:, :width], rows[:, width:])

    for view in bank.views():
        shapes = starts.draw(view.truth, each)
        updates = (view.truth - shapes).reshape(each, -1)
        inputs = _inputs(descriptors.read(view, shapes), shapes, mean, size.shape_scale)
        # Errors are scored by distance, not squared distance, so far starts count for less.
        weights = np.minimum(1, usual / np.sqrt((updates**2).mean(axis=1, keepdims=True)))
        rows = np.concatenate([inputs, updates], axis=1, dtype=np.float32)
        waiting[view.fold].append(rows * weights.astype(np.float32))
        if len(waiting[view.fold]) * each >= ROWS_AT_ONCE:
            flush(view.fold)
    for fold in list(waiting):
        flush(fold)
    return sums


def _as_stage(
    descriptors: Descriptors, solution: Floats, mean: Floats, shape_scale: float
) -> Regression:
    shape_weights = shape_scale * solution[-mean.size - 1 : -1].astype(np.float64)
    offset = solution[-1] - mean.ravel() @ shape_weights
    return Regression(descriptors, solution[: -mean.size - 1].copy(), shape_weights, offset)


def add_regression(
    draft: Draft,
    title: str,
    bank: ViewBank,
    step: float,
    size: RegressionSize,
    rng: np.random.Generator,
) -> Folded[Regression]:
    """Train one stage on the errors that the draft still makes, and append it."""
    rehearsal, mean, starts = draft.rehearsal, draft.mean, Starts(draft, rng)
    probes = choose_probes(mean, size.probes)
    descriptors = _train_descriptors(bank, starts, probes, step, size.dimensions)
    sums = _sum_up(draft, bank, starts, descriptors, size)

    points = draft.points
    read = [descriptors.read(v, at[None]) for v, at in zip(rehearsal.views, points, strict=True)]
    inputs = _inputs(np.array(read), points, mean, size.shape_scale)
    solutions: dict[int | None, list[Floats]] = {}
    proposals = np.empty((len(size.penalties), *points.shape))

    def solve(fold: int | None, penalties: tuple[float, ...]) -> list[Floats]:
        gram, cross = sums.without(fold)
        unit = float(np.diag(gram)[: -mean.size - 1].mean()) + 1e-6
        return [solve_ridge(gram, cross, penalty * unit) for penalty in penalties]

    for fold in rehearsal.folds[1:] or (None,):
        solutions[fold] = solve(fold, size.penalties)
        held = np.array([fold in (view.fold, None) for view in rehearsal.views])
        updates = inputs[held] @ np.array(solutions[fold])
        proposals[:, held] = points[held] + updates.reshape(len(updates), -1, *mean.shape)
    best = int(np.argmin([rehearsal.mean_error(draft.anchored(each)) for each in proposals]))
    chosen = {fold: each[best] for fold, each in solutions.items()}
    if None not in chosen:
        chosen[None] = solve(None, size.penalties[best : best + 1])[0]
    stages = {
        fold: _as_stage(descriptors, solution, mean, size.shape_scale)
        for fold, solution in chosen.items()
    }
    draft.add(title, stages, list(proposals[best]))
    return stages
