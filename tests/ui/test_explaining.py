from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from workbench.core.errors import WorkbenchError
from workbench.core.fitting.fit import Maps, StepDetails
from workbench.core.settings import FitSettings
from workbench.explanation.account import explain
from workbench.explanation.disagreement import disagreements
from workbench.explanation.maps import of_points, peaks
from workbench.io.models.files import save_model
from workbench.ui.explain.comparing import RivalControls
from workbench.ui.explain.disagreement_panel import DisagreementPanel
from workbench.ui.explain.sheet import Sheet
from workbench.ui.names import Workspace

LEFT = Qt.MouseButton.LeftButton
CORNER, JAW = 54, 4
FIVE = ["voting", "response", "fused", "residual", "cost"]
GREEN, RED = (0x22, 0xF0, 0x5A), (0xFF, 0x2D, 0x2D)


@pytest.fixture
def user(start):
    return start(workspace=Workspace.EXPLAIN)


def panes(user):
    return user.window.board.panes


def shown(user):
    return [pane.maps.name for pane in panes(user) if pane.picture.isVisible()]


def sheets(user):
    user.wait()
    return [sheet for sheet in user.window.findChildren(Sheet) if sheet.isVisible()]


def middle_of(user, pane, colour):
    """In the photo."""
    found = np.argwhere(np.abs(user.sees(pane.picture) - colour).max(axis=2) < 25)[:, ::-1] + 0.5
    return user.canvas.viewport.to_image((found.min(axis=0) + found.max(axis=0)) / 2)


def test_five_large_views_share_the_point_the_zoom_and_the_cursor(user):
    assert shown(user) == FIVE
    assert len({pane.picture.size().toTuple() for pane in panes(user)}) == 1
    assert min(user.canvas.size().toTuple()) > 220
    QTest.mouseClick(panes(user)[3].picture, LEFT, pos=user.spot(user.face.points[CORNER]))
    assert user.session.cursor.point == CORNER
    user.keys("+")
    place = user.face.points[CORNER] + 1
    QTest.mouseMove(panes(user)[4].picture, user.spot(place))
    at = user.canvas.viewport.to_image(np.array(user.spot(place).toTuple()))
    for pane in panes(user)[:3]:
        maps = of_points(pane.maps.step.maps[pane.maps.name], [CORNER])
        column, row = np.rint(np.linalg.solve(maps.to_image[0, :, :2], at - maps.to_image[0, :, 2]))
        assert pane.heading.texts[2] == f"{maps.values[0, int(row), int(column)]:.3g}"
        assert middle_of(user, pane, GREEN) == pytest.approx(peaks(maps)[0], abs=1)


@pytest.mark.parametrize(("which", "is_anchor"), [(1, True), (4, False)])
def test_a_drag_in_any_view_moves_all_five_before_it_ends(user, which, is_anchor):
    view, face = panes(user)[which].picture, user.face
    place = user.session.live.anchors[0] if is_anchor else face.points[JAW]
    before = [pane.maps.overlay.maps.values for pane in panes(user)]
    QTest.mousePress(view, LEFT, pos=user.spot(place))
    QTest.mouseMove(view, user.spot(place) + QPoint(14, 9))
    user.wait()
    assert user.face is face
    for pane, earlier in zip(panes(user), before, strict=True):
        assert pane.maps.step in user.session.live.fit.trace
        # The network's response does not depend on the anchors or the pins.
        assert pane.maps.name == "response" or not np.array_equal(
            pane.maps.overlay.maps.values, earlier, True
        )
    QTest.mouseRelease(view, LEFT, pos=user.spot(place) + QPoint(14, 9))
    user.wait()
    moved = user.face.anchors[0] if is_anchor else user.face.points[JAW]
    assert moved - place == pytest.approx(np.array([14, 9]) / user.canvas.viewport.scale, abs=0.01)
    user.keys("Ctrl+Z")
    assert user.face.points == pytest.approx(face.points)


def test_a_double_click_enlarges_a_view_and_keeps_the_point(user):
    user.click(user.face.points[JAW])
    small, corner = user.canvas.height(), QPoint(5, 5)
    QTest.mouseClick(panes(user)[4].picture, LEFT, pos=corner)
    QTest.mouseDClick(panes(user)[4].picture, LEFT, pos=corner)
    QTest.mouseRelease(user.canvas, LEFT, pos=corner)
    user.wait()
    assert (shown(user), user.session.cursor.point) == (["cost"], JAW)
    assert user.canvas.height() > 2 * small
    assert list(sheets(user)[0].pictures.strip.pictures) == ["Value", "Hue", "Edges"]
    user.keys("4")
    pictures = sheets(user)[0].pictures
    assert list(pictures.strip.pictures) == ["Warped", "Reconstruction", "Residual"]
    assert pictures.dots.getData()[1] == pytest.approx(user.canvas.maps.step.arrays["cost"])
    user.keys("Esc")
    assert (shown(user), user.session.cursor.point) == (FIVE, JAW)


def test_at_every_step_the_maps_stay_and_that_steps_view_shows_it(user):
    view = user.window.view
    for position, step in enumerate(view.trace[2:-1], 2):
        view.go_to_step(position)
        assert all(pane.maps.step for pane in panes(user))
        assert step in [pane.maps.step for pane in panes(user)]


def test_an_enlarged_view_follows_the_steps(user):
    view = user.window.view
    user.keys("2")
    for position, step in enumerate(view.trace):
        view.go_to_step(position)
        assert user.canvas.maps.step is step or not step.map_names
    view.go_to_step(0)
    user.keys("Esc")
    assert shown(user) == ["fused"]


def test_a_stage_with_maps_of_its_own_gets_a_view(user):
    live = user.session.live
    grid = np.array([[[4.0, 0, 180], [0, 4, 80]]])
    details = StepDetails(live.fit.points, {"edges": Maps(np.eye(20)[None], grid)})
    *steps, result = live.fit.trace
    own = replace(
        steps[1], title="Mine", iteration=0, map_names=("edges",), make_details=lambda: details
    )
    live.fit = replace(live.fit, trace=(*steps, own, result))
    live.fit_changed.emit()
    user.keys("Z")
    assert shown(user) == ["edges", *FIVE[1:]]
    assert panes(user)[0].heading.texts[:2] == ("Mine", "edges")
    assert sheets(user)[0].table.lines[-1][0] == "Mine"


def test_the_figures_gain_an_error_and_the_views_a_cross_where_there_is_a_truth(user):
    user.click(user.face.points[CORNER])
    (sheet,) = sheets(user)
    assert sheet.table.lines[0] == ["px", "Proposed", "Moved"]
    assert sheet.remarks.text().splitlines() == explain(user.session.live.fit, CORNER).remarks()
    user.keys("Ctrl+A", *["Ctrl+Down"] * 6)
    user.session.cursor.select([CORNER])
    error = np.linalg.norm(user.session.live.fit.points[CORNER] - user.face.points[CORNER])
    assert sheets(user)[0].table.lines[-1][3] == f"{error:.1f}"
    for pane in panes(user)[3:]:
        assert middle_of(user, pane, RED) == pytest.approx(user.face.points[CORNER], abs=1)


def test_a_method_without_some_stage_says_so(user):
    user.session.models.set_method("two-step")
    user.wait()
    notes = [pane.picture.scene.note() for pane in panes(user)]
    assert notes == [f"This fit has no {name} map" for name in FIVE[:3]] + ["", ""]


def test_a_second_method_model_or_setting_stands_beside_the_first(user, model, portrait, tmp_path):
    face, live = user.face, user.session.live
    user.push("Compare")
    controls = user.window.findChild(RivalControls)
    user.pick(controls.method, "two-step")
    assert shown(user)[:5] == FIVE and len(sheets(user)) == 2
    assert panes(user)[3].maps.step in live.comparison.trace
    expected = model.fit(portrait, face.anchors, method="two-step").points
    assert live.comparison.points == pytest.approx(expected)

    user.pick(controls.method, "combined")
    controls._rival.set_settings(wide := FitSettings(kernel_width=12))
    user.keys("1")
    own, rival = (pane.maps.overlay.maps.values for pane in panes(user))
    assert rival.mean() > own.mean()
    assert (live.rival.settings, user.session.models.settings) == (wide, FitSettings())

    save_model(replace(model, info=replace(model.info, name="mine")), path := tmp_path / "b.npz")
    controls._rival.use(path)
    assert live.rival.model.name == "mine" and controls.model.currentText() == "b"
    with pytest.raises(WorkbenchError, match="other points"):
        controls._rival.use("frl189")
    user.push("Compare")
    assert shown(user) == ["voting"] and user.face is face


def test_the_disputed_points_and_photos_are_one_click_away(user, qtbot):
    def click_first(view):
        QTest.mouseClick(view.viewport(), LEFT, pos=QPoint(20, 10))
        user.wait()

    panel, cursor = user.panel("Disagreement", DisagreementPanel), user.session.cursor
    user.keys("PgDown")
    user.wait()
    click_first(panel.point_list)
    assert cursor.point == disagreements(user.session.live.fit)[0].point
    user.push("Rank the photos")
    qtbot.waitUntil(lambda: len(panel.photos.items) == 2, timeout=120_000)
    click_first(panel.photo_list)
    worst = panel.photos.items[0]
    assert user.session.document.path_of(cursor.image) == worst.face.path
    assert cursor.point == worst.disagreement.point
    assert disagreements(user.session.live.fit)[0].share == pytest.approx(
        worst.disagreement.share, abs=1e-3
    )


def test_the_figure_and_the_views_are_exported(user, tmp_path):
    user.session.cursor.select([CORNER, JAW])
    user.will_type_path(tmp_path / "maps.svg")
    user.push("Figure…")
    text = (tmp_path / "maps.svg").read_text(encoding="utf-8")
    assert text.count(">Point ") == 2 and f">Point {CORNER}<" in text
    assert user.window.board.picture().size() == 2 * user.window.board.size()
