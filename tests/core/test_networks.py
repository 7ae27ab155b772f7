import pickle

import cv2
import numpy as np
import pytest
from scipy import ndimage, signal, stats

import workbench
from workbench.core.networks.hourglass import Hourglass
from workbench.core.networks.layers import Convolution, max_pooled
from workbench.core.pyramid import Pyramid
from workbench.core.settings import FitSettings
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import lengths
from workbench.core.stages.hough.voting import placed_log_votes
from workbench.core.stages.two_step.aam import Aam

EYES = np.array([[203.5, 101.0], [246.5, 103.5]])
SPAN = 43.0


def levels(fit):
    return [step for step in fit.trace if step.stage == "hough"]


def means(maps):
    rows, columns = np.indices(maps.values.shape[1:])
    sums = np.einsum("krc,irc->ki", maps.values, [columns, rows, np.ones_like(rows)])
    return np.einsum("kij,kj->ki", maps.to_image, sums / sums[:, 2:])


def count_calls(monkeypatch, kind, name):
    calls, real = [], getattr(kind, name)
    monkeypatch.setattr(kind, name, lambda *given: calls.append(1) or real(*given))
    return calls


@pytest.mark.parametrize(("side", "stride"), [(1, 1), (1, 2), (3, 1), (3, 2), (7, 2)])
def test_a_convolution_agrees_with_scipy(side, stride):
    rng = np.random.default_rng(side)
    picture = rng.standard_normal((301, 46, 30), np.float32)
    weights, biases = rng.standard_normal((side, side, 30, 2), np.float32), np.float32([1, -2])

    result = Convolution(weights, biases, stride)(picture)

    for output in range(2):
        planes = (
            signal.correlate2d(picture[..., i], weights[..., i, output], "same") for i in range(30)
        )
        expected = (sum(planes) + biases[output])[::stride, ::stride]
        assert result[..., output] == pytest.approx(expected, abs=1e-3)


def test_pooling_agrees_with_scipy():
    picture = np.random.default_rng(0).random((12, 8, 3), np.float32)
    assert (max_pooled(picture) == ndimage.maximum_filter(picture, (3, 3, 1))[::2, ::2]).all()


def test_votes_on_a_shared_grid_are_gaussian():
    grid, covariance = np.random.default_rng(0).uniform(80, 120, (50, 2)), [[9.0, 4], [4, 16]]
    vote = Estimate(np.array([[95.0, 104]]), np.array([covariance]))
    (logs,) = placed_log_votes(grid, vote, np.ones(1), 0)
    expected = stats.multivariate_normal(vote.points[0], covariance).logpdf(grid)
    assert logs - logs[0] == pytest.approx(expected - expected[0], abs=1e-3)


def test_the_maps_cover_the_face_and_decide_the_fit(model, portrait):
    fit = model.fit(portrait, EYES, trace=True)
    first, *_, last = levels(fit)
    response = first.maps["response"]

    assert lengths(response.to_image[0, :, 0]) * response.values.shape[2] > 2 * SPAN
    assert means(last.maps["fused"]) == pytest.approx(last.proposal, abs=0.01)
    assert lengths(fit.points - last.proposal).mean() < 0.015 * SPAN


def test_a_drag_reads_the_photo_once_and_leaves_no_memory_of_its_path(model, portrait, monkeypatch):
    photo, pins = Pyramid(portrait), {8: (222.0, 178.0)}
    model.fit(photo, EYES)
    readings = count_calls(monkeypatch, Hourglass, "__call__")
    for move in (0.2, 0.4, 0.6):
        model.fit(photo, EYES + np.diag([move, 0]), {8: (222.0, 178 + move)}, trace=True)
    assert not readings

    model.fit(photo, EYES + np.diag([-65, 29]), pins)
    warm, cold = (model.fit(each, EYES + 0.3, pins) for each in (photo, portrait))
    assert readings
    assert np.array_equal(warm.points, cold.points)
    assert warm.confidence == cold.confidence


def test_a_second_opinion_runs_when_it_is_looked_at(model, portrait, monkeypatch):
    runs = count_calls(monkeypatch, Aam, "run")
    fit = model.fit(portrait, EYES, trace=True)
    steps = [step for step in fit.trace if step.stage == "aam"]
    assert all(step.is_second_opinion for step in steps)
    assert all(np.allclose(step.points, fit.points, atol=1e-9) for step in steps)
    assert not runs

    assert len(steps[-1].arrays["cost"]) == len(steps) > 1
    assert not np.allclose(steps[0].proposal, steps[0].points)
    assert len(runs) == 1
    copy = pickle.loads(pickle.dumps(fit))
    assert (copy.trace[-2].proposal == fit.trace[-2].proposal).all()


@pytest.fixture
def two_mouths(portrait):
    """A double exposure: the mouth, and its copy 20 pixels lower."""
    image = portrait.copy()
    image[130:190, 190:260] = portrait[130:190, 190:260] / 2 + portrait[110:170, 190:260] / 2
    return image


def test_a_rival_peak_makes_a_point_doubtful(model, portrait, two_mouths):
    usual, doubled = (model.fit(image, EYES).uncertainty for image in (portrait, two_mouths))
    growth = doubled / usual
    assert growth[48:].mean() > 1.3 * growth[17:27].mean()


def test_a_pin_takes_its_neighbours_to_their_other_peaks(model, portrait, two_mouths):
    upper = model.fit(portrait, EYES).points
    held = [model.fit(two_mouths, EYES, {57: upper[57] + (0, by)}, trace=True) for by in (0, 20)]
    high, low = (means(levels(fit)[1].maps["fused"])[[56, 58], 1] for fit in held)
    assert (low - high > 15).all()


def test_a_good_correction_raises_confidence(model, portrait):
    covered, true = portrait.copy(), model.fit(portrait, EYES).points
    covered[128:185, 180:270] = 90
    before = model.fit(covered, EYES)
    after = model.fit(covered, EYES, {index: true[index] for index in (8, 48, 54, 57)})

    assert lengths(after.points - true).mean() < lengths(before.points - true).mean()
    assert after.confidence > before.confidence


@pytest.mark.parametrize(
    "settings",
    [
        FitSettings(fusion="product"),
        FitSettings(fusion="none"),
        FitSettings(shape_limit=0.2),
        FitSettings(skip=frozenset({"regression"})),
    ],
)
def test_settings_act_on_the_learned_levels(model, portrait, settings):
    usual, changed = (model.fit(portrait, EYES, settings=each) for each in (None, settings))
    assert 1e-2 < lengths(changed.points - usual.points).mean() < 0.2 * SPAN


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_face_on_its_side_or_its_head_is_found(model, portrait, turns):
    (upright,), (fit,) = (workbench.find_faces(np.rot90(portrait, k), model) for k in (0, turns))
    points = fit.points
    for _ in range(turns):
        points = np.column_stack([511 - points[:, 1], points[:, 0]])
    assert lengths(points - upright.points).mean() < 0.02 * SPAN


def test_a_small_face_in_a_large_photo_is_found(model, portrait):
    photo = cv2.resize(portrait[300:], (3000, 2400))
    photo[900:1100, 2000:2200] = portrait[20:220, 125:325]
    (fit,) = workbench.find_faces(photo, model)
    assert lengths(fit.anchors - EYES - (1875, 880)).max() < 3
