from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLabel, QSlider

from workbench.core.settings import METHODS, FitSettings
from workbench.explanation.maps import is_wide, peaks
from workbench.ui.drawing import heat
from workbench.ui.explain import timeline
from workbench.ui.explain.disagreement_panel import DisagreementPanel
from workbench.ui.menus.model import ModelDialog
from workbench.ui.panels.modes import ModesPanel
from workbench.ui.panels.settings import APPLY_MS, SettingsPanel

CORNER = 54


def where(pixels, colour):
    """(k, 2) of (x, y), at the centres of the screen pixels of that colour."""
    return np.argwhere(np.abs(pixels - colour).max(axis=2) < 40)[:, ::-1] + 0.5


def use_method(user, method):
    user.pick(user.window.findChild(QComboBox, "method"), method)
    assert user.session.models.method == method


@pytest.mark.parametrize(("key", "name"), [("1", "voting"), ("2", "response"), ("3", "fused")])
def test_each_cell_of_an_overlay_has_its_colour_at_its_place(user, key, name):
    use_method(user, "hough")
    user.click(user.face.points[CORNER])
    user.keys(key, "P")
    QTest.keyClick(user.window.findChild(QSlider, "opacity"), Qt.Key.Key_End)
    maps = user.canvas.maps.step.maps[name]
    values, to_image = maps.values[CORNER], maps.to_image[CORNER]
    rows, columns = np.indices(values.shape).reshape(2, -1)
    places = np.column_stack([columns, rows, np.ones_like(rows)]) @ to_image.T
    user.canvas.frame(places, 0.25)
    x, y = user.canvas.viewport.to_view(places).astype(int).T
    seen, table = user.sees()[y, x], heat.colour_table("inferno").astype(int)
    levels = np.abs(seen[:, None] - table).sum(axis=2).argmin(axis=1) / 255
    expected = ((values - values.min()) / np.ptp(values)).ravel()
    off_peak = expected < 1  # the green cross is there
    assert np.abs(levels - expected)[off_peak].max() < 0.05
    user.hover(places[40])
    assert user.canvas.maps.reading(user.window.view.hovered) == f"{values.ravel()[40]:.3g}"


def test_beside_the_result_lie_the_wide_maps_and_the_face_shows_through(user):
    user.click(user.face.points[CORNER])
    user.keys("0", "P")
    bare = user.sees()
    user.keys("2")
    QTest.keyClick(user.window.findChild(QSlider, "opacity"), Qt.Key.Key_End)
    overlay, seen = user.canvas.maps.overlay, user.sees()
    assert (overlay.step.title, overlay.points) == ("Voting 1", [CORNER])
    assert is_wide(overlay.maps)
    # Between the legends.
    glowing = np.argwhere((seen != bare).any(axis=2)[90:-90])[:, ::-1] + np.array([0, 90])
    corner = user.canvas.viewport.to_view(user.face.points[CORNER])
    span = np.linalg.norm(np.diff(user.canvas.viewport.to_view(user.face.anchors), axis=0))
    assert np.linalg.norm(glowing.mean(axis=0) - corner) < 0.06 * span


def test_the_finders_map_explains_a_face_and_the_lack_of_one(start, portrait, tmp_path):
    Image.fromarray(portrait).save(tmp_path / "a.png")
    Image.fromarray(portrait[260:]).save(tmp_path / "b.png")
    user = start(tmp_path)
    user.choose("Explain")
    line = user.window.findChild(timeline.Timeline)
    QTest.mouseClick(line, Qt.MouseButton.LeftButton, pos=QPoint(6, 20))
    (peak,) = peaks(user.canvas.maps.overlay.maps)
    assert np.linalg.norm(peak - user.face.points[29]) < 25
    assert len(where(user.sees(), (0xFF, 0x8A, 0x3D))) > 20

    user.keys("PgDown")
    assert user.face is None
    user.keys("Z")
    assert user.canvas.maps.overlay.name == "found"
    assert user.canvas.maps.overlay.maps.values.max() < 0.9


def test_no_map_and_the_log_scale(user):
    user.keys("3")
    linear = user.sees()
    user.keys("L")
    log = user.sees()
    user.keys("0")
    bare = user.sees()
    assert 1000 < (linear != bare).any(axis=2).sum() < (log != bare).any(axis=2).sum()


def test_stepping_clicking_and_playing_through_the_stages(user, qtbot):
    view, face = user.window.view, user.face
    user.choose("Explain")
    line = user.window.findChild(timeline.Timeline)
    assert [line.stages[at].title for at in (0, -1)] == ["Finder", "Result"]
    user.keys("Z", "Z", "X")
    assert view.step is view.trace[-2]
    for stage, span in line.spans().items():
        QTest.mouseClick(line, Qt.MouseButton.LeftButton, pos=QPoint(int(span.left()) + 1, 20))
        assert view.position == stage.first
        if stage.title != "Finder":
            assert view.shown_points == pytest.approx(view.trace[stage.first].points)
    visited = []
    view.step_changed.connect(lambda: visited.append(view.position))
    line._timer.setInterval(0)
    user.keys("S")
    qtbot.waitUntil(lambda: view.step is None, timeout=120_000)
    assert visited == list(range(len(view.trace)))
    assert user.face is face


@pytest.mark.parametrize("method", METHODS)
def test_every_stage_of_every_method_is_drawn(user, method):
    use_method(user, method)
    user.choose("Explain")
    pictures = set()
    stages = user.window.findChild(timeline.Timeline).stages
    for stage in stages:
        user.window.view.go_to_step(stage.first)
        user.wait()
        pictures.add(user.sees(user.window.board).tobytes())
    assert len(pictures) == len(stages) > 2
    spans = user.window.findChild(timeline.Timeline).spans()
    assert min(span.width() / stage.count for stage, span in spans.items()) > 6


def test_a_panel_behind_a_tab_does_no_work(user, monkeypatch):
    panel, refreshed = user.panel("Disagreement", DisagreementPanel), []
    user.window.show_dock("Settings")
    user.wait()
    monkeypatch.setattr(panel, "refresh", lambda: refreshed.append(True))
    user.drag(user.face.points[8], user.face.points[8] + 5)
    assert not refreshed
    user.panel("Disagreement", DisagreementPanel)
    assert refreshed


def test_settings_change_the_maps_and_undo_brings_the_controls_back(user, qtbot):
    use_method(user, "hough")
    panel, view, models = (
        user.panel("Settings", SettingsPanel),
        user.window.view,
        user.session.models,
    )

    def first_votes():
        return next(step for step in view.trace if step.stage == "hough").maps["voting"].values

    narrow = first_votes()
    QTest.keyClick(panel.kernel, Qt.Key.Key_End)
    QTest.keyClick(panel.iterations, Qt.Key.Key_Right)
    user.pick(panel.fusion, "Product (equation 9)")
    qtbot.waitUntil(
        lambda: models.settings == FitSettings(16, "product", iterations=1), timeout=60_000
    )
    user.wait()
    assert first_votes().mean() > 1.2 * narrow.mean()
    assert {step.iteration for step in view.trace} == {0}
    user.keys("Ctrl+Z")
    assert models.settings == FitSettings() and panel.kernel.value() == 40


def test_a_stage_can_be_switched_off(user, qtbot):
    panel = user.panel("Settings", SettingsPanel)
    QTest.mouseClick(panel.stages["aam"], Qt.MouseButton.LeftButton, pos=QPoint(6, 8))
    qtbot.waitUntil(lambda: "aam" in user.session.models.settings.skip, timeout=60_000)
    user.wait()
    assert {"hough", "aam"} & {step.stage for step in user.window.view.trace} == {"hough"}
    assert user.session.models.settings == replace(FitSettings(), skip=frozenset({"aam"}))


def test_the_settings_panel_leaves_smoothing_as_it_is(user, qtbot):
    models, panel = user.session.models, user.panel("Settings", SettingsPanel)
    models.set_settings(FitSettings(smooth=False))
    user.wait()
    assert not panel.reset.isEnabled()
    QTest.keyClick(panel.iterations, Qt.Key.Key_Right)
    qtbot.waitUntil(lambda: models.settings.iterations == 1, timeout=60_000)
    assert not models.settings.smooth
    QTest.mouseClick(panel.reset, Qt.MouseButton.LeftButton)
    assert models.settings == FitSettings(smooth=False)


def test_reset_takes_back_a_change_that_is_not_applied_yet(user, qtbot):
    models, panel = user.session.models, user.panel("Settings", SettingsPanel)
    QTest.keyClick(panel.iterations, Qt.Key.Key_Right)
    QTest.mouseClick(panel.reset, Qt.MouseButton.LeftButton)
    assert panel.iterations.value() == 0
    qtbot.wait(3 * APPLY_MS)
    assert models.settings == FitSettings()


@pytest.mark.parametrize("kind", ["Shape", "Appearance"])
def test_sliders_move_the_modes(user, kind):
    panel = user.panel("Modes", ModesPanel)
    user.pick(panel.kind, kind)
    mean = user.sees(panel.preview)
    QTest.keyClick(panel.sliders[1], Qt.Key.Key_End)
    assert panel.preview.weights[:3].tolist() == [0, 3, 0]
    assert (user.sees(panel.preview) != mean).mean() > 0.01
    user.push("Mean")
    assert (user.sees(panel.preview) == mean).all()


def test_the_models_terms_and_credits_are_shown(user, model):
    user.choose("Terms and credits…")
    texts = [label.text() for label in user.window.findChild(ModelDialog).findChildren(QLabel)]
    assert model.info.terms in texts and model.info.credits in texts
