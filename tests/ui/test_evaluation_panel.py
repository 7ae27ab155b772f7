from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from tests.evaluation.made_up import changed, points_of, portraits
from workbench.evaluation.runner import evaluate
from workbench.io.formats import write_labels
from workbench.ui.evaluation.panel import EvaluationPanel

PATIENCE_MS = 120_000


@pytest.fixture
def labels(tmp_path, model, portrait):
    """The third face's jaw and nose tip are labelled away from where the model puts them."""
    labels = portraits(tmp_path, model, portrait, 3)
    points = points_of(labels, 2)
    points[:17] += 2
    points[30] += [6, 0]
    write_labels(labels := changed(labels, 2, points=points), tmp_path / "labels.lmproj")
    return labels


@pytest.fixture
def user(start, labels, tmp_path):
    return start(tmp_path / "labels.lmproj")


def finish(qtbot, panel):
    qtbot.waitUntil(lambda: not panel.evaluating.running, timeout=PATIENCE_MS)


def texts(widget):
    return [label.text() for label in widget.findChildren(QLabel) if label.isVisible()]


def test_from_the_command_to_a_worst_face_and_a_report(user, qtbot, model, labels, tmp_path):
    user.choose("Evaluate")
    panel = user.panel("Evaluation", EvaluationPanel)
    finish(qtbot, panel)
    user.wait()
    mean = f"{evaluate(model, labels).runs[0].errors.mean():.2f}"
    assert f"{mean}%" in texts(panel)

    spot = panel.gallery.visualItemRect(panel.gallery.item(0)).center()
    QTest.mouseClick(panel.gallery.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    user.wait()
    assert user.face.points == pytest.approx(points_of(labels, 2), abs=1e-2)
    assert user.session.cursor.selection == (30,)
    fused = user.window.board.panes[2].maps.overlay
    assert (fused.name, fused.points) == ("fused", [30])
    assert np.linalg.norm(fused.peaks[0] - user.window.view.truth[30]) > 4

    user.push("Measures and plots…")
    results = panel.results
    assert results.table.item(2, 2).text().startswith(mean)
    plots = {"combined": results.curves, mean: results.stages, "yellow": results.points}
    for text, plot in plots.items():
        user.will_type_path(svg := tmp_path / f"{text}.svg")
        plot.actions()[0].trigger()
        assert text in "".join(ElementTree.parse(svg).getroot().itertext())
    (curve,) = results.curves.listDataItems()
    assert f"{curve.getData()[0].mean():.2f}" == mean
    best = curve.scatter.mapToScene(curve.scatter.points()[0].pos())
    QTest.mouseMove(results.curves.viewport(), spot := results.curves.mapFromScene(best))
    QTest.mouseClick(results.curves.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    user.wait()
    assert user.face.points != pytest.approx(points_of(labels, 2), abs=1e-2)
    (folder := tmp_path / "report").mkdir()
    user.will_type_path(folder)
    user.push("Save report…", results)
    finish(qtbot, panel)
    assert mean in (folder / "report.html").read_text(encoding="utf-8")
    assert results.status.text().startswith("Saved")

    user.session.faces.replace_current("Move", lambda face: replace(face, points=face.points + 1))
    assert "Labels have changed since." in texts(panel)
    user.session.projects.new()
    assert panel.gallery.count() == 0
    assert not results.isVisible()


def test_cancelling_leaves_no_result_and_no_job(user):
    panel = user.panel("Evaluation", EvaluationPanel)
    user.push("Evaluate", panel)
    assert panel.evaluating.running
    user.push("Cancel", panel)
    assert not panel.evaluating.running
    assert panel.evaluating.result is None
    user.push("Evaluate", panel)
    user.window.close()
    assert not panel.evaluating.running


def test_fits_that_nobody_approved_are_no_truth(start, qtbot, portrait_path):
    user = start(portrait_path)
    panel = user.panel("Evaluation", EvaluationPanel)
    user.push("Evaluate", panel)
    finish(qtbot, panel)
    assert panel.bar.status.text().startswith("No face has approved or imported labels")
