"""A magnifier for the pixels under what is being dragged."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from workbench.core.arrays import Floats
from workbench.core.pyramid import Pyramid
from workbench.ui.drawing import marks
from workbench.ui.drawing.photo import draw_photo
from workbench.ui.drawing.viewport import Viewport

SIDE, MARGIN, MAGNIFICATION = 140, 12, 3


def loupe_rect(viewport: Viewport, focus: Floats) -> QRectF:
    """In the top right corner, or the top left while the drag is there."""
    rect = QRectF(viewport.width - SIDE - MARGIN, MARGIN, SIDE, SIDE)
    if rect.adjusted(-40, -40, 40, 40).contains(QPointF(*viewport.to_view(focus))):
        rect.moveLeft(MARGIN)
    return rect


def paint_loupe(
    painter: QPainter, viewport: Viewport, photo: Pyramid, tone: tuple[float, float], focus: Floats
) -> None:
    glass = Viewport(SIDE, SIDE, focus[0], focus[1], max(viewport.scale * MAGNIFICATION, 1.0))
    painter.save()
    painter.translate(loupe_rect(viewport, focus).topLeft())
    painter.setClipRect(glass.rect)
    painter.fillRect(glass.rect, QColor("black"))
    draw_photo(painter, glass, photo, tone)
    marks.draw_anchors(painter, glass.to_view(focus[None]), 9)
    painter.setClipping(False)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for stroke in (marks.pen(marks.OUTLINE, 4), marks.pen("white", 2)):
        painter.setPen(stroke)
        painter.drawRoundedRect(glass.rect, 2, 2)
    painter.restore()
