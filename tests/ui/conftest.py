import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
)

from workbench.controller.project import models
from workbench.ui.app import open_window
from workbench.ui.names import Workspace

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class User:
    """Works a window with mouse and key events. Places are in the photo's coordinates."""

    def __init__(self, window):
        self.window, self.session, self.canvas = window, window.session, window.canvas

    @property
    def face(self):
        return self.session.cursor.face

    def wait(self):
        for _ in range(2):
            self.session.wait()
            QApplication.processEvents()

    def spot(self, place):
        return QPoint(*np.rint(self.canvas.viewport.to_view(np.array(place))).astype(int).tolist())

    def click(self, place, modifiers=PLAIN):
        QTest.mouseClick(self.canvas, LEFT, modifiers, self.spot(place))
        self.wait()

    def press(self, place, modifiers=PLAIN):
        QTest.mousePress(self.canvas, LEFT, modifiers, self.spot(place))

    def move(self, place):
        QTest.mouseMove(self.canvas, self.spot(place))
        self.wait()

    def hover(self, place):
        QTest.mouseMove(self.window.windowHandle(), QPoint(1, 1))
        QTest.mouseMove(
            self.window.windowHandle(), self.canvas.mapTo(self.window, self.spot(place))
        )

    def release(self, place):
        QTest.mouseRelease(self.canvas, LEFT, PLAIN, self.spot(place))
        self.wait()

    def drag(self, start, end, modifiers=PLAIN):
        self.press(start, modifiers)
        self.move((np.array(start) + end) / 2)
        self.move(end)
        self.release(end)

    def keys(self, *sequences):
        for sequence in sequences:
            self.activate()
            QTest.keySequence(self.window.focusWidget(), QKeySequence(sequence))
            self.wait()

    def activate(self):
        QApplication.processEvents()
        self.window.windowHandle().requestActivate()
        QApplication.processEvents()
        assert QApplication.activeWindow() is self.window

    def choose(self, command):
        self.command(command).trigger()
        self.wait()

    def command(self, text):
        (action,) = (
            a
            for a in self.window.findChildren(QAction)
            if a.text().replace("&", "") == text and a.parent() is self.window
        )
        return action

    def push(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        (button,) = (b for b in buttons if b.text().replace("&", "") == text and b.isVisible())
        QTest.mouseClick(button, LEFT)
        self.wait()

    def pick(self, box, text):
        box.showPopup()
        view = box.view()
        view.setCurrentIndex(box.model().index(box.findText(text), 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.wait()

    def panel(self, title, kind):
        """It is made when it is first painted, and filled when it is painted again."""
        self.window.show_dock(title)
        for _ in range(3):
            self.window.repaint()
            self.wait()
        return self.window.docks[title].findChild(kind)

    def tick(self, text, within):
        """On the box itself: the middle of a wide check box lies beside its text."""
        (box,) = (box for box in within.findChildren(QCheckBox) if box.text() == text)
        QTest.mouseClick(box, LEFT, pos=QPoint(8, box.height() // 2))
        self.wait()

    def will_answer(self, answer, kind=QMessageBox):
        """Calls `answer` with the next modal dialog of this kind that is not open yet."""
        earlier = [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]

        def look():
            dialog = QApplication.activeModalWidget()
            if not isinstance(dialog, kind) or dialog in earlier:
                QTimer.singleShot(5, self.window, look)
                return
            try:
                answer(dialog)
            finally:
                if dialog.isVisible():  # or the test, which it blocks, would hang
                    dialog.reject()

        QTimer.singleShot(0, self.window, look)

    def will_type_path(self, path):
        def answer(dialog):
            dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()

        self.will_answer(answer, QFileDialog)

    def messages(self):
        """The texts of the open message boxes, which are closed."""
        boxes = [box for box in self.window.findChildren(QMessageBox) if box.isVisible()]
        texts = [box.text() for box in boxes]
        for box in boxes:
            box.close()
        return texts

    def sees(self, widget=None):
        """The canvas, or another widget, as RGB pixels."""
        picture = (widget or self.canvas).grab().toImage()
        picture = picture.convertToFormat(QImage.Format.Format_RGBA8888)
        shape = (picture.height(), picture.width(), 4)
        return np.array(picture.constBits()).reshape(shape)[..., :3].astype(int)


@pytest.fixture
def start(qtbot, monkeypatch, model):
    """`start(*paths)` opens a window, on the samples if there are none, and gives its User."""
    load = models.load_model
    monkeypatch.setattr(
        models, "load_model", lambda name: model if name == "ibug68" else load(name)
    )
    windows = []

    def start(*paths, workspace=Workspace.CORRECT):
        windows.append(window := open_window(paths))
        window.showNormal()
        window.resize(1366, 740)
        if workspace:
            window.workspaces.enter(workspace)
        user = User(window)
        user.wait()
        return user

    yield start
    for window in windows:
        window.session.projects.discard_unsaved()
        window.close()
        window.deleteLater()


@pytest.fixture
def user(start):
    """At a window that shows the astronaut's fitted face."""
    return start()
