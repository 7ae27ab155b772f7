import shutil
import time
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QLabel,
    QMenu,
    QMessageBox,
    QProgressDialog,
    QPushButton,
)

from tests.file_names import allowed
from workbench.controller.project.projects import default_setup
from workbench.core.labels import Status
from workbench.io.models.files import save_model
from workbench.io.project.records import ImageFile, ImageLabels
from workbench.io.project.store import ProjectStore, SaveError
from workbench.ui import opening, theme
from workbench.ui.menus.help import ShortcutSheet
from workbench.ui.panels.photo_list import PhotoList, describe

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


@pytest.fixture
def folder(tmp_path, portrait):
    (photos := tmp_path / "photos").mkdir()
    for number in range(3):
        Image.fromarray(portrait[:260, 80 + 10 * number : 380]).save(photos / f"{number}.jpg")
    return photos


def pin_chin(user):
    user.drag(user.face.points[8], user.face.points[8] + 4)
    assert user.face.pinned[8]
    return user.face.points


def save_as(user, path):
    user.will_type_path(path)
    user.keys("Ctrl+S")
    assert user.session.projects.path == path.with_suffix(".lmproj")
    return user.session.projects.path


def banner(user, key):
    shown = user.window.banners.shown.get(key)
    return shown and " ".join(label.text() for label in shown.findChildren(QLabel))


def row_texts(user):
    return [describe(user.session, image)[0] for image in user.session.listing.ids]


def test_the_first_start_shows_a_fitted_face_and_fits_a_small_screen(user):
    assert user.face.status is Status.FITTED
    spots = user.canvas.viewport.to_view(user.face.points)
    assert (spots > 0).all() and (spots < user.canvas.size().toTuple()).all()
    assert np.ptp(spots[:, 1]) > user.canvas.height() / 2
    least = user.window.minimumSizeHint()
    assert least.width() < 1100 and least.height() < 600
    toolbar = user.window.commands.toolbar
    assert toolbar.sizeHint().width() <= 1366


def test_the_keyboard_loop_with_filter_and_progress(start, folder):
    user = start(folder)
    photos = user.panel("Photos", PhotoList)
    user.keys("D", "Left", "Return", "Return")
    assert [text.split()[0] for text in row_texts(user)] == ["Approved", "Approved", "Fitted"]
    assert photos.summary.text == "2 of 3 approved"
    assert photos.table.currentIndex().row() == 2
    user.pick(photos.filter, "To approve")
    assert photos.rows.rowCount() == 1
    user.canvas.setFocus()
    user.keys("Ctrl+Z")
    assert user.session.document.entries[user.session.cursor.image].path.name == "1.jpg"
    assert user.face.status is Status.FITTED


def test_fit_all_then_the_least_sure_first(start, folder, qtbot):
    user = start(folder)
    with qtbot.waitSignal(user.session.fit_all.finished, timeout=120_000):
        user.keys("Ctrl+Shift+R")
    photos = user.panel("Photos", PhotoList)
    user.pick(photos.order, "Least sure")
    confidences = [user.session.document.entries[image].confidence for image in photos.rows.items]
    assert confidences == sorted(confidences)
    QTest.mouseClick(photos.table.viewport(), LEFT, pos=QPoint(80, 80))
    assert user.session.cursor.image == photos.rows.items[1]


def test_fit_all_can_be_stopped_from_the_status_bar(start, folder):
    user = start(folder)
    user.command("Fit all").trigger()
    assert user.session.fit_all.running
    user.push("Stop fitting", user.window.statusBar())
    assert not user.session.fit_all.running
    assert "stopped after 0 of 3" in user.window.statusBar().currentMessage()


def test_a_long_list_reads_only_the_rows_in_sight(start, tmp_path, monkeypatch):
    records = ((n + 1, ImageFile(str(tmp_path / f"{n}.jpg")), ImageLabels()) for n in range(5000))
    ProjectStore.create(tmp_path / "long.lmproj", default_setup(), records)
    user, asked = start(tmp_path / "long.lmproj"), set()
    monkeypatch.setattr(user.session.thumbnails, "get", asked.add)
    table = user.panel("Photos", PhotoList).table
    table.setFocus()
    user.keys("Ctrl+End")
    assert user.session.cursor.image == 5000
    assert 5000 in asked and len(asked) < 40


def test_a_drop_is_a_copy_that_opens_or_joins_the_work(user, folder):
    def drop(path):
        data, actions = QMimeData(), Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
        data.setUrls([QUrl.fromLocalFile(path)])
        shift = Qt.KeyboardModifier.ShiftModifier
        QApplication.sendEvent(
            user.window, QDragEnterEvent(QPoint(500, 300), actions, data, LEFT, shift)
        )
        QApplication.sendEvent(
            user.window, event := QDropEvent(QPointF(500, 300), actions, data, LEFT, shift)
        )
        assert event.dropAction() == Qt.DropAction.CopyAction
        user.wait()
        return [entry.path.name for entry in user.session.document.entries.values()]

    assert drop(folder / "1.jpg") == ["1.jpg"]
    pin_chin(user)
    assert drop(folder) == ["1.jpg", "0.jpg", "2.jpg"]


def test_a_photo_without_a_face_asks_for_the_eyes(start, tmp_path):
    Image.new("L", (300, 200), 128).save(tmp_path / "grey.png")
    user = start(tmp_path / "grey.png")
    assert user.canvas.tool.hint.startswith("No face was found")
    assert row_texts(user) == ["No face"]
    user.click((100, 80))
    user.click((100, 80))
    assert "coincide" in user.messages()[0]
    user.click((100, 80))
    user.click((160, 80))
    assert np.isfinite(user.face.points).all() and user.canvas.tool.hint == ""


def test_a_face_that_comes_late_is_zoomed_to_unless_the_user_has_zoomed(start, tmp_path):
    Image.new("L", (900, 600), 128).save(tmp_path / "grey.png")
    for zooms in (False, True):
        user = start(tmp_path / "grey.png")
        user.window.resize(1300, 700)
        user.keys("+" if zooms else "Esc")
        before = user.canvas.viewport
        user.click((430, 280))
        user.click((470, 280))
        assert (user.canvas.viewport == before) == zooms


def test_damaged_missing_and_changed_photos_are_marked(start, folder, tmp_path):
    user = start(folder)
    points, project = pin_chin(user), save_as(user, folder / "work")
    user.window.close()
    (tmp_path / "away").mkdir()
    shutil.move(folder / "0.jpg", tmp_path / "away" / "renamed.jpg")
    Image.open(folder / "1.jpg").rotate(5).save(folder / "1.jpg")
    (folder / "bad.jpg").write_bytes(b"\xff\xd8 not a photo")
    user = start(project, folder / "bad.jpg")
    assert row_texts(user) == ["Missing", "Changed", "Unfitted", "Damaged"]
    assert user.face.points == pytest.approx(points)
    user.will_type_path(tmp_path / "away")
    user.push("Locate…")
    assert user.canvas.photo and not banner(user, "photo")
    user.keys("PgDown")
    user.push("The labels still fit")
    assert row_texts(user)[1].startswith("Fitted")
    user.keys("PgDown", "PgDown")
    assert "bad.jpg" in banner(user, "photo")


def test_enter_passes_a_face_whose_photo_is_missing(start, folder):
    user = start(folder)
    project = save_as(user, folder / "work")
    user.window.close()
    (folder / "0.jpg").unlink()
    user = start(project)
    user.keys("Return")
    assert user.session.cursor.image == 2
    assert user.session.document.entries[1].status is Status.FITTED


def test_a_model_of_another_scheme_offers_a_new_project_and_keeps_this_one(user, model, tmp_path):
    other = replace(model, scheme=replace(model.scheme, name="other", anchors=((36, 39), (42, 45))))
    save_model(other, path := tmp_path / "other.npz")
    points, session = pin_chin(user), user.session
    for answer, scheme in (("Cancel", "ibug68"), ("New project", "other")):
        user.will_type_path(path)
        user.will_answer(partial(user.push, answer))
        user.choose("Open a model…")
        assert session.document.scheme.name == scheme
        assert user.window.findChild(QComboBox, "model").currentText() == scheme
    assert user.face.status is Status.FITTED and len(session.document.entries) == 2
    user.window.opening.open(session.projects.unnamed())
    assert user.face.points == pytest.approx(points) and user.face.pinned[8]


def test_the_other_bundled_model_takes_over_where_no_work_is_lost(user):
    before = user.face.points
    user.pick(user.window.findChild(QComboBox, "model"), "frl189")
    spots = user.canvas.viewport.to_view(user.face.points)
    assert len(spots) == 189 and (spots > 0).all() and (spots < user.canvas.size().toTuple()).all()
    user.keys("Ctrl+Z")
    assert user.face.points == pytest.approx(before)


def test_the_wheel_over_a_picker_changes_nothing(user):
    box = user.window.findChild(QComboBox, "method")
    place = box.mapTo(user.window, box.rect().center())
    QTest.wheelEvent(user.window.windowHandle(), QPointF(place), QPoint(0, -120))
    user.wait()
    assert (box.currentText(), user.session.models.method) == ("combined", "combined")


def test_bad_paths_and_a_damaged_model_give_messages_and_change_nothing(user, tmp_path):
    face = user.face
    for suffix, command in ((".lmproj", "Open a project…"), (".npz", "Open a model…")):
        name = allowed(f"<b>a{suffix}")
        (tmp_path / name).write_bytes(b"rubbish" * 100)
        user.will_type_path(tmp_path / name)
        user.choose(command)
        assert user.window.findChildren(QMessageBox)[-1].textFormat() == Qt.TextFormat.PlainText
        (message,) = user.messages()
        assert name in message and user.face is face


def test_a_start_on_a_path_that_is_not_there_leaves_a_usable_window(start, tmp_path):
    user = start(tmp_path / "nothing.jpg")
    assert "nothing.jpg" in user.messages()[0]
    assert "Drop photos" in user.canvas.placeholder
    user.keys("Return", "D", "PgDown", "Left", "F", "X", "Ctrl+A", "Ctrl+Z")
    user.choose("Open the samples")
    assert user.face is not None


def test_a_name_with_markup_stays_text(start, folder):
    name = allowed("<b>&amp;'.jpg")
    user = start((folder / "0.jpg").rename(folder / name))
    tip = QTextDocument()
    tip.setHtml(user.panel("Photos", PhotoList).rows.index(0).data(Qt.ItemDataRole.ToolTipRole))
    assert tip.toPlainText() == str(folder / name)


def test_unnamed_work_is_offered_and_a_named_project_is_recent(start, folder):
    user = start(folder)
    user.keys("PgDown")
    points = pin_chin(user)
    user.window.close()
    user = start()
    user.push("Continue it")
    assert user.face.points == pytest.approx(points) and not banner(user, "unnamed")
    project = save_as(user, folder / "R&D")
    assert user.window.windowTitle().startswith("R&D ")
    user.choose("New project")
    (recent,) = (menu for menu in user.window.findChildren(QMenu) if "recent" in menu.title())
    recent.aboutToShow.emit()
    assert recent.actions()[0].iconText() == str(project)
    recent.actions()[0].trigger()
    assert user.face.points == pytest.approx(points)


def test_a_failed_save_shows_at_once_holds_the_window_and_offers_another_place(
    start, folder, monkeypatch
):
    def full_disk(*_):
        raise SaveError("The disk is full.")

    user = start(folder)
    monkeypatch.setattr(user.session.document.storage.store, "write", full_disk)
    points = pin_chin(user)
    assert "The disk is full." in banner(user, "save")
    user.will_answer(lambda box: QTest.keyClick(box, Qt.Key.Key_Escape))
    assert not user.window.close()
    user.will_type_path(folder / "rescued.lmproj")
    user.push("Save elsewhere…", user.window.banners)
    assert not banner(user, "save")
    assert user.window.close()
    assert start(folder / "rescued.lmproj").face.points == pytest.approx(points)


def test_the_view_is_exported_but_never_over_a_photo(start, folder):
    Image.open(folder / "0.jpg").save(photo := folder.parent / "photo.png")
    user, original, target = start(folder), photo.read_bytes(), folder.parent / "view.png"
    for path in (target, target, photo):
        user.will_type_path(path)
        user.choose("Export the view as a picture…")
    (message,) = user.messages()
    assert "photo.png" in message and photo.read_bytes() == original
    exported = np.array(Image.open(target).convert("RGB").reduce(2))
    assert np.abs(exported - user.sees()).mean() < 4


def test_the_trace_is_exported_but_never_over_a_model(user, tmp_path):
    np.savez(other := tmp_path / "model.npz", weights=np.ones(3))
    for path in (tmp_path / "trace", tmp_path / "trace.npz", other):
        user.will_type_path(path)
        user.choose("Export the trace…")
    assert len(user.messages()) == 1 and list(np.load(other)) == ["weights"]
    stored, trace = np.load(tmp_path / "trace.npz"), user.session.live.fit.trace
    assert stored["stages"].tolist() == [step.stage for step in trace]
    for number, step in enumerate(trace):
        assert (stored[f"{number:02}/points"] == step.points).all()
        for name, maps in step.maps.items():
            np.testing.assert_array_equal(stored[f"{number:02}/{name}/values"], maps.values)
            np.testing.assert_array_equal(stored[f"{number:02}/{name}/to_image"], maps.to_image)


def test_theme_overlay_and_docks_are_remembered(start):
    user = start()
    user.choose("Dark")
    user.keys("1")
    user.window.docks["Points"].close()
    user.window.close()
    theme.apply_theme("light")
    user = start()
    assert user.sees(user.window.menuBar()).mean() < 80
    assert user.window.view.options.overlay == "voting"
    assert not user.window.docks["Points"].isVisible()
    user.choose("Reset the layout")
    assert user.window.docks["Points"].isVisible()


def test_no_two_commands_share_a_key_and_the_sheet_lists_them_all(user):
    actions = [action for action in user.window.findChildren(QAction) if action.shortcuts()]
    keys = Counter(key.toString() for action in actions for key in action.shortcuts())
    assert keys.most_common(1)[0][1] == 1
    user.keys("F1")
    listed = {label.text() for label in user.window.findChild(ShortcutSheet).findChildren(QLabel)}
    native = actions[0].shortcut().SequenceFormat.NativeText
    assert {action.shortcut().toString(native) for action in actions} <= listed


def test_a_folder_with_two_projects_asks_which(start, tmp_path, portrait_path):
    first = start(shutil.copy(portrait_path, tmp_path / "a.jpg"))
    first.session.projects.save_as(tmp_path / "study.lmproj")
    shutil.copy(tmp_path / "study.lmproj", tmp_path / "backup.lmproj")
    user = start(tmp_path)
    user.push("study")
    assert user.session.projects.path == tmp_path / "study.lmproj"


def test_a_slow_folder_is_read_beside_a_live_window_and_can_be_stopped(user, tmp_path, monkeypatch):
    def endless(paths, progress):
        for _ in range(6000):
            progress(0.5)
            time.sleep(0.005)

    monkeypatch.setattr(opening, "gather_to_open", endless)
    before = user.session.document.storage
    user.will_answer(lambda dialog: dialog.findChild(QPushButton).click(), QProgressDialog)
    user.window.opening.open([tmp_path])
    assert (user.session.document.storage, user.messages()) == (before, [])
