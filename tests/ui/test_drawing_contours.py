import numpy as np
import pytest
from PySide6.QtTest import QTest

from workbench.core.labels import Source
from workbench.core.shape.geometry import lengths, resampled, smooth_curve

JAW = list(range(17))


def draw(user, stroke, finish=True):
    user.press(stroke[0])
    for place in stroke:
        QTest.mouseMove(user.canvas, user.spot(place))
    user.canvas.repaint()
    if finish:
        user.release(stroke[-1])


def wider_jaw(face):
    jaw = (face.points[JAW] - face.points[30]) * 1.08 + face.points[30]
    return resampled(smooth_curve(jaw, closed=False), 120)


def pinned(user):
    return np.flatnonzero(user.face.pinned).tolist()


def test_one_stroke_is_one_undo_step_and_the_rest_follows(user):
    user.session.cursor.select([5])
    user.keys("H", "E")
    before, stroke = user.face, wider_jaw(user.face)
    draw(user, stroke[::-1])
    face = user.face
    assert pinned(user) == JAW
    assert (face.sources[JAW] == Source.PERSON).all()
    assert np.flatnonzero(face.hidden).tolist() == [5]
    assert lengths(face.points[JAW, None] - resampled(stroke, 2000)).min(axis=1).max() < 0.5
    assert lengths(face.points - before.points)[17:].max() > 0.01
    assert user.window.statusBar().currentMessage() == "Pinned 17 points of jaw."
    user.keys("Ctrl+Z")
    assert (user.face.points == before.points).all()
    assert (pinned(user), user.face.hidden[5]) == ([], True)


def test_a_selection_says_which_of_two_close_contours_is_meant(user):
    user.keys("E")
    outer = smooth_curve(user.face.points[48:55], closed=False)
    user.session.cursor.select(range(60, 68))
    draw(user, outer)
    assert pinned(user) == [60, 61, 62, 63, 64]
    assert user.session.cursor.selection == ()


def test_a_stroke_that_is_cancelled_stray_or_left_moves_nothing(user):
    user.keys("E")
    before, stroke = user.face, wider_jaw(user.face)
    draw(user, stroke, finish=False)
    user.keys("Escape")
    user.release(stroke[-1])
    draw(user, before.points[4] + np.linspace([-12, 6], [12, -6], 9))
    assert "Nothing moved" in user.window.statusBar().currentMessage()
    user.click(before.points[8])
    assert (user.session.cursor.selection, user.face) == ((8,), before)
    draw(user, stroke, finish=False)
    user.keys("PgDown")
    user.release(stroke[-1])
    assert user.session.document.undo_text != "Draw a contour"
    user.keys("PgUp", "E")
    user.drag(before.points[8], before.points[8] + 4)
    assert user.face.points[8] == pytest.approx(before.points[8] + 4, abs=0.5)
