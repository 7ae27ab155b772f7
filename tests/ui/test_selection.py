"""Commands on the photos that are selected in the list, and on one person among several."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import workbench
from benchmarks.support.clips import write_clip
from workbench.analysis import Specimens, measure_table
from workbench.core.labels import Face, LabelSet, Moment, Source, Status
from workbench.io.clips.names import frame_path
from workbench.io.project.records import ProjectImage
from workbench.io.schemes import load_scheme, typical_shape
from workbench.ui.findings.scale import ScaleDialog
from workbench.ui.findings.shapes_panel import ShapesPanel
from workbench.ui.names import Dock
from workbench.ui.panels.photo_list import PhotoList
from workbench.ui.review.subjects import SubjectsDialog

KEYS = Qt.KeyboardModifier


@pytest.fixture
def user(start, portrait_path, tmp_path):
    """At five photos and a clip, each of two people. The last photo was never looked at."""
    rng = np.random.default_rng(0)

    def faces(frame=None):
        for number, subject in enumerate(("Ann", "")):
            points = typical_shape("ibug68") / (2 + number) + rng.normal(
                150 + 200 * number, 1, (68, 2)
            )
            moment = None if frame is None else Moment(frame, frame / 25, str(number))
            face = Face.of(points, Source.MODEL, Status.FITTED)
            yield replace(face, subject="" if moment else subject, moment=moment)

    images = []
    for name in "01234z":
        (path := tmp_path / f"{name}.jpg").write_bytes(portrait_path.read_bytes() + name.encode())
        images.append(ProjectImage(path, () if name == "z" else (*faces(),), searched=name != "z"))
    clip = write_clip(tmp_path / "a.mp4", np.zeros((2, 512, 512, 3), "uint8"))
    images[5:5] = (ProjectImage(frame_path(clip, n), (*faces(n),), searched=True) for n in (0, 1))
    workbench.write_labels(LabelSet(load_scheme("ibug68"), tuple(images)), tmp_path / "a.lmproj")
    return start(tmp_path / "a.lmproj")


def select(user, first, last):
    panel = user.window.findChild(PhotoList)
    for row, keys in ((first, KEYS.NoModifier), (last, KEYS.ShiftModifier)):
        spot = panel.table.visualRect(panel.rows.index(row)).center()
        QTest.mouseClick(panel.table.viewport(), Qt.MouseButton.LeftButton, keys, spot)
        user.wait()


def where(user, is_wanted):
    """The places of those faces among all fourteen."""
    faces = user.session.document.label_set().faces()
    return [number for number, (_, face) in enumerate(faces) if is_wanted(face)]


def approved(user):
    return where(user, lambda face: face.status is Status.APPROVED)


def test_the_selected_photos_are_approved_in_one_step_and_withdrawn(user):
    select(user, 0, 4)
    user.push("Approve 5")
    assert approved(user) == [*range(10)]
    select(user, 1, 3)
    user.keys("Ctrl+Shift+A")
    assert approved(user) == [0, 1, 8, 9]
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert approved(user) == []


def test_a_clip_or_a_lost_photo_among_them_is_not_approved(start, user, tmp_path):
    user.window.close()
    (tmp_path / "3.jpg").unlink()
    select(user := start(tmp_path / "a.lmproj"), 5, 2)
    user.keys("Return")
    assert approved(user) == [4, 5, 8, 9]
    assert "2 photos. Not approved: 1 missing" in user.window.statusBar().currentMessage()


def test_the_selected_photos_get_one_subject_and_are_removed(user):
    select(user, 1, 2)
    user.choose("Subjects…")
    dialog = user.window.findChild(SubjectsDialog)
    dialog.name.selectAll()
    QTest.keyClicks(dialog.name, "Bo\r")
    assert where(user, lambda face: face.subject == "Bo") == [2, 3, 4, 5]
    user.choose("Remove the 2 selected photos from the project")
    assert len(user.session.document.entries) == 5
    assert where(user, lambda face: face.subject == "Bo") == []


@pytest.mark.parametrize(
    ("row", "scope", "scaled"),
    [
        (0, "", [0]),
        (5, "", [10, 12]),
        (0, "The subject Ann, in all photos", [0, 2, 4, 6, 8]),
        (5, "Every face in this clip", [10, 11, 12, 13]),
    ],
)
def test_a_typed_pupil_distance_is_one_persons(user, row, scope, scaled):
    def push(text):
        user.choose("Scale from a known distance…")
        (dialog,) = (each for each in user.window.findChildren(ScaleDialog) if each.isVisible())
        QTest.keyClicks(dialog.length, "6.3 cm")
        if scope:
            user.pick(dialog.scope, scope)
        user.push(text, dialog)

    select(user, row, row)
    push("Set the scale")
    specimens = Specimens.of(user.session.document.label_set())
    assert [n for n, scale in enumerate(specimens.scales) if scale.unit == "cm"] == scaled
    assert measure_table(specimens)["pupil_distance"][scaled] == pytest.approx(6.3)
    push("Remove it")
    assert where(user, lambda face: face.extras) == []


def test_the_measures_and_the_shapes_name_what_was_never_fitted(user, tmp_path):
    sentence = "Left out, as not fitted yet: 1 (z.jpg)."
    user.will_type_path(tmp_path / "measures.csv")
    user.choose("Export the measures…")
    (message,) = user.messages()
    assert sentence in message
    panel = user.panel(Dock.SHAPES, ShapesPanel)
    user.wait()
    assert sentence in panel.remarks.text()
