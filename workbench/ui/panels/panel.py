"""The base of the panels that follow the fit."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, SignalInstance
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from workbench.ui.widgets import column

# Between refreshes while the mouse drags: whatever time a panel takes, it takes from the fits.
DRAG_MS = 120


class Panel(QWidget):
    """Calls `refresh` after any of its signals, but only while the panel can be seen."""

    def __init__(self, *signals: SignalInstance) -> None:
        super().__init__()
        self._is_stale = True
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._catch_up)
        for signal in signals:
            signal.connect(self._invalidate)

    def refresh(self) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._is_stale:
            self._schedule()

    def _invalidate(self) -> None:
        self._is_stale = True
        # A dock behind another's tab counts as visible, but has no region.
        if not self.visibleRegion().isEmpty():
            self._schedule()

    def _schedule(self) -> None:
        if QApplication.mouseButtons() == Qt.MouseButton.NoButton:
            self._timer.start(0)
        elif not self._timer.isActive():
            self._timer.start(DRAG_MS)

    def _catch_up(self) -> None:
        self._is_stale = False
        self.refresh()


class Deferred(QWidget):
    """Stands in for a panel until that is first seen, so that an unused one costs nothing."""

    def __init__(self, make: Callable[[], QWidget]) -> None:
        super().__init__()
        self._make = make

    def paintEvent(self, event: QPaintEvent) -> None:
        """A dock behind another's tab is shown too, but never painted."""
        QTimer.singleShot(0, self, self._fill)

    def _fill(self) -> None:
        if self.layout() is None:
            self.setLayout(column(self._make()))


def scrolling(widget: QWidget) -> QScrollArea:
    """So that a tall panel does not force the window to outgrow a small screen."""
    area = QScrollArea(widgetResizable=True)
    area.setWidget(widget)
    return area
