"""What the colours and marks of the views mean."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.ui import theme
from workbench.ui.drawing import heat, marks
from workbench.ui.window import Window

RAMP_WIDTH, SAMPLE_WIDTH, GAP = 84, 18, 14


class Key(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._session, self._view, self._board = window.session, window.view, window.board
        self.entries: list[tuple[str, str]] = []
        window.view.changed.connect(self._follow)
        window.view.options_changed.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 4)

    def _follow(self) -> None:
        view = self._view
        is_chosen, has_truth = self._session.cursor.point is not None, view.truth is not None
        offered = (
            (marks.MODEL, "Fit", True),
            (marks.RIVAL, "Second fit", view.is_comparing),
            (marks.PROPOSAL, "Stage's proposal", True),
            (marks.GHOST, "Step before", view.step),
            (marks.TRUTH, "Truth", has_truth),
            (marks.PEAK, "Peak", is_chosen),
            (marks.RIVAL_PEAK, "Rival peak", is_chosen),
            (marks.REGION, "Search region", is_chosen),
        )
        if (entries := [(mark, text) for mark, text, is_due in offered if is_due]) != self.entries:
            self.entries = entries
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        options, middle = self._view.options, self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            left = self._write(painter, 6, heat.low_end(options.log)) + 6
            painter.drawImage(QRectF(left, middle - 4, RAMP_WIDTH, 8), heat.ramp(options.colours))
            left = self._write(painter, left + RAMP_WIDTH + 6, "highest") + GAP
            for mark, text in self.entries:
                width = SAMPLE_WIDTH + 5 + self.fontMetrics().horizontalAdvance(text)
                if left + GAP + width > self.width():
                    break
                plate = QRectF(left + GAP, 1, SAMPLE_WIDTH, self.height() - 2)
                marks.draw_plate(painter, plate, 3)
                marks.draw_sample(painter, mark, np.array([[plate.center().x(), middle]]))
                left = self._write(painter, plate.right() + 5, text)

    def _write(self, painter: QPainter, left: float, text: str) -> float:
        """Gives where the text ends."""
        painter.setPen(QColor(theme.current().muted))
        room = QRectF(left, 0, self.width(), self.height())
        return painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text).right()
