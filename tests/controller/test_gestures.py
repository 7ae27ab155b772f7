from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from workbench.core.labels import Source, Status
from workbench.io.formats import read_labels
from workbench.io.project.layout import same_face

CHIN = 8


def stored(project, image=0):
    return read_labels(project).images[image].faces[0]


@pytest.mark.parametrize("method", ["combined", "hough", "two-step"])
def test_a_dragged_point_is_pinned_and_its_neighbours_follow(session, drag, method):
    session.models.set_method(method)
    session.wait()
    before = session.cursor.face
    target = drag(session, CHIN, (0, 12))
    face = session.cursor.face
    assert_array_equal(face.points[CHIN], target)
    assert (face.status, face.sources[CHIN], face.pinned[CHIN]) == ("edited", Source.PERSON, True)
    assert face.pinned.sum() == 1
    assert (face.points - before.points)[[CHIN - 1, CHIN + 1], 1].min() > 2


def test_a_drag_and_its_refit_are_one_step_and_one_transaction(session, drag, project):
    before, statements = session.cursor.face, []
    session.document.storage.store._db.set_trace_callback(statements.append)
    drag(session, CHIN, (0, 12))
    after = session.cursor.face
    assert statements.count("COMMIT") == 1
    assert same_face(stored(project), after)
    session.document.undo()
    assert same_face(stored(project), before)
    assert session.document.undo_text is None
    session.document.redo()
    assert same_face(stored(project), after)


def test_the_result_does_not_depend_on_the_way_the_mouse_took(session, drag):
    target = drag(session, CHIN, (5, 12))
    direct = session.cursor.face
    session.document.undo()
    session.gestures.begin_points([CHIN])
    for detour in ((40, -30), (-20, 9), (0, 0)):
        session.gestures.move_to(target + detour)
        session.wait()
    session.gestures.end()
    assert same_face(session.cursor.face, direct)


def test_one_fit_runs_and_only_the_latest_waits(session, gate):
    session.gestures.begin_points([CHIN])
    session.gestures.move_to((200, 170))
    assert gate.reached.wait(30)
    for x in range(201, 221):
        session.gestures.move_to((x, 170))
        assert_array_equal(session.live.face.points[CHIN], (x, 170))
    session.gestures.end()
    gate.opened.set()
    session.wait()
    assert gate.pins == [{CHIN: (200, 170)}, {CHIN: (220, 170)}]
    assert_array_equal(session.cursor.face.points[CHIN], (220, 170))


def test_fits_are_delivered_by_the_event_loop_during_a_drag(session, qtbot):
    before = session.cursor.face
    session.gestures.begin_anchor(0)
    with qtbot.waitSignal(session.live.fit_changed, timeout=60_000):
        session.gestures.move_to(before.anchors[0] + (-4, 3))
    assert_allclose(session.live.fit.anchors[0], before.anchors[0] + (-4, 3))
    assert_array_equal(session.live.face.points, session.live.fit.points)
    assert session.cursor.face is before


@pytest.mark.parametrize("interruption", ["undo", "cancel"])
def test_a_late_fit_after_an_undo_changes_nothing(session, gate, project, qtbot, interruption):
    before = session.cursor.face
    session.gestures.begin_points([CHIN])
    session.gestures.move_to((200, 190))
    assert gate.reached.wait(30)
    if interruption == "cancel":
        session.gestures.cancel()
    gate.opened.set()
    session.document.undo()
    session.gestures.move_to((210, 190))
    session.gestures.end()
    qtbot.waitUntil(lambda: not session.live.worker.busy, timeout=60_000)
    assert same_face(stored(project), before)
    assert same_face(session.live.face, before)
    assert np.linalg.norm(session.live.fit.points[CHIN] - before.points[CHIN]) < 3


def test_a_late_fit_after_a_change_of_image_changes_nothing(session, gate, project):
    session.gestures.begin_points([CHIN], refit=False)
    session.gestures.move_to((200, 190))
    session.gestures.end()
    assert gate.reached.wait(30)
    expected, shown = [stored(project, 0), stored(project, 1)], []
    session.listing.step(1)
    session.live.fit_changed.connect(lambda: shown.append(session.live.fit))
    gate.opened.set()
    session.wait()
    assert all(map(same_face, expected, [stored(project, 0), stored(project, 1)]))
    assert len(shown) == 1
    assert tuple(shown[0].points[CHIN]) != (200, 190)


def test_leaving_before_the_last_fit_is_there_keeps_the_drag(session, project):
    session.gestures.begin_points([CHIN])
    session.gestures.move_to((200, 190))
    session.gestures.end()
    session.listing.step(1)
    assert_array_equal(stored(project).points[CHIN], (200, 190))
    assert stored(project, 1).status is Status.FITTED


def test_a_click_without_a_move_is_no_edit(session):
    session.gestures.begin_points([CHIN])
    session.gestures.end()
    assert session.document.undo_text is None


def test_without_refit_only_the_point_moves_even_off_the_image(session, drag):
    before = session.cursor.face
    drag(session, CHIN, (-900, 0), refit=False)
    moved = (session.cursor.face.points != before.points).any(axis=1)
    assert np.flatnonzero(moved).tolist() == [CHIN]
    assert session.cursor.face.points[CHIN, 0] < 0


def test_a_pin_never_moves_by_itself(session, drag):
    target = drag(session, CHIN, (3, 9))
    drag(session, 30, (2, 2))
    session.gestures.begin_anchor(1)
    session.gestures.move_to(session.live.anchors[1] + 5)
    session.gestures.end()
    session.models.set_method("hough")
    session.wait()
    assert_array_equal(session.cursor.face.points[CHIN], target)


@pytest.mark.parametrize("kind", ["approved", "imported"])
def test_on_a_vouched_face_a_drag_moves_one_point_and_an_anchor_none(session, drag, imported, kind):
    if kind == "approved":
        session.faces.approve()
    else:
        session.faces.replace_current("Import", lambda _: imported)
    before, notices = session.cursor.face, []
    session.gestures.notice.connect(notices.append)
    session.gestures.begin_anchor(0)
    session.gestures.move_to(target := session.live.anchors[0] - 6)
    session.wait()
    assert_allclose(session.live.fit.anchors[0], target)
    session.gestures.end()
    session.models.set_method("hough")
    session.wait()
    assert same_face(session.cursor.face, before)
    assert len(notices) == 1
    drag(session, CHIN, (0, 9))
    moved = (session.cursor.face.points != before.points).any(axis=1)
    assert np.flatnonzero(moved).tolist() == [CHIN]
    assert session.cursor.face.status is before.status


def test_an_anchor_dropped_on_the_other_goes_back(session):
    before, notices = session.cursor.face, []
    session.gestures.notice.connect(notices.append)
    session.gestures.begin_anchor(0)
    session.gestures.move_to(before.anchors[1])
    session.gestures.end()
    session.wait()
    assert same_face(session.live.face, before)
    assert "coincide" in notices[0]
    assert session.live.fit is not None


def test_a_selection_is_moved_turned_and_scaled_about_its_centre(session):
    a, b = session.cursor.face.points[[48, 54]]
    session.gestures.begin_points([48, 54], refit=False)
    session.gestures.transform(shift=(1, 2), angle=np.pi / 2, scale=2)
    session.gestures.end()
    dx, dy = b - a
    middle = (a + b) / 2 + (1, 2)
    expected = middle + np.array([(dy, -dx), (-dy, dx)])
    assert_allclose(session.cursor.face.points[[48, 54]], expected)


def test_nudges_in_a_row_add_up_to_one_step(session):
    before = session.cursor.face
    session.cursor.select([CHIN])
    for _ in range(3):
        session.gestures.nudge(0.1, -1)
    session.wait()
    assert_allclose(session.cursor.face.points[CHIN] - before.points[CHIN], (0.3, -3))
    session.document.undo()
    assert same_face(session.cursor.face, before)


def test_a_stored_face_gets_a_trace_and_a_comparison_but_no_new_labels(session, project):
    before = project.read_bytes()
    session.live.look_inside(True)
    session.live.compare_with(replace(session.models.fitter, method="hough"))
    session.wait()
    assert [session.live.fit.trace[i].stage for i in (0, -1)] == ["anchors", "result"]
    assert not np.array_equal(session.live.comparison.points, session.live.fit.points)
    assert project.read_bytes() == before


def test_an_anchor_goes_along_when_all_its_points_are_moved(session):
    before = session.cursor.face
    session.gestures.begin_points(range(36, 42))
    session.gestures.transform(shift=(-5, 4))
    session.gestures.end()
    session.wait()
    expected = [before.points[36:42].mean(axis=0) + np.array([-5, 4]), before.anchors[1]]
    assert_allclose(session.cursor.face.anchors, expected)


def test_an_approved_face_shows_the_unaided_fit_and_unpinning_still_heeds_the_pins(session, drag):
    unaided = session.live.fit.points
    drag(session, 8, (0, 8))
    following = session.cursor.face.points[9]
    drag(session, 9, (0, 1))
    session.faces.approve()
    session.wait()
    assert session.live.fit.points == pytest.approx(unaided)
    session.cursor.select([9])
    session.points.unpin()
    session.wait()
    assert session.cursor.face.status is Status.APPROVED
    assert session.cursor.face.points[9] == pytest.approx(following, abs=1e-3)
