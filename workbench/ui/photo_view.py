"""A widget that shows a photo with zoom and pan, layers drawn on it and tools acting on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.core.arrays import Floats, Image
from workbench.core.scheme import Scheme
from workbench.ui import theme
from workbench.ui.drawing import marks
from workbench.ui.drawing.photo import Photo
from workbench.ui.drawing.viewport import Viewport

# Paints in widget pixels; `viewport.to_view` takes image points there.
Layer = Callable[[QPainter, Viewport], None]


@dataclass(frozen=True, eq=False)
class Pointer:
    image: Floats  # (2,)
    view: Floats  # (2,)
    modifiers: Qt.KeyboardModifier
    viewport: Viewport


class Tool:
    """What the left button does. Override what is needed."""

    hint = ""  # tells the user what to do, while the tool is in use
    focus: Floats | None = None  # the image point for the canvas's loupe to magnify

    def press(self, pointer: Pointer) -> bool:
        """True to take the drag that follows; otherwise it pans."""
        return False

    def drag(self, pointer: Pointer) -> None:
        pass

    def release(self, pointer: Pointer) -> None:
        pass

    def click(self, pointer: Pointer) -> None:
        """A press that the tool did not take ended where it began."""

    def hover(self, pointer: Pointer) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def cancel(self) -> None:
        """Escape was pressed, or another tool takes over."""

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        pass


class PhotoView(QWidget):
    hovered = Signal(object)  # the image point under the cursor, or None
    viewport_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.layers: list[Layer] = []
        self.tool: Tool | None = None
        self.photo: Photo | None = None
        self.viewport = Viewport(self.width(), self.height())
        self.placeholder = ""  # shown while there is no photo
        self.tone = (0.0, 0.0)  # brightness and contrast
        self.dragging = False
        self._framed: tuple[Floats, float] | None = None
        self._pan: tuple[QPointF, Viewport] | None = None
        self._backdrop: tuple[object, QPixmap] | None = None
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 100)

    def sizeHint(self) -> QSize:
        return QSize(420, 420)

    def set_photo(self, pixels: Image | None) -> None:
        """Show the whole of a new photo; the same array again changes nothing."""
        if pixels is not (self.photo.pixels if self.photo else None):
            self.photo = None if pixels is None else Photo(pixels)
            self.frame_photo()
            self.update()

    def frame_photo(self) -> None:
        if self.photo:
            self.frame(self.photo.corners, 0.02)

    def frame(self, points: Floats, margin: float = 0.25) -> None:
        """Zoom to `points` (n, 2), and keep to them as the widget is resized."""
        self._look(self.viewport.framing(points, margin), (points, margin))

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = self.viewport.rect.center() if about is None else about
        self.set_viewport(self.viewport.zoomed(factor, about))

    def set_viewport(self, viewport: Viewport) -> None:
        self._look(viewport, None)

    def _look(self, viewport: Viewport, framed: tuple[Floats, float] | None) -> None:
        self.viewport, self._framed = viewport, framed
        self.viewport_changed.emit()
        self.update()

    def drag_to(self, pointer: Pointer) -> None:
        if self.tool and self.dragging:
            self.tool.drag(pointer)
            self.update()

    def paint_scene(self, painter: QPainter) -> None:
        painter.drawPixmap(0, 0, self._photo_on_backdrop())
        self.paint_layers(painter, self.viewport)

    def rendered(self, paint: Callable[[QPainter], None]) -> QPixmap:
        pixmap = QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(pixmap) as painter:
            paint(painter)
        return pixmap

    def paint_photo(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), QColor(theme.current().backdrop))
        if self.photo:
            self.photo.paint(painter, self.viewport, *self.tone)

    def paint_tool(self, painter: QPainter, viewport: Viewport) -> None:
        if self.tool:
            self.tool.paint(painter, viewport)

    def paint_layers(self, painter: QPainter, viewport: Viewport) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for layer in self.layers:
            painter.save()
            layer(painter, viewport)
            painter.restore()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_scene(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_tool(painter, self.viewport)
            if self.placeholder and not self.photo:
                painter.setPen(QColor(theme.current().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(24, 0, -24, 0), flags, self.placeholder)

    def _photo_on_backdrop(self) -> QPixmap:
        """Kept between paints: during a drag only the layers change."""
        ratio, colour = self.devicePixelRatioF(), theme.current().backdrop
        key = (self.photo, self.viewport, self.tone, ratio, colour)
        if self._backdrop is None or self._backdrop[0] != key:
            self._backdrop = (key, self.rendered(self.paint_photo))
        return self._backdrop[1]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.viewport = replace(self.viewport, width=self.width(), height=self.height())
        if self._framed:
            self.frame(*self._framed)

    def pointer_at(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> Pointer:
        view = np.array([position.x(), position.y()])
        return Pointer(self.viewport.to_image(view), view, modifiers, self.viewport)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.dragging or event.button() == Qt.MouseButton.RightButton:
            return
        if self.tool and event.button() == Qt.MouseButton.LeftButton:
            self.dragging = self.tool.press(self.pointer_at(event.position(), event.modifiers()))
        if not self.dragging:
            self._pan = (event.position(), self.viewport)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pointer = self.pointer_at(event.position(), event.modifiers())
        if self._pan:
            start, viewport = self._pan
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.set_viewport(viewport.panned(event.position() - start))
            return
        if self.dragging:
            self.drag_to(pointer)
        elif self.tool:
            self.setCursor(self.tool.hover(pointer))
        self.hovered.emit(pointer.image)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pointer = self.pointer_at(event.position(), event.modifiers())
        if self.tool and event.button() == Qt.MouseButton.LeftButton:
            if self.dragging:
                self.dragging = False
                self.tool.release(pointer)
            elif self._pan and (event.position() - self._pan[0]).manhattanLength() < 4:
                self.tool.click(pointer)
        self._pan = None
        self.unsetCursor()
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self._pan:
            self.zoom(1.2 ** (event.angleDelta().y() / 120), event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom(1 + event.value(), event.position())
            return True
        return super().event(event)


class PointsView(PhotoView):
    """A photo with the points of any number of faces, for dialogs and panels."""

    def __init__(self) -> None:
        super().__init__()
        self.faces: list[Floats] = []
        self.scheme: Scheme | None = None
        self.truth: Floats | None = None  # (n, 2), drawn as red crosses
        self.highlighted: list[int] = []  # ringed and named
        self.named = False  # name every point
        self.layers.append(self._paint_points)

    def show_points(self, pixels: Image | None, faces: list[Floats], scheme: Scheme) -> None:
        """Each face is (n, 2). Call `frame` afterwards to zoom to one."""
        self.faces, self.scheme = faces, scheme
        self.set_photo(pixels)
        self.update()

    def _paint_points(self, painter: QPainter, viewport: Viewport) -> None:
        if self.scheme is None:
            return
        named = list(range(self.scheme.size)) if self.named else self.highlighted
        for face in self.faces:
            points = viewport.to_view(face)
            marks.draw_contours(painter, points, self.scheme, marks.pen(marks.MODEL))
            marks.draw_dots(painter, points, marks.MODEL)
            marks.draw_rings(painter, points[self.highlighted], marks.PIN, 7)
            marks.draw_names(painter, points[named], [self.scheme.names[i] for i in named])
        if self.truth is not None:
            marks.draw_truth(painter, viewport.to_view(self.truth), 3)
