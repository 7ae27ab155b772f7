"""The list of photos, with its filter, its order and the progress."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from workbench.controller.images.listing import Order
from workbench.core.labels import Status
from workbench.ui.commands import only_within
from workbench.ui.names import Command, Dock
from workbench.ui.panels.photo_rows import ROW_HEIGHT, PhotoDelegate, PhotoRows
from workbench.ui.widgets import Picker, Readout, column, row, thin_bar
from workbench.ui.window import Window

FILTERS = {
    frozenset(Status): "All",
    frozenset(Status) - {Status.APPROVED}: "To approve",
    **{frozenset({status}): status.value.capitalize() for status in Status},
}
ORDERS = {Order.ADDED: "As added", Order.CONFIDENCE: "Least sure"}


def install(window: Window) -> None:
    panel = PhotoList(window)
    window.add_dock(Dock.PHOTOS, panel, Qt.DockWidgetArea.LeftDockWidgetArea)
    only_within(window.commands[Command.APPROVE], panel.table)


class PhotoList(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._session = session = window.session
        self._is_following = False
        listing = session.listing
        self.filter = Picker("Show photos by status", listing.set_filter, FILTERS)
        self.order = Picker("Order of the photos", listing.set_order, ORDERS)
        self.rows = PhotoRows(session, self)
        self.table = _table(self.rows)
        self.table.setItemDelegate(PhotoDelegate(session, self.rows))
        self.table.selectionModel().currentChanged.connect(self._open_row)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.table.addAction(window.commands[Command.REMOVE_PHOTO])
        self.summary, self.progress = Readout(), thin_bar()
        top = row(self.filter, self.order)
        top.setContentsMargins(8, 0, 8, 6)
        bottom = column(self.summary, self.progress, margin=8, spacing=4)
        self.setLayout(column(top, self.table, bottom, spacing=0))
        listing.rows_changed.connect(self._show_rows)
        listing.counts_changed.connect(self._show_counts)
        session.cursor.image_changed.connect(self._follow_cursor)
        for signal in (
            session.monitor.problems_changed,
            session.thumbnails.ready,
            session.document.changed,
        ):
            signal.connect(self._repaint_rows)
        self._show_rows()
        self._show_counts()

    def _open_row(self, index: QModelIndex) -> None:
        image, cursor = self.rows.image_at(index), self._session.cursor
        if not self._is_following and image is not None and image != cursor.image:
            cursor.go_to(image)

    def _follow_cursor(self) -> None:
        row = self._session.listing.row_of(self._session.cursor.image)
        self._is_following = True
        self.table.setCurrentIndex(QModelIndex() if row is None else self.rows.index(row))
        self._is_following = False

    def _show_rows(self) -> None:
        listing = self._session.listing
        self.rows.reload()
        self._follow_cursor()
        self.filter.choose(listing.statuses)
        self.order.choose(listing.order)

    def _show_counts(self) -> None:
        listing = self._session.listing
        total, approved = listing.counts.total(), listing.counts[Status.APPROVED]
        shown = "" if len(listing.ids) == total else f" · {len(listing.ids):,} shown"
        self.summary.show_text(f"{approved:,} of {total:,} approved{shown}")
        self.progress.setRange(0, max(total, 1))
        self.progress.setValue(approved)
        self._repaint_rows()

    def _repaint_rows(self) -> None:
        self.table.viewport().update()


def _table(rows: PhotoRows) -> QTableView:
    """A table of one column, since a list view asks for every row when it is laid out."""
    table = QTableView(showGrid=False)
    table.setTabKeyNavigation(False)
    table.setProperty("role", "flush")
    table.setAccessibleName("Photos")
    table.setModel(rows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    table.horizontalHeader().hide()
    table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
    return table
