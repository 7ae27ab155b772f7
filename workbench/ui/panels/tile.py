"""A small picture of one map, with a title above and a caption below."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.core.arrays import Floats
from workbench.ui import theme
from workbench.ui.drawing import marks
from workbench.ui.drawing.photo import draw_picture
from workbench.ui.drawing.viewport import Viewport


class Tile(QWidget):
    def __init__(self, title: str, tip: str = "", *, smooth: bool = False) -> None:
        super().__init__(toolTip=tip)
        self.title, self.caption = title, ""
        self.picture: QImage | None = None
        self.peak: Floats | None = None
        self.truth: Floats | None = None
        self._smooth = smooth
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setMinimumWidth(92)

    def show_picture(
        self,
        picture: QImage | None,
        caption: str = "",
        peak: Floats | None = None,
        truth: Floats | None = None,
    ) -> None:
        """`peak` and `truth` are (1, 2) of (column, row)."""
        self.picture, self.caption, self.peak, self.truth = picture, caption, peak, truth
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(96, self.heightForWidth(96))

    def heightForWidth(self, width: int) -> int:
        return width + 2 * self._line

    @property
    def _line(self) -> int:
        return self.fontMetrics().height() + 4

    def frame(self) -> QRectF:
        """Where the picture goes; one of a single row takes the whole width."""
        height = min(self.width(), self.height() - 2 * self._line)
        width = self.width() if self.picture and self.picture.height() == 1 else height
        return QRectF((self.width() - width) / 2, self._line, width, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, frame = theme.current(), self.frame()
        with QPainter(self) as painter:
            lines = ((self.title, 0, colours.text), (self.caption, frame.bottom(), colours.muted))
            for text, top, colour in lines:
                painter.setPen(QColor(colour))
                rect = QRectF(0, top, self.width(), self._line)
                painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)
            painter.fillRect(frame, QColor(colours.backdrop))
            if self.picture is not None:
                painter.translate(frame.topLeft())
                self._paint_picture(painter, self.picture, Viewport(frame.width(), frame.height()))

    def _paint_picture(self, painter: QPainter, picture: QImage, room: Viewport) -> None:
        corners = np.array([[0, 0], [picture.width(), picture.height()]]) - 0.5
        # The picture shrinks to make room for a truth beside it; a far one stays at the rim.
        size = corners[1].max()
        truth = np.empty((0, 2)) if self.truth is None else self.truth.clip(-size, 2 * size)
        viewport = room.framing(np.vstack([corners, truth - 1, truth + 1]), 0)
        draw_picture(painter, viewport, picture, np.eye(2, 3), self._smooth)
        painter.setClipRect(viewport.rect)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        marks.draw_truth(painter, viewport.to_view(truth))
        if self.peak is not None:
            marks.draw_peaks(painter, viewport.to_view(self.peak))
