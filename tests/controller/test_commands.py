from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from workbench.controller.editing.arranging import spaced_evenly
from workbench.controller.images.listing import Sorting
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Source, Status
from workbench.core.settings import FitSettings
from workbench.io.project.layout import same_face


def test_unpin_hands_a_point_back_to_the_model(session, drag):
    target = drag(session, 8, (0, 25))
    session.cursor.select([8])
    session.points.unpin()
    session.wait()
    face = session.cursor.face
    assert (face.pinned.any(), face.sources[8]) == (False, Source.MODEL)
    assert target[1] - face.points[8, 1] > 15


def test_unpin_on_an_imported_face_refits_that_point_alone(session, imported):
    session.faces.replace_current("Import", lambda _: imported)
    session.cursor.select([30])
    session.points.unpin()
    session.wait()
    moved = (session.cursor.face.points != imported.points).any(axis=1)
    assert np.flatnonzero(moved).tolist() == [30]


def test_hidden_points_are_refitted_without_their_evidence(session, model, portrait):
    session.cursor.select(mouth := range(48, 68))
    session.points.toggle_hidden()
    session.wait()
    face = session.cursor.face
    assert np.flatnonzero(face.hidden).tolist() == list(mouth)
    assert_allclose(face.points, model.fit(portrait, face.anchors, hidden=mouth).points)
    session.points.toggle_hidden()
    assert not session.live.face.hidden.any()


def test_a_missing_point_stays_missing_until_it_is_placed(session, drag):
    session.points.mark_missing([0, 36])
    drag(session, 8, (0, 5))
    assert np.flatnonzero(session.cursor.face.missing).tolist() == [0, 36]
    session.points.place(0, (170, 100))
    session.wait()
    assert_array_equal(session.cursor.face.points[0], (170, 100))


def test_spacing_follows_the_contour_around_a_corner_and_past_its_start():
    points = np.array([[4.0, 0], [4, 1], [4, 4], [0, 4], [0, 0]])
    places = spaced_evenly(points, [(0, 1, 2, 3, 4, 0)], {4, 0, 1, 2})
    assert places.keys() == {0, 1}
    assert_allclose([places[0], places[1]], [(8 / 3, 0), (4, 4 / 3)])


def test_space_evenly_needs_a_run_and_keeps_its_ends(session, drag):
    session.cursor.select([2, 9])
    with pytest.raises(WorkbenchError, match="three or more"):
        session.points.space_evenly()
    drag(session, 3, (session.live.face.points[2] - session.live.face.points[3]) * 0.8, False)
    before = session.cursor.face.points
    session.cursor.select(range(2, 6))
    session.points.space_evenly()
    after = session.cursor.face.points
    gaps = np.linalg.norm(np.diff(after[2:6], axis=0), axis=1)
    assert np.ptp(gaps) < 0.05 * gaps.mean()
    assert_array_equal(after[[2, 5]], before[[2, 5]])


def test_copied_points_are_carried_to_this_faces_anchors(session, fitted):
    smile = fitted.points + np.array([0, 3])
    other = replace(fitted, points=smile * 2 + 50, anchors=fitted.anchors * 2 + 50)
    session.cursor.select([48, 54])
    session.points.copy_from(other)
    assert_allclose(session.cursor.face.points[[48, 54]], smile[[48, 54]])
    assert_array_equal(session.cursor.face.points[0], fitted.points[0])


def test_the_most_doubtful_points_come_in_turn(session, drag):
    first, second = np.argsort(-session.cursor.face.uncertainty)[:2]
    assert [session.points.select_doubtful() for _ in range(2)] == [first, second]
    drag(session, second, (1, 1), refit=False)
    assert session.points.select_doubtful() == first == session.cursor.point


def test_a_face_is_added_by_two_clicks_in_one_step(session, fitted):
    session.faces.add(clicks := fitted.anchors + np.array([150, 200]))
    session.wait()
    face = session.cursor.face
    assert (session.cursor.face_index, face.status, face.missing.any()) == (1, "fitted", False)
    assert_allclose(face.anchors, clicks)
    session.cursor.choose_face(2)
    assert session.cursor.face_index == 0
    session.document.undo()
    assert (len(session.cursor.labels.faces), session.document.undo_text) == (1, None)
    with pytest.raises(WorkbenchError, match="coincide"):
        session.faces.add([(5, 5), (5, 5)])


def test_a_deleted_face_stays_deleted(session, new_session, project):
    session.faces.delete()
    session.search.search_again()
    session.wait()
    assert session.search.needs_clicks
    session.close()
    assert new_session(project).cursor.labels.faces == ()


def test_approving_goes_through_every_face_once(session, fitted):
    session.faces.add(fitted.anchors + np.array([150, 200]))
    visited = []
    for _ in range(4):
        visited.append((session.cursor.image, session.cursor.face_index))
        went_on = session.faces.approve_and_next()
    assert (visited, went_on) == ([(1, 1), (1, 0), (2, 0), (3, 0)], False)
    assert +session.listing.counts == {Status.APPROVED: 3}
    session.faces.reopen()
    assert +session.listing.counts == {Status.APPROVED: 2, Status.FITTED: 1}


def test_the_list_sorts_and_filters_and_holds_still_during_edits(session, drag):
    session.listing.set_order(Sorting.CONFIDENCE)
    session.listing.set_filter([Status.FITTED])
    drag(session, 8, (0, 3))
    assert session.listing.ids == [3, 1, 2]
    session.listing.arrange()
    assert session.listing.ids == [3, 2]
    assert session.listing.row_of(2) == 1


def test_undo_crosses_images_and_shows_where_it_acts(session, drag):
    drag(session, 8, (0, 3))
    session.cursor.go_to(3)
    session.faces.approve()
    session.cursor.go_to(2)
    shown = []
    for _ in range(2):
        session.document.undo()
        shown.append((session.cursor.image, session.live.face.status))
    assert shown == [(3, Status.FITTED), (1, Status.FITTED)]


def test_subjects_come_from_a_pattern_in_the_file_names(session):
    session.faces.set_subjects(session.faces.subjects_from_names(r"^(\w+)_\d"))
    session.faces.set_subject(" Ann ")
    assert [face.subject for _, face in session.document.label_set().faces()] == [
        "Ann",
        "ann",
        "bob",
    ]
    with pytest.raises(WorkbenchError, match="regular expression"):
        session.faces.subjects_from_names("(")


def test_settings_refit_at_once_and_a_run_of_them_is_one_step(session, model, portrait):
    before = session.cursor.face
    session.models.set_settings(FitSettings(kernel_width=2))
    session.models.set_settings(settings := FitSettings(skip=frozenset({"hough", "aam"})))
    session.wait()
    expected = model.fit(portrait, before.anchors, settings=settings).points
    assert_allclose(session.cursor.face.points, expected)
    session.document.undo()
    assert same_face(session.cursor.face, before)
    assert (session.models.settings, session.document.undo_text) == (FitSettings(), None)


def test_doubt_keeps_off_hair_ears_and_neck(session):
    session.models.use("frl189")
    session.wait()
    contours = session.models.model.scheme.contours
    off = [i for name in ("head", "neck") for i in contours[name]] + list(range(135, 144))
    assert np.isin(np.argsort(-session.cursor.face.uncertainty)[:8], off).sum() > 5
    visited = [session.points.select_doubtful() for _ in range(8)]
    assert not np.isin(visited, off).any()
