"""One shape as a thin-plate grid over the warped average, or one specimen's photo."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.analysis import ShapeAnalysis
from workbench.controller.findings.shapes import Average
from workbench.core.arrays import Floats, Image
from workbench.core.shape.geometry import Similarity
from workbench.stimuli.warping import PlacedPhoto, SplineWarp, to_bytes
from workbench.ui import theme
from workbench.ui.drawing import marks
from workbench.ui.drawing.photo import draw_picture, to_qimage
from workbench.ui.drawing.viewport import Viewport


class ShapeView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(150, 150)
        self.caption = ""
        self.shape: Floats | None = None
        self.picture: QImage | None = None
        self._analysis: ShapeAnalysis | None = None
        self._to_shape: Floats | None = None  # from the picture; None for a photo

    def show_shape(
        self, analysis: ShapeAnalysis, shape: Floats, average: Average | None, caption: str
    ) -> None:
        self._analysis, self.shape, self.caption, self.picture = analysis, shape, caption, None
        if average and len(average.points) == len(shape):
            into = Similarity.between(analysis.mean, average.points)
            source = PlacedPhoto.of(lambda: average.pixels.astype(np.float32), average.points)
            size = average.pixels.shape[1], average.pixels.shape[0]
            self.picture = to_qimage(to_bytes(SplineWarp(into(shape), size)(source)))
            self._to_shape = into.inverse.matrix
        self.update()

    def show_photo(self, pixels: Image | None, caption: str = "") -> None:
        self.shape, self.caption = None, caption
        self.picture = None if pixels is None else to_qimage(pixels)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, line = theme.current(), self.fontMetrics().height() + 2
        room = Viewport(self.width(), self.height() - line)
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.setPen(QColor(colours.muted))
            text = self.fontMetrics().elidedText(
                self.caption, Qt.TextElideMode.ElideMiddle, self.width()
            )
            painter.drawText(
                self.rect(), Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter, text
            )
            painter.setClipRect(room.rect)
            if self.shape is not None and self._analysis:
                self._paint_shape(painter, room, self._analysis, self.shape)
            elif self.picture:
                (square := QRectF(0, 0, *[min(room.width, room.height)] * 2)).moveCenter(
                    room.rect.center()
                )
                painter.drawImage(square, self.picture)

    def _paint_shape(
        self, painter: QPainter, room: Viewport, analysis: ShapeAnalysis, shape: Floats
    ) -> None:
        colours, (weights, lines) = theme.current(), analysis.grid
        # Shapes of size 1 are past a viewport's range of zoom.
        grow = np.array([1000, -1000 if analysis.specimens.y_is_up else 1000])
        viewport = room.framing(weights @ analysis.mean * grow, 0.03)
        if self.picture and self._to_shape is not None:
            draw_picture(painter, viewport, self.picture, self._to_shape * grow[:, None])
        nodes, points = (viewport.to_view(each * grow) for each in (weights @ shape, shape))
        painter.setPen(marks.pen("#50203050" if self.picture else colours.faint, 0.8))
        for line in lines:
            painter.drawPolyline(marks.placed(nodes[line]))
        if not self.picture:
            marks.draw_contours(
                painter, points, analysis.specimens.scheme, marks.pen(colours.accent, 1.3)
            )
        if not self.picture or len(points) < 30:
            marks.draw_dots(painter, points, colours.accent, 2.5 if len(points) < 70 else 1.5)
