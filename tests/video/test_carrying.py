from dataclasses import replace

import cv2
import numpy as np
import pytest

import workbench
from benchmarks.support.clips import scene
from workbench.batch import faces
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, Source, Status
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import lengths
from workbench.video.carrying import carry

EYE, MOUTH = [*range(36, 42)], [*range(48, 60)]


def moving(heads, count):
    places = [(150 + 4 * n, 130, 0.02 * n) for n in range(count)]
    pictures, truths = zip(*(scene(heads[:1], [place], 40) for place in places), strict=True)
    return np.array(pictures), np.array(truths)[:, 0]


def track_of(points):
    return {n: Face.of(each, Source.MODEL, Status.FITTED) for n, each in enumerate(points)}


def paint_over(picture, outline, colour):
    cv2.fillPoly(picture, [np.int32(16 * outline)], colour, cv2.LINE_AA, shift=4)


def close_eye(picture, points):
    centre, skin = points[EYE].mean(axis=0), picture[*points[28, ::-1].astype(int)].tolist()
    paint_over(picture, centre + 1.4 * (points[EYE] - centre), skin)
    lashes = np.int32(16 * points[[36, 41, 40, 39]])
    cv2.polylines(picture, [lashes], False, (60,) * 3, 1, cv2.LINE_AA, shift=4)


@pytest.mark.parametrize("stop", [None, "correction", "cover", "damage"])
def test_a_pin_is_carried_as_far_as_it_may(model, heads, stop):
    pictures, truth = moving(heads, 30)
    track = track_of(truth + np.where(np.arange(68)[:, None] == 48, [0, 7], 0))
    if stop == "correction":
        track[14] = faces.placed(track[14], [48], truth[14, [48]] + 1, model.scheme)
    if stop == "cover":
        pictures[14:, 135:] = np.random.default_rng(0).integers(0, 255, pictures[14:, 135:].shape)

    def read(frame):
        if (stop, frame) == ("damage", 14):
            raise WorkbenchError("is damaged")
        return Pyramid(pictures[frame])

    pinned = faces.placed(track[8], [48], truth[8, [48]], model.scheme)
    mended = dict(carry(8, track[8], pinned, track, read))
    assert mended.keys() == set(range(14 if stop else 30)) - {8}
    in_full = range(8) if stop else mended
    assert max(lengths(mended[n].points - truth[n]).max() for n in in_full) < 1
    assert not faces.free_points(mended[0])[48]


@pytest.mark.parametrize(
    ("point", "origin", "reached"),
    [(37, 6, [5, 7]), (37, 2, [0, 1, 3, 4]), (57, 6, [0, 1, 2, 3, 4, 5, 7, 8]), (57, 9, [])],
)
def test_a_pin_passes_neither_a_blink_nor_an_opening_mouth(model, heads, point, origin, reached):
    pictures, truth = moving(heads, 12)
    for frame in (5, 6, 7):
        close_eye(pictures[frame], truth[frame])
    paint_over(pictures[9], truth[9, MOUTH], (40, 10, 10))
    track = track_of(truth)
    pinned = faces.placed(track[origin], [point], truth[origin, [point]] + (0, 3), model.scheme)
    assert (
        sorted(dict(carry(origin, track[origin], pinned, track, lambda n: Pyramid(pictures[n]))))
        == reached
    )


def test_a_point_that_followed_a_pin_stops_where_it_looks_different(model, heads):
    pictures, truth = moving(heads, 6)
    close_eye(pictures[0], truth[0])
    track = track_of(truth)
    pinned = faces.placed(track[0], [8], truth[0, [8]] + 3, model.scheme)
    refitted = replace(pinned, points=pinned.points + 2 * faces.mask_of(pinned, [7, 37])[:, None])
    mended = dict(carry(0, track[0], refitted, track, lambda n: Pyramid(pictures[n])))
    assert np.flatnonzero(lengths(mended[5].points - truth[5])).tolist() == [7, 8]


def test_closing_an_eye_in_a_real_blink_leaves_the_open_eye(model, real_data):
    clip = workbench.open_clip(real_data / "video" / "blinks" / "000009M_FNN.mp4")
    points = workbench.find_faces(clip[48], model)[0].points  # The head is still.
    track = track_of([points] * len(clip))
    pinned = faces.placed(track[56], [37, 38], points[[41, 40]], model.scheme)
    mended = dict(carry(56, track[56], pinned, track, lambda n: Pyramid(clip[n])))
    assert {53, 54, 55, 57, 58} <= mended.keys() <= set(range(51, 61))
