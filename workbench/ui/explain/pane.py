"""One view of the board: the canvas or a twin of it, under a heading."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.explanation.maps import COST, FUSED, RESIDUAL, RESPONSE, VOTING
from workbench.ui import theme
from workbench.ui.canvas.canvas import Canvas
from workbench.ui.canvas.map_layer import MapLayer
from workbench.ui.canvas.scene import Scene
from workbench.ui.drawing import marks
from workbench.ui.view_state import ViewState

Type, Align = QEvent.Type, Qt.AlignmentFlag
# The five views, by the name of their maps, each with its title and what it shows.
VIEWS = {
    VOTING: ("Voting", "Where the anchors, pins and points placed so far expect a point"),
    RESPONSE: ("Response", "Where the photo looks like a point"),
    FUSED: ("Fused", "Voting and response together"),
    RESIDUAL: ("AAM", "Its mesh, and the residual: what the appearance model cannot explain"),
    COST: ("ASM", "Its normals, and the cost of each place on them; the least is the brightest"),
}
PASSED_ON = {
    Type.MouseButtonPress,
    Type.MouseButtonRelease,
    Type.MouseMove,
    Type.Wheel,
    Type.NativeGesture,
    Type.ContextMenu,
    Type.Leave,
}
MARGIN = 10


class Twin(QWidget):
    """As large as the canvas, with its photo, zoom and tool, but a scene of its own.

    The mouse is passed on to the canvas, so whatever can be done there can be done here.
    """

    def __init__(self, canvas: Canvas, scene: Scene) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.ClickFocus)
        self._canvas, self.scene = canvas, scene
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusProxy(canvas)
        canvas.twins.append(self)

    def paintEvent(self, event: QPaintEvent) -> None:
        canvas = self._canvas
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, canvas.photo_on_backdrop())
            self.scene.paint(painter, canvas.viewport)
            self.scene.paint_handles(painter, canvas.viewport)
            if canvas.tool:
                canvas.tool.paint(painter, canvas.viewport)

    def event(self, event: QEvent) -> bool:
        if event.type() not in PASSED_ON:
            return super().event(event)
        is_taken = self._canvas.event(event)
        self.setCursor(self._canvas.cursor())
        return is_taken


class Heading(QWidget):
    """Names a view and its step, and gives the value under the cursor."""

    def __init__(self, view: ViewState, maps: MapLayer) -> None:
        super().__init__()
        self._view, self._maps = view, maps
        self.texts = ("", "", "")
        self._is_current = False
        self._colour = ""  # of its fit's points, while two fits are shown

    def refresh(self) -> None:
        name, step = self._maps.name, self._maps.step
        title, tip = VIEWS.get(name, ("", ""))
        detail = f"at {step.title}" if step else ""
        if step and step.title.startswith(title) and name != VOTING:
            title, detail = step.title, name
        if is_current := step is not None and step is self._view.step:
            count = sum(other.title == step.title for other in self._view.trace)
            detail += f" · {step.iteration + 1} of {count}" * (count > 1)
        texts = (title, detail, self._maps.reading(self._view.hovered))
        is_rival = self._maps.subject and self._maps.subject.is_rival
        colour = (marks.RIVAL if is_rival else marks.MODEL) if self._view.is_comparing else ""
        if (texts, is_current, colour) != (self.texts, self._is_current, self._colour):
            self.texts, self._is_current, self._colour = texts, is_current, colour
            self.setToolTip(tip)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        (title, detail, reading), colours = self.texts, theme.current()
        room, bold = self.rect().adjusted(MARGIN, 0, -MARGIN, 0), QFont(self.font())
        bold.setBold(True)
        with QPainter(self) as painter:
            if self._colour:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                marks.draw_dots(
                    painter, np.array([[MARGIN + 4, self.height() / 2]]), self._colour, 4
                )
                room.setLeft(MARGIN + 14)
            painter.setPen(QColor(colours.text))
            right = painter.drawText(room, Align.AlignVCenter | Align.AlignRight, reading)
            painter.setFont(bold)
            painter.setPen(QColor(colours.accent if self._is_current else colours.text))
            left = painter.drawText(room, Align.AlignVCenter, title)
            painter.setFont(self.font())
            room.setLeft(left.right() + MARGIN)
            if self.fontMetrics().horizontalAdvance(detail) < room.width() - right.width():
                painter.setPen(QColor(colours.muted))
                painter.drawText(room, Align.AlignVCenter, detail)


class Pane(QObject):
    def __init__(self, board: QWidget, view: ViewState, picture: Canvas | Twin) -> None:
        super().__init__(board)
        self._view, self.picture, self.maps = view, picture, picture.scene.maps
        self.heading = Heading(view, self.maps)
        for part in (self.heading, picture):
            part.setParent(board)
            part.installEventFilter(self)

    def place(self, area: QRect) -> None:
        """Only a view with a subject has a heading."""
        top = self.heading.fontMetrics().height() + 10 if self.maps.subject else 0
        self.heading.setGeometry(area.left(), area.top(), area.width(), top)
        self.picture.setGeometry(area.adjusted(0, top, 0, 0))
        self.heading.show()
        self.picture.show()

    def hide(self) -> None:
        self.heading.hide()
        self.picture.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != Type.MouseButtonDblClick or (subject := self.maps.subject) is None:
            return False
        self._view.set(enlarged="" if self._view.options.enlarged else subject.name)
        return True
