"""A correction's reach, along the top of the plot. Dragging an end inwards shortens it."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.controller.video.reach import Reach
from workbench.ui import theme
from workbench.ui.drawing import marks
from workbench.ui.video.plot import PINNED, TOP, TrackPlot
from workbench.ui.widgets import column

GRIP, GRASP = 5, 7  # an end's width, and how near to it a press takes it


class ReachBar(QWidget):
    shortened = Signal(object)  # the Reach that is to stay

    def __init__(self, plot: TrackPlot) -> None:
        super().__init__(mouseTracking=True)
        self._plot = plot
        self.reach: Reach | None = None
        self._held = ""  # the end that is being dragged: "first" or "last"
        self._dragged: Reach | None = None
        self.setFixedHeight(TOP)
        plot.setLayout(column(self, None))

    def show_reach(self, reach: Reach | None) -> None:
        if not self._held:
            self.reach = reach
            self.setToolTip(
                f"The correction of frame {reach.origin:,} reaches from {reach.first:,} to "
                f"{reach.last:,}.\nDrag an end inwards to shorten it."
                if reach
                else ""
            )
            self.update()

    def _ends(self, reach: Reach) -> tuple[float, float]:
        """The middles of the two grips, which stay in sight at the ends of the clip."""
        edges = np.array([reach.first - 0.5, reach.last + 0.5])
        left, right = self._plot.x_of(edges).tolist()
        inset = min(GRIP, (right - left) - GRIP) / 2
        return left + inset, right - inset

    def _end_at(self, x: float) -> str:
        if self.reach is None:
            return ""
        left, right = self._ends(self.reach)
        apart, end = min((abs(x - left), "first"), (abs(x - right), "last"))
        return end if apart <= GRASP else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held = self._end_at(event.position().x())
        event.setAccepted(bool(self._held))  # Elsewhere the plot scrubs.

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, reach = event.position().x(), self.reach
        if not (self._held and reach):
            is_near = self._end_at(x)
            self.setCursor(Qt.CursorShape.SizeHorCursor if is_near else Qt.CursorShape.ArrowCursor)
            event.setAccepted(not event.buttons())
            return
        low, high = sorted((reach.origin, getattr(reach, self._held)))
        frame = min(max(self._plot.frame_at(x), low), high)
        self._dragged = replace(reach, **{self._held: frame})
        self._plot.scrubbed.emit(frame)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, self._dragged, self._held = self._dragged, None, ""
        if dragged and dragged != self.reach:
            self.shortened.emit(dragged)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (reach := self._dragged or self.reach) is None:
            return
        (left, right), middle = self._ends(reach), TOP / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(0, 0, self._plot.room, TOP)
            painter.fillRect(QRectF(left, middle - 1.5, right - left, 3), QColor(PINNED))
            painter.setPen(marks.pen(theme.current().base, 1))
            painter.setBrush(QColor(PINNED))
            painter.drawEllipse(QPointF(float(self._plot.x_of(reach.origin)), middle), 4, 4)
            for x in (left, right):
                painter.drawRoundedRect(QRectF(x - GRIP / 2 - 0.5, 0.5, GRIP + 1, TOP - 1), 2, 2)
