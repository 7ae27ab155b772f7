import os
import shutil

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from workbench.controller.images import photos as photo_cache
from workbench.controller.images import thumbnails
from workbench.controller.project.projects import UnsavedEditsError
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet, Source, Status
from workbench.io.formats import read_labels, write_labels
from workbench.io.project import catalogue
from workbench.io.project.relink import Problem


def statuses(path):
    return [face.status.value for _, face in read_labels(path).faces()]


def set_read_only(session, on=True):
    session.document.storage.store._db.execute(f"PRAGMA query_only = {on}")


def test_the_samples_open_on_a_fitted_face_and_leave_nothing_behind(new_session, fitted):
    session = new_session()
    session.opener.open_samples()
    session.wait()
    assert_allclose(session.live.face.points, fitted.points)
    assert session.live.fit.trace
    assert session.document.undo_text is None
    session.close()
    assert list(catalogue.user_folder().rglob("*.lmproj")) == []


def test_bad_photos_are_marked_and_the_rest_goes_on(new_session, photos):
    photos[0].write_bytes(b"not a photo")
    Image.new("L", (90, 60), 128).save(photos[1])
    session = new_session(photos[0].parent)
    assert "ann_1.jpg" in session.monitor.problem(1)
    assert (session.photos.current, session.search.needs_clicks) == (None, False)
    session.listing.step(1)
    session.wait()
    assert session.search.needs_clicks
    with pytest.raises(WorkbenchError, match="no such file"):
        session.opener.open([photos[0].with_name("absent.jpg")])
    assert len(session.document.entries) == 3


def test_a_folder_opens_with_the_label_files_beside_its_photos(
    new_session, photos, model, imported
):
    folder = photos[0].parent
    write_labels(LabelSet(model.scheme, (LabelledImage(photos[0], (imported,)),)), folder, "pts")
    session = new_session(folder)
    assert len(session.document.entries) == 3
    assert_allclose(session.cursor.face.points, imported.points, atol=1e-2)
    assert (session.cursor.face.sources == Source.IMPORT).all()
    assert session.models.current == "ibug68"


def test_a_file_of_eyes_gives_faces_that_are_fitted_from_them(new_session, photos):
    photos[0].with_suffix(".eye").write_text("#LX\tLY\tRX\tRY\n247\t104\t203\t101\n")
    face = new_session(photos[0].parent).cursor.face
    assert_array_equal(face.anchors, [(203, 101), (247, 104)])
    assert (face.status, face.points.shape, face.missing.any()) == (Status.FITTED, (68, 2), False)


def test_unnamed_work_is_offered_at_the_next_start_until_it_is_named(new_session, photos, tmp_path):
    first = new_session(photos[0])
    first.faces.approve()
    first.close()
    second = new_session()
    (kept,) = second.projects.unnamed()
    second.projects.open(kept)
    assert (second.projects.path, second.cursor.face.status) == (None, Status.APPROVED)
    second.faces.reopen()
    second.projects.save_as(tmp_path / "named")
    assert (second.projects.unnamed(), kept.exists()) == ([], False)
    assert second.projects.recent() == [tmp_path / "named.lmproj"]
    second.document.undo()
    assert statuses(tmp_path / "named.lmproj") == ["approved"]


def test_reopening_returns_to_the_same_face_with_the_same_method(session, new_session, project):
    session.cursor.go_to(2)
    session.wait()
    session.faces.add([(300, 300), (350, 300)])
    session.models.set_method("hough")
    session.close()
    again = new_session(project.parent)
    assert (again.cursor.image, again.cursor.face_index, again.models.method) == (2, 1, "hough")


def test_a_failed_save_shows_at_once_and_keeps_the_edits(session, project, tmp_path, qtbot):
    set_read_only(session)
    with qtbot.waitSignal(session.document.changed, timeout=0):
        session.faces.approve_and_next()
    assert "readonly" in session.document.save_problem
    session.faces.delete()
    assert session.document.labels(1).faces[0].status is Status.APPROVED
    for leave in (session.close, session.projects.new):
        with pytest.raises(UnsavedEditsError):
            leave()
    with pytest.raises(WorkbenchError, match="cannot be written"):
        session.projects.save_as(tmp_path / "absent" / "rescue.lmproj")
    session.projects.save_as(rescue := tmp_path / "rescue.lmproj")
    assert session.document.save_problem is None
    assert (statuses(rescue), statuses(project)) == (["approved", "fitted"], ["fitted"] * 3)


def test_kept_edits_are_stored_with_the_next_one_that_can_be(session, project):
    set_read_only(session)
    session.faces.approve_and_next()
    set_read_only(session, False)
    session.faces.approve()
    assert session.document.save_problem is None
    assert statuses(project) == ["approved", "approved", "fitted"]


@pytest.mark.skipif(os.name == "nt", reason="Windows deletes no file that is open")
def test_a_project_deleted_while_open_can_be_saved_again(session, project):
    project.unlink()
    session.faces.approve()
    assert session.document.save_problem
    session.projects.save_as(project)
    assert statuses(project) == ["approved", "fitted", "fitted"]


def test_work_goes_on_where_the_user_has_no_folder(new_session, photos, monkeypatch, tmp_path):
    monkeypatch.setenv("WORKBENCH_HOME", str(photos[0] / "below a file"))
    session = new_session(photos[0])
    session.faces.approve()
    assert "no place" in session.document.save_problem
    session.projects.save_as(tmp_path / "rescue.lmproj")
    assert statuses(tmp_path / "rescue.lmproj") == ["approved"]


def test_a_second_window_cannot_overwrite_the_first(session, new_session, project, drag):
    second, refusals = new_session(project), []
    second.document.refused.connect(refusals.append)
    target = drag(session, 8, (0, 9))
    drag(second, 30, (4, 0))
    assert len(refusals) == 1
    assert_array_equal(second.live.face.points[8], target)
    drag(second, 30, (4, 0))
    session.document.undo()
    assert read_labels(project).images[0].faces[0].pinned.sum() == 2
    second.cursor.go_to(3)
    second.faces.approve()
    session.cursor.go_to(2)
    assert session.listing.counts[Status.APPROVED] == 1


def test_a_refused_project_leaves_the_open_one_open(session, project, tmp_path):
    (bad := tmp_path / "bad.lmproj").write_bytes(project.read_bytes()[:9000])
    with pytest.raises(WorkbenchError, match="damaged"):
        session.opener.open([bad])
    assert session.faces.approve()


def test_renamed_missing_and_changed_photos(new_session, project, photos):
    photos[0].rename(renamed := photos[0].with_name("renamed.jpg"))
    photos[1].unlink()
    Image.new("L", (90, 60)).save(photos[2])
    session = new_session(project)
    assert session.document.entries[1].path == renamed
    assert session.photos.current is not None
    assert session.monitor.lost == {2: Problem.MISSING, 3: Problem.CHANGED}
    assert statuses(project) == ["fitted"] * 3
    session.monitor.accept_change(3)
    session.close()
    assert new_session(project).monitor.lost == {2: Problem.MISSING}


def test_adding_a_photo_that_was_moved_away_gives_it_its_labels_back(session, photos, tmp_path):
    moved = photos[2].rename(tmp_path / "moved.jpg")
    session.opener.add([moved, photos[0]])
    assert [entry.path for entry in session.document.entries.values()] == [*photos[:2], moved]


def test_adding_and_removing_photos_is_undone_despite_faces_found_meanwhile(session, portrait_path):
    session.opener.add([portrait_path])
    session.cursor.go_to(4)
    session.wait()
    session.opener.remove([1, 4])
    assert (session.listing.ids, session.cursor.image) == ([2, 3], 3)
    session.document.undo()
    assert len(session.document.labels(4).faces) == 1
    session.document.undo()
    assert session.listing.ids == [1, 2, 3]


def test_the_caches_are_bounded(new_session, photos, monkeypatch):
    monkeypatch.setattr(photo_cache, "CACHED_PHOTOS", 2)
    monkeypatch.setattr(thumbnails, "CACHED_THUMBNAILS", 2)
    Image.new("L", (200, 100)).save(photos[0])
    for path in photos[1:]:
        shutil.copy(photos[0], path)
    session = new_session(*photos)
    for image in (1, 2, 3):
        session.cursor.go_to(image)
        assert session.thumbnails.get(image) is None
        session.wait()
        assert session.thumbnails.get(image).shape == (48, 96)
    assert session.thumbnails.get(1) is None
    session.cursor.go_to(2)
    assert session.photos.current is not None
    session.cursor.go_to(1)
    assert session.photos.current is None


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="needs a folder's permissions")
def test_a_read_only_folder_shows_on_opening(new_session, project):
    project.parent.chmod(0o555)
    try:
        session = new_session(project)
        assert "study.lmproj" in session.document.save_problem
        assert session.live.fit is not None
    finally:
        project.parent.chmod(0o755)
    assert session.projects.retry_saving()
