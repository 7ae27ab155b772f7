"""The worst faces, with their true and fitted points."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from workbench.core.scheme import Scheme
from workbench.evaluation.gallery import FITTED_COLOUR, TRUE_COLOUR, GalleryItem
from workbench.ui.drawing import marks
from workbench.ui.drawing.photo import to_qimage
from workbench.ui.widgets import plain_tip

NARROWEST_CELL, GAP = 106, 8


class Gallery(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[GalleryItem] = ()
        self.setProperty("role", "flush")
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.viewport().width() - GAP // 2
        cell = room // max(1, room // NARROWEST_CELL)
        self.setIconSize(QSize(cell - GAP, cell - GAP))
        self.setGridSize(QSize(cell, cell + self.fontMetrics().height() + GAP // 2))
        super().resizeEvent(event)

    def clear(self) -> None:
        with QSignalBlocker(self):  # or the selection hops from face to face as they go
            super().clear()

    def show_entries(self, entries: Sequence[GalleryItem], scheme: Scheme) -> None:
        self.clear()
        self.entries = entries
        for entry in entries:
            icon, picture = QIcon(), _picture(entry, scheme)
            for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):  # or Qt tints the selected one
                icon.addPixmap(picture, mode)
            item = QListWidgetItem(icon, entry.verdict, self)
            item.setToolTip(plain_tip(f"{entry.face.title}\n{entry.verdict}"))


def _picture(entry: GalleryItem, scheme: Scheme) -> QPixmap:
    picture = QPixmap.fromImage(to_qimage(entry.pixels))
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for points, colour in ((entry.true, TRUE_COLOUR), (entry.fitted, FITTED_COLOUR)):
            marks.draw_contours(painter, points + 0.5, scheme, marks.pen(colour, 2), smooth=False)
            marks.draw_dots(painter, points + 0.5, colour, 2.5 if scheme.contours else 5)
    return picture
