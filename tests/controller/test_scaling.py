import pytest

from workbench.analysis.known_distance import span_named
from workbench.analysis.measures import measures_of, take
from workbench.controller.findings.scaling import Scope, face_scopes, scale_faces, typed_length
from workbench.controller.project.schemes import change_scheme
from workbench.core.errors import WorkbenchError
from workbench.core.scale import Scale
from workbench.core.scheme import Scheme


@pytest.mark.parametrize("span", ["pupil_distance", "anchors", "36 to 45"])
def test_a_known_distance_keeps_its_length_when_its_points_are_corrected(session, drag, span):
    document, cursor = session.document, session.cursor
    cursor.go_to(2)
    session.faces.delete()
    cursor.go_to(1)
    assert scale_faces(document, Scope(document.entries), span, typed_length("63", "mm")) == [
        "1 photo"
    ]
    first = cursor.scale
    drag(session, 36, (-9, 0), refit=False)
    pixels = take({"": span_named(document.scheme, span)}, "", cursor.face.points)
    assert (pixels * cursor.scale.per_pixel, cursor.scale.unit) == (pytest.approx(63), "mm")
    document.undo()
    assert cursor.scale == first


def test_without_a_current_face_nobody_else_is_scaled_in_its_stead(session):
    session.faces.delete()
    usual = next(iter(face_scopes(session)))
    with pytest.raises(WorkbenchError, match="no face here"):
        scale_faces(session.document, usual, "anchors", typed_length("63", "mm"))


def test_a_length_that_may_be_a_thousand_times_another_is_refused():
    with pytest.raises(WorkbenchError, match=r"1000 or 1\.000"):
        typed_length("1,000", "µm")
    assert typed_length("0,125", "mm").per_pixel == 0.125


@pytest.mark.parametrize(
    ("length", "unit"), [("0.125 mm", "cm"), (" 0,125MM", ""), (".125", "Millimetres")]
)
def test_a_length_may_be_typed_with_its_unit(length, unit):
    assert typed_length(length, unit) == Scale(0.125, "mm")


@pytest.mark.parametrize(
    ("length", "unit"),
    [
        ("1,250 mm", "mm"),
        ("1", "0.125 mm"),
        ("9 px", "mm"),
        ("8 px/mm", "mm"),
        ("300dpi", "mm"),
        ("-2", "mm"),
    ],
)
def test_what_is_no_length_is_refused(length, unit):
    with pytest.raises(WorkbenchError):
        typed_length(length, unit)


def test_the_usual_measures_outlast_a_new_point(session):
    old = session.document.scheme
    change_scheme(session.document, Scheme("more", ("new", *old.names), ((37,), (46,))))
    new = measures_of(session.document.scheme)
    assert list(new) == list(measures_of(old))
    assert new["jaw_width"].points == tuple(i + 1 for i in measures_of(old)["jaw_width"].points)
