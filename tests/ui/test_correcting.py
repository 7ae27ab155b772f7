import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider

from workbench.core.labels import Source, Status
from workbench.ui.canvas.loupe import loupe_rect
from workbench.ui.canvas.selection_box import SelectionBox
from workbench.ui.drawing import marks
from workbench.ui.panels.point_list import STATE, PointList

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
CHIN, JAW, BROW = 8, list(range(17)), list(range(17, 22))
DOWN = np.array([0, 6.0])


def moved(before, after):
    return np.flatnonzero(np.linalg.norm(after.points - before.points, axis=1) > 1e-6).tolist()


def select_brow(user):
    points = user.face.points[BROW]
    user.drag(points.min(axis=0) - 1, points.max(axis=0) + 1, SHIFT)
    assert sorted(user.session.cursor.selection) == BROW
    return points


def test_points_and_maps_follow_an_anchor_before_it_is_let_go(user):
    before, live = user.face, user.session.live
    user.keys("1")
    maps, anchor = user.canvas.maps.overlay.maps, live.anchors[0]
    user.press(anchor)
    user.move(anchor + DOWN)
    assert live.anchors[0] == pytest.approx(anchor + DOWN, abs=0.3)
    assert len(moved(before, live.face)) == 68
    assert not np.allclose(user.canvas.maps.overlay.maps.values, maps.values)
    assert user.face is before
    user.release(anchor + DOWN)
    assert user.face.anchors[0] == pytest.approx(anchor + DOWN, abs=0.3)


def test_a_dragged_point_is_pinned_its_neighbours_follow_and_one_undo_takes_all_back(user):
    before = user.face
    user.drag(before.points[CHIN], before.points[CHIN] + DOWN)
    after = user.face
    assert after.points[CHIN] == pytest.approx(before.points[CHIN] + DOWN, abs=0.3)
    assert np.flatnonzero(after.pinned).tolist() == [CHIN]
    assert (after.points - before.points)[[7, 9], 1].min() > 1
    assert after.status is Status.EDITED
    user.keys("Ctrl+Z")
    assert not moved(before, user.face)
    user.keys("Ctrl+Shift+Z")
    assert not moved(after, user.face)
    user.keys("U")
    assert not user.face.pinned.any()
    assert user.face.points[CHIN] == pytest.approx(before.points[CHIN], abs=0.3)


@pytest.mark.parametrize("by_switch", [False, True])
def test_a_point_can_move_alone(user, by_switch):
    before = user.face
    if by_switch:
        user.keys("R")
    modifiers = Qt.KeyboardModifier.NoModifier if by_switch else CONTROL
    user.drag(before.points[CHIN], before.points[CHIN] + DOWN, modifiers)
    assert moved(before, user.face) == [CHIN]


def test_a_drag_faster_than_the_fits_keeps_the_handle_up_and_ends_at_its_last_move(user):
    chin = user.face.points[CHIN]
    user.press(chin)
    QTest.mouseMove(user.canvas, user.spot(chin + DOWN))
    x, y = user.canvas.viewport.to_view(user.session.live.face.points[CHIN]).astype(int)
    assert user.sees()[y, x].tolist() == [0xFF, 0xC5, 0x3D]
    for share in np.linspace(1, 2, 20):
        QTest.mouseMove(user.canvas, user.spot(chin + share * DOWN))
    user.release(chin + 2 * DOWN)
    assert user.face.points[CHIN] == pytest.approx(chin + 2 * DOWN, abs=0.3)


def test_a_shaky_click_selects_and_pins_nothing(user):
    chin = user.face.points[CHIN]
    user.drag(chin, chin + 1 / user.canvas.viewport.scale)
    assert user.session.cursor.selection == (CHIN,)
    assert user.session.document.undo_text is None


def test_escape_cancels_a_drag(user):
    before, chin = user.face, user.face.points[CHIN]
    user.press(chin)
    user.move(chin + DOWN)
    user.keys("Esc")
    user.move(chin + 2 * DOWN)
    user.release(chin + 2 * DOWN)
    assert not moved(before, user.face) and not moved(before, user.session.live.face)


def test_turning_the_page_in_a_drag_leaves_the_next_face_alone(user):
    chin = user.face.points[CHIN]
    user.press(chin)
    user.move(chin + DOWN)
    user.keys("PgDown")
    user.move(chin)
    user.release(chin)
    assert user.face.status is Status.FITTED


def test_selecting_by_click_contour_list_and_keys(user):
    points, cursor = user.face.points, user.session.cursor
    user.click(points[3])
    user.click(points[5], SHIFT)
    assert cursor.selection == (3, 5)
    user.keys("C")
    assert sorted(cursor.selection) == JAW
    user.keys("Esc")
    assert cursor.selection == ()
    user.click(marks.smooth_curve(points[JAW], False)[18])
    assert sorted(cursor.selection) == JAW
    tree = user.panel("Points", PointList).tree
    assert len(tree.selectedItems()) == 17
    tree.scrollToItem(tree.topLevelItem(17))
    row = tree.visualItemRect(tree.topLevelItem(17))
    QTest.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=row.center())
    assert cursor.selection == (17,)
    user.keys(".", ".", ",")
    assert cursor.selection == (18,)
    user.keys("D")
    assert cursor.selection == (user.face.uncertainty.argmax(),)


def test_moving_scaling_and_turning_a_selection(user):
    points, viewport = select_brow(user), user.canvas.viewport
    user.drag(points[2], points[2] - DOWN)
    assert user.face.points[BROW] == pytest.approx(points - DOWN, abs=0.3)
    user.keys("Ctrl+Z")
    box = SelectionBox.around(viewport.to_view(points))
    centre, corner, knob = viewport.to_image(np.array([box.centre, box.corners[0], box.knob]))
    user.drag(corner, centre + 1.5 * (corner - centre))
    assert user.face.points[BROW] == pytest.approx(centre + 1.5 * (points - centre), abs=0.5)
    user.keys("Ctrl+Z")
    user.drag(knob, centre + np.array([30, 0]))
    quarter_turn = (points - centre) @ np.array([[0, 1], [-1, 0]])
    assert user.face.points[BROW] == pytest.approx(centre + quarter_turn, abs=0.5)
    user.keys("Ctrl+Z", "Alt+Up")
    assert np.ptp(user.face.points[BROW], axis=0) == pytest.approx(1.02 * np.ptp(points, axis=0))


def test_spacing_evenly(user):
    points = user.face.points
    user.drag(points[19], (points[19] + points[20]) / 2, CONTROL)
    select_brow(user)
    user.keys("Ctrl+E")
    gaps = np.linalg.norm(np.diff(user.face.points[BROW], axis=0), axis=1)
    assert gaps == pytest.approx(gaps.mean(), rel=0.06)


def test_nudging_by_a_pixel_and_by_less(user):
    chin = user.face.points[CHIN]
    user.click(chin)
    user.keys("Right", "Right", "Shift+Up")
    assert user.face.points[CHIN] - chin == pytest.approx([2, -0.2])
    before = user.face
    user.keys("Ctrl+Down")
    assert moved(before, user.face) == [CHIN]


def test_hidden_and_missing_points_and_placing_one_again(user):
    tree = user.panel("Points", PointList).tree
    user.click(user.face.points[CHIN])
    user.keys("H")
    assert np.flatnonzero(user.face.hidden).tolist() == [CHIN]
    assert tree.topLevelItem(CHIN).text(STATE) == "model, hidden"
    user.keys("H", "Del", "Backspace")
    assert not user.face.missing.any() and not user.face.hidden.any()
    user.keys("Ctrl+Del")
    assert tree.topLevelItem(CHIN).text(STATE) == "missing"
    cross = user.window.view.shown_points[CHIN]
    user.drag(cross, cross + DOWN)
    assert user.face.points[CHIN] == pytest.approx(cross + DOWN, abs=0.3)
    assert user.face.sources[CHIN] == Source.PERSON


def test_a_point_can_be_put_outside_the_photo_and_fetched_back(user):
    user.click(user.face.points[0])
    user.keys("W", "-")
    outside = np.array([-40.0, 100.0])
    spot = user.spot(outside)
    QApplication.sendEvent(
        user.canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, spot, spot)
    )
    QTest.keyClick(menu := QApplication.activePopupWidget(), Qt.Key.Key_Down)
    QTest.keyClick(menu, Qt.Key.Key_Return)
    user.wait()
    assert user.face.points[0] == pytest.approx(outside, abs=1)
    user.drag(outside, (150, 100))
    assert user.face.points[0] == pytest.approx([150, 100], abs=2)


def test_pasted_points_are_carried_to_the_other_faces_anchors(user):
    source = user.face
    user.keys("Ctrl+C", "PgDown", "Ctrl+V")
    assert (user.face.sources == Source.PERSON).all()
    one, other = (face.points @ (1, 1j) for face in (source, user.face))
    ratios = (other[1:] - other[0]) / (one[1:] - one[0])
    assert ratios == pytest.approx(ratios[0])
    assert np.abs(other - one).mean() > 20


def test_adding_switching_and_deleting_faces(user):
    first, cursor = user.face, user.session.cursor
    user.keys("W", "A")
    assert "each eye" in user.canvas.tool.hint
    user.click((400, 300))
    user.click((350, 302))
    assert (len(cursor.labels.faces), cursor.face_index) == (2, 1)
    assert user.face.anchors == pytest.approx(np.array([[350, 302], [400, 300]]), abs=1)
    user.click(first.points[30])
    assert cursor.face_index == 0
    user.keys("N", "Ctrl+Shift+Del")
    assert len(cursor.labels.faces) == 1 and not moved(first, user.face)


def test_anchors_dragged_onto_each_other_give_a_message_and_no_nan(user):
    left, right = user.session.live.anchors
    before = user.face
    user.press(left)
    user.move(right)
    assert "coincide" in user.canvas.captions.message()
    user.release(right)
    assert "coincide" in user.window.statusBar().currentMessage()
    assert not moved(before, user.session.live.face) and user.canvas.captions.message() == ""


def test_the_loupe_shows_the_photo_under_the_dragged_point(user, portrait):
    chin = user.face.points[CHIN]
    user.press(chin)
    user.move(chin + DOWN)
    focus, viewport = user.session.live.face.points[CHIN], user.canvas.viewport
    centre, seen = loupe_rect(viewport, focus).center(), user.sees()
    for offset in ((-3, -3), (3, 2)):
        x, y = np.rint(focus).astype(int) + offset
        across, down = (np.array([x, y]) - focus) * 3 * viewport.scale
        assert seen[int(centre.y() + down), int(centre.x() + across)] == pytest.approx(
            portrait[y, x], abs=3
        )
    user.release(chin + DOWN)


def test_wheel_zooms_at_the_cursor_dragging_pans_and_f_comes_back(user):
    framed, spot = user.canvas.viewport, QPointF(100, 80)
    wheel = QWheelEvent(
        spot, spot, QPoint(), QPoint(0, 360), Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False,
    )  # fmt: skip
    QApplication.sendEvent(user.canvas, wheel)
    zoomed, under = user.canvas.viewport, framed.to_image(np.array([100, 80]))
    assert zoomed.scale > 1.5 * framed.scale
    assert zoomed.to_view(under) == pytest.approx([100, 80])
    user.press(under)
    QTest.mouseMove(user.canvas, QPoint(130, 60))
    user.release(under)
    assert user.canvas.viewport.to_view(under) == pytest.approx([130, 60])
    user.keys("F")
    assert user.canvas.viewport == framed


def test_brightness_and_contrast_change_the_view_and_not_the_fit(user):
    plain, fit = user.sees(), user.session.live.fit
    QTest.keyClick(user.window.findChild(QSlider, "brightness"), Qt.Key.Key_End)
    assert user.sees().mean() > plain.mean() + 20
    user.window.findChild(QSlider, "brightness").setValue(0)
    QTest.keyClick(user.window.findChild(QSlider, "contrast"), Qt.Key.Key_Home)
    assert user.sees().std() < 0.7 * plain.std()
    assert user.session.live.fit is fit
