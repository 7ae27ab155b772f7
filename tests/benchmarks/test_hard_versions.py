import numpy as np
import pytest

from benchmarks.support import hard_versions as hard
from workbench.core.scheme import Scheme

SCHEME = Scheme("dots", Scheme.numbered(3), anchors=((0,), (1,)))
POINTS = np.array([[60.3, 50.0], [160.0, 55.6], [101.5, 140.2]])


@pytest.fixture
def photo():
    """A round spot at each point, in a colour plane of its own."""
    y, x = np.mgrid[:190, :260]
    spots = [np.exp(-((x - px) ** 2 + (y - py) ** 2) / 128) for px, py in POINTS]
    return hard.Photo(np.rint(255 * np.dstack(spots)).astype(np.uint8), POINTS, SCHEME)


def spot_centres(photo, reach):
    centres = []
    for plane, point in enumerate(photo.points):
        column, row = np.rint(point).astype(int)
        y, x = np.mgrid[row - reach : row + reach + 1, column - reach : column + reach + 1]
        weights = photo.image[y, x, plane]
        centres.append([np.average(x, weights=weights), np.average(y, weights=weights)])
    return np.array(centres)


@pytest.mark.parametrize(
    ("version", "reach"), [(hard.turned, 30), (hard.tiny, 6), (hard.in_scene, 18)]
)
def test_labels_go_with_the_pixels(photo, version, reach):
    moved = version(photo, np.random.default_rng(0))
    assert np.abs(moved.points - POINTS).max() > 5
    np.testing.assert_allclose(spot_centres(moved, reach), moved.points, atol=0.05)


def test_a_quarter_turn_loses_no_pixel(photo):
    np.testing.assert_array_equal(hard.turned_by(photo, 90).image, np.rot90(photo.image))


def test_sizes_are_as_stated(photo):
    random = np.random.default_rng(0)
    left, right = hard.tiny(photo, random).anchors
    assert np.linalg.norm(right - left) == pytest.approx(20, abs=0.3)
    assert hard.in_scene(photo, random).image.shape == (4000, 6000, 3)


@pytest.mark.parametrize("seed", range(5))
def test_a_fifth_of_the_face_is_covered(seed):
    photo = hard.Photo(np.zeros((190, 260), np.uint8), POINTS, SCHEME)
    changed = np.argwhere(hard.covered(photo, np.random.default_rng(seed)).image)[:, ::-1]
    assert len(changed) / np.ptp(POINTS, axis=0).prod() == pytest.approx(0.2, abs=0.01)
    assert (changed >= POINTS.min(axis=0) - 1).all() and (changed <= POINTS.max(axis=0)).all()
    assert not photo.image.any()


def test_dim_and_noisy():
    photo = hard.Photo(np.full((190, 260), 200, np.uint8), POINTS, SCHEME)
    image = hard.dim_and_noisy(photo, np.random.default_rng(0)).image
    assert (image.mean(), image.std()) == pytest.approx((50, 6), abs=0.2)
