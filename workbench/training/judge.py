"""Trains the judge on held-out fits: ordinary ones, failed ones, and fits to what is no face."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.experts import FilterExperts
from workbench.core.features import Features, Frame
from workbench.core.geometry import Similarity, lengths, radius, to_complex
from workbench.core.judge import Judge, Witness, expected_distances
from workbench.core.pyramid import Pyramid
from workbench.core.regression import Regression
from workbench.core.search import QUICK
from workbench.core.shape_model import ShapeModel
from workbench.core.spread import Estimate
from workbench.core.stage import Scene
from workbench.training.glm import fit_glm
from workbench.training.rehearsal import Draft, Folded, Rehearsal
from workbench.training.spreads import neighbourhoods
from workbench.training.views import Variation, View

# Percent of the anchor distance from which a fit has failed, unless the model is far better.
FAILURE = 8.0
HARD_ANCHOR_ERRORS = (0.5, 1.0, 2.0, 5.0, 9.0)


@dataclass(frozen=True, eq=False)
class _Case:
    signs: Floats  # (n, own and whole signs)
    whole: Floats
    usual: Floats  # (n,) the error expected before looking
    real: Floats  # (n,); NaN where the truth is not known


def _witnesses(
    rehearsal: Rehearsal,
    points: Floats,
    experts: Folded[FilterExperts],
    regression: Folded[Regression],
    shapes: Folded[ShapeModel],
) -> Folded[Witness]:
    pairs = list(zip(rehearsal.views, points, strict=True))
    responses = [rehearsal.unseen_by(view, experts).score(view, at) for view, at in pairs]
    updates = [
        lengths(rehearsal.unseen_by(view, regression).update(view, at)) for view, at in pairs
    ]
    usual = (np.mean(responses, axis=0), np.mean(updates, axis=0) + 0.02)
    near = neighbourhoods(shapes[None].mean)
    return rehearsal.each_fold(
        lambda fold: Witness(experts[fold], regression[fold], shapes[fold], *usual, near)
    )


def _elsewhere(view: View, mean: Floats, rng: np.random.Generator) -> Features:
    """A frame on a part of the face, beside it, or upside down."""
    factor = np.exp(rng.uniform(np.log(0.25), np.log(1.1)))
    turn = rng.uniform(-np.pi, np.pi) if rng.random() < 0.5 else rng.normal(0, 0.3)
    nearest = 1.0 if factor > 0.5 and abs(turn) < 1.3 else 0.0
    away = radius(mean) * rng.uniform(nearest, 2.2) * np.exp(2j * np.pi * rng.random())
    centre, linear = complex(to_complex(mean).mean()), complex(factor * np.exp(1j * turn))
    move = Similarity(linear, complex(centre + away - linear * centre))
    return view.within(view.frame, move(view.frame.anchors))


def _texture(frame: Frame, rng: np.random.Generator) -> Features:
    """A frame on noise of some grain, in which a search finds something like any point."""
    grain = float(np.exp(rng.uniform(0, 2.5)))
    size = (int(frame.rows / grain) + 2, int(frame.columns / grain) + 2)
    return Features(Pyramid(rng.integers(0, 256, size, np.uint8)), frame, frame.anchors / grain)


def train_judge(
    draft: Draft,
    experts: Folded[FilterExperts],
    regression: Folded[Regression],
    shapes: Folded[ShapeModel],
    rng: np.random.Generator,
) -> Folded[Judge]:
    rehearsal, data = draft.rehearsal, draft.rehearsal.data
    witnesses = _witnesses(rehearsal, draft.points, experts, regression, shapes)
    methods, unhidden = rehearsal.each_fold(draft.method), np.zeros(data.scheme.size, bool)
    usual = expected_distances(draft.estimates[0].covariances)

    def case(view: View, features: Features, estimate: Estimate | None = None) -> _Case:
        if estimate is None:
            scene = Scene(features, rehearsal.measured, unhidden, QUICK)
            estimate = rehearsal.unseen_by(view, methods).run(scene)
        own, whole = rehearsal.unseen_by(view, witnesses).signs(features, estimate.points, unhidden)
        real = np.where(view.known, lengths(estimate.points - view.truth), np.nan)
        return _Case(np.column_stack([own, np.tile(whole, (len(own), 1))]), whole, usual, real)

    faces = [
        case(view, view, at) for view, at in zip(rehearsal.views, draft.estimates, strict=True)
    ]
    failure = min(FAILURE, 3 * draft.error) * data.frame.span / 100
    others = []
    for number in range(max(len(rehearsal.views) // 2, 40)):
        sample = rehearsal.views[number % len(rehearsal.views)].sample
        error = HARD_ANCHOR_ERRORS[number % len(HARD_ANCHOR_ERRORS)]
        view = View(data, sample, False, Variation(error, bend=2.0, damage=0.4), rng)
        faces.append(case(view, view))
        others.append(case(view, _elsewhere(view, draft.mean, rng)).whole)
        if number % 3 == 0:
            others.append(case(view, _texture(data.frame, rng)).whole)

    real = np.array([each.real for each in faces])
    known, signs = ~np.isnan(real), np.array([each.signs for each in faces])
    error_weights = fit_glm(signs[known], (real / usual)[known].clip(0.05, 30), False, 0.01)
    expected = usual * np.exp(signs @ error_weights[:-1] + error_weights[-1])
    mean_real = np.nanmean(real, axis=1)
    doubt = 0.6 * float(np.std(np.log((mean_real + 1e-3) / expected.mean(axis=1)))) + 0.03
    present = [
        each.whole for each, error in zip(faces, mean_real, strict=True) if error < 2 * failure
    ]
    labels = np.repeat([1.0, 0.0], [len(present), len(others)])
    presence_weights = fit_glm(np.array(present + others), labels, True, 0.002)
    judge = Judge(witnesses[None], error_weights, presence_weights, failure, doubt)
    return {fold: replace(judge, witness=witness) for fold, witness in witnesses.items()}


def error_scale(draft: Draft, judges: Folded[Judge]) -> float:
    """What makes the stated errors of a method match its real ones on the held-out faces."""
    rehearsal, unhidden = draft.rehearsal, np.zeros(len(draft.mean), bool)
    stated = [
        rehearsal.unseen_by(view, judges).assess(view, estimate, unhidden)[0]
        for view, estimate in zip(rehearsal.views, draft.estimates, strict=True)
    ]
    # The same faces chose the trust, which flatters the method the more the fewer they are.
    real = rehearsal.mean_error(draft.points) * (1 + 0.8 / rehearsal.face_count)
    return real / float(np.array(stated)[rehearsal.known].mean())
