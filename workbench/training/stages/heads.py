"""Teaches the trunk's heads: ridge regression from its features to a Gaussian on each point."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.features import Frame
from workbench.core.networks.trunk import (
    FIRST_STRIDE,
    Heads,
    Trunk,
    TrunkExperts,
    interpolated,
    slopes,
)
from workbench.core.shape.geometry import Similarity, lengths, radius, to_complex
from workbench.training.covariance import upright_mirror
from workbench.training.cross_validation import CrossValidation, Folded
from workbench.training.data.augmentation import Augmentation, AugmentedView
from workbench.training.ridge import FoldSums, solve_ridge
from workbench.training.threads import shared

CROP_SIDE, CROP_FILL = 192, 0.66
# The crop's grid: of its place in radii, of its size's logarithm, and of its turn.
SNAP = (0.25, 0.12, 0.17)
BEND = 3.0
NEAR_SHARE = 0.65  # of the places that a view teaches; the rest lie anywhere


@dataclass(frozen=True)
class HeadsPlan:
    stages: int  # the trunk's last so many
    views: tuple[int, int]  # the fewest and the most
    places: int  # in each view
    turn: float  # the most that a view is turned, and the log of the most that it is resized
    size: float
    width: float  # of the Gaussian, in radii
    penalty: float


EXPERTS = HeadsPlan(3, (40, 160), 400, 0.2, 0.15, 0.05, 6.0)
VIEWS_OF_EACH = 5


def train_heads(
    validation: CrossValidation,
    trunk: Trunk,
    crop: Frame,
    points: Ints,
    place: Callable[[AugmentedView], Similarity],
    plan: HeadsPlan,
    rng: np.random.Generator,
) -> Folded[Heads]:
    """`place` takes the crop to where it belongs in a view's frame."""
    data, seed = validation.data, int(rng.integers(2**32))
    order = rng.permutation(len(data.samples))
    count = int(np.clip(VIEWS_OF_EACH * len(order), *plan.views))

    def examples(number: int) -> tuple[int, Floats, Floats]:
        own, (lap, at) = np.random.default_rng([seed, number]), divmod(number, len(order))
        mirrored = data.scheme.mirror is not None and (lap + at) % 2 == 1
        view = AugmentedView(data, data.samples[order[at]], mirrored, Augmentation(bend=BEND), own)
        to_frame = _jitter(crop, plan, own).then(place(view))
        picture = view.at(crop, view.to_image(to_frame(crop.anchors))).picture()
        truth = to_frame.inverse(view.truth)
        width, truth = plan.width * radius(truth), truth[points]
        places = own.uniform(0, crop.rows, (plan.places, 2))
        near = int(NEAR_SHARE * plan.places)
        spreads = width * own.choice([1.0, 3.0], (near, 1))
        places[:near] = own.choice(truth, near) + spreads * own.standard_normal((near, 2))
        apart = np.minimum(lengths(places[:, None] - truth) / width, 8)
        targets = np.exp(-0.5 * apart**2) * view.visible[points]
        inputs = _described(trunk(_relit(picture, own)), places.clip(0, crop.rows), plan.stages)
        return view.fold, inputs, targets.astype(np.float32)

    def summed(fold: int) -> FoldSums:
        sums = FoldSums(validation.folds)
        sums.add(
            fold, *map(np.concatenate, zip(*(r[1:] for r in rows if r[0] == fold), strict=True))
        )
        return sums

    rows, sums = list(shared(examples, range(count))), FoldSums(validation.folds)
    for each in shared(summed, sorted({row[0] for row in rows})):
        sums.absorb(each)
    channels = [stage[-1].second.weights.shape[-1] for stage in trunk.stages[-plan.stages :]]

    def heads(fold: int | None) -> Heads:
        weights = solve_ridge(*sums.without(fold), plan.penalty * (count / 60) ** 0.5)
        *parts, biases = np.split(weights, 3 * np.cumsum(channels))
        return Heads(tuple(each.reshape(3, -1, len(points)).copy() for each in parts), biases[0])

    return validation.each_fold_at_once(heads)


def _jitter(crop: Frame, plan: HeadsPlan, rng: np.random.Generator) -> Similarity:
    size, turn, x, y = rng.uniform(-1, 1, 4)
    factor, middle = (
        complex(np.exp(plan.size * size + 1j * plan.turn * turn)),
        crop.rows * (0.5 + 0.5j),
    )
    return Similarity(factor, middle * (1 - factor) + 2 * FIRST_STRIDE * complex(x, y))


def _relit(picture: Floats, rng: np.random.Generator) -> Floats:
    gains = np.exp(rng.normal(0, 0.25) + rng.normal(0, 0.05, 3)).astype(np.float32)
    middle = picture.mean() * np.float32(np.exp(rng.normal(0, 0.15)))
    return np.asarray(((picture - picture.mean()) * gains + middle).clip(0, 255))


def _described(stages: list[Floats], places: Floats, used: int) -> Floats:
    """(m, inputs) as `Heads` reads them, and a constant."""
    parts = [
        interpolated(np.dstack([cells, *slopes(cells)]), places / (FIRST_STRIDE * 2**depth))
        for depth, cells in list(enumerate(stages))[-used:]
    ]
    return np.hstack([*parts, np.ones((len(places), 1), np.float32)])


def train_trunk_experts(
    validation: CrossValidation, trunk: Trunk, step: float, rng: np.random.Generator
) -> Folded[TrunkExperts]:
    frame, mean = validation.data.frame, validation.data.shapes().mean(axis=0)
    scale = CROP_FILL * CROP_SIDE / float(np.ptp(mean, axis=0).max())
    middle = complex(to_complex((mean.min(axis=0) + mean.max(axis=0)) / 2))
    to_crop = Similarity(complex(scale), CROP_SIDE * (0.5 + 0.5j) - scale * middle)
    x, y = to_crop(frame.anchors)[0].tolist()
    crop = Frame(CROP_SIDE, CROP_SIDE, (x, y), scale * frame.span)
    every, snap = np.arange(len(mean)), (SNAP[0] * radius(mean) / frame.span, *SNAP[1:])
    heads = train_heads(validation, trunk, crop, every, lambda _: to_crop.inverse, EXPERTS, rng)
    mirror = upright_mirror(validation.data.scheme)
    twins = None if mirror is None else np.array(mirror)
    return {
        fold: TrunkExperts(step, trunk, each, crop, snap, twins) for fold, each in heads.items()
    }
