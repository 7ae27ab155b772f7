import shutil
import threading
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog, QMenu

import workbench
from benchmarks.support.clips import scene, write_clip
from workbench.controller.video import mending
from workbench.controller.video import tracks as track_commands
from workbench.controller.video.reach import Reach
from workbench.core.labels import Face, LabelledImage, LabelSet, Moment, Source, Status
from workbench.core.scale import Scale, with_scale
from workbench.io.clips.names import frame_path
from workbench.io.project.layout import same_face
from workbench.io.project.store import SaveError
from workbench.ui.video.strip import FrameStrip

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
COUNT = 14


@pytest.fixture
def shots(heads):
    return [scene(heads, [(120 + 3 * n, 130, 0), (360, 130, 0)], 40) for n in range(COUNT)]


@pytest.fixture
def user(start, shots, model, tmp_path):
    """At a clip of two tracks. Frame 9 is the least confident."""
    clip, images = write_clip(tmp_path / "a.mp4", [picture for picture, _ in shots]), []
    for frame, (_, truths) in enumerate(shots):
        faces = (
            replace(
                Face.of(points, Source.MODEL, Status.FITTED),
                moment=Moment(frame, frame / 25, str(track)),
                confidence=0.9 - 0.5 * (frame == 9),
            )
            for track, points in enumerate(truths)
        )
        images.append(
            LabelledImage(frame_path(clip, frame), tuple(faces)[:: -1 if frame % 2 else 1])
        )
    workbench.write_labels(LabelSet(model.scheme, tuple(images)), tmp_path / "a.lmproj")
    user = start(tmp_path / "a.lmproj")
    user.strip = user.window.findChild(FrameStrip)
    return user


def spot(user, frame):
    return QPoint(int(user.strip.plot.x_of(frame)), 20)


def go(user, frame):
    QTest.mouseClick(user.strip.plot, LEFT, pos=spot(user, frame))
    user.wait()


def left_faces(user):
    images = (each for each in user.session.document.label_set().images if each.faces)
    return [min(each.faces, key=lambda face: face.points[30, 0]) for each in images]


def tracks(user):
    return "".join(face.track[0] for face in left_faces(user))


def choose_other(user, title, track):
    menu = next(each for each in user.window.findChildren(QMenu) if title in each.title())
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == track).trigger()
    user.wait()


def test_nothing_of_video_shows_beside_a_photo(start):
    window = start().window
    assert window.findChild(FrameStrip) is None
    assert not window.commands.menu_of("frames").menuAction().isVisible()


def test_keys_and_clicks_go_through_the_frames_and_keep_to_the_track(user, qtbot):
    cursor = user.session.cursor
    user.keys("F")
    view = user.canvas.viewport
    user.keys("B", "B", "B", "B", "V")
    assert (cursor.frame, user.face.track, user.canvas.viewport) == (3, "0", view)
    user.keys("N", "Shift+D")
    assert (cursor.frame, user.face.track) == (9, "1")
    go(user, 6)
    assert (user.canvas.photo.image == workbench.open_clip(cursor.reel.files[0].path)[6]).all()
    user.keys("Space")
    qtbot.waitUntil(
        lambda: cursor.frame == COUNT - 1 and user.session.live.fit is not None, timeout=20_000
    )
    assert not user.strip.player.playing


def test_a_pin_mends_its_neighbours_in_one_undo_step(user):
    before, shift = left_faces(user), np.array([0, 6])
    go(user, 11)
    user.drag(user.face.points[48], mine := user.face.points[48] - shift)
    go(user, 4)
    user.drag(user.face.points[48], before[4].points[48] + shift)
    after = left_faces(user)
    assert after[0].points[48] == pytest.approx(before[0].points[48] + shift, abs=1.5)
    assert after[11].points[48] == pytest.approx(mine, abs=0.5)
    go(user, 8)
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert user.session.cursor.frame == 11
    assert all((a.points == b.points).all() for a, b in zip(before, left_faces(user), strict=True))


def test_tracks_are_split_joined_swapped_named_and_deleted(user):
    go(user, 10)
    user.choose("Split the track here")
    assert tracks(user) == "0" * 10 + "2222"
    choose_other(user, "Join", "Track 1")
    assert "Both tracks" in user.messages()[0]
    choose_other(user, "Join", "Track 0")
    go(user, 12)
    choose_other(user, "Swap", "Track 1")
    assert tracks(user) == "0" * 12 + "11"
    user.will_answer(lambda box: (box.setTextValue("Eileen"), box.accept()), QInputDialog)
    user.choose("Name the track…")
    assert tracks(user) == "0" * 12 + "EE"
    user.choose("Delete the track")
    assert {face.track for _, face in user.session.document.label_set().faces()} == {"0"}


def test_a_range_is_approved_and_a_removed_clip_comes_back_whole(user):
    QTest.mousePress(user.strip.plot, LEFT, SHIFT, spot(user, 2))
    QTest.mouseMove(user.strip.plot, spot(user, 5))
    QTest.mouseRelease(user.strip.plot, LEFT, SHIFT, spot(user, 5))
    user.keys("Shift+Return")
    user.choose("Remove this photo from the project")
    assert not user.strip.isVisible()
    assert not user.session.document.storage.store.frames(1)
    user.keys("Ctrl+Z")
    approved = [face.moment.frame for face in left_faces(user) if face.status is Status.APPROVED]
    assert (approved, user.session.listing.approved_faces) == ([2, 3, 4, 5], 4)


def test_a_new_clip_is_tracked_by_itself_and_photos_when_declared(
    start, shots, tmp_path, portrait_path, qtbot
):
    for number, (picture, _) in enumerate(shots[:4]):
        Image.fromarray(picture).save(tmp_path / f"{number}.png")
    shutil.copy(portrait_path.with_name("signing.mkv"), tmp_path)
    user = start(tmp_path)
    user.choose("Treat numbered photos as a sequence")
    qtbot.waitUntil(lambda: not user.session.fit_all.running, timeout=90_000)
    assert len(set(tracks(user))) == 1
    assert [face.moment.frame for face in left_faces(user)] == [0, 1, 2, 3]
    user.session.cursor.go_to(clip := user.session.listing.ids[-1])
    qtbot.waitUntil(lambda: user.session.document.entries[clip].tracked == 51, timeout=90_000)
    assert (user.face.track, user.session.document.undo_text) == ("0", "Track")


def finish(user, qtbot):
    qtbot.waitUntil(lambda: not user.session.fit_all.running, timeout=90_000)
    user.wait()


def test_work_on_a_clip_outlasts_fit_all_a_new_name_and_a_move(user, start, qtbot, tmp_path):
    go(user, 5)
    user.drag(user.face.points[8], pin := user.face.points[8] + np.array([0, 5]))
    user.choose("Split the track here")
    user.choose("Fit all")
    finish(user, qtbot)
    user.session.projects.save_as(tmp_path / "b.lmproj")
    (tmp_path / "a.mp4").rename(tmp_path / "moved.mp4")
    again = start(tmp_path / "b.lmproj")
    again.wait()
    assert tracks(again) == "0" * 5 + "2" * 9
    assert (again.session.cursor.frame, again.canvas.photo is not None) == (5, True)
    assert again.face.points[8] == pytest.approx(pin, abs=0.5)


def test_a_face_added_by_hand_is_tracked_on_but_a_deleted_track_stays_away(
    user, shots, model, qtbot
):
    user.choose("Delete the track")
    go(user, 10)
    user.keys("A")
    for anchor in model.scheme.anchors_of(shots[10][1][0]):
        user.click(anchor)
    qtbot.waitUntil(lambda: "" in user.strip.series.names)
    user.wait()
    user.push("Track")
    finish(user, qtbot)
    assert tracks(user) == "1" * 10 + "2" + "111"


def test_a_damaged_clip_is_marked(start, tmp_path):
    (tmp_path / "bad.mp4").write_bytes(bytes(999))
    user = start(tmp_path / "bad.mp4")
    user.keys("B", "Space", "Shift+D")
    assert "bad.mp4: is not an MP4" in user.session.monitor.problem(user.session.cursor.row)


SHIFTED = np.array([0, 6])


@pytest.fixture
def slow_mending(user, monkeypatch):
    """A mend ends only once something waits for it."""
    worker, mend, is_awaited = user.strip.reach.mending.worker, mending._mend, threading.Event()
    finish = worker.finish
    monkeypatch.setattr(mending, "_mend", lambda *given: is_awaited.wait(60) and mend(*given))
    monkeypatch.setattr(worker, "finish", lambda: (is_awaited.set(), finish()))
    yield worker
    is_awaited.set()


def drag_in_frame_1(user):
    gestures, cursor = user.session.gestures, user.session.cursor
    cursor.go_to(cursor.reel.image(1))
    gestures.begin_points([8], False)
    gestures.move_to(chin := user.face.points[8] + SHIFTED)
    gestures.end()
    assert (user.messages(), user.face.points[8].tolist()) == ([], chin.tolist())


LATER_ACTIONS = {
    "approve": lambda user: track_commands.approve_range(user.session, "0", 0, COUNT),
    "name": lambda user: track_commands.name_track(user.session, "0", "Ann"),
    "split": lambda user: track_commands.split_track(user.session, "0", 3),
    "subject": lambda user: user.session.faces.set_subjects({1: "Ann"}),
    "undo and redo": lambda user: (user.session.document.undo(), user.session.document.redo()),
    "drag": drag_in_frame_1,
    "close": lambda user: user.window.close(),
}


@pytest.mark.parametrize("action", LATER_ACTIONS)
def test_whatever_follows_a_pin_finds_its_neighbours_mended(user, slow_mending, action, tmp_path):
    wanted = np.array([face.points[48] + SHIFTED for face in left_faces(user)])
    user.session.points.place(48, wanted[0], refit=False)
    assert slow_mending.busy
    LATER_ACTIONS[action](user)
    stored = workbench.read_labels(tmp_path / "a.lmproj").faces()
    mouths = [face.points[48] for _, face in stored if face.track != "1"]
    assert np.array(mouths) == pytest.approx(wanted, abs=1.5)


def test_looking_at_other_frames_does_not_wait_for_a_mend(user, slow_mending):
    user.session.points.place(48, user.face.points[48] + SHIFTED, refit=False)
    for frame in (1, 2, 3):
        user.session.cursor.go_to(user.session.cursor.reel.image(frame))
    assert slow_mending.busy


def pin(user, frame, *points):
    go(user, frame)
    for point in points:
        user.drag(user.face.points[point], user.face.points[point] + SHIFTED)


def changed_frames(user, before):
    pairs = enumerate(zip(before, left_faces(user), strict=True))
    return [frame for frame, (old, new) in pairs if not same_face(old, new)]


def test_a_reach_is_shown_and_shortened_at_either_end(user, qtbot):
    before, bar = left_faces(user), user.strip.reach.bar
    pin(user, 6, 48, 8)
    qtbot.waitUntil(lambda: bar.reach == Reach(6, 0, COUNT - 1))
    inward = QPoint(spot(user, 3).x(), 5)
    QTest.mousePress(bar, LEFT, pos=QPoint(2, 5))
    QTest.mouseMove(bar, inward)
    QTest.mouseRelease(bar, LEFT, pos=inward)
    assert changed_frames(user, before) == [*range(3, COUNT)]
    go(user, 10)
    user.push("End before this frame")
    assert changed_frames(user, before) == [*range(3, 10)]
    user.keys("Ctrl+Z")
    qtbot.waitUntil(lambda: bar.reach == Reach(6, 3, COUNT - 1))


def test_this_frame_only_leaves_later_work_and_outlasts_a_new_name(user, qtbot):
    track_commands.name_track(user.session, "0", "Ann")
    before = left_faces(user)
    track_commands.name_track(user.session, "Ann", "Bea")
    pin(user, 6, 48)
    track_commands.approve_range(user.session, "Bea", 0, 1)
    approved = left_faces(user)[0].points
    track_commands.name_track(user.session, "Bea", "Ann")
    qtbot.waitUntil(user.strip.reach.isVisible)
    user.push("This frame only")
    assert changed_frames(user, before) == [0, 1, 6]
    assert (left_faces(user)[0].points == approved).all()
    assert not user.strip.reach.isVisible()


def test_corrections_need_not_be_carried_at_all(user):
    before = left_faces(user)
    user.choose("Carry corrections to other frames")
    pin(user, 6, 48)
    assert changed_frames(user, before) == [6]


def test_approving_goes_round_the_clip_and_a_named_track_stays_the_chosen_one(user):
    go(user, COUNT - 1)
    user.keys("Return", "Return")
    assert user.session.cursor.frame == 0
    user.pick(user.strip.track, "Track 1")
    user.choose("Delete this face")
    user.session.cursor.track = "1"
    user.will_answer(lambda box: (box.setTextValue("Bob"), box.accept()), QInputDialog)
    user.choose("Name the track…")
    user.keys("B")
    assert user.face.track == "Bob"


def test_points_placed_by_hand_know_their_frame(user):
    go(user, 3)
    for _ in range(2):
        user.session.faces.delete()
    user.keys("G")
    user.click((100, 100))
    assert user.face.moment == Moment(3, 3 / 25)


def test_a_clip_that_came_into_view_during_tracking_is_tracked_next(start, shots, tmp_path, qtbot):
    clips = [write_clip(tmp_path / f"{n}.mp4", [shots[n][0]] * 3) for n in range(2)]
    user = start(*clips)
    user.keys("PgDown")
    qtbot.waitUntil(lambda: user.session.document.entries[2].tracked == 3, timeout=90_000)


def test_the_plot_never_joins_values_of_two_units(user):
    def scaled(face):
        return with_scale(face, Scale(0.1, "mm"))

    user.session.faces.replace_current("Scale", scaled)
    user.pick(user.strip.measure, "pupil_distance")
    user.strip.series.finish()
    values = user.strip.series.track("0").curve("pupil_distance")
    assert np.flatnonzero(np.isnan(values)).tolist() == [0]


def test_frames_that_a_trimmed_clip_has_lost_are_kept_but_not_shown(user, start, shots, tmp_path):
    go(user, 12)
    user.window.close()
    write_clip(tmp_path / "a.mp4", [picture for picture, _ in shots[:5]])
    again = start(tmp_path / "a.lmproj")
    again.wait()
    assert (again.session.cursor.frame, len(left_faces(again))) == (4, 5)
    assert "lost frames" in again.window.banners.shown
    assert len(again.session.document.storage.frames(1)) == COUNT


@pytest.mark.parametrize("is_full", [False, True])
def test_naming_and_approving_are_undone_also_on_a_full_disk(user, is_full, monkeypatch, tmp_path):
    def refuse(*given, **named):
        raise SaveError("The disk is full.")

    session, document = user.session, user.session.document
    with monkeypatch.context() as patch:
        if is_full:
            patch.setattr(document.storage.store, "write", refuse)
        track_commands.swap_tracks(session, "0", "1", 10, None)
        track_commands.name_track(session, "0", "Ann")
        track_commands.approve_range(session, "Ann", 2, 4)
        assert (tracks(user), session.listing.approved_faces) == ("A" * 10 + "1111", 3)
        document.undo()
        document.undo()
        assert (tracks(user), session.listing.approved_faces) == ("0" * 10 + "1111", 0)
        document.redo()
    assert session.projects.retry_saving()
    stored = workbench.read_labels(tmp_path / "a.lmproj").faces()
    assert {(face.track, face.status) for _, face in stored} == {("Ann", "fitted"), ("1", "fitted")}


def test_a_name_is_not_undone_over_another_windows(user, start, tmp_path):
    track_commands.name_track(user.session, "0", "Ann")
    track_commands.split_track(start(tmp_path / "a.lmproj").session, "Ann", 7)
    user.session.document.undo()
    assert "another window" in user.messages()[0]
    assert tracks(user) == "A" * 7 + "2" * 7
