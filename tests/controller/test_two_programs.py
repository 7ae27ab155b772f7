"""A project that a second window or a command also works in, and faults of our own."""

import shutil

import pytest
from numpy.testing import assert_array_equal

import workbench
from workbench.controller.project.opener import SeveralProjectsError
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Status
from workbench.core.model import Model
from workbench.io.project.store import ProjectStore, SaveError


@pytest.fixture
def added_elsewhere(session, new_session, project, portrait_path):
    other = new_session(project)
    other.opener.add([portrait_path])
    other.cursor.go_to(4)
    other.wait()
    other.faces.approve()


def test_export_has_what_another_window_added(session, added_elsewhere):
    assert session.document.label_set().images[3].faces[0].status is Status.APPROVED


def test_save_as_has_it_too(session, added_elsewhere, tmp_path):
    session.projects.save_as(tmp_path / "copy.lmproj")
    assert workbench.read_labels(tmp_path / "copy.lmproj").face_count == 4


def test_also_beside_edits_that_could_not_be_saved(session, tmp_path, monkeypatch, request, photos):
    def full(*_):
        raise SaveError("the disk is full")

    monkeypatch.setattr(session.document.storage.store, "write", full)
    session.opener.add([shutil.copy(photos[0], tmp_path / "mine.jpg")])
    request.getfixturevalue("added_elsewhere")
    session.projects.save_as(tmp_path / "copy.lmproj")
    names = [image.path.name for image in workbench.read_labels(tmp_path / "copy.lmproj").images]
    assert names[3:] == ["astronaut.jpg", "mine.jpg"]


def test_unnamed_work_is_not_offered_while_its_window_is_open(new_session, photos):
    first, second = new_session(*photos), new_session()
    first.faces.approve()
    path = first.document.storage.store.path
    assert second.projects.unnamed() == []
    with pytest.raises(WorkbenchError, match="open in another window"):
        second.projects.open(path)
    first.close()
    assert second.projects.unnamed() == [path]


def test_save_as_takes_the_model_along_where_its_name_is_taken(session, model, tmp_path):
    session.models.use(session.models.keep(model))
    (theirs := tmp_path / "other.models" / "ibug68.npz").parent.mkdir()
    theirs.write_bytes(b"another model")
    session.projects.save_as(tmp_path / "other.lmproj")
    assert session.models.current == str(theirs.with_name("ibug68-2.npz"))
    assert (session.models.problem, theirs.read_bytes()) == (None, b"another model")


def test_a_folder_with_two_projects_is_not_an_empty_one(new_session, project):
    shutil.copy(project, project.with_name("study backup.LMPROJ"))
    with pytest.raises(SeveralProjectsError, match=r"study backup\.LMPROJ, study\.lmproj"):
        new_session(project.parent)


def test_a_drag_is_stored_though_its_fit_breaks(session, drag, project, monkeypatch):
    monkeypatch.setattr(Model, "fit", lambda *_, **__: 1 / 0)
    target = drag(session, 8, (3, 4))
    assert_array_equal(workbench.read_labels(project).images[0].faces[0].points[8], target)
    assert "ZeroDivisionError" in session.live.problem


def test_a_project_is_opened_by_its_path_and_synced_in_full(project):
    """SQLite refuses the URI of a file on a network drive."""
    store = ProjectStore.open(project.rename(project.with_name("50% #1.lmproj")))
    assert store._db.execute("PRAGMA fullfsync").fetchone() == (1,)
    store.close()
