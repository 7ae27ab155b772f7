"""A widget that shows a photo with zoom and pan, layers drawn on it and tools acting on it."""

from collections.abc import Callable, Hashable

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

from workbench.core.arrays import Floats
from workbench.core.cache import Cache
from workbench.core.pyramid import Pyramid
from workbench.ui import theme
from workbench.ui.canvas.tool import Pointer, Tool
from workbench.ui.drawing.photo import corners_of, draw_photo
from workbench.ui.drawing.viewport import Viewport

# Paints in widget pixels; `viewport.to_view` takes image points there.
Layer = Callable[[QPainter, Viewport], None]


class PhotoView(QWidget):
    hovered = Signal(object)  # the image point under the cursor, or None
    viewport_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.layers: list[Layer] = []
        self.tool: Tool | None = None
        self.photo: Pyramid | None = None
        self.viewport = Viewport(self.width(), self.height())
        self.placeholder = ""  # shown while there is no photo
        self.tone = (0.0, 0.0)  # brightness and contrast
        self.is_dimmed = False
        self.dragging = False
        self._framed: tuple[Floats, float] | None = None
        self._pan: tuple[QPointF, Viewport] | None = None
        self._backdrop = Cache[Hashable, QPixmap]()
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 100)

    def sizeHint(self) -> QSize:
        return QSize(420, 420)

    def set_photo(self, photo: Pyramid | None) -> None:
        """Show the whole of a new photo; the same one again changes nothing."""
        if photo is not self.photo:
            self.photo = photo
            self.frame_photo()
            self.update()

    def frame_photo(self) -> None:
        if self.photo:
            self.frame(corners_of(self.photo), 0.02)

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
            self.hovered.emit(pointer.image)
            self.update()

    def paint_photo(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), QColor(theme.current().backdrop))
        if self.photo:
            draw_photo(painter, self.viewport, self.photo, self.tone, self.is_dimmed)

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
            painter.drawPixmap(0, 0, self.photo_on_backdrop())
            self.paint_layers(painter, self.viewport)
            self.paint_tool(painter, self.viewport)
            if self.placeholder and not self.photo:
                painter.setPen(QColor(theme.current().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(24, 0, -24, 0), flags, self.placeholder)

    def photo_on_backdrop(self) -> QPixmap:
        """Kept between paints: during a drag only the layers change."""
        ratio, colour = self.devicePixelRatioF(), theme.current().backdrop
        key = (self.photo, self.viewport, self.tone, self.is_dimmed, ratio, colour)

        def render() -> QPixmap:
            pixmap = QPixmap(self.size() * ratio)
            pixmap.setDevicePixelRatio(ratio)
            with QPainter(pixmap) as painter:
                self.paint_photo(painter)
            return pixmap

        return self._backdrop.obtain(key, render)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.viewport = self.viewport.resized(self.width(), self.height())
        if self._framed:
            self.frame(*self._framed)
        self.viewport_changed.emit()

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
        elif self.dragging:
            self.drag_to(pointer)
        else:
            if self.tool:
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
