import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from workbench.analysis.procrustes import Sliders
from workbench.core.shape.geometry import lengths

LEFT, KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier


def draw(view, spot, stroke, modifiers=KEYS.NoModifier):
    QTest.mousePress(view, LEFT, modifiers, spot(stroke[0]))
    for place in stroke:
        QTest.mouseMove(view, spot(place))
    view.repaint()
    QTest.mouseRelease(view, LEFT, modifiers, spot(stroke[-1]))


def arc(start, end, turns=0.5):
    """Part of the circle that has these two on opposite sides."""
    a, b = complex(*start), complex(*end)
    line = (a + b) / 2 + (a - b) / 2 * np.exp(2j * np.pi * turns * np.linspace(0, 1, 80) ** 1.5)
    return np.column_stack([line.real, line.imag])


def test_a_curve_joins_two_points_is_respaced_and_is_drawn_on_the_next_face(user, own_scheme):
    designer = own_scheme(user)
    editor, eyes = designer.editor, designer.draft.places[:2]
    designer.step("Curves")
    draw(editor.view, designer.spot, arc(eyes[0], eyes[1]) + 1)
    assert designer.draft.outline.size == 6 + 8
    editor.count.setValue(6)
    line = [0, 6, 7, 8, 9, 1]
    assert designer.draft.outline.contours == {"curve 1": tuple(line)}
    gaps = lengths(np.diff(designer.draft.places[line], axis=0))
    assert gaps == pytest.approx(gaps.mean(), rel=0.03)
    designer.keys("Ctrl+Z")
    assert designer.draft.outline.size == 6
    designer.keys("Ctrl+Y")
    designer.step("Sliding")
    designer.click("p7", "nose")
    assert "between two others" in editor.status.text()
    designer.click("p7")
    designer.push("Use this scheme")
    assert Sliders.of(user.session.document.scheme).points.tolist() == [6, 7, 8, 9]

    user.keys("PgDown", "G")
    user.canvas.frame(places := designer.clicked)
    for place in places:
        user.click(place)
    assert user.canvas.tool.hint == "Click p6, or Shift+drag from left eye to right eye"
    stroke = arc(places[0], places[1])
    image = user.session.cursor.image
    draw(user.canvas, user.spot, stroke[::-1], KEYS.ShiftModifier)
    user.wait()
    (face,) = user.session.document.labels(image).faces
    fifths = arc(places[0], places[1], 0.1)[-1], arc(places[0], places[1], 0.4)[-1]
    assert face.points[[6, 9]] == pytest.approx(np.array(fifths), abs=1)


def test_a_loop_closes_and_a_new_curve_leaves_the_usual_sliders(user, design):
    usual = Sliders.of(user.session.document.scheme).points.tolist()
    designer = design(user, "Edit the scheme…")
    designer.step("Curves")
    top = user.face.points[27] - [0, 30]
    draw(designer.editor.view, designer.spot, arc(top, top - [0, 24], 1.1))
    assert designer.draft.outline.contours["curve 1"] == (*range(68, 78), 68)
    assert designer.draft.sliding == (*usual, *range(69, 78))
    user.tick("Sliding", designer.editor)
    assert designer.draft.sliding == tuple(usual)
    user.tick("Sliding", designer.editor)
    assert designer.draft.without_contour("curve 1").sliding == tuple(usual)
    designer.editor.accept()
