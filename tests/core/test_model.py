import subprocess
import sys

import cv2
import numpy as np
import pytest

import workbench
from workbench.core.errors import WorkbenchError
from workbench.core.pyramid import Pyramid
from workbench.core.settings import METHODS, FitSettings
from workbench.core.shape.geometry import Similarity, lengths

EYES = np.array([[203.5, 101.0], [246.5, 103.5]])
SPAN = 43.0


@pytest.fixture(scope="module")
def fit(model, portrait):
    return model.fit(portrait, EYES, trace=True)


def last_step(fit, stage):
    return [step for step in fit.trace if step.stage == stage][-1]


def peaks(maps):
    count, _, columns = maps.values.shape
    row, column = np.divmod(maps.values.reshape(count, -1).argmax(axis=1), columns)
    return (maps.to_image @ np.c_[column, row, np.ones(count)][..., None])[..., 0]


def test_the_portrait_is_fitted_where_its_features_are(fit):
    # Mouth corners and nose tip: model-labelled, read off an enlargement of the photo.
    expected = {48: (201, 139), 54: (245, 141), 30: (224, 127)}
    for index, place in expected.items():
        assert lengths(fit.points[index] - place) < 0.12 * SPAN
    assert fit.confidence > 0.8
    assert (fit.uncertainty > 0).all()


@pytest.mark.parametrize("method", METHODS)
def test_every_method_fits_and_tracing_changes_nothing(model, portrait, fit, method):
    plain = model.fit(portrait, EYES, method=method)
    traced = model.fit(Pyramid(portrait), EYES, method=method, trace=True)

    assert plain.trace is None
    assert np.array_equal(plain.points, traced.points)
    assert np.array_equal(plain.uncertainty, traced.uncertainty)
    assert np.array_equal(traced.trace[-1].points, plain.points)
    assert np.allclose(traced.trace[-2].points, plain.points)
    assert lengths(plain.points - fit.points).mean() < 0.1 * SPAN


@pytest.mark.parametrize("method", METHODS)
def test_a_pin_stays_and_its_neighbours_follow(model, portrait, method):
    free = model.fit(portrait, EYES, method=method).points
    pin = tuple(free[8] + [0.3, 7.1])

    held = model.fit(portrait, EYES, pins={8: pin}, method=method)

    assert tuple(held.points[8]) == pin
    assert held.uncertainty[8] == 0
    moved = held.points - free
    assert moved[[7, 9], 1].min() > 2
    assert lengths(moved[36:48]).max() < 1


@pytest.mark.parametrize("method", ["combined", "hough", "clm"])
def test_a_fit_does_not_depend_on_the_fits_before_it(model, portrait, fit, method):
    photo = Pyramid(portrait)
    for away, hidden, width in [(9, (30,), 2.0), (-6, (), 4.0), (4, (), 4.0), (4, (), 4.0)]:
        pins, settings = {8: fit.points[8] + away}, FitSettings(kernel_width=width)
        warm, cold = (
            model.fit(each, EYES, pins, method, hidden=hidden, settings=settings)
            for each in (photo, portrait)
        )
        assert np.array_equal(warm.points, cold.points)


def test_combined_runs_every_stage_in_order(fit):
    stages = list(dict.fromkeys(step.stage for step in fit.trace))

    assert stages == ["anchors", "hough", "aam", "asm", "result"]
    assert set(last_step(fit, "aam").maps) == {"warped", "reconstruction", "residual"}
    assert set(last_step(fit, "asm").maps) == {"V", "H", "E", "cost"}


def test_fused_maps_peak_on_the_inner_points(fit):
    maps = last_step(fit, "hough").maps

    assert set(maps) == {"voting", "response", "fused"}
    assert np.median(lengths(peaks(maps["fused"]) - fit.points)[27:]) < 1


def test_voting_maps_tighten_around_a_pin(model, portrait, fit):
    def masses(result):
        first = next(step for step in result.trace if step.stage == "hough")
        return first.maps["voting"].values.sum(axis=(1, 2))

    for method in ("combined", "hough"):
        free = model.fit(portrait, EYES, method=method, trace=True)
        held = model.fit(portrait, EYES, {4: fit.points[4]}, method, trace=True)
        assert (masses(held) < 0.7 * masses(free))[3:6].all()


def test_the_aam_lowers_its_cost(model, portrait):
    costs = last_step(model.fit(portrait, EYES, method="aam", trace=True), "aam").arrays["cost"]

    coarsest = costs[: model.pipelines["aam"].stages[0].stage.iterations]
    assert coarsest[-1] < 0.9 * coarsest[0]


def test_the_asm_leaves_the_inner_points_to_the_aam(model, portrait):
    fit = model.fit(portrait, EYES, method="two-step", trace=True)
    inner = list(model.scheme.inner)

    assert np.allclose(fit.points[inner], last_step(fit, "aam").points[inner], atol=0.2)


@pytest.mark.parametrize(("degrees", "scale"), [(37, 1.0), (180, 1.7), (-100, 4.5)])
def test_the_fit_turns_and_scales_with_the_photo(model, portrait, fit, degrees, scale):
    factor = scale * np.exp(1j * np.radians(degrees))
    move = Similarity(factor, 500 + 500j - factor * (225 + 120j))
    moved = cv2.warpAffine(portrait, move.matrix, (1000, 1000), flags=cv2.INTER_CUBIC)

    again = model.fit(moved, move(EYES), trace=True)

    assert lengths(move.inverse(again.points) - fit.points).mean() < 0.015 * SPAN
    assert (
        np.median(lengths(peaks(last_step(again, "hough").maps["fused"]) - again.points)[27:])
        < scale
    )


def test_hidden_points_do_not_follow_the_image(model, portrait):
    covered, mouth = portrait.copy(), range(48, 68)
    covered[134:165, 195:255] = np.roll(covered[134:165, 195:255], 7, axis=0)

    def shift(hidden):
        before, after = (
            model.fit(each, EYES, hidden=hidden).points for each in (portrait, covered)
        )
        return lengths(after - before)[48:].mean()

    assert shift(mouth) < 0.5 * shift(())


@pytest.mark.parametrize(
    "settings",
    [
        FitSettings(kernel_width=1.0),
        FitSettings(fusion="product"),
        FitSettings(fusion="none"),
        FitSettings(shape_limit=0.2),
        FitSettings(iterations=1),
        FitSettings(skip=frozenset({"hough"})),
    ],
)
def test_each_setting_has_an_effect(model, portrait, settings):
    usual, changed = (
        model.fit(portrait, EYES, method="hough", settings=s) for s in (None, settings)
    )

    assert 1e-3 < lengths(changed.points - usual.points).mean() < 0.2 * SPAN


@pytest.mark.parametrize("seed", range(21))
def test_any_image_and_anchors_give_numbers(model, seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(3, 400, 2)
    image = rng.integers(0, rng.choice([1, 256]), size, dtype=np.uint8)
    anchors = [(0, rng.uniform(0, size[0] - 1)), (size[1] - 1, rng.uniform(0, size[0] - 1))]
    pins = {int(index): rng.normal(0, 2000, 2) for index in rng.integers(0, 68, seed % 4)}
    hidden = range(68) if seed % 5 == 0 else ()

    fit = model.fit(image, anchors, pins, METHODS[seed % 7], trace=True, hidden=hidden)

    assert np.isfinite(fit.points).all()
    assert np.isfinite(fit.uncertainty).all()
    assert 0 <= fit.confidence < 0.5


def test_a_face_half_out_of_frame_is_fitted_and_doubted(model, portrait, fit):
    half = model.fit(portrait[:, :238], EYES)

    assert lengths(half.points - fit.points)[[36, 39, 48]].max() < 0.12 * SPAN
    assert half.uncertainty[12:17].mean() > fit.uncertainty[12:17].mean()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"anchors": [(9, 9), (9, 9)]}, "coincide"),
        ({"anchors": [(-90, 9), (-20, 9)]}, "off the image"),
        ({"anchors": [(9, np.nan), (20, 9)]}, "two positions"),
        ({"anchors": [(9, 9)]}, "two positions"),
        ({"pins": {68: (1, 1)}}, "no point 68"),
        ({"pins": {3: (np.nan, 1)}}, "pin of point 3"),
        ({"method": "magic"}, "no method 'magic'"),
    ],
)
def test_bad_arguments_are_named(model, portrait, arguments, message):
    with pytest.raises(WorkbenchError, match=message):
        model.fit(portrait, **{"anchors": EYES, **arguments})


def test_importing_loads_nothing_heavier_than_numpy():
    script = "import sys, workbench, workbench.core.model; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )

    assert {"scipy", "sklearn", "cv2", "PIL", "PySide6"}.isdisjoint(loaded.stdout.split())
    assert all(getattr(workbench, name) for name in workbench.__all__)
    assert {"train_model", "Scheme", "LabelSet", "Face", "Pyramid"} < set(dir(workbench))
