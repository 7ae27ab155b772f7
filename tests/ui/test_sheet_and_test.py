import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

import workbench
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scale import Scale
from workbench.core.scheme import Scheme
from workbench.ui.findings.anova_panel import AnovaPanel
from workbench.ui.findings.column_filter import ColumnFilter
from workbench.ui.findings.columns import ColumnDialog
from workbench.ui.findings.scale import ScaleDialog
from workbench.ui.findings.shapes_panel import ShapesPanel
from workbench.ui.findings.sheet_panel import SheetPanel
from workbench.ui.names import Dock

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
KITE = np.array([[100, 200], [200, 120], [400, 200], [200, 280.0]])


@pytest.fixture
def study(start, portrait_path, tmp_path):
    """Eight kites, of which the last four are longer, and a ninth photo without points."""
    random, images = np.random.default_rng(0), []
    for number in range(9):
        (path := tmp_path / f"{number}.jpg").write_bytes(portrait_path.read_bytes())
        points = KITE + random.normal(0, 2, KITE.shape)
        points[2, 0] += 30 * (number > 3)
        faces = (Face.of(points, Source.IMPORT, Status.EDITED),) * (number < 8)
        images.append(LabelledImage(path, faces))
    scheme = Scheme("kite", Scheme.numbered(4), face=False)
    workbench.write_labels(LabelSet(scheme, tuple(images)), tmp_path / "study.lmproj")
    rows = "".join(f"{n};{'<b>long' if n > 3 else 'short'}\n" for n in range(10))
    (tmp_path / "sheet.csv").write_text(f"Photo;Kind\n{rows}")
    user = start(tmp_path / "study.lmproj")
    user.window.opening.take([tmp_path / "sheet.csv"])
    user.wait()
    assert "no partner: 1 (9 (line 11))" in user.messages()[0]
    return user


def kinds(panel):
    return [row.cells.get("kind") for row in panel.model.rows]


def texts_in(svg):
    return [
        "".join(each.itertext()).strip() for each in ElementTree.parse(svg).findall(".//{*}text")
    ]


def test_cells_are_typed_for_a_selection_cleared_and_undone(study):
    panel = study.panel(Dock.SHEET, SheetPanel)
    study.wait()
    joined, view = ["short"] * 4 + ["<b>long"] * 5, panel.view
    assert kinds(panel) == joined
    spots = [view.visualRect(panel.model.index(row, 1)).center() for row in (1, 2)]
    QTest.mouseClick(view.viewport(), LEFT, pos=spots[0])
    QTest.mouseClick(view.viewport(), LEFT, SHIFT, spots[1])
    study.keys("D", "K", "Return")
    assert [each.lower() for each in kinds(panel)[:4]] == ["short", "dk", "dk", "short"]
    study.keys("Del")
    assert (kinds(panel)[:4], study.face.missing.any()) == (["short", None, None, "short"], False)
    study.keys("Ctrl+Z", "Ctrl+Z")
    assert kinds(panel) == joined
    study.keys("Ctrl+Z")
    assert panel.model.names == []


def test_a_column_filters_the_list_and_is_set_for_the_selected_photos(study):
    listing, choices = study.session.listing, study.window.findChild(ColumnFilter).choices

    def choose(name, text):
        choices.aboutToShow.emit()
        menu = [each for each in choices.findChildren(QMenu) if each.title() == name][-1]
        next(each for each in menu.actions() if each.text() == text).trigger()

    choose("kind", "<b>long  (5)")
    assert listing.ids == [5, 6, 7, 8, 9]
    QTest.keySequence(study.window.findChild(ColumnFilter).parent().table, "Ctrl+A")
    study.choose("Set a column…")
    dialog = study.window.findChild(ColumnDialog)
    dialog.name.lineEdit().selectAll()
    QTest.keyClicks(dialog.name, "Site")
    QTest.keyClicks(dialog.value, "north")
    study.push("Set", dialog)
    choose("site", "No value  (4)")
    assert listing.ids == [1, 2, 3, 4]


def test_a_question_is_tested_follows_the_edits_and_is_exported(study, tmp_path):
    panel = study.panel(Dock.TEST, AnovaPanel)
    study.wait()
    study.pick(panel.form.first, "kind")
    study.wait()
    first = panel.test.anova.rows[0]
    assert (panel.table.item(0, 4).text(), first.p < 0.05) == (f"{first.f:.3f}", True)
    assert panel.means.titles == ["<b>long (n = 4)", "short (n = 4)"]
    study.will_type_path(tmp_path / "means.svg")
    study.push("Save plot…", panel)
    assert set(panel.means.titles) < set(texts_in(tmp_path / "means.svg"))
    study.drag(study.face.points[1], study.face.points[1] - [0, 60])
    for _ in range(3):
        study.wait()
    assert panel.test.anova.rows[0].f < first.f / 2
    (out := tmp_path / "out").mkdir()
    for command in ("Report…", "Export for R…"):
        study.will_type_path(out)
        study.push(command, panel)
    row = next(csv.DictReader((out / "anova.csv").read_text().splitlines()))
    assert float(row["f"]) == pytest.approx(panel.test.anova.rows[0].f)
    assert "coords ~ kind," in (out / "analysis.R").read_text()
    QTest.keyClicks(panel.form.text, " * sex\r")
    study.wait()
    assert ("no column 'sex'" in panel.remarks.toPlainText(), panel.table.rowCount()) == (True, 0)


def test_the_plot_is_saved_with_its_groups_and_the_grid_is_magnified(study, tmp_path):
    panel = study.panel(Dock.SHAPES, ShapesPanel)
    study.wait()
    study.pick(panel.colour, "By kind")
    study.will_type_path(svg := tmp_path / "plot.svg")
    study.push("Save plot…", panel)
    assert {"<b>long", "short"} < set(texts_in(svg))
    assert any(text.startswith("PC") for text in texts_in(svg))
    assert ("<image" in svg.read_text("utf-8"), "#e69f00" in svg.read_text("utf-8")) == (
        False,
        True,
    )
    groups = ElementTree.parse(svg).iterfind(".//{*}g[@transform]")
    assert not any("non-scaling-stroke" in shape.attrib.values() for g in groups for shape in g)
    panel.scatter.probed.emit(np.array([0.01, 0]))
    study.pick(panel.times, "Magnify 5×")
    assert np.linalg.norm(panel.view.shape - panel.shapes.analysis.mean) == pytest.approx(0.05)
    assert panel.view.caption.endswith("magnified 5×")


@pytest.mark.parametrize("typed", ["0,125", "8 px/mm"])
def test_a_scale_is_typed_as_units_a_pixel(study, typed):
    study.choose("Scale as units a pixel…")
    dialog = study.window.findChild(ScaleDialog)
    QTest.keyClicks(dialog.length, typed)
    study.push("Set the scale", dialog)
    assert study.session.cursor.scale == Scale(0.125, "mm")
