import shutil
import threading
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox

from tests.io.formats.samples import POINTS, make_photo, write_sample
from workbench.core.labels import Source, Status
from workbench.io.formats import FORMATS, write_labels
from workbench.ui.exchange import import_dialog
from workbench.ui.exchange.import_dialog import ImportDialog


def dialog_of(user):
    (dialog,) = (each for each in user.window.findChildren(ImportDialog) if each.isVisible())
    return dialog


def can_import(dialog):
    buttons = dialog.findChild(QDialogButtonBox)
    return next(b for b in buttons.buttons() if b.text() == "Import").isEnabled()


def drop(user, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    rest = (
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    QApplication.sendEvent(user.window, QDragEnterEvent(QPoint(500, 300), *rest))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(500, 300), *rest))
    user.wait()


@pytest.fixture
def fitted(start, tmp_path, portrait_path):
    """A user at a fitted portrait, and a file that puts its points 2 pixels farther."""
    user = start(shutil.copy(portrait_path, tmp_path / "a.jpg"))
    labels = user.session.document.label_set()
    face = replace(user.face, points=user.face.points + 2)
    images = (replace(labels.images[0], faces=(face,)),)
    write_labels(replace(labels, images=images), tmp_path / "a.pts")
    return user, tmp_path / "a.pts", face.points


def test_a_file_given_as_an_argument_is_shown_before_anything_changes(start, tmp_path):
    user = start(write_sample(tmp_path, "tps"))
    dialog = dialog_of(user)
    view = dialog.preview.view
    assert not user.session.document.entries
    assert dialog.formats.count() == sum(bool(format.read) for format in FORMATS.values())

    def is_marked(place):
        x, y = np.rint(view.viewport.to_view(np.array(place))).astype(int)
        return np.ptp(user.sees(view)[y, x]) > 30  # the photo is grey

    assert is_marked(POINTS[0]) and not is_marked((20, 90))
    user.tick("y points up", dialog)
    assert is_marked((20, 90)) and not is_marked(POINTS[0])
    user.tick("Mark them as approved", dialog)
    user.push("Import", dialog)
    assert_allclose(user.face.points[0], (20, 90))
    assert (user.face.status, user.face.extras["scale"]) == (Status.APPROVED, "0.0125")


def test_import_from_the_menu_is_one_undo_step(fitted):
    user, path, points = fitted
    before = user.face.points
    user.will_type_path(path)
    user.keys("Ctrl+I")
    user.pick(dialog_of(user).switches.origin, "Pixels count from 0")
    user.push("Import", dialog_of(user))
    assert_allclose(user.face.points, points + 1, atol=1e-5)
    assert (user.face.sources == Source.IMPORT).all()
    user.keys("Ctrl+Z")
    assert_allclose(user.face.points, before)


@pytest.mark.parametrize("whole_folder", [False, True])
def test_a_drop_replaces_work_only_when_asked(fitted, whole_folder):
    user, path, points = fitted
    user.session.faces.approve()
    approved = user.face.points
    for replaces, button in [(True, "Cancel"), (False, "Import"), (True, "Import")]:
        assert_allclose(user.face.points, approved)
        drop(user, path.parent if whole_folder else path)
        assert "1 face. That work is kept." in dialog_of(user).report.toPlainText()
        if replaces:
            user.tick("Replace work done here", dialog_of(user))
        user.push(button, dialog_of(user))
    assert_allclose(user.face.points, points, atol=1e-5)


def test_another_scheme_needs_a_project_of_its_own(fitted, tmp_path):
    user, _, _ = fitted
    user.session.faces.approve()
    drop(user, write_sample(tmp_path / "other", "coco"))
    dialog = dialog_of(user)
    assert not can_import(dialog) and "Start a new project" in dialog.report.toPlainText()
    user.tick("Start a new project", dialog)
    user.push("Import", dialog)
    assert user.session.document.scheme.names == ("a", "b", "c")
    assert len(user.session.projects.unnamed()) == 1  # the earlier work is kept


def test_a_malformed_file_gives_its_line_and_cannot_be_imported(start, tmp_path):
    dialog = dialog_of(start(write_sample(tmp_path, "pts", "151", "<b>x")))
    assert "photo.pts, line 5: '<b>x' is not a number" in dialog.report.toPlainText()
    assert not can_import(dialog)


def test_many_files_come_in_one_dialog_past_a_bad_one(start, tmp_path):
    first = write_sample(tmp_path, "pts")
    make_photo(tmp_path / "second.png")
    (tmp_path / "torn.pts").write_text("n_points: 3")
    user = start(first, shutil.copy(first, tmp_path / "second.pts"), tmp_path / "torn.pts")
    dialog = dialog_of(user)
    assert "torn.pts, line 1" in dialog.report.toPlainText()
    user.push("Next", dialog)
    assert dialog.preview.caption.text == "2 of 2: second.png"
    user.push("Import", dialog)
    assert len(user.session.document.entries) == 2


def test_a_slow_file_can_be_cancelled_while_it_is_read(fitted, monkeypatch, qtbot):
    user, path, _ = fitted
    read, reached, may_go_on = import_dialog.read_labels, threading.Event(), threading.Event()

    def slow_read(*arguments, **options):
        reached.set()
        assert may_go_on.wait(60)
        return read(*arguments, **options)

    monkeypatch.setattr(import_dialog, "read_labels", slow_read)
    user.window.opening.add([path])
    qtbot.waitUntil(reached.is_set, timeout=60_000)
    dialog = dialog_of(user)
    assert dialog.report.toPlainText() == "Reading…" and not can_import(dialog)
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    qtbot.waitUntil(lambda: not user.window.findChildren(ImportDialog), timeout=60_000)
    may_go_on.set()
    user.wait()
    assert user.session.document.undo_text is None


def test_a_user_s_columns_come_in_and_join_a_face_that_is_kept(start, tmp_path):
    make_photo(tmp_path / "a.png")
    (tmp_path / "t.csv").write_text("image,sex,x0,y0,x1,y1,x2,y2\na.png,f,20,10,150,30,80,90")
    (tmp_path / "u.csv").write_text("image,line,x0,y0,x1,y1,x2,y2\na.png,7,21,10,150,30,80,90")
    user = start(tmp_path / "t.csv")
    user.push("Import", dialog_of(user))
    drop(user, tmp_path / "u.csv")
    assert "own columns to 1 " in dialog_of(user).report.toPlainText()
    user.push("Import", dialog_of(user))
    assert (user.face.extras, user.face.points[0, 0]) == ({"sex": "f", "line": "7"}, 20)


def test_photos_can_be_located(start, tmp_path):
    user = start(write_sample(tmp_path / "photos", "csv").rename(tmp_path / "t.csv"))
    dialog = dialog_of(user)
    assert "1 file that cannot be found: photo.png" in dialog.report.toPlainText()
    user.will_type_path(tmp_path / "photos")
    user.push("The photos are elsewhere…", dialog)
    assert dialog.preview.view.photo.image.shape == (100, 200)


def test_a_folder_with_label_files_opens_as_it_is(start, tmp_path):
    write_sample(tmp_path, "pts")
    assert_allclose(start(tmp_path).face.points, POINTS)
