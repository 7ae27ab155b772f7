"""Guided placing: the point that is asked for, by name and in a diagram, and the tool for it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.controller.teach.guide import Guide
from workbench.controller.teach.sketch import example_shapes, sketch_of
from workbench.core.arrays import Floats
from workbench.core.scheme import Scheme
from workbench.ui import theme
from workbench.ui.canvas.edit_tool import SHIFT
from workbench.ui.canvas.photo_view import PhotoView
from workbench.ui.canvas.stroke_tool import DrawingTool
from workbench.ui.canvas.tool import Pointer
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.names import Command, Dock
from workbench.ui.widgets import button, column, holding, label, row, thin_bar
from workbench.ui.window import Window

IDLE = "Asks for the points one after the other, with their names and a diagram."
SCHEMATIC = "No photo shows these points yet, so the diagram tells only how they are joined."
KEYS = "Space skips a point that is not there, Backspace goes back, Esc stops."


def _title(scheme: Scheme, point: int) -> str:
    name = scheme.names[point]
    return f"point {name}" if name.isdecimal() else name


class PlacingTool(DrawingTool):
    def __init__(self, guide: Guide, view: PhotoView) -> None:
        self._guide, self._view = guide, view

    def press(self, pointer: Pointer) -> bool:
        draws = pointer.modifiers & SHIFT and self._view.photo and self._guide.stretch
        return bool(draws) and super().press(pointer)

    def drag(self, pointer: Pointer) -> None:
        self.focus = pointer.image
        super().drag(pointer)

    def take(self, stroke: Floats, pointer: Pointer) -> None:
        self._guide.draw(stroke)

    def click(self, pointer: Pointer) -> None:
        if self._view.photo:
            self._guide.place(pointer.image)

    def hover(self, pointer: Pointer) -> Qt.CursorShape:
        self.focus = pointer.image
        self._view.update()
        return Qt.CursorShape.CrossCursor

    def cancel(self) -> None:
        super().cancel()
        self.focus = None
        self._guide.stop()


class Diagram(QWidget):
    def __init__(self, guide: Guide, scheme: Scheme) -> None:
        super().__init__()
        self._guide = guide
        self.scheme, self.sketch = scheme, sketch_of(scheme)
        self.setMinimumHeight(120)
        self.setMaximumHeight(300)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def paintEvent(self, event: QPaintEvent) -> None:
        guide, colours, shape = self._guide, theme.current(), self.sketch.points
        if guide.point is None:
            return
        shape = shape * 1000 / max(abs(shape).max(), 1e-9)  # within a viewport's range of zoom
        points = Viewport(self.width(), self.height()).framing(shape, 0.08).to_view(shape)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.line))
            painter.setBrush(QColor(colours.base))
            painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 6, 6)
            marks.draw_contours(painter, points, self.scheme, marks.pen(colours.faint))
            radius = 3 if len(points) < 100 else 2
            marks.draw_dots(painter, points, marks.PIN, radius)
            marks.draw_dots(painter, points[guide.order[guide.position :]], colours.base, radius)
            marks.draw_dots(painter, points[[guide.point]], colours.accent, 5)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(marks.pen(colours.accent, 2))
            painter.drawEllipse(marks.placed(points)[guide.point], 10, 10)


class GuidePanel(QWidget):
    def __init__(self, window: Window, guide: Guide) -> None:
        super().__init__()
        self._window, self.guide = window, guide
        self._tool = PlacingTool(guide, window.canvas)
        self.count, self.name = label(role="muted"), label(role="heading", wrap=True)
        self.name.setStyleSheet("font-size: 15pt")
        self.contour, self.note = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self.diagram = Diagram(guide, window.session.document.scheme)
        self._bar = thin_bar()
        self._back, skip = button("Back", guide.back), button("Skip", guide.skip)
        stop = button("Stop", window.canvas.leave_tool)
        start = button("Start", lambda: window.commands[Command.PLACE_POINTS].trigger())
        asked = column(self._bar, self.count, self.name, self.contour, spacing=3)
        parts = (asked, self.diagram, row(self._back, skip, stop), self.note, None)
        self._running = holding(column(*parts, grow=self.diagram))
        self._idle = holding(column(label(IDLE, "muted", wrap=True), start, None))
        self.setLayout(column(self._running, self._idle, margin=8))
        self._running.hide()
        guide.moved.connect(self._show_point)
        guide.ended.connect(self._put_away)

    def start(self) -> None:
        window, scheme = self._window, self._window.session.document.scheme
        self.diagram.scheme = scheme
        self.diagram.sketch = sketch_of(scheme, example_shapes(window.session))
        self.note.setText(KEYS if self.diagram.sketch.is_lifelike else f"{KEYS}\n\n{SCHEMATIC}")
        self._idle.hide()
        self._running.show()
        window.show_dock(Dock.GUIDE)
        window.view.show_result()
        window.canvas.use_tool(self._tool)
        self.guide.start()

    def _show_point(self) -> None:
        guide, scheme = self.guide, self.diagram.scheme
        point = guide.order[guide.position]
        self.name.setText(name := _title(scheme, point))
        contours = [title for title, line in scheme.contours.items() if point in line]
        self.contour.setText(f"On {', '.join(contours)}".replace("_", " ") if contours else "")
        self.count.setText(f"{len(guide.order) - guide.position} of {len(guide.order)} to go")
        self._bar.setRange(0, len(guide.order))
        self._bar.setValue(guide.position)
        self._back.setEnabled(guide.position > 0)
        self._tool.hint = f"Click {name}"
        if line := guide.stretch:
            start, end = _title(scheme, line[0]), _title(scheme, line[-1])
            way = f"all round from {start}" if start == end else f"from {start} to {end}"
            self._tool.hint += f", or Shift+drag {way}"
        self.diagram.update()
        self._window.canvas.update()

    def _put_away(self, is_complete: bool) -> None:
        window = self._window
        self._running.hide()
        self._idle.show()
        window.docks[Dock.GUIDE].hide()
        if window.docks[Dock.PHOTOS].isVisible():
            window.docks[Dock.PHOTOS].raise_()
        if window.canvas.tool is self._tool:
            window.canvas.leave_tool()
        if is_complete and self.guide.go_to_next_photo():
            self.start()
            window.say("On to the next photo. Undo goes back, Esc stops.")
        elif is_complete:
            window.say(window.worded("That was the last point. Enter approves the $face."))
