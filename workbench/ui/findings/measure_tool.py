"""Defining a measure by clicks, and drawing one."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from workbench.analysis.measures import places_of
from workbench.core.arrays import Floats
from workbench.core.measure import PLACES, Measure
from workbench.core.shape.geometry import lengths
from workbench.ui.canvas.edit_tool import POINT_REACH
from workbench.ui.canvas.tool import Pointer, Tool
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.window import Window

INK = "#fff27a"
GROUPS = "Shift+click adds a point to the last place, which is then their centre"
HINTS = {
    "distance": "Click two points.",
    "angle": "Click three points; the angle is at the second.",
    "length": "Click the points along the way.",
    "area": "Click the corners in turn.",
}


def draw_measure(painter: QPainter, kind: str, places: Floats, text: str = "") -> None:
    """Between (m, 2) places of the widget."""
    if np.isnan(places).any() or not len(places):
        return
    line = np.vstack([places, places[:1]]) if kind == "area" else places
    if kind == "area":
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(255, 242, 122, 45))
        painter.drawPolygon(QPolygonF(marks.placed(places)))
    for stroke in (marks.pen(marks.OUTLINE, 3.4), marks.pen(INK, 1.6)):
        marks.draw_segments(painter, line[:-1], line[1:], stroke)
    marks.draw_rings(painter, places, INK, 4)
    if text:
        at = places[1] if kind == "angle" else places.mean(axis=0)
        marks.draw_names(painter, at[None], [text], 3)


class MeasureTool(Tool):
    def __init__(self, window: Window, kind: str, changed: Callable[[], None]) -> None:
        self._window, self._kind, self._changed = window, kind, changed
        self._places: list[tuple[int, ...]] = []
        self.hint = f"{HINTS[kind]} {GROUPS}"

    @property
    def measure(self) -> Measure | None:
        """None while places are lacking."""
        is_whole = len(self._places) >= PLACES[self._kind][0]
        return Measure(self._kind, tuple(self._places)) if is_whole else None

    def click(self, pointer: Pointer) -> None:
        if (face := self._window.session.live.face) is None:
            return
        apart = np.nan_to_num(
            lengths(pointer.viewport.to_view(face.points) - pointer.view), nan=np.inf
        )
        if apart.min() > 2 * POINT_REACH:
            return
        point = int(apart.argmin())
        if pointer.modifiers & Qt.KeyboardModifier.ShiftModifier and self._places:
            self._places[-1] = tuple(dict.fromkeys((*self._places[-1], point)))
        elif len(self._places) < PLACES[self._kind][1]:
            self._places.append((point,))
        self._changed()

    def cancel(self) -> None:
        self._changed()

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if (face := self._window.session.live.face) and self._places:
            points = viewport.to_view(face.points)
            draw_measure(painter, self._kind, places_of(self._places, points))
            marks.draw_dots(painter, points[[i for place in self._places for i in place]], INK, 3)
