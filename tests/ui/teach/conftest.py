import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMenu

from workbench.ui.teach.editor import SchemeEditor

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
# Which of the 68 fitted points each point of the tests' own scheme is clicked on.
OWN_POINTS = {
    "left eye": 36,
    "right eye": 45,
    "nose": 30,
    "left lip": 48,
    "right lip": 54,
    "chin": 8,
}


class Designer:
    """Works the scheme editor with mouse and key events."""

    def __init__(self, user, command):
        user.choose(command)
        self.user = user
        (self.editor,) = (e for e in user.window.findChildren(SchemeEditor) if e.isVisible())
        self._activate()

    @property
    def draft(self):
        return self.editor.editing.draft

    def spot(self, place):
        if isinstance(place, str):
            place = self.draft.places[self.draft.outline.names.index(place)]
        return QPoint(*np.rint(self.editor.view.viewport.to_view(np.array(place))).astype(int))

    def click(self, *places):
        """Each is a position in the photo, or a point's name."""
        for place in places:
            self.editor.view.setFocus()  # as the window system does
            QTest.mouseClick(self.editor.view, LEFT, PLAIN, self.spot(place))

    def drag(self, name, place):
        QTest.mousePress(self.editor.view, LEFT, PLAIN, self.spot(name))
        QTest.mouseMove(self.editor.view, self.spot(place))
        self.editor.view.repaint()
        QTest.mouseRelease(self.editor.view, LEFT, PLAIN, self.spot(place))

    def type(self, text):
        for letter in text:
            QTest.keyClicks(self.editor.focusWidget(), letter)
        self.keys("Return")

    def keys(self, *sequences):
        for sequence in sequences:
            self._activate()
            QTest.keySequence(self.editor.focusWidget(), QKeySequence(sequence))
            QApplication.processEvents()

    def step(self, title):
        tabs = self.editor.steps
        index = [tabs.tabText(index) for index in range(tabs.count())].index(title)
        QTest.mouseClick(tabs, LEFT, PLAIN, tabs.tabRect(index).center())
        self.editor.view.repaint()

    def push(self, text):
        self.user.push(text, self.editor)

    def start_from(self, text):
        (action,) = (a for a in self.editor.findChild(QMenu).actions() if a.text() == text)
        action.trigger()

    def _activate(self):
        QApplication.processEvents()
        self.editor.windowHandle().requestActivate()
        QApplication.processEvents()


@pytest.fixture
def design():
    return Designer


@pytest.fixture
def own_scheme():
    def own_scheme(user):
        """An editor in which six points are clicked and named, and the anchors chosen."""
        fitted, designer = user.face.points, Designer(user, "New scheme…")
        designer.clicked = fitted[list(OWN_POINTS.values())]
        for name, place in zip(OWN_POINTS, designer.clicked, strict=True):
            designer.click(place)
            designer.type(name)
        for side in ("left", "right"):
            designer.step(f"{side.capitalize()} anchor")
            designer.click(f"{side} eye")
        return designer

    return own_scheme


@pytest.fixture
def banner():
    def banner(user, key="teach"):
        user.wait()
        shown = user.window.banners.shown.get(key)
        return "".join(label.text() for label in shown.findChildren(QLabel)) if shown else ""

    return banner
