"""The face networks follow the picture where it is unusual, and depend on nothing else."""

import cv2
import numpy as np
import pytest

import workbench
from workbench.core.networks.hourglass import Hourglass
from workbench.core.pyramid import Pyramid
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import lengths, radius

EYES = np.array([[203.5, 101.0], [246.5, 103.5]])
SPAN = 43.0
QUICK = workbench.FitSettings(quick=True)


def test_an_upright_grid_is_sampled_as_any_other(portrait):
    x, y = np.linspace(-9, 530, 97), np.linspace(-4, 520, 83)
    for photo in map(Pyramid, (portrait, portrait[..., 0])):
        expected = photo.sample(*np.meshgrid(x, y), 5.5).transpose(1, 2, 0)
        assert photo.resampled(x, y, 5.5) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("name", ["ibug68", "frl189"])
def test_a_quick_fit_stops_before_the_large_network(name, portrait, monkeypatch):
    model, sides, real = workbench.load_model(name), [], Hourglass.__call__
    (usual,) = workbench.find_faces(portrait, model)
    monkeypatch.setattr(Hourglass, "__call__", lambda n, at: sides.append(at.shape) or real(n, at))
    (quick,) = workbench.find_faces(portrait, model, settings=QUICK)

    assert (128, 128, 3) in sides
    assert (160, 160, 3) not in sides
    assert 0.01 < lengths(quick.points - usual.points).mean() < 0.06 * SPAN
    assert quick.presence > 0.9


def test_a_fit_does_not_remember_what_the_frame_before_expected(model, portrait):
    photo, plain = Pyramid(portrait), model.fit(portrait, EYES)
    previous = Estimate(plain.points + 9, np.tile(np.eye(2), (68, 1, 1)))
    assert not np.array_equal(model.fit(photo, EYES, previous=previous).points, plain.points)
    assert np.array_equal(model.fit(photo, EYES).points, plain.points)


def test_a_pin_leaves_sure_points_of_the_other_lip_alone(model, portrait):
    free = model.fit(portrait, EYES).points
    held = model.fit(portrait, EYES, {51: free[51] - (0, 0.15 * SPAN)}).points
    assert lengths(held - free)[[56, 57, 58, 66]].max() < 0.03 * SPAN


def test_a_shut_eye_is_read_as_shut_beside_an_open_one(model, real_data):
    clip = workbench.open_clip(real_data / "video" / "blinks" / "000009M_FNN.mp4")
    wink, before = clip[45].copy(), workbench.find_faces(clip[45], model)[0].points
    (left, top), (right, bottom) = (before[36:42].mean(0) + np.outer([-1, 1], [20, 12])).astype(int)
    wink[top:bottom, left:right] = clip[55][top:bottom, left:right]
    after = workbench.find_faces(wink, model)[0].points

    shut, other = (after[[41, 47]] - after[[37, 43]])[:, 1] / (before[[41, 47]] - before[[37, 43]])[
        :, 1
    ]
    assert shut < 0.25
    assert other > 0.8


@pytest.mark.parametrize("name", ["ibug68", "frl189"])
def test_a_profile_is_found_and_its_eyes_may_coincide(name, real_data):
    model, path = workbench.load_model(name), real_data / "poses" / "images" / "11+0+90.jpg"
    image = workbench.read_image(path)
    (found,) = workbench.find_faces(image, model)
    assert lengths(np.diff(found.anchors, axis=0)) < 0.6 * radius(found.points)

    fit = model.fit(image, [found.anchors.mean(axis=0)] * 2)
    assert lengths(fit.points - found.points).mean() < 0.2 * radius(found.points)
    assert fit.presence > 0.5


def test_a_mirror_image_gets_the_mirror_image_of_the_maps(model, portrait):
    """Within what the first, unmirrored look shifts the crop."""
    twins, flipped = list(model.scheme.mirror), cv2.flip(portrait, 1)
    plain = model.fit(portrait, EYES, trace=True).trace[2].proposal
    other = model.fit(flipped, EYES[::-1] * [-1, 1] + [511, 0], trace=True).trace[2].proposal
    assert lengths(other[twins] * [-1, 1] + [511, 0] - plain).mean() < 0.012 * SPAN
