import pytest
from numpy.testing import assert_allclose

from tests.io.formats.samples import KITE, kite, labels_of, make_photo, only_face, snapshot
from workbench.core.labels import Status
from workbench.io.formats import FORMATS, read_labels, write_labels
from workbench.io.images import image_size
from workbench.ui.exchange.export_dialog import ExportDialog


@pytest.fixture
def user(start, tmp_path):
    faces = {
        make_photo(tmp_path / "a.png"): [kite(1, subject="ann")],
        make_photo(tmp_path / "b.png"): [kite(status=Status.APPROVED)],
    }
    write_labels(labels_of(faces), tmp_path / "work.lmproj")
    (tmp_path / "out").mkdir()
    return start(tmp_path / "work.lmproj")


def open_dialog(user, title):
    user.keys("Ctrl+Shift+E")
    (dialog,) = (each for each in user.window.findChildren(ExportDialog) if each.isVisible())
    user.pick(dialog.formats, title)
    return dialog


@pytest.mark.parametrize("format", [f for f in FORMATS.values() if f.plan], ids=lambda f: f.name)
def test_each_format_of_the_table_exports_the_approved_faces(user, tmp_path, format):
    target = tmp_path / "out" / ("" if format.per_image else f"x{format.suffixes[0]}")
    dialog = open_dialog(user, format.title)
    user.tick("Only approved faces", dialog)
    user.will_type_path(target)
    user.push("Export…", dialog)
    face = only_face(read_labels(target))
    if format.name == "crops":
        assert image_size(target / "b_1.png") == (256, 256)
    else:
        assert_allclose(face.points, KITE, atol=0.5)


def test_losses_are_told_for_the_chosen_faces_before_writing(user):
    dialog = open_dialog(user, "dlib XML")
    assert "Subjects are not kept (1 face)" in dialog.report.toPlainText()
    assert "rounded" in dialog.report.toPlainText()
    user.tick("Only approved faces", dialog)
    assert "Subjects" not in dialog.report.toPlainText()
    user.pick(dialog.formats, "Table")
    assert "holds all of it" in dialog.report.toPlainText()


@pytest.mark.parametrize("answer", ["Cancel", "Replace"])
def test_existing_files_of_a_folder_are_asked_about(user, tmp_path, answer):
    (tmp_path / "a.pts").write_text("old")
    dialog = open_dialog(user, "iBUG points")
    user.tick("Only this photo", dialog)
    user.will_type_path(tmp_path)
    user.will_answer(lambda box: user.push(answer, box))
    user.push("Export…", dialog)
    assert ((tmp_path / "a.pts").read_text() == "old") == (answer == "Cancel")
    assert not (tmp_path / "b.pts").exists()


@pytest.mark.parametrize(
    ("name", "cause"), [("a.png", "is a photo"), ("work.lmproj", "is the open")]
)
def test_neither_a_photo_nor_the_open_project_is_replaced(user, tmp_path, name, cause):
    dialog, before = open_dialog(user, "Table"), snapshot(tmp_path)
    user.will_type_path(tmp_path / name)
    user.push("Export…", dialog)
    assert cause in user.messages()[0]
    assert snapshot(tmp_path) == before


def test_a_photo_that_has_changed_under_its_labels_is_told_of(user, tmp_path):
    with (tmp_path / "b.png").open("ab") as photo:
        photo.write(b"retouched")
    user.session.monitor.check()
    user.wait()
    dialog = open_dialog(user, "Table")
    assert "may not fit: b.png" in dialog.report.toPlainText()
    user.tick("Only this photo", dialog)
    assert "may not fit" not in dialog.report.toPlainText()
