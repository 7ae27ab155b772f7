"""A small picture of one map, with a title above and a caption below."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.core.arrays import Floats
from workbench.ui import theme
from workbench.ui.dialogs import Dialog
from workbench.ui.drawing import marks
from workbench.ui.drawing.photo import draw_picture
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.widgets import column


class Tile(QWidget):
    def __init__(self, title: str, tip: str = "", *, smooth: bool = False) -> None:
        super().__init__(toolTip=f"{tip}\nDouble-click to enlarge".strip())
        self.title, self.caption = title, ""
        self.picture: QImage | None = None
        self.peak: Floats | None = None
        self.truth: Floats | None = None
        self.backdrop: QImage | None = None  # the photo under a map that lets it through
        self._smooth = smooth
        self.enlarged: Tile | None = None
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
        if self.enlarged:
            self.enlarged.backdrop = self.backdrop
            self.enlarged.show_picture(picture, caption, peak, truth)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Opens a window that goes on following this tile; in that window, closes it."""
        if isinstance(self.window(), Dialog):
            self.window().close()
            return
        if self.enlarged is None:
            self.enlarged = Tile(self.title, smooth=self._smooth)
            self.enlarged.setToolTip("")
            self.enlarged.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            Dialog(self, self.title, (520, 560), kept=True).setLayout(
                column(self.enlarged, margin=8)
            )
            self.show_picture(self.picture, self.caption, self.peak, self.truth)
        self.enlarged.window().show()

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
        if self.backdrop:
            scale = picture.width() / self.backdrop.width()
            to_cells = np.column_stack([scale * np.eye(2), np.full(2, (scale - 1) / 2)])
            draw_picture(painter, viewport, self.backdrop, to_cells)
        draw_picture(painter, viewport, picture, np.eye(2, 3), self._smooth or bool(self.backdrop))
        painter.setClipRect(viewport.rect)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        marks.draw_truth(painter, viewport.to_view(truth))
        if self.peak is not None:
            marks.draw_peaks(painter, viewport.to_view(self.peak), is_open=bool(self.backdrop))
