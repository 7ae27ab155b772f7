from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks.support.acting import close, held, labels_of
from workbench.analysis.series.blinks import Eye
from workbench.analysis.series.chart import Curve, lanes_of, plots_of
from workbench.analysis.series.sides import LEFT, RIGHT, SIDES
from workbench.analysis.series.summary import blinking, remarks_on
from workbench.analysis.series.tracks import time_series
from workbench.io.files import bundled_folder

BLINK = [0.3, 0.9, 0.9, 0.6, 0.2]
HEAD = np.load(bundled_folder("resources") / "heads" / "head68.npz")["mean"] * [10, -10, 10]  # mm


def track_of(frames, **options):
    (track,) = time_series(labels_of(Path("a.mp4"), frames + 200), **options).tracks
    return track


def found(openness, marks=None, rate=25):
    eye = Eye(np.arange(len(openness)), np.array(openness), np.arange(len(openness) + 1) / rate)
    return [(each.first, each.last) for each in eye.blinks(marks or {})]


OPEN = [1.0] * 40
CASES = {
    "a double blink": ([*OPEN, 0.2, 0.2, 0.7, 0.8, 0.3, 0.3, *OPEN], [(40, 41), (44, 45)]),
    "a flutter while shut": ([*OPEN, 0.2, 0.3, 0.2, *OPEN], [(40, 42)]),
    "cut off at each end": ([0.1, 0.2, *OPEN, 0.1], [(0, 1), (42, 42)]),
    "half a blink": ([*OPEN, 0.55, 0.55, *OPEN], [(40, 41)]),
    "a twitch": ([*OPEN, 0.78, *OPEN], []),
    "shut for two seconds": ([*OPEN, *[0.1] * 50, *OPEN], [(40, 89)]),
    "looking down": ([*OPEN, *[0.55] * 50, *OPEN], []),
    "a blink while looking down": ([*OPEN, *[0.6] * 30, 0.1, 0.1, *[0.6] * 30, *OPEN], [(70, 71)]),
    "narrow after an absence": ([*OPEN, *[np.nan] * 9, 0.6, 0.6, *OPEN], []),
    "a lost frame within": ([*OPEN, 0.2, np.nan, 0.2, *OPEN], [(40, 42)]),
    "never open": ([0.0] * 40, []),
    "never seen": ([np.nan] * 40, []),
}


@pytest.mark.parametrize("case", CASES)
def test_what_is_a_blink(case):
    assert found(CASES[case][0]) == CASES[case][1]


@pytest.mark.parametrize("rate", [15, 30, 240])
def test_blinks_are_counted_alike_at_any_rate_and_through_noise(rate):
    times = np.arange(30 * rate) / rate
    dips = sum(np.exp(-0.5 * ((times - at) / 0.07) ** 2) for at in range(2, 30, 3))
    noise = np.random.default_rng(0).normal(0, 0.03, len(times))
    middles = np.mean(found(0.3 * (1 - 0.8 * dips + noise), rate=rate), axis=1) / rate
    assert middles == pytest.approx(range(2, 30, 3), abs=0.07)


def test_a_persons_marks_stand_above_what_is_found():
    openness = [*OPEN, 0.2, 0.1, *OPEN, 0.1, 0.1, *OPEN]
    marks = {41: "no", 5: "start", 6: "yes", 7: "start", 83: "start", 84: "yes"}
    assert found(openness, marks) == [(5, 6), (7, 7), (83, 84)]


def test_each_eye_has_its_own_blinks_and_one_that_does_not_close_shows():
    frames = held(HEAD[:, :2], 150)
    for first in (20, 70, 120):
        close(frames, RIGHT, first, BLINK)
        close(frames, LEFT, first, np.multiply(BLINK, 0.2))
    track = track_of(frames)
    assert [(b.start, b.end) for b in track.blinks[RIGHT]] == pytest.approx(
        np.array([(0.84, 0.96), (2.84, 2.96), (4.84, 4.96)])
    )
    right, left = (blinking(track, side) for side in SIDES)
    assert (right.rate, right.duration, right.closure) == pytest.approx((30, 0.12, 0.9))
    assert (left.count, left.closure_beside) == pytest.approx((0, 0.18))
    assert "The left eye does not close in 3 of the right eye's 3 blinks." in remarks_on(track)


def test_movements_are_from_rest_and_neither_a_blink_nor_the_heads_motion_is_one():
    solid = held(HEAD, 7)
    solid[1, 17:22, 1] -= 5
    solid[2, 54, :2] += [6, -8]
    solid[3, [36, 45], 1] += 3
    solid[4] = 1.3 * Rotation.from_euler("z", 25, True).apply(HEAD) + 40
    solid[5] = Rotation.from_euler("y", 25, True).apply(HEAD)
    solid[6] = Rotation.from_euler("x", 20, True).apply(HEAD)
    track, expected = track_of(solid[..., :2], rest=0), np.zeros((4, 7))
    expected[0, 1], expected[3, 2] = 5, 10
    assert track.movements == [f"{s}_{m}" for m in ("brow_raise", "mouth_excursion") for s in SIDES]
    curves = np.array([track.curve(name) for name in track.movements])
    assert curves[:, :5] == pytest.approx(expected[:, :5], abs=0.3)
    assert curves[:, 5:] == pytest.approx(expected[:, 5:], abs=1.5)
    assert track_of(solid[..., :2], rest=1).curve(track.movements[0])[0] == pytest.approx(-5, 0.05)


def test_an_eye_that_is_marked_hidden_does_not_blink():
    close(frames := held(HEAD[:, :2], 60), LEFT, 20, BLINK)
    labels = labels_of(Path("a.mp4"), frames).with_faces(
        lambda face: replace(face, hidden=(np.arange(68) == 43) & (15 < face.moment.frame < 30))
    )
    assert time_series(labels).tracks[0].blinks == {RIGHT: [], LEFT: []}


def test_a_gap_breaks_the_curve_and_has_its_bar():
    frames = held(HEAD[:, :2], 50)
    frames[10:20] = np.nan
    track = track_of(frames)
    (curve,) = plots_of(track, ["mouth_width"])[0].curves
    assert curve.times[np.isnan(curve.values)] == pytest.approx([0.4])
    assert lanes_of(track)[-1].spans == pytest.approx(np.array([[0.4, 0.8]]))


def test_a_thinned_curve_keeps_every_extreme():
    values = np.zeros(100_000)
    values[[3, 54_321]] = -1, 2
    times, kept = Curve("", "", np.arange(100_000.0), values).thinned(0, 100_000, 500)
    assert (len(times), kept.min(), kept.max()) == (1000, -1, 2)
