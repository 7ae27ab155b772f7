from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import workbench
from benchmarks.support.clips import crossing, scene
from benchmarks.support.sitters import WAYS, taking_turns
from workbench import FitSettings
from workbench.batch import faces
from workbench.batch.fitter import Fitter
from workbench.core.labels import Moment
from workbench.core.pyramid import Pyramid
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.geometry import lengths
from workbench.io.project.records import ImageLabels
from workbench.video import flow
from workbench.video.tracker import Shot, Tracker


def tracked(model, pictures, stored=None, refit=False, **settings):
    stored = stored or [ImageLabels()] * len(pictures)
    taken = [face.track for labels in stored for face in labels.faces]
    shots = (Shot(Moment(n), Pyramid(p), stored[n]) for n, p in enumerate(pictures))
    tracker = Tracker(Fitter(model, settings=FitSettings(**settings)), refit, taken)
    return [labels for _, labels in tracker.run(shots)]


def moved(heads, places, noise=0):
    pictures, truths = zip(*(scene(heads[:1], [place], 40) for place in places), strict=True)
    grain = np.random.default_rng(0).normal(0, noise, np.shape(pictures))
    return np.uint8((pictures + grain).clip(0, 255)), np.array(truths)[:, 0]


def tracks_of_sitters(model, heads, way):
    pictures, people = zip(*taking_turns(heads, way), strict=True)
    frames = [*zip(people, tracked(model, pictures), strict=True)]
    return [
        {face.track for person, labels in frames if person == number for face in labels.faces}
        for number in range(len(heads))
    ]


def test_faces_keep_their_tracks_behind_each_other_and_through_an_absence(model, heads):
    pictures, truths = zip(*crossing(heads, apart=20), strict=True)
    for frame, labels in enumerate(tracked(model, pictures)):
        found = {face.track: face.points for face in labels.faces}
        assert found.keys() <= {"0", "1"}
        assert lengths(found["1"] - truths[frame][1]).mean() < 4
        if truths[frame][0] is None:
            assert "0" not in found
        elif abs(frame - 25) > 7:
            assert lengths(found["0"] - truths[frame][0]).mean() < 4


def test_a_small_bystander_does_not_take_the_first_track(model, portrait):
    picture = portrait.copy()
    picture[300:364, 10:74] = Pyramid(portrait[:256, 100:356]).level(2)
    (labels,) = tracked(model, [picture])
    assert [(f.track, f.points[:, 0].mean() > 100) for f in labels.faces] == [
        ("0", True),
        ("1", False),
    ]


def test_a_newcomer_is_found_from_its_first_frame_and_is_not_taken_for_one_who_left(model, heads):
    places = [[(100, 130, 0), None]] * 5 + [[None, None]] * 2 + [[None, (330, 130, 0)]] * 8
    frames = tracked(model, [scene(heads, each)[0] for each in places])
    assert ["".join(f.track for f in each.faces) for each in frames] == [*"00000", "", "", *"1" * 8]


def test_a_cut_to_another_face_ends_a_track_but_a_cover_or_other_light_does_not(model, heads):
    first, second = (scene([head], [(240, 130, 0)], 40)[0] for head in heads)
    (covered := first.copy())[135:] = 20
    frames = tracked(model, [first, covered, np.uint8(0.6 * first), first, second, second, first])
    assert [face.track for each in frames for face in each.faces] == [*"0000110"]


@pytest.mark.parametrize("way", WAYS)
def test_people_who_take_turns_in_one_chair_each_have_their_own_track(model, heads, way):
    assert tracks_of_sitters(model, [*heads, heads[0]], way) == [{"0"}, {"1"}, {"0"}]


@pytest.mark.parametrize("way", ["cut", "empty chair"])
def test_twelve_people_under_one_light_have_twelve_tracks(model, real_data, way):
    photos = map(workbench.read_image, sorted((real_data / "london" / "images").iterdir())[:12])
    heads = [(photo, workbench.find_faces(photo, model)[0].points) for photo in photos]
    assert tracks_of_sitters(model, heads, way) == [{str(number)} for number in range(12)]


def test_smoothing_takes_out_jitter_and_does_not_lag_a_jump(model, heads):
    pictures, truth = moved(heads, [(200 + 25 * (n > 8), 130, 0) for n in range(18)], noise=8)
    rough, smooth = (
        np.array([each.faces[0].points for each in tracked(model, pictures, smooth=on)]) - truth
        for on in (False, True)
    )
    assert (
        lengths(np.diff(smooth, 2, axis=0)).mean() < 0.5 * lengths(np.diff(rough, 2, axis=0)).mean()
    )
    assert lengths(smooth.mean(axis=1) - smooth.mean(axis=(0, 1))).max() < 0.7


def test_tracking_again_keeps_names_corrections_and_deletions(model, heads):
    pictures, _ = moved(heads, [(200 + n, 130, 0) for n in range(8)])
    stored = [
        replace(each, faces=(each.faces[0].on_track("Eileen"),))
        for each in tracked(model, pictures)
    ]
    stored[2] = faces.with_face(
        stored[2], 0, faces.placed(stored[2].faces[0], [8], [[205, 200]], model.scheme)
    )
    stored[5] = ImageLabels((), True, (faces.place_of(stored[5].faces[0], model.scheme),))
    again = tracked(model, pictures, stored, refit=True)
    assert [[face.track for face in each.faces] for each in again] == [
        ["Eileen"] * (n != 5) for n in range(8)
    ]
    assert again[2].faces[0].points[8].tolist() == [205, 200]


def test_the_previous_frame_votes_in_the_voting_map(model, heads):
    (photo, points), shift = heads[0], np.array([5, 0])
    centres = []
    for vote in (points - shift, points + shift):
        previous = Estimate(vote, np.tile(np.eye(2), (68, 1, 1)))
        fit = model.fit(photo, model.scheme.anchors_of(points), trace=True, previous=previous)
        maps = next(step for step in fit.trace if step.stage == "hough").maps["voting"]
        row, column = ndimage.center_of_mass(maps.values[8])  # its top is flat
        centres.append((maps.to_image[8] @ [column, row, 1], fit.points[8]))
    (left, fitted_left), (right, fitted_right) = centres
    assert right[0] - left[0] > 0.9 * maps.to_image[8, 0, 0]  # a cell
    assert fitted_right[0] > fitted_left[0]


def test_where_flow_runs_off_a_point_goes_with_the_face_and_is_judged_there(heads, monkeypatch):
    monkeypatch.setattr(flow, "_flow", lambda _, __, at, *rest: (at + 30, np.zeros(len(at))))
    (picture,), (points,) = moved(heads, [(150, 130, 0)])
    covered, (x, y) = picture.copy(), points[8].astype(int)
    covered[y - 9 : y + 9, x - 9 : x + 9] = (0, 0, 255)
    motion = flow.Patch.of(Pyramid(picture), points).motion(Pyramid(covered), flow.STILL)
    assert motion.points == pytest.approx(points)
    assert motion.change[:4].max() < 0.05 < 0.6 < motion.change[8]
