"""Drawing a stroke on a photo, and correcting a contour with one."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from workbench.core.arrays import Floats
from workbench.core.shape.geometry import lengths
from workbench.ui.canvas.edit_tool import POINT_REACH, EditTool, wants_refit
from workbench.ui.canvas.tool import Pointer, Tool
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.window import Window


class DrawingTool(Tool):
    """Collects a stroke. One that stays within a point's reach is a click."""

    _drawn: list[Floats] | None = None

    def take(self, stroke: Floats, pointer: Pointer) -> None:
        """The finished (m, 2) stroke, in the image."""
        raise NotImplementedError

    def press(self, pointer: Pointer) -> bool:
        self._drawn = [pointer.image]
        return True

    def drag(self, pointer: Pointer) -> None:
        if self._drawn:
            self._drawn.append(pointer.image)

    def release(self, pointer: Pointer) -> None:
        if self._drawn:
            stroke, self._drawn = np.array([*self._drawn, pointer.image]), None
            if lengths(stroke - stroke[0]).max() * pointer.viewport.scale > POINT_REACH:
                self.take(stroke, pointer)
            else:
                self.click(pointer)

    def cancel(self) -> None:
        self._drawn = None

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self._drawn:
            line = marks.placed(viewport.to_view(np.array(self._drawn)))
            for pen in (marks.pen(marks.OUTLINE, 3.4), marks.pen(marks.PIN, 1.6)):
                pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
                painter.setPen(pen)
                painter.drawPolyline(line)


class StrokeTool(DrawingTool):
    def __init__(self, window: Window) -> None:
        self._window, self._session = window, window.session
        self._selecting = EditTool(window.session, window.view)
        # A stroke belongs to the face that it was begun on.
        window.session.cursor.face_changed.connect(self.cancel)

    @property
    def hint(self) -> str:  # type: ignore[override]
        if len(self._session.cursor.selection) > 1:
            return "Draw where the selected points belong. Esc ends"
        return "Draw along a contour, or click one first to choose it. Esc ends"

    def click(self, pointer: Pointer) -> None:
        self._selecting.click(pointer)

    def take(self, stroke: Floats, pointer: Pointer) -> None:
        window, reach = self._window, POINT_REACH / pointer.viewport.scale
        refit = wants_refit(window.view, pointer.modifiers)
        window.say(self._session.points.draw_contour(stroke, reach, refit))


def install(window: Window) -> None:
    tool, canvas = StrokeTool(window), window.canvas

    def toggle() -> None:
        window.view.show_result()
        canvas.use_tool(None if canvas.tool is tool else tool)

    window.commands.add(
        "arrange",
        "Dra&w a contour",
        toggle,
        icon="draw",
        keys="E",
        tip="Draw along a contour, and its points go onto the stroke",
        enabled=lambda: window.session.cursor.face and window.session.document.scheme.contours,
        on_canvas=True,
    )
