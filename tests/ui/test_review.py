import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.evaluation.made_up import changed, leaves, points_of
from workbench.io.formats import write_labels
from workbench.ui.review.contact_sheet import ContactSheetDialog
from workbench.ui.review.panel import ReviewPanel
from workbench.ui.review.subjects import SubjectsDialog

SPOT = 6


@pytest.fixture
def user(start, tmp_path):
    """At twelve leaves. The spot is labelled wrongly on leaf 7, and not at all on leaf 2."""
    labels = leaves(tmp_path, 12)
    for index, by in ((7, 14), (2, np.nan)):
        points = points_of(labels, index)
        points[SPOT] += by
        labels = changed(labels, index, points=points)
    write_labels(labels, tmp_path / "leaves.lmproj")
    return start(tmp_path / "leaves.lmproj")


def click_row(user, view, row):
    spot = view.visualRect(view.model().index(row, 0)).center()
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    user.wait()


def open_photo(user):
    return user.session.document.entries[user.session.cursor.image].path.name


def subjects(user):
    return [face.subject for _, face in user.session.document.label_set().faces()]


def test_the_review_list_leads_to_the_wrong_point(user, qtbot):
    user.choose("Find mistakes")
    panel = user.panel("Review", ReviewPanel)
    qtbot.waitUntil(lambda: not panel.reviewing.running, timeout=120_000)
    user.wait()
    assert panel.headline.text().startswith("1 likely mistake among 12 objects")
    assert panel.findings.index(0).data().startswith("leaf7.png\npoint spot is")
    click_row(user, panel.list, 0)
    assert (open_photo(user), user.session.cursor.selection) == ("leaf7.png", (SPOT,))
    wrong = user.session.cursor.image
    QTest.keyClick(panel.list, Qt.Key.Key_Down)
    assert open_photo(user) == panel.findings.items[1].face.path.name
    user.session.opener.remove([wrong])
    click_row(user, panel.list, 0)
    assert "no longer in the project" in user.window.statusBar().currentMessage()


def test_the_contact_sheet_shows_the_stray_point_first(user, qtbot, tmp_path):
    (tmp_path / "leaf4.png").unlink()
    user.choose("Contact sheet…")
    dialog = user.window.findChild(ContactSheetDialog)
    sheet = dialog.sheet
    qtbot.waitUntil(lambda: sheet.count == 12, timeout=60_000)
    user.pick(dialog.points, "spot")
    assert sheet.count == 11
    dialog.grid.grab()
    sheet.worker.finish()
    tiles = {sheet.face(row).title: sheet.tile(row) for row in range(11)}
    assert tiles.pop("leaf4.png") is None
    on_the_spot = [name for name, tile in tiles.items() if tile[80, 80, 0] < 60]
    assert on_the_spot == list(tiles)[1:]
    click_row(user, dialog.grid, 0)
    assert (open_photo(user), user.session.cursor.selection) == ("leaf7.png", (SPOT,))


def test_subjects_from_a_pattern_are_one_undo_step(user):
    user.choose("Subjects…")
    dialog = user.window.findChild(SubjectsDialog)
    dialog.pattern.selectAll()
    QTest.keyClicks(dialog.pattern, r"leaf(\d")
    assert "not a regular expression" in dialog.status.text()
    assert not dialog._ok.isEnabled()
    QTest.keyClicks(dialog.pattern, ")")
    assert dialog.status.text() == "10 subjects in 12 of 12 photos."
    assert dialog.preview.topLevelItem(11).text(1) == "1"
    user.push("OK", dialog)
    assert subjects(user) == list("012345678911")
    user.keys("Ctrl+Z")
    assert set(subjects(user)) == {""}


def test_a_subject_for_one_face(user):
    user.choose("Subjects…")
    dialog = user.window.findChild(SubjectsDialog)
    QTest.keyClicks(dialog.name, "oak <b>")
    QTest.keyClick(dialog.name, Qt.Key.Key_Return)
    assert subjects(user) == ["oak <b>"] + [""] * 11
