"""One point across all faces, each turned upright with that point at its centre."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from workbench.controller.images.contact_sheet import ContactSheet
from workbench.controller.project.document import Changed
from workbench.io.text import counted
from workbench.ui import theme
from workbench.ui.drawing import marks
from workbench.ui.drawing.photo import to_qimage
from workbench.ui.review.findings import Index, Role
from workbench.ui.widgets import column, label, plain_tip, row
from workbench.ui.window import Window

SIDE, GAP = 104, 4


class ContactSheetDialog(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.setWindowTitle("Contact sheet")
        self.resize(8 * (SIDE + 2 * GAP) + 44, 620)
        self._session = session = window.session
        self._view = window.view
        self.sheet = sheet = ContactSheet(session)
        self.points = QComboBox(maxVisibleItems=20, minimumContentsLength=8)
        self.unusual_first = QCheckBox("Most unusual first")
        self.unusual_first.setChecked(True)
        self.status = label(role="muted")
        self.grid = QListView(uniformItemSizes=True, flow=QListView.Flow.LeftToRight)
        self.grid.setWrapping(True)
        self.grid.setResizeMode(QListView.ResizeMode.Adjust)
        self.grid.setModel(_Rows(sheet))
        self.grid.setItemDelegate(_TilePainter(sheet))
        controls = row(
            label("Point"), self.points, self.unusual_first, None, self.status, spacing=10
        )
        self.setLayout(column(controls, self.grid, margin=12, spacing=10))

        self.points.activated.connect(self._choose)
        self.unusual_first.toggled.connect(self._choose)
        self.grid.clicked.connect(self._open)
        self.grid.activated.connect(self._open)
        sheet.rows_changed.connect(self._show_count)
        sheet.ready.connect(self.grid.viewport().update)
        self.finished.connect(sheet.clear)
        session.document.when(Changed.PROJECT, self.close)
        session.document.when(Changed.SETUP, self._close_if_renumbered)
        window.closing.connect(self.close)
        window.closing.connect(sheet.worker.close)
        self._scheme = session.document.scheme

    def present(self) -> None:
        self._scheme = self._session.document.scheme
        self.sheet.read()
        self.points.clear()
        self.points.addItems(self._scheme.names)
        self.points.setCurrentIndex(self._view.inspected_point)
        self._choose()
        self.status.setText("Reading the labels…")
        self.show()
        self.raise_()

    def _choose(self) -> None:
        self.sheet.choose(self.points.currentIndex(), self.unusual_first.isChecked())

    def _open(self, index: QModelIndex) -> None:
        self.sheet.open_face(index.row())
        self.close()

    def _show_count(self) -> None:
        count = f"{counted(self.sheet.count, 'face')} with this point. Click one to open it."
        self.status.setText(self.sheet.problem.capitalize() if self.sheet.problem else count)

    def _close_if_renumbered(self) -> None:
        if self._scheme != self._session.document.scheme:
            self.close()


class _Rows(QAbstractListModel):
    def __init__(self, sheet: ContactSheet) -> None:
        super().__init__(sheet)
        self._sheet = sheet
        sheet.rows_changed.connect(self._reset)

    def rowCount(self, parent: Index | None = None) -> int:
        return self._sheet.count

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        title = self._sheet.face(index.row()).title
        if role == Role.ToolTipRole:
            return plain_tip(title)
        return title if role == Role.DisplayRole else None

    def _reset(self) -> None:
        self.beginResetModel()
        self.endResetModel()


class _TilePainter(QStyledItemDelegate):
    def __init__(self, sheet: ContactSheet) -> None:
        super().__init__(sheet)
        self._sheet = sheet

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(SIDE + 2 * GAP, SIDE + 2 * GAP + option.fontMetrics.height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, metrics = theme.current(), option.fontMetrics
        square = QRect(option.rect.x() + GAP, option.rect.y() + GAP, SIDE, SIDE)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            painter.fillRect(option.rect, QColor(colours.selection))
        painter.fillRect(square, QColor(colours.backdrop))
        painter.setPen(QColor(colours.muted))
        title = metrics.elidedText(index.data(), Qt.TextElideMode.ElideMiddle, SIDE)
        painter.drawText(
            option.rect, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, title
        )
        if (tile := self._sheet.tile(index.row())) is not None:
            painter.drawImage(square, to_qimage(tile))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            centre = QRectF(square).center()
            marks.draw_dots(painter, np.array([[centre.x(), centre.y()]]), marks.PEAK, 3)
        painter.restore()
