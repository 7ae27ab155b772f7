"""One point across all faces, each turned upright with that point at its centre."""

import numpy as np
from PySide6.QtCore import QModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QComboBox, QListView, QStyle, QStyleOptionViewItem

from workbench.controller.images.contact_sheet import ContactSheet
from workbench.controller.project.document import Changed
from workbench.ui import theme
from workbench.ui.dialogs import Dialog
from workbench.ui.drawing import marks
from workbench.ui.drawing.photo import to_qimage
from workbench.ui.drawing.rows import Rows
from workbench.ui.widgets import check_box, column, label, row
from workbench.ui.window import Window

SIDE, GAP = 104, 4


class ContactSheetDialog(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Contact sheet", (8 * (SIDE + 2 * GAP) + 44, 620), kept=True)
        self._session = session = window.session
        self.sheet = sheet = ContactSheet(session)
        self.points = QComboBox(maxVisibleItems=20, minimumContentsLength=8)
        self.unusual_first = check_box("Most unusual first", checked=True)
        self.status = label(role="muted")
        self.grid = QListView(uniformItemSizes=True, flow=QListView.Flow.LeftToRight)
        self.grid.setWrapping(True)
        self.grid.setResizeMode(QListView.ResizeMode.Adjust)
        self._tiles = TileRows(self.grid, sheet)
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
        session.document.when(Changed.SETUP, self._close_if_scheme_changed)
        window.closing.connect(self.close)
        window.closing.connect(sheet.worker.close)
        self._scheme = session.document.scheme

    def present(self) -> None:
        self._scheme = self._session.document.scheme
        self.sheet.read()
        self.points.clear()
        self.points.addItems(self._scheme.names)
        self.points.setCurrentIndex(self._session.cursor.point or 0)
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
        count = f"{self.sheet.count:,} with this point. Click one to open it."
        self.status.setText(self.sheet.problem.capitalize() if self.sheet.problem else count)

    def _close_if_scheme_changed(self) -> None:
        if self._scheme != self._session.document.scheme:
            self.close()


class TileRows(Rows[int]):
    highlighted = QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver

    def __init__(self, view: QListView, sheet: ContactSheet) -> None:
        super().__init__(view)
        self._sheet = sheet
        sheet.rows_changed.connect(lambda: self.show_items(range(sheet.count)))

    def texts(self, row: int) -> tuple[str, str]:
        title = self._sheet.face(row).title
        return title, title

    def size(self, metrics: QFontMetrics) -> QSize:
        return QSize(SIDE + 2 * GAP, SIDE + 2 * GAP + metrics.height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, row: int) -> None:
        colours, metrics = theme.current(), option.fontMetrics
        square = QRect(option.rect.x() + GAP, option.rect.y() + GAP, SIDE, SIDE)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.fillRect(square, QColor(colours.backdrop))
        painter.setPen(QColor(colours.muted))
        title = metrics.elidedText(self._sheet.face(row).title, Qt.TextElideMode.ElideMiddle, SIDE)
        painter.drawText(
            option.rect, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, title
        )
        if (tile := self._sheet.tile(row)) is not None:
            painter.drawImage(square, to_qimage(tile))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            centre = QRectF(square).center()
            marks.draw_dots(painter, np.array([[centre.x(), centre.y()]]), marks.PEAK, 3)
