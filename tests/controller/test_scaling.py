import pytest

from workbench.analysis.known_distance import span_named
from workbench.analysis.measures import measures_of, take
from workbench.controller.findings.scaling import scale_faces, typed_length
from workbench.controller.project.schemes import change_scheme
from workbench.core.errors import WorkbenchError
from workbench.core.scheme import Scheme


@pytest.mark.parametrize("span", ["pupil_distance", "anchors", "36 to 45"])
def test_a_known_distance_keeps_its_length_when_its_points_are_corrected(session, drag, span):
    document, cursor = session.document, session.cursor
    cursor.go_to(2)
    session.faces.delete()
    cursor.go_to(1)
    assert scale_faces(document, document.entries, span, typed_length("63", "mm")) == ["1 photo"]
    first = cursor.scale
    drag(session, 36, (-9, 0), refit=False)
    pixels = take({"": span_named(document.scheme, span)}, "", cursor.face.points)
    assert (pixels * cursor.scale.per_pixel, cursor.scale.unit) == (pytest.approx(63), "mm")
    document.undo()
    assert cursor.scale == first


def test_a_length_that_may_be_a_thousand_times_another_is_refused():
    with pytest.raises(WorkbenchError, match=r"1000 or 1\.000"):
        typed_length("1,000", "µm")
    assert typed_length("0,125", "mm").per_pixel == 0.125


def test_the_usual_measures_outlast_a_new_point(session):
    old = session.document.scheme
    change_scheme(session.document, Scheme("more", ("new", *old.names), ((37,), (46,))))
    new = measures_of(session.document.scheme)
    assert list(new) == list(measures_of(old))
    assert new["jaw_width"].points == tuple(i + 1 for i in measures_of(old)["jaw_width"].points)
