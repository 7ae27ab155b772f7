from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from workbench.core.scheme import Scheme
from workbench.evaluation import metrics
from workbench.evaluation.conventions import me17_groups, outer_eye_corners
from workbench.io.schemes import load_scheme

NAN = np.nan


def test_errors_of_a_worked_example_leave_out_the_missing_point():
    true = np.array([[0, 0], [50, 0], [NAN, NAN], [20, 20]])
    fitted = np.array([[3, 4], [50, 0], [900, 900], [20, 21.0]])
    assert metrics.pixel_error(fitted, true) == pytest.approx(2)
    assert metrics.rms_error(fitted, true) == pytest.approx(np.sqrt(26 / 3))
    assert metrics.relative_error(fitted, true, true[:2]) == pytest.approx(4)


@pytest.mark.filterwarnings("error")
def test_no_fit_and_no_divisor_give_no_error_rather_than_zero_or_infinity():
    true = np.array([[0, 0], [50, 0.0]])
    assert np.isnan(metrics.relative_error(true * NAN, true, true))
    assert np.isnan(metrics.relative_error(true + 1, true, true[[0, 0]]))


def test_faces_not_found_count_against_every_rate():
    errors = np.array([2, 8, 9, NAN])
    assert metrics.failure_rate(errors, 8) == 0.5
    assert metrics.share_within(errors, np.array([1, 2, 8, 1e9])).tolist() == [0, 0.25, 0.5, 0.75]
    assert metrics.area_under_curve(errors, 8) == pytest.approx(6 / 8 / 4)


def test_area_is_the_integral_of_the_empirical_distribution():
    errors = np.random.default_rng(0).gamma(4, 1.5, 300)
    steps = np.linspace(0, 8, 20001)
    curve = stats.ecdf(errors).cdf.evaluate(steps)
    assert metrics.share_within(errors, steps) == pytest.approx(curve)
    assert metrics.area_under_curve(errors, 8) == pytest.approx(curve.mean(), abs=1e-3)


def test_intervals_agree_with_scipy():
    errors = np.random.default_rng(0).gamma(4, 1, 200)
    ours = metrics.mean_and_median(errors, np.arange(200))
    for estimate, statistic in zip(ours, (np.mean, np.median), strict=True):
        reference = stats.bootstrap(
            [errors], statistic, n_resamples=3000, method="percentile", random_state=1
        )
        assert estimate.value == statistic(errors)
        assert (estimate.low, estimate.high) == pytest.approx(
            reference.confidence_interval, abs=0.06
        )


def test_more_photos_of_the_same_people_do_not_narrow_the_interval():
    errors, people = np.random.default_rng(0).gamma(4, 1, 20), np.arange(20)
    once, _ = metrics.mean_and_median(errors, people)
    often, _ = metrics.mean_and_median(errors.repeat(10), people.repeat(10))
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_one_face_has_a_value_but_no_interval():
    mean, _ = metrics.mean_and_median(np.array([3, NAN]), np.arange(2))
    assert mean.value == 3
    assert np.isnan(mean.low)


def test_me17_is_bioid_without_temples_and_chin():
    groups = me17_groups(load_scheme("bioid20"))
    assert sorted(index for (index,) in groups) == sorted(set(range(20)) - {8, 13, 19})


@pytest.mark.parametrize("name", ["bioid20", "imm58", "ibug68", "frl189"])
def test_the_seventeen_points_and_the_eye_corners_are_symmetric(name):
    scheme = replace(load_scheme(name), name="renamed")
    groups = {frozenset(group) for group in me17_groups(scheme)}
    assert len(groups) == 17
    assert {frozenset(scheme.mirror[index] for index in group) for group in groups} == groups
    left, right = outer_eye_corners(scheme, np.zeros((scheme.size, 2)))
    assert scheme.mirror[left] == right


def test_eye_corners_of_other_schemes():
    shape = np.array([[2, 0], [0, 0], [9, 0], [7, 0.0]])
    scheme = Scheme("eyes", Scheme.numbered(4), ((0, 1), (2, 3)))
    assert outer_eye_corners(scheme, shape) == (1, 2)
    assert outer_eye_corners(replace(scheme, face=False), shape) is None
    assert outer_eye_corners(replace(scheme, anchors=((0,), (2,))), shape) is None
    assert me17_groups(scheme) is None
