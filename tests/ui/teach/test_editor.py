import shutil
import tomllib

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scheme import Scheme
from workbench.io.formats import write_labels
from workbench.io.project.layout import same_labels
from workbench.io.schemes import load_scheme

FROM_FILE = "A scheme or label file…"


def answer(text):
    return lambda box: next(b for b in box.findChildren(QPushButton) if text in b.text()).click()


def all_labels(user):
    return [user.session.document.labels(image) for image in user.session.document.entries]


def test_a_scheme_is_clicked_together_saved_and_used(user, own_scheme, tmp_path):
    designer = own_scheme(user)
    designer.step("Contours")
    designer.click("nose", "left lip", "right lip", "nose", "left lip", "chin", "right lip")
    designer.keys("Escape")
    designer.step("Outer points")
    designer.click("chin", "nose", "nose")
    designer.step("Mirror pairs")
    designer.click("left eye", "right eye", "nose", "nose")
    assert "Without a twin: left lip, right lip, chin" in designer.editor.status.text()
    designer.push("Guess the pairs")
    designer.editor.name.selectAll()
    QTest.keyClicks(designer.editor.name, "lab six")
    user.will_type_path(path := tmp_path / "six.toml")
    designer.push("Save to a file…")
    assert tomllib.loads(path.read_text()) == {
        "version": 2,
        "name": "lab six",
        "points": ["left eye", "right eye", "nose", "left lip", "right lip", "chin"],
        "face": True,
        "anchors": [[0], [1]],
        "outer": [5],
        "mirror": [1, 0, 2, 4, 3, 5],
        "contours": {"contour 1": [2, 3, 4, 2], "contour 2": [3, 5, 4]},
    }
    designer.push("Use this scheme")
    assert user.session.document.scheme == load_scheme(path)
    assert user.face.points == pytest.approx(designer.clicked, abs=0.5)
    assert (user.face.sources == Source.PERSON).all()
    user.keys("Ctrl+Z")
    assert (user.session.models.current, len(user.face.points)) == ("ibug68", 68)


def test_points_are_added_removed_and_renamed_after_work_has_begun(user, design):
    user.drag(user.face.points[8], user.face.points[8] + 6)
    user.keys("Return")
    user.drag(user.face.points[30], user.face.points[30] + 6)
    before, forehead = all_labels(user), user.face.points[27] - [0, 40]
    designer = design(user, "Edit the scheme…")
    designer.click("0")
    designer.keys("Del")
    designer.click("16")
    designer.keys("Del")
    designer.click("8")
    designer.type("<b>chin")
    designer.click(forehead)
    designer.step("Mirror pairs")
    designer.click("p66", "p66")
    assert "1 added, 2 removed" in designer.editor.status.text()
    designer.push("Use this scheme")

    kept = [index for index in range(68) if index not in (0, 16)]
    assert user.session.document.scheme.names[7] == "<b>chin"
    for old, new in zip(before, all_labels(user), strict=True):
        for part in ("points", "sources", "pinned"):
            assert (getattr(new.faces[0], part)[:66] == getattr(old.faces[0], part)[kept]).all()
    assert user.face.points[66] == pytest.approx(forehead, abs=1)
    assert all_labels(user)[0].faces[0].status is Status.APPROVED
    user.keys("Ctrl+Z")
    assert all(map(same_labels, before, all_labels(user)))
    assert user.session.models.current == "ibug68"


def test_renaming_keeps_the_model_and_refuses_a_name_that_is_taken(user, design):
    designer, before = design(user, "Edit the scheme…"), all_labels(user)
    designer.click("8")
    designer.type("30")
    assert "two points are named '30'" in designer.editor.status.text()
    assert designer.editor.points.topLevelItem(8).text(0) == "8"
    designer.type("chin")
    designer.push("Use this scheme")
    assert user.session.document.scheme.names[8] == "chin"
    assert user.session.models.model
    assert all(map(same_labels, before, all_labels(user)))


def test_the_editor_has_its_own_undo_and_asks_before_discarding(user, design):
    designer = design(user, "New scheme…")
    designer.click((200, 100))
    designer.drag("p0", (230, 120))
    assert designer.draft.places == pytest.approx(np.array([[230, 120]]), abs=1)
    designer.keys("Ctrl+Z")
    assert designer.draft.places == pytest.approx(np.array([[200, 100]]), abs=1)
    designer.keys("Ctrl+Z", "Ctrl+Y", "Escape")
    designer.push("Use this scheme")
    assert designer.editor.status.text() == "Click at least three points."
    user.will_answer(answer("Cancel"))
    designer.push("Cancel")
    assert designer.editor.isVisible()
    user.will_answer(answer("Discard"))
    designer.push("Cancel")
    assert user.session.document.scheme.name == "ibug68"


def test_contours_are_named_and_removed_in_their_list(user, design):
    designer = design(user, "Edit the scheme…")
    contours = designer.editor.contours

    def choose(row):
        contours.setFocus()
        place = contours.visualItemRect(contours.topLevelItem(row)).center()
        QTest.mouseClick(contours.viewport(), Qt.MouseButton.LeftButton, pos=place)

    designer.click("8")
    choose(0)
    designer.type("outline")
    choose(1)
    designer.keys("Del")
    assert list(designer.draft.outline.contours)[:2] == ["outline", "right_brow"]
    assert designer.draft.outline.size == 68


def test_a_scheme_that_would_destroy_work_starts_a_new_project(user, own_scheme, tmp_path):
    user.keys("Return")
    user.session.projects.save_as(path := tmp_path / "old.lmproj")
    image, before = user.session.cursor.image, all_labels(user)
    designer = own_scheme(user)
    user.will_answer(answer("New project"))
    designer.push("Use this scheme")
    assert (user.session.cursor.image, len(user.face.points)) == (image, 6)
    user.session.projects.open(path)
    assert all(map(same_labels, before, all_labels(user)))


def test_a_bundled_scheme_is_laid_on_the_face_but_makes_no_labels(user, design):
    eyes, designer = user.session.live.anchors, design(user, "New scheme…")
    designer.start_from("imm58")
    assert designer.draft.outline.anchors_of(designer.draft.places) == pytest.approx(eyes)
    designer.push("Use this scheme")
    assert user.session.document.scheme == load_scheme("imm58")
    assert user.face is None
    assert user.canvas.tool.hint == "Click point 0, or Shift+drag from point 0 to point 12"


def test_an_edited_scheme_file_is_matched_by_name(user, own_scheme, design, tmp_path):
    own_scheme(user).push("Use this scheme")
    before, path = user.face.points, tmp_path / "scheme.toml"
    path.write_text('points = ["chin", "ear", "right eye", "left eye"]\nanchors = [[3], [2]]')
    designer = design(user, "Edit the scheme…")
    user.will_type_path(path)
    designer.start_from(FROM_FILE)
    designer.push("Use this scheme")
    assert (user.face.points[[0, 2, 3]] == before[[5, 1, 0]]).all()
    assert user.canvas.tool.hint == "Click ear"


def test_a_label_file_gives_its_scheme(user, design, portrait_path, tmp_path):

    face = Face.of([[1, 1], [9, 1], [5, 7]], Source.IMPORT, Status.EDITED)
    labels = LabelSet(Scheme("", ("a", "b", "c")), (LabelledImage(portrait_path, (face,)),))
    write_labels(labels, path := tmp_path / "three.json", "coco")
    designer = design(user, "New scheme…")
    user.will_type_path(path)
    designer.start_from(FROM_FILE)
    assert designer.draft.outline.names == ("a", "b", "c")
    assert designer.editor.status.text() == "Choose the left and the right anchor."


def test_a_faulty_scheme_file_is_named_with_its_fault(user, design, tmp_path):
    (path := tmp_path / "bad.toml").write_text("points = 3\nanchors = [[0], [7]]")
    designer = design(user, "Edit the scheme…")
    user.will_type_path(path)
    designer.start_from(FROM_FILE)
    (message,) = user.messages()
    assert "bad.toml" in message
    assert "point 7" in message
    assert designer.draft.outline.size == 68


def test_neither_a_scheme_nor_a_model_is_saved_over_a_photo(user, design, portrait_path, tmp_path):
    photo = shutil.copy(portrait_path, tmp_path / "photo.jpg")
    user.will_type_path(photo)
    user.choose("Save a copy of the model…")
    assert "ends in .npz" in user.messages()[0]
    designer = design(user, "Edit the scheme…")
    user.will_type_path(photo)
    designer.push("Save to a file…")
    assert "ends in .toml" in user.messages()[0]
    assert photo.read_bytes() == portrait_path.read_bytes()


def test_an_object_is_named_in_the_singular_and_the_plural(user, own_scheme):
    designer = own_scheme(user)
    user.pick(designer.editor.kind, "Other objects")
    QTest.keyClicks(designer.editor.noun, "milk tooth")
    QTest.keyClicks(designer.editor.plural, "milk teeth")
    assert designer.draft.outline.worded("$Face, $faces") == "Milk tooth, milk teeth"
