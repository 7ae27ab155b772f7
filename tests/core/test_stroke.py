import numpy as np
import pytest

from workbench.core.shape.geometry import lengths, resampled, smooth_curve
from workbench.core.shape.stroke import evenly_along, is_loop, onto_stroke
from workbench.io.schemes import load_scheme, typical_shape

JAW = list(range(17))
SLIDE = 5  # a stroke cannot tell where along it a point lies; the jaw's are 30 apart
OUTER_LIPS, INNER_LIPS = list(range(48, 60)), list(range(60, 68))


def shape_of(name):
    """With its eyes 100 apart."""
    scheme, shape = load_scheme(name), typical_shape(name)
    return shape * 100 / lengths(
        np.diff(scheme.anchors_of(shape), axis=0)
    ), scheme.contours.values()


TRUE, CONTOURS = shape_of("ibug68")
FIT = TRUE.copy()
FIT[JAW] = (TRUE[JAW] - TRUE[30]) * 0.9 + TRUE[30]


def along(points, *parts):
    return resampled(np.vstack([smooth_curve(points[list(part)], False) for part in parts]), 300)


def off(places, stroke):
    return (
        lengths(np.array([*places.values()])[:, None] - resampled(stroke, 3000)).min(axis=1).max()
    )


def errors(places, true=TRUE):
    return lengths(np.array([*places.values()]) - true[list(places)])


@pytest.mark.parametrize("way", [1, -1])
def test_a_whole_jaw_goes_onto_a_stroke_in_either_direction(way):
    places = onto_stroke(along(TRUE, JAW)[::way], FIT, CONTOURS)
    assert list(places) == JAW[::way]
    assert off(places, along(TRUE, JAW)) < 0.3
    assert errors(places)[[0, -1]].max() < 0.01
    assert errors(places).max() < SLIDE


def test_a_hand_s_wobble_is_steadied():
    stroke = along(TRUE, JAW)
    shaky = stroke + 2 * np.sin(np.arange(300)[:, None] * [0.6, 0.75])
    places = np.array([*onto_stroke(shaky, FIT, CONTOURS).values()])
    assert lengths(places[1:-1, None] - resampled(stroke, 3000)).min(axis=1).max() < 0.6


def test_part_of_a_contour_takes_only_its_own_points():
    places = onto_stroke(along(TRUE, range(4, 10)), FIT, CONTOURS)
    assert list(places) == [4, 5, 6, 7, 8, 9]
    assert errors(places).max() < 5


def test_a_stroke_past_both_ends_does_not_stretch_the_contour():
    line = along(TRUE, JAW)
    stroke = np.vstack([line[0] - [0, 50], line, line[-1] - [0, 50]])
    places = onto_stroke(stroke, FIT, CONTOURS)
    assert list(places) == JAW
    assert errors(places).max() < lengths(FIT - TRUE)[0]


@pytest.mark.parametrize(
    "parts",
    [
        (range(48, 55), [*range(54, 60), 48]),
        ([51, 50, 49, 48], [48, *range(59, 53, -1)], [54, 53, 52, 51]),
        (range(50, 55), [*range(54, 60), 48], range(48, 53)),
    ],
    ids=["from a corner", "backward from the middle", "more than once round"],
)
def test_a_loop_takes_a_closed_contour_and_finds_its_corners(parts):
    true = TRUE.copy()
    true[OUTER_LIPS] = (TRUE[OUTER_LIPS] - TRUE[62]) * 1.15 + TRUE[62]
    places = onto_stroke(along(true, *parts), TRUE, CONTOURS)
    assert sorted(places) == OUTER_LIPS
    assert off(places, along(true, *parts)) < 0.7
    assert errors({corner: places[corner] for corner in (48, 54)}, true).max() < 0.7
    assert errors(places, true).max() < SLIDE


@pytest.mark.parametrize("way", [1, -1])
def test_closed_lips_are_opened_the_right_way_up(way):
    shut, true = TRUE.copy(), TRUE.copy()
    shut[[67, 66, 65]] = shut[[61, 62, 63]] - [0, 0.5]  # as fits have them: a little crossed
    true[[67, 66, 65]] += [0, 12]
    stroke = along(true, range(60, 65), [64, 65, 66, 67, 60])[::way]
    places = onto_stroke(stroke, shut, [[*INNER_LIPS, 60]], usual=TRUE)
    assert errors(places, true).max() < 3


def test_of_close_contours_the_nearer_is_taken():
    for line in (range(48, 55), range(60, 65), range(36, 40), range(17, 22)):
        assert list(onto_stroke(along(TRUE, line) + 0.8, TRUE, CONTOURS)) == list(line)


def test_a_stroke_goes_on_where_contours_join():
    true, contours = shape_of("frl189")
    jaw = [111, *range(125, 134), 114]
    places = onto_stroke(along(true, jaw), true + np.array([2, -4]), contours)
    assert list(places) == jaw
    assert errors(places, true).max() < 3


def test_a_pin_on_the_stroke_stays_and_one_off_it_moves():
    fit = FIT.copy()
    fit[8] = TRUE[8] + [5, 1]
    places = onto_stroke(along(TRUE, JAW), fit, CONTOURS, pinned={3, 8}, reach=3)
    assert (places[8] == fit[8]).all()
    assert errors(places)[3] < SLIDE
    again = onto_stroke(
        along(TRUE + np.array([0, 2]), JAW), TRUE, CONTOURS, pinned=set(JAW), reach=3
    )
    assert again[8] == pytest.approx(TRUE[8] + [0, 2], abs=1)


def test_missing_points_are_passed_over():
    fit = FIT.copy()
    fit[[0, 7, 48]] = np.nan
    places = onto_stroke(along(TRUE, JAW), fit, CONTOURS)
    assert list(places) == [index for index in JAW if index not in (0, 7)]
    assert errors(places).max() < 6


@pytest.mark.parametrize(
    "stroke",
    [along(TRUE, JAW) + 900, TRUE[8] + np.array([[0, -12], [0, 40]]), TRUE[[8, 8]], TRUE[[8]]],
    ids=["far away", "across", "of no length", "of one place"],
)
def test_a_stroke_along_nothing_moves_nothing(stroke):
    assert onto_stroke(stroke, TRUE, CONTOURS) == {}
    assert onto_stroke(stroke, TRUE * np.nan, CONTOURS) == {}


def test_a_chosen_contour_comes_from_far_away():
    places = onto_stroke(along(TRUE, JAW), TRUE + np.array([60, -90]), [JAW], insists=True)
    assert list(places) == JAW
    assert off(places, along(TRUE, JAW)) < 0.5


def test_any_scribble_leaves_its_points_on_the_stroke():
    random = np.random.default_rng(0)
    for _ in range(25):
        corners = TRUE[random.integers(68)] + random.normal(0, 12, (4, 2)).cumsum(axis=0)
        stroke = resampled(smooth_curve(corners, False), 400)
        for place in onto_stroke(stroke, TRUE, CONTOURS, {1, 50}, 1).values():
            assert lengths(stroke - place).min() < 4


def test_a_contour_of_very_many_points():
    turns = np.linspace(0, 3, 2000)
    arc = np.column_stack([np.cos(turns), np.sin(turns)])
    places = onto_stroke(520 * arc[::10], 500 * arc, [range(2000)])
    assert lengths(np.array([*places.values()])) == pytest.approx(520, abs=0.5)
    assert len(places) == 2000


def test_a_curve_is_even_however_fast_it_was_drawn():
    turns = np.pi * np.linspace(0, 1, 200) ** 3
    stroke = 100 * np.column_stack([np.cos(turns), np.sin(turns)])
    wanted = np.linspace(0, np.pi, 9)
    assert evenly_along(stroke, 9) == pytest.approx(
        100 * np.column_stack([np.cos(wanted), np.sin(wanted)]), abs=0.3
    )
    assert not is_loop(stroke, 10)
    assert is_loop(np.vstack([stroke, -stroke, stroke[:80]]), 10)
