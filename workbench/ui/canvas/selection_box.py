"""The box around several selected points, with handles to scale and to turn them."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from workbench.core.arrays import Floats
from workbench.ui.drawing import marks

PADDING, STALK, REACH = 14, 22, 8


@dataclass(frozen=True, eq=False)
class SelectionBox:
    """In widget pixels."""

    low: Floats
    high: Floats

    @staticmethod
    def around(points: Floats) -> "SelectionBox | None":
        present = points[np.isfinite(points[:, 0])]
        if len(present) < 2:
            return None
        return SelectionBox(present.min(axis=0) - PADDING, present.max(axis=0) + PADDING)

    @property
    def centre(self) -> Floats:
        return (self.low + self.high) / 2

    @property
    def corners(self) -> Floats:
        (left, top), (right, bottom) = self.low, self.high
        return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])

    @property
    def knob(self) -> Floats:
        return np.array([self.centre[0], self.low[1] - STALK])

    def handle_at(self, place: Floats) -> str | None:
        if np.linalg.norm(self.knob - place) <= REACH:
            return "turn"
        return "scale" if np.linalg.norm(self.corners - place, axis=1).min() <= REACH else None

    def holds(self, place: Floats) -> bool:
        return bool(((self.low <= place) & (place <= self.high)).all())

    def paint(self, painter: QPainter) -> None:
        draw_frame(painter, self.low, self.high)
        stalk_end = self.knob + np.array([0, STALK])
        marks.draw_segments(painter, self.knob[None], stalk_end[None], marks.pen("white"))
        marks.draw_dots(painter, self.knob[None], "white", 5)
        painter.setBrush(QColor("white"))
        for x, y in self.corners.tolist():
            painter.drawRect(QRectF(x - 3.5, y - 3.5, 7, 7))


def draw_frame(painter: QPainter, corner: Floats, opposite: Floats) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for stroke in (marks.pen(marks.OUTLINE), marks.pen("white", 1, Qt.PenStyle.DashLine)):
        painter.setPen(stroke)
        painter.drawRect(QRectF(QPointF(*corner), QPointF(*opposite)).normalized())
