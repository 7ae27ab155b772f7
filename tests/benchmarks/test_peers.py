import numpy as np
import pytest

from benchmarks.contestants.frame import Frame, flipped, to_photo
from benchmarks.contestants.lbf_slots import PAIRS, seat
from benchmarks.contestants.opencv_lbf import Doubled
from workbench.io.schemes import load_scheme

FRAME = Frame(np.array([[40.0, 30], [80, 30]]), (20, 20, 80, 40), (121, 81))


def swapped(slots):
    order = np.arange(slots)
    pairs = np.array(PAIRS[slots])
    order[pairs] = pairs[:, ::-1]
    return order


def test_the_68_slots_are_those_of_ibug():
    assert tuple(swapped(68)) == load_scheme("ibug68").mirror


@pytest.mark.parametrize(
    ("name", "shape"),
    [("bioid20", (1, 29)), ("imm58", (1, 68)), ("ibug68", (1, 68)), ("frl189", (4, 68))],
)
def test_lbf_swaps_each_point_with_its_twin(name, shape):
    scheme = load_scheme(name)
    seats = seat(scheme.mirror)
    assert seats.shape == shape
    assert set(seats.ravel()) == set(range(scheme.size))
    np.testing.assert_array_equal(seats[:, swapped(shape[1])], np.array(scheme.mirror)[seats])


def test_a_doubled_object_is_its_own_flip():
    view, points = Doubled(FRAME, 2), np.array([[30.0, 25], [90, 55]])
    crop = np.zeros((81, 121), np.uint8)
    crop[25, 30], crop[55, 90] = 1, 2
    image, shown = view.image(crop), view.points(points)
    assert [image[int(y), int(x)] for x, y in shown[:4]] == [1, 2, 1, 2]
    flipped_image, flipped_points = flipped(image, shown[list(view.mirror)])
    np.testing.assert_array_equal(flipped_image, image)
    np.testing.assert_allclose(flipped_points, shown)
    np.testing.assert_allclose(view.to_crop(shown), points)


def test_the_crop_puts_the_anchors_in_their_places():
    image, anchors = np.zeros((200, 300), np.uint8), np.array([[200.0, 50], [140, 130]])
    image[48:53, 198:203], image[128:133, 138:143] = 255, 100
    crop, matrix = FRAME.crop(image, anchors)
    assert np.unravel_index(crop[:, :60].argmax(), (81, 60)) == (30, 40)
    assert np.unravel_index(crop[:, 60:].argmax(), (81, 61)) == (30, 20)
    np.testing.assert_allclose(to_photo(FRAME.anchors, matrix), anchors)
