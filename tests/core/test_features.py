import gc
import weakref

import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from workbench.core.errors import WorkbenchError
from workbench.core.features import CHANNELS, DIRECTIONS, Features, Frame, make_channels, pool
from workbench.core.pyramid import Pyramid, as_image
from workbench.core.stages.hough.response import FilterExperts

FRAME = Frame(72, 56, (20.0, 20.0), 32.0)


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, dtype=np.uint8)


@pytest.fixture
def features():
    return Features(Pyramid(noise(90, 120, 3)), FRAME, np.array([[40.0, 35.0], [74.0, 41.0]]))


def test_sampling_is_bilinear_and_repeats_the_edges():
    image = noise(30, 50, 3)
    x, y = np.random.default_rng(1).uniform(-5, [55, 35], (400, 2)).T.astype(np.float32)

    samples = Pyramid(image).sample(x, y, 1.0, np.eye(3, dtype=np.float32))

    for plane in range(3):
        expected = map_coordinates(image[..., plane].astype(float), [y, x], order=1, mode="nearest")
        assert np.allclose(samples[plane], expected, atol=0.01)


@pytest.mark.parametrize("step", [1, 2, 5, 9])
def test_every_level_has_its_pixels_in_the_right_place(step):
    ramp = np.tile(np.arange(256, dtype=np.uint8), (64, 1))
    x = np.linspace(20, 230, 50, dtype=np.float32)

    samples = Pyramid(ramp).sample(x, np.full_like(x, 30), step, np.float32([[1, 0, 0]]))

    assert np.abs(samples[0] - x).max() <= 0.51


@pytest.mark.parametrize("step", [1.2, 2.0, 3.5, 7.0])
def test_pooling_takes_means_under_triangles(step):
    planes = np.random.default_rng(0).random((2, 45, 61), np.float32)

    cells = pool(planes, step)

    for row, column in np.ndindex(cells.shape[1:]):
        down = np.maximum(0, 2 - np.abs(np.arange(45) / step - row))
        across = np.maximum(0, 2 - np.abs(np.arange(61) / step - column))
        expected = down @ planes @ across / (down.sum() * across.sum())
        assert np.allclose(cells[:, row, column], expected, atol=1e-5)


@pytest.mark.parametrize("direction", range(DIRECTIONS))
def test_a_slope_fills_only_the_channel_of_its_direction(direction):
    angle = direction * np.pi / 4
    y, x = np.mgrid[:40, :40].astype(np.float32)
    grey = (128 + 2 * (np.cos(angle) * x + np.sin(angle) * y)).astype(np.float32)

    middle = make_channels(grey, 0 * grey, None, 17.0)[:DIRECTIONS, 20, 20]

    assert middle[direction] > 0.5
    assert np.delete(middle, direction).max() < 1e-3


def test_cells_interpolate_the_pooled_map(features):
    positions = np.random.default_rng(2).uniform(0, 55, (30, 2))
    pooled = features.pooled(3.5)

    cells = features.cells(positions, 3.5)

    for channel in range(CHANNELS):
        expected = map_coordinates(pooled[..., channel], positions.T[::-1] / 3.5, order=1)
        assert np.allclose(cells[:, channel], expected, atol=1e-5)


def test_response_maps_match_a_plain_loop(features):
    rng = np.random.default_rng(3)
    experts = FilterExperts(
        2.0, rng.standard_normal((11, 7, 7, CHANNELS), np.float32), rng.random(11), 2
    )
    corners, pooled = rng.integers(-4, 30, (11, 2)), features.pooled(2.0)

    maps = experts.respond(features, np.arange(11), corners, 5)

    offsets = np.arange(-6, 7, 2)
    for point, row, column in np.ndindex(maps.shape):
        xs = np.clip(corners[point, 0] + column + offsets, 0, pooled.shape[1] - 1)
        ys = np.clip(corners[point, 1] + row + offsets, 0, pooled.shape[0] - 1)
        expected = (pooled[np.ix_(ys, xs)] * experts.filters[point]).sum() + experts.biases[point]
        assert maps[point, row, column] == pytest.approx(expected, abs=1e-3)
    assert np.allclose(experts.score(features, (corners + 2) * 2.0), maps[:, 2, 2], atol=0.02)


def test_a_frame_within_a_frame_reads_the_same_pixels(features):
    inner = np.array([[25.0, 18.0], [50.0, 30.0]])
    direct = Features(features.pyramid, FRAME, features.to_image(inner))

    assert np.allclose(features.within(FRAME, inner).channels, direct.channels, atol=1e-2)


def test_a_fitted_photo_is_freed_without_the_garbage_collector(model):
    photo = Pyramid(noise(200, 200))
    model.fit(photo, [(70, 80), (130, 80)])
    pixels = weakref.ref(photo.image)
    gc.disable()
    try:
        del photo
        assert pixels() is None
    finally:
        gc.enable()


def test_arrays_of_other_types_become_the_same_image():
    image = noise(40, 40, 3)
    with_alpha = np.dstack([image, np.full((40, 40), 255, np.uint8)])
    for other in (image / 255, image.astype(float), image.astype(np.uint16) * 257, with_alpha):
        assert np.array_equal(as_image(other), image)


@pytest.mark.parametrize("pixels", [np.zeros(5), np.zeros((0, 4)), np.zeros((4, 4, 7)), "a.jpg"])
def test_what_is_no_image_is_refused(pixels):
    with pytest.raises(WorkbenchError, match="an image is"):
        as_image(pixels)
