from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, log_softmax, softmax

import workbench
from tests.made_up_maps import apart, crop, heat, misleading, whole
from workbench import FitSettings, ResponseMaps, WorkbenchError

SPAN = 60
BLANK = np.zeros((300, 640), np.uint8)  # so the maps alone can tell where anything is


@pytest.fixture(scope="module")
def true(model):
    points = model.shape.instance([1.2, -1, 1, 0.5, -1.5, 1])
    left, right = model.scheme.anchors_of(points)
    return (points - left) * SPAN / np.linalg.norm(right - left) + [130.3, 110.6]


@pytest.fixture(scope="module")
def maps(true):
    return misleading(true, SPAN)


def error(fit, true):
    return 100 * apart(fit.points, true) / SPAN


def noise(values, deviation):
    return np.random.default_rng(0).normal(0, deviation, values.shape)


def logs(values):
    with np.errstate(divide="ignore"):
        return np.log(values)


OUTPUTS = {
    "heat": lambda v: v,
    "noisy heat": lambda v: v + noise(v, 0.05),
    "faint heat": lambda v: 0.1 * v + noise(v, 0.004),
    "raised heat": lambda v: 0.4 + 0.5 * v,
    "sigmoid": lambda v: expit(9 * v - 5),
    "sigmoid's logits": lambda v: 9 * v - 5 + noise(v, 0.2),
    "shallow logits": lambda v: 3 * v - 2,
    "softmax": lambda v: softmax(logs(v + 1e-6), axis=(1, 2)),
    "log softmax": lambda v: log_softmax(logs(v + 1e-6), axis=(1, 2)),
    "logs of zeros": logs,
    "masked logits": lambda v: np.maximum(logs(v), np.finfo(np.float32).min),
    "logits at any level": lambda v: logs(v + 1e-7) + 40 * np.cos(np.arange(68))[:, None, None],
    "logits around zero": lambda v: 12 * v + noise(v, 0.3),
    "bytes": lambda v: (200 * v + 30).astype(np.uint8),
    "0 to 255": lambda v: 255 * v,
    "half precision": lambda v: v.astype(np.float16),
    "half precision logs": lambda v: logs(v.astype(np.float16)),
    "saturated": lambda v: (3 * v).clip(0, 1),
    "a batch of one": lambda v: v[None],
}


@pytest.mark.parametrize("kind", OUTPUTS)
def test_the_vote_finds_the_true_peaks_in_whatever_a_network_gives(model, true, maps, kind):
    values = OUTPUTS[kind](maps["values"])
    before = values.copy()
    fit = model.fit(BLANK, responses=maps | {"values": values})
    assert error(fit, true) < 1.5
    assert apart(fit.anchors, model.scheme.anchors_of(true)) < 1
    assert fit.confidence > 0.8
    assert np.array_equal(values, before)


def test_plain_peaks_are_the_highest_even_where_those_are_false(true, maps):
    (found,) = ResponseMaps(**maps).objects(BLANK.shape)
    misses = np.linalg.norm(found.peaks - true, axis=1)
    assert misses[::6] == pytest.approx(SPAN / 2, abs=0.5)
    assert np.delete(misses, np.s_[::6]).max() < 0.3


def test_a_peak_with_a_flat_top_lies_at_its_middle(model, true):
    masks = ResponseMaps(heat(true, crop(true)) > 0.2, crop(true))
    assert apart(masks.objects(BLANK.shape)[0].peaks, true) < 1
    assert error(model.fit(BLANK, responses=masks), true) < 1.5


def test_maps_are_placed_in_every_way(model, true):
    own = np.tile([[1.5, 0, 0], [0, 1.5, 0]], (68, 1, 1))
    own[:, :, 2] = true.round() - [14, 17]
    flipped = crop(true) @ [[-1, 0, 63], [0, 1, 0], [0, 0, 1]]
    for to_image in (crop(true, turn=0.6), flipped):
        given = {"values": heat(true, to_image), "to_image": to_image}
        assert error(model.fit(BLANK, responses=given), true) < 1
    for places in (own, own[None]):
        given = ResponseMaps(heat(true, own, 24, 20)[None], places)
        assert error(model.fit(BLANK, responses=given), true) < 1
    for size in ((75, 160), (100, 128), BLANK.shape):
        fit = model.fit(BLANK, responses=heat(true, whole(BLANK.shape, *size), *size))
        assert error(fit, true) < 1.5
        assert abs((fit.points - true).mean(axis=0)).max() < 0.15


def test_the_shape_places_points_whose_maps_say_nothing(model, true):
    values = heat(true, crop(true))
    values[[4, 30]], values[50] = 0, abs(noise(values[50], 0.003))
    values[12] = np.roll(values[12], -25, axis=1)
    fit = model.fit(BLANK, responses=ResponseMaps(values, crop(true)))
    assert np.linalg.norm(fit.points - true, axis=1).max() < 0.06 * SPAN
    usual = model.fit(BLANK, responses=ResponseMaps(heat(true, crop(true)), crop(true)))
    assert (fit.uncertainty > 2 * usual.uncertainty).nonzero()[0].tolist() == [4, 12, 30, 50]


def test_noise_gives_no_confidence(model, true, maps):
    given = maps | {"values": noise(maps["values"], 1) ** 5}
    assert model.fit(BLANK, model.scheme.anchors_of(true), responses=given).confidence < 0.3


def test_the_photo_moves_no_point_and_the_trace_shows_the_maps(model, portrait, true, maps):
    fit = model.fit(portrait, trace=True, responses=maps)
    assert fit.points == pytest.approx(model.fit(BLANK, responses=maps).points)
    assert {"hough", "aam", "asm"} <= {step.stage for step in fit.trace}
    assert all(step.maps is not None for step in fit.trace)
    last = [step for step in fit.trace if step.stage == "hough"][-1]
    for name, miss in (("response", SPAN / 2), ("fused", 0)):
        values, to_image = last.maps[name].values[30], last.maps[name].to_image[30]
        row, column = np.unravel_index(values.argmax(), values.shape)
        assert apart(to_image @ [column, row, 1], true[30]) == pytest.approx(miss, abs=3)
    unvoted = model.fit(portrait, responses=maps, settings=FitSettings(fusion="none"))
    assert error(unvoted, true) > error(fit, true)


def test_pins_hold_and_a_hidden_point_ignores_its_map(model, true):
    moved = true.copy()
    moved[8] += [0, 5]
    given = ResponseMaps(heat(moved, crop(true)), crop(true))
    fit = model.fit(BLANK, pins={20: true[20] + 3}, responses=given)
    assert (fit.points[20] == true[20] + 3).all()
    hidden = model.fit(BLANK, hidden=[8], responses=given)
    assert apart(hidden.points[8], true[8]) < 1.5 < apart(fit.points[8], true[8])


def test_anchors_choose_among_several_faces(model, true):
    faces = np.array([true, true * 0.8 + [330, 20]])
    places = np.array([crop(each) for each in faces])
    stacks = [*map(heat, faces, places), np.zeros((68, 64, 64))]
    crops = ResponseMaps(stacks, places[[0, 1, 1]])
    together = sum(heat(each, whole(BLANK.shape, 100, 213), 100, 213) for each in faces)
    for given in (crops, ResponseMaps(together)):
        for face in faces:
            assert error(model.fit(BLANK, model.scheme.anchors_of(face), responses=given), face) < 1
    found = workbench.find_faces(BLANK, model, responses=crops)
    assert apart(np.array(sorted(fit.points.tolist() for fit in found)), faces) < 0.5
    assert workbench.find_faces(BLANK, model, responses=np.zeros((0, 68, 8, 8))) == []
    with pytest.raises(WorkbenchError, match="of 2 faces"):
        model.fit(BLANK, responses=crops)
    with pytest.raises(WorkbenchError, match="no face at these anchors"):
        model.fit(BLANK, model.scheme.anchors_of(faces[1]), responses=misleading(true, SPAN))


def test_a_head_on_its_side_and_eyes_that_coincide(model, true):
    turned = (true - true.mean(axis=0)) @ [[0, 1], [-1, 0]] + [300, 150]
    assert error(model.fit(BLANK, responses=misleading(turned, SPAN)), turned) < 1.5
    eyes = model.scheme.anchors_of(true).mean(axis=0)
    fit = model.fit(BLANK, [eyes, eyes], responses=misleading(true, SPAN), anchor_error=30)
    assert error(fit, true) < 3


def test_the_maps_tell_a_mirror_image(model, true):
    handed = replace(model, scheme=replace(model.scheme, face=False, mirror=None))
    for points, is_mirrored in ((true, False), (true * [-1, 1] + [400, 0], True)):
        fit = handed.fit(BLANK, responses=misleading(points, SPAN))
        assert (fit.mirrored, error(fit, points) < 1.5) == (is_mirrored, True)


def spoilt(values, value):
    values = values.astype(np.float64)
    values[3, 4, 5] = value
    return values


@pytest.mark.parametrize(
    ("name", "change", "says"),
    [
        ("values", lambda v: v[:67], r"\(67, 64, 64\), and not \(68, rows, columns\)"),
        ("values", lambda v: v.T, "put the points' axis before"),
        ("values", lambda v: v[:, 0], "has the shape"),
        ("values", lambda v: v[:, :1], "has the shape"),
        ("values", lambda v: spoilt(v, np.nan), "NaN"),
        ("values", lambda v: spoilt(v, np.inf), "infinity"),
        ("values", lambda v: spoilt(v, 1e300), "infinity"),
        ("values", lambda v: v * 0, "flat"),
        ("values", lambda v: v * (np.arange(68) == 0)[:, None, None], "anchors are needed"),
        ("values", lambda v: v * 1j, "not numbers"),
        ("values", lambda v: [v[0], v[1, :3]], "not an array"),
        ("values", lambda v: np.broadcast_to(0.0, (68, 9999, 9999)), "the limit"),
        ("to_image", lambda t: np.eye(3), r"not \(2, 3\) or \(68, 2, 3\)"),
        ("to_image", lambda t: t * np.nan, "NaN"),
        ("to_image", lambda t: t * [0, 1, 1], "no area"),
        ("to_image", lambda t: t + np.array([0, 0, 5000]), "off the image"),
    ],
)
def test_bad_maps_are_refused(model, maps, name, change, says):
    with pytest.raises(WorkbenchError, match=says):
        model.fit(BLANK, responses=maps | {name: change(maps[name])})


def test_a_method_without_votes_is_refused(model, maps):
    with pytest.raises(WorkbenchError, match="not for aam"):
        model.fit(BLANK, method="aam", responses=maps)
