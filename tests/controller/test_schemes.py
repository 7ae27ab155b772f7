from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from workbench.controller.project.importing import ImportCounts, import_labels
from workbench.controller.project.schemes import SchemeMismatchError, change_scheme
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scheme import Scheme
from workbench.io.formats import approved_faces, read_labels, write_labels
from workbench.io.models.files import save_model
from workbench.io.project.layout import same_face

WING = Scheme("wing", ("root", "tip", "vein"), anchors=((0,), (1,)), face=False)


@pytest.fixture(scope="module")
def other_model(model, tmp_path_factory):
    """Its points have other names, so they are other points."""
    scheme = replace(model.scheme, name="other", names=tuple(f"p{i}" for i in range(68)))
    scheme = replace(scheme, anchors=((36,), (45,)))
    save_model(replace(model, scheme=scheme), path := tmp_path_factory.mktemp("m") / "other.npz")
    return path


def labels_of(scheme, paths, face):
    return LabelSet(scheme, tuple(LabelledImage(path, (face,)) for path in paths))


def test_points_are_added_removed_and_renamed_with_no_other_label_lost(session, project, drag):
    drag(session, 8, (0, 5))
    session.faces.approve()
    before = session.cursor.face
    session.cursor.select([67])
    change_scheme(session.document, Scheme("few", ("chin", "new", "nose")), [8, None, 30])
    face = read_labels(project).images[0].faces[0]
    assert_array_equal(face.points, [before.points[8], (np.nan, np.nan), before.points[30]])
    assert (face.pinned.tolist(), face.status) == ([True, False, False], Status.APPROVED)
    assert (session.models.model, session.cursor.selection) == (None, ())
    session.document.undo()
    assert same_face(read_labels(project).images[0].faces[0], before)
    assert session.models.current == "ibug68"


def test_renaming_points_keeps_the_model(session, new_session, project):
    names = tuple(f"point {i}" for i in range(68))
    change_scheme(session.document, replace(session.document.scheme, names=names), range(68))
    session.close()
    again = new_session(project)
    assert (again.document.scheme.names, again.models.model.name) == (names, "ibug68")


def test_a_scheme_without_a_model_is_labelled_point_by_point(new_session, photos):
    session = new_session()
    session.projects.new(WING)
    session.opener.add(photos)
    session.wait()
    assert (session.models.model, session.search.needs_clicks) == (None, True)
    session.faces.add()
    assert not session.faces.approve()
    session.points.place(0, (10, 20))
    assert session.cursor.face.missing.tolist() == [False, True, True]
    session.points.place(1, (90, 20))
    assert_array_equal(session.live.anchors, [(10, 20), (90, 20)])
    assert session.faces.approve()
    assert len(approved_faces(session.document.label_set()).images) == 1
    with pytest.raises(WorkbenchError, match="no model"):
        session.fit_all.start()


def test_objects_that_are_not_faces_are_fitted_from_two_clicks(new_session, photos, model, fitted):
    session = new_session()
    session.projects.new(scheme := Scheme("thing", tuple(f"t{i}" for i in range(68)), face=False))
    session.opener.add(photos)
    session.faces.add()
    session.points.place(8, fitted.points[8])
    session.points.place(27, fitted.points[27])
    session.points.mark_missing([0])
    trained = replace(
        model, scheme=replace(model.scheme, names=scheme.names, face=False), finder=None
    )
    session.wait()
    session.models.use(session.models.keep(trained))
    session.wait()
    assert np.flatnonzero(session.cursor.face.missing).tolist() == [0]
    session.listing.step(1)
    session.wait()
    assert session.search.needs_clicks
    session.faces.add(fitted.anchors)
    session.wait()
    assert not session.cursor.face.missing.any()


def test_trained_models_are_remembered_and_move_with_the_project(session, model, tmp_path):
    session.models.use(first := session.models.keep(model))
    assert (session.models.current, session.models.previous) == (str(first), "ibug68")
    session.projects.save_as(tmp_path / "copy.lmproj")
    first.unlink()
    session.projects.open(tmp_path / "copy.lmproj")
    assert session.models.current == str(copy := tmp_path / "copy.models" / first.name)
    session.models.use(session.models.previous)
    assert str(copy) in session.models.choices


def test_a_project_whose_model_is_gone_still_opens(session, new_session, project, model):
    session.models.use(path := session.models.keep(model))
    session.close()
    path.unlink()
    again = new_session(project)
    assert (again.models.model, path.name in again.models.problem) == (None, True)
    assert again.faces.approve()


def test_a_model_of_another_scheme_never_destroys_work(session, project, other_model, drag):
    drag(session, 8, (0, 5))
    before = project.read_bytes()
    with pytest.raises(SchemeMismatchError):
        session.models.use(other_model)
    session.projects.branch(model=other_model)
    assert (session.document.scheme.name, len(session.document.entries)) == ("other", 3)
    assert project.read_bytes() == before


def test_without_work_the_scheme_follows_the_model_and_undo_brings_all_back(
    session, other_model, portrait_path
):
    session.opener.add([portrait_path])
    before = session.cursor.face
    session.models.use(other_model)
    session.wait()
    assert (session.document.scheme.name, session.cursor.face.status) == ("other", Status.FITTED)
    session.cursor.go_to(4)
    session.wait()
    session.cursor.go_to(2)
    session.wait()
    session.document.undo()
    assert same_face(session.document.labels(1).faces[0], before)
    assert (session.document.scheme.name, session.document.labels(4).faces) == ("ibug68", ())


def test_an_import_replaces_fits_but_no_work_unless_asked(session, photos, model, imported, drag):
    drag(session, 8, (0, 5))
    edited = session.cursor.face
    session.cursor.go_to(3)
    session.faces.delete()
    labels = labels_of(model.scheme, [*photos, new := photos[0].with_name("new.jpg")], imported)
    expected = ImportCounts(frozenset([new]), faces_added=1, faces_replaced=1, conflicts=2)
    assert import_labels(session.document, labels, dry_run=True) == expected
    assert session.document.undo_text == "Delete a face"
    assert import_labels(session.document, labels) == expected
    kept = [face for _, face in session.document.label_set().faces()]
    assert [same_face(face, imported) for face in kept] == [False, True, True]
    assert import_labels(session.document, labels, replace_work=True).conflicts == 2
    assert [same_face(f, imported) for _, f in session.document.label_set().faces()] == [True] * 4
    session.document.undo()
    session.document.undo()
    assert same_face(session.document.labels(1).faces[0], edited)
    assert len(session.document.entries) == 3


def test_an_import_of_another_scheme_is_refused_only_where_work_would_go(session, photos):
    wings = labels_of(
        WING, photos[:1], Face.of([[1, 2], [30, 4], [5, 6]], Source.IMPORT, Status.EDITED)
    )
    session.faces.approve()
    with pytest.raises(SchemeMismatchError):
        import_labels(session.document, wings)
    session.document.undo()
    import_labels(session.document, wings)
    assert (session.document.scheme, session.models.model) == (WING, None)
    assert [face.points.shape for _, face in session.document.label_set().faces()] == [(3, 2)]


def test_a_deleted_face_stays_deleted_through_a_table(session, new_session, tmp_path):
    session.faces.delete()
    write_labels(session.document.label_set(), table := tmp_path / "all.csv")
    again = new_session(table)
    assert again.cursor.image == 1 and again.cursor.labels.faces == ()


def test_a_branch_keeps_an_unnamed_project_of_imported_labels(new_session, photos, imported):
    session = new_session()
    session.projects.new()
    labels = labels_of(session.document.scheme, photos, imported)
    import_labels(session.document, labels)
    session.projects.branch(WING)
    assert len(session.projects.unnamed()) == 1
