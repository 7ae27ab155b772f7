from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QPainter, QPicture
from PySide6.QtTest import QTest

import workbench
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.ui.findings.comparison_panel import ComparisonPanel
from workbench.ui.findings.measures_panel import MeasuresPanel
from workbench.ui.findings.pictures_panel import PicturesPanel
from workbench.ui.findings.scale import ScaleDialog
from workbench.ui.findings.shapes_panel import ShapesPanel
from workbench.ui.names import Dock

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def study(start, model, portrait, portrait_path, tmp_path):
    """Five labelled copies of a portrait. The chin of 3.jpg is far off."""
    points, rng = workbench.find_faces(portrait, model)[0].points, np.random.default_rng(0)
    images = []
    for number in range(5):
        (path := tmp_path / f"{number}.jpg").write_bytes(portrait_path.read_bytes())
        own = points + rng.normal(0, 0.2, points.shape)
        own[8, 1] += 25 * (number == 3)
        images.append(LabelledImage(path, (Face.of(own, Source.IMPORT, Status.EDITED),)))
    workbench.write_labels(LabelSet(model.scheme, tuple(images)), tmp_path / "study.lmproj")
    return start(tmp_path / "study.lmproj")


def shown(panel, name):
    return panel.list.findItems(name, Qt.MatchFlag.MatchExactly)[0].text(1)


def test_a_ruler_scales_a_clicked_measure_and_both_are_undone(study):
    panel, points = study.panel(Dock.MEASURES, MeasuresPanel), study.face.points
    panel.begin("distance")
    study.click(points[0])
    study.click(points[16])
    QTest.keyClicks(panel.name, "ears\r")
    assert shown(panel, "ears") == f"{np.hypot(*(points[16] - points[0])):.3g} px"
    study.choose("Scale from a ruler…")
    study.drag(points[0], points[16])
    dialog = study.window.findChild(ScaleDialog)
    QTest.keyClicks(dialog.length, "140,5")
    study.pick(dialog.scope, "All 5 photos")
    study.push("Set the scale", dialog)
    study.keys("PgDown")
    number, unit = shown(panel, "ears").split()
    assert (float(number), unit) == (pytest.approx(140.5, abs=2), "mm")
    study.keys("Ctrl+Z", "Ctrl+Z")
    assert study.session.cursor.scale is None
    assert not panel.list.findItems("ears", Qt.MatchFlag.MatchExactly)


def test_the_odd_specimen_is_opened_and_mended_from_the_scatter(study):
    panel, good = study.panel(Dock.SHAPES, ShapesPanel), study.face.points[8]
    study.wait()
    before, plot = panel.shapes.analysis, panel.scatter.widget.viewport()
    assert panel.list.item(0).text().startswith("3.jpg")
    spot = panel.scatter.spot_of(before.scores[3, :2]).toPoint()
    QTest.mouseClick(plot, LEFT, pos=spot)
    study.wait()
    study.drag(study.face.points[8], good)
    study.wait()
    assert panel.shapes.analysis.distances[3] < 0.3 * before.distances[3]
    still = study.sees(panel.view)
    QTest.mousePress(plot, LEFT, pos=plot.rect().center())
    QTest.mouseMove(plot, plot.rect().center() + QPoint(90, 0))
    QTest.mouseRelease(plot, LEFT)
    assert panel.view.caption.startswith("PC 1 +")
    assert (study.sees(panel.view) != still).any()


def test_another_raters_point_is_taken_over_at_a_key(study, tmp_path):
    ours, step = study.session.document.label_set(), np.zeros((68, 2))
    step[30] = 9, 0
    theirs = ours.with_faces(lambda face: replace(face, points=face.points + step))
    workbench.write_labels(replace(theirs, images=theirs.images[2:3]), tmp_path / "theirs.csv")
    study.will_type_path(tmp_path / "theirs.csv")
    study.choose("Compare with labels…")
    panel, before = study.panel(Dock.COMPARISON, ComparisonPanel), ours.images[2].faces[0].points
    first = panel.list.visualRect(panel.rows.index(0)).center()
    QTest.mouseClick(panel.list.viewport(), LEFT, pos=first)
    study.keys("Down", "Up")
    assert study.session.document.undo_text is None
    study.keys("K")
    assert study.face.points == pytest.approx(before + step, abs=1e-3)
    study.keys("Ctrl+Z")
    assert (study.face.points == before).all()


def test_the_preview_follows_a_slider_and_the_pictures_are_made(study, tmp_path, qtbot):
    panel = study.panel(Dock.PICTURES, PicturesPanel)
    study.pick(panel.kind, "Averages")
    before = study.sees(panel.view)
    QTest.keyClick(panel.form.margin.slider, Qt.Key.Key_End)
    study.wait()
    assert np.abs(study.sees(panel.view) - before).mean() > 5
    (out := tmp_path / "out").mkdir()
    study.will_type_path(out)
    with qtbot.waitSignal(
        panel.making.answered, timeout=60_000, check_params_cb=lambda: panel.making.result
    ):
        study.push("Make them…", panel)
    assert [path.name for path, _ in workbench.read_labels(out / "labels.csv").faces()] == [
        "average.png"
    ]


def test_the_pictures_follow_the_selection_of_photos(study):
    panel, listing = study.panel(Dock.PICTURES, PicturesPanel), study.session.listing
    assert panel.census.text().startswith("5 faces")
    listing.select(listing.ids[:2])
    study.wait()
    assert panel.census.text().startswith("2 faces")
    study.session.projects.discard_unsaved()
    study.session.projects.new()
    study.wait()
    assert (panel.view.picture, panel.view.problem) == (None, "No face has points.")


def test_the_ends_of_a_morph_stay_chosen(study):
    panel = study.panel(Dock.PICTURES, PicturesPanel)
    study.pick(panel.kind, "A morph")
    study.pick(panel.first, "3.jpg")
    study.tick("Leave out unchecked fits", panel)
    assert panel.first.value == "3.jpg"


def test_amounts_are_typed_and_the_ends_of_a_transform_differ(study):
    panel = study.panel(Dock.PICTURES, PicturesPanel)
    study.pick(panel.kind, "Transforms")
    assert (panel.first.value, panel.last.value) == ("0.jpg", "1.jpg")
    assert panel.census.text().startswith("5 faces")
    for field, text in ((panel.form.amounts, "-37.5, 0, 250"), (panel.form.margin.box, "72,5")):
        field.selectAll()
        QTest.keyClicks(field, text)
    study.wait()
    assert panel.caption.text.startswith("0_minus37.5.png · 1 of 15")
    assert panel.form.recipe().margin == 72.5
    study.pick(panel.last, "0.jpg")
    assert (panel.view.picture, "are the same" in panel.view.problem) == (None, True)


def test_the_axes_read_the_scores_after_a_redraw(study):
    panel = study.panel(Dock.SHAPES, ShapesPanel)
    study.wait()
    study.sees(panel)
    study.pick(panel.colour, "By status")
    for side in ("left", "bottom"):
        axis = panel.scatter.widget.getAxis(side)
        picture = QPicture()
        with QPainter(picture) as painter:
            ticks = [float(text) for *_, text in axis.generateDrawSpecs(painter)[2]]
        assert any(ticks)
        assert all(min(axis.range) <= tick <= max(axis.range) for tick in ticks)


def test_the_measures_and_the_report_replace_nobodys_work(study, tmp_path):
    workbench.write_labels(study.session.document.label_set(), table := tmp_path / "labels.csv")
    labelled = table.read_bytes()
    study.will_type_path(table)
    study.choose("Export the measures…")
    assert "labels.csv" in study.messages()[0]
    assert labelled in [each.read_bytes() for each in tmp_path.glob("labels.csv*")]
    (out := tmp_path / "out").mkdir()
    panel = study.panel(Dock.SHAPES, ShapesPanel)
    study.wait()
    (out / "scores.csv").write_text("mine")
    study.will_type_path(out)
    study.will_answer(lambda box: next(b for b in box.buttons() if b.text() == "Replace").click())
    study.push("Report…", panel)
    assert (out / "scores.csv.bak").read_text() == "mine"
    assert "pc1" in (out / "scores.csv").read_text("utf-8")
