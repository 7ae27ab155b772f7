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
from workbench.ui.findings.grids import draw_grid, draw_shape, growth_of
from workbench.ui.svg import offer_svg


class ShapeView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(150, 150)
        self.caption = ""
        self.shape: Floats | None = None
        self.picture: QImage | None = None
        self._analysis: ShapeAnalysis | None = None
        self._to_shape: Floats | None = None  # from the picture; None for a photo
        self.save = offer_svg(self, self._paint)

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
        with QPainter(self) as painter:
            self._paint(painter)

    def _paint(self, painter: QPainter) -> None:
        colours, metrics = theme.current(), self.fontMetrics()
        room = Viewport(self.width(), self.height() - metrics.height() - 2)
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        painter.setPen(QColor(colours.muted))
        text = metrics.elidedText(self.caption, Qt.TextElideMode.ElideMiddle, self.width())
        painter.drawText(
            self.rect(), Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter, text
        )
        painter.setClipRect(room.rect)
        if self.shape is not None and self._analysis:
            self._paint_shape(painter, room, self._analysis, self.shape)
        elif self.picture:
            square = QRectF(0, 0, *[min(room.width, room.height)] * 2)
            square.moveCenter(room.rect.center())
            painter.drawImage(square, self.picture)

    def _paint_shape(
        self, painter: QPainter, room: Viewport, analysis: ShapeAnalysis, shape: Floats
    ) -> None:
        colours, grow = theme.current(), growth_of(analysis)
        viewport = room.framing(analysis.grid[0] @ analysis.mean * grow, 0.06)
        if self.picture and self._to_shape is not None:
            draw_picture(painter, viewport, self.picture, self._to_shape * grow[:, None])
        draw_grid(
            painter, viewport, analysis, shape, "#50203050" if self.picture else colours.faint
        )
        if not self.picture:
            draw_shape(painter, viewport, analysis, shape, colours.accent)
        elif len(shape) < 30:
            marks.draw_dots(painter, viewport.to_view(shape * grow), colours.accent, 2.5)
