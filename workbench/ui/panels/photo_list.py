"""The list of photos, with its filter, its order and the progress."""

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyleOptionViewItem, QTableView, QWidget

from workbench.controller.images.listing import Sorting
from workbench.controller.images.turns import Facing
from workbench.controller.project.document import Changed
from workbench.controller.session import Session
from workbench.core.head.pose import ANGLES
from workbench.core.labels import Status
from workbench.io.heads import head_of
from workbench.io.project.relink import Problem
from workbench.io.text import counted
from workbench.ui import theme
from workbench.ui.commands import only_within
from workbench.ui.drawing.photo import to_qimage
from workbench.ui.drawing.rows import Rows
from workbench.ui.findings.column_filter import ColumnFilter
from workbench.ui.names import Command, Dock
from workbench.ui.widgets import Picker, Readout, column, row, thin_bar
from workbench.ui.window import Window

Elide, Select = Qt.TextElideMode, QItemSelectionModel.SelectionFlag
THUMBNAIL, PADDING = 46, 5
ROW_HEIGHT = THUMBNAIL + 2 * PADDING
DOUBTFUL = 0.5
# Each with its icon and the name of its colour in the theme.
STATUS_LOOKS = {
    Status.UNFITTED: ("circle-outline", "muted"),
    Status.FITTED: ("circle-half-full", "muted"),
    Status.EDITED: ("pencil", "text"),
    Status.APPROVED: ("check-circle", "good"),
}
PROBLEM_WORDS = {Problem.MISSING: "Missing", Problem.CHANGED: "Changed", None: "Damaged"}
FILTERS: dict[frozenset[Status] | Facing, str] = {
    frozenset(Status): "All",
    frozenset(Status) - {Status.APPROVED}: "To approve",
    **{frozenset({status}): status.value.capitalize() for status in Status},
}
ORDERS = {Sorting.ADDED: "As added", Sorting.CONFIDENCE: "Least sure"}
POSE_FILTERS = {Facing.FRONTAL: "Frontal", Facing.TURNED: "Turned", Facing.PROFILE: "In profile"}
POSE_ORDERS = {
    Sorting.AWAY: "Most turned",
    Sorting.YAW: "By yaw",
    Sorting.PITCH: "By pitch",
    Sorting.ROLL: "By roll",
}


def install(window: Window) -> None:
    panel = PhotoList(window)
    window.add_dock(Dock.PHOTOS, panel)
    only_within(window.commands[Command.APPROVE], panel.table)


class PhotoList(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._session = session = window.session
        self._commands = window.commands
        self._is_following = False
        listing = session.listing
        self.filter = Picker[frozenset[Status] | Facing]("Which photos to show", listing.set_filter)
        self.order = Picker[Sorting]("Order of the photos", listing.set_order)
        self.table = _table()
        self.rows = PhotoRows(self.table, session)
        self.table.selectionModel().currentChanged.connect(self._open_row)
        self.table.selectionModel().selectionChanged.connect(self._note_selection)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.table.addAction(window.commands[Command.REMOVE_PHOTO])
        self.summary, self.progress = Readout(), thin_bar()
        top = row(self.filter, self.order)
        top.setContentsMargins(8, 0, 8, 6)
        self.by_column = ColumnFilter(session)
        counts = row(self.summary, self.by_column, grow=self.summary)
        bottom = column(counts, self.progress, margin=8, spacing=4)
        self.setLayout(column(top, self.table, bottom, spacing=0))
        listing.rows_changed.connect(self._show_rows)
        session.document.when(Changed.SETUP, self._offer_choices)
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
        if self._is_following or not index.isValid():
            return
        image, cursor = self.rows.items[index.row()], self._session.cursor
        if image in self._session.document.entries and image != cursor.row:
            cursor.go_to(image)

    def _note_selection(self) -> None:
        rows = sorted(index.row() for index in self.table.selectionModel().selectedIndexes())
        self._select([self.rows.items[row] for row in rows])

    def _select(self, images: list[int]) -> None:
        """The commands that would act on several say so."""
        self._session.listing.select(images)
        is_several = len(images) > 1
        which = f"the {len(images):,} selected photos" if is_several else "this photo"
        self._commands[Command.REMOVE_PHOTO].setText(f"Remove {which} from the project")
        self._commands[Command.APPROVE].setIconText("Approve" + f" {len(images):,}" * is_several)
        self._commands.refresh()

    def _follow_cursor(self) -> None:
        row = self._session.listing.row_of(self._session.cursor.image)
        if row != self.table.currentIndex().row():  # or a click with Ctrl would lose the selection
            index = QModelIndex() if row is None else self.rows.index(row)
            self._is_following = True
            self.table.selectionModel().setCurrentIndex(index, Select.ClearAndSelect)
            self._is_following = False

    def _show_rows(self) -> None:
        listing = self._session.listing
        self.rows.show_items(listing.ids)
        self._select([])
        self._follow_cursor()
        self._offer_choices()

    def _offer_choices(self) -> None:
        listing, has_pose = self._session.listing, head_of(self._session.document.scheme)
        filters = FILTERS | POSE_FILTERS if has_pose else FILTERS
        self.filter.offer(filters, listing.facing or listing.statuses)
        self.order.offer(ORDERS | POSE_ORDERS if has_pose else ORDERS, listing.order)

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


def _table() -> QTableView:
    """A table of one column, since a list view asks for every row when it is laid out."""
    table = QTableView(showGrid=False)
    table.setTabKeyNavigation(False)
    table.setProperty("role", "flush")
    table.setAccessibleName("Photos")
    table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
    table.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    table.horizontalHeader().hide()
    table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
    return table


def describe(session: Session, image: int) -> tuple[str, str, str]:
    """A row's second line, with its icon and the name of its colour."""
    entry = session.document.entries[image]
    if session.monitor.problem(image):
        return PROBLEM_WORDS[session.monitor.lost.get(image)], "alert", "bad"
    if entry.searched and not entry.statuses:
        return f"No {session.document.scheme.noun}", "help-circle-outline", "warning"
    icon, colour = STATUS_LOOKS[entry.status]
    parts = [entry.status.value.capitalize()]
    if entry.file.is_clip:
        return (
            f"Clip · {counted(entry.tracked, 'frame')} fitted" if entry.tracked else "Clip",
            icon,
            colour,
        )
    if len(entry.statuses) > 1:
        parts.append(counted(len(entry.statuses), session.document.scheme.noun))
    if session.listing.is_by_pose and (turn := session.listing.turns.of(image)):
        order = session.listing.order
        name = order.value if order in ANGLES else "yaw" if session.listing.facing else "away"
        angle = f"{getattr(turn, name):z.0f}°".replace("-", "−")
        parts.append(f"{angle} away" if name == "away" else f"{name} {angle}")
    elif entry.confidence is not None and entry.status is not Status.APPROVED:
        parts.append(f"{entry.confidence:.0%}")
        colour = "warning" if entry.confidence < DOUBTFUL else colour
    return " · ".join(parts), icon, colour


class PhotoRows(Rows[int]):
    """Of images, some of which may have left the project since they were listed."""

    def __init__(self, view: QTableView, session: Session) -> None:
        super().__init__(view)
        self._session = session

    def texts(self, image: int) -> tuple[str, str]:
        if (entry := self._session.document.entries.get(image)) is None:
            return "", ""
        problem = self._session.monitor.problem(image)
        return entry.path.name, f"{entry.path}\n{problem or ''}".strip()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, image: int) -> None:
        if (entry := self._session.document.entries.get(image)) is None:
            return
        colours, rect = theme.current(), option.rect
        square = QRect(rect.x() + 8, rect.y() + PADDING, THUMBNAIL, THUMBNAIL)
        self._paint_thumbnail(painter, square, image)
        text = rect.adjusted(THUMBNAIL + 16, 0, -6, 0)
        upper = QRect(text.x(), text.center().y() - 19, text.width(), 19)
        lower = upper.translated(0, 20)
        line, icon, colour = describe(self._session, image)
        tint = getattr(colours, colour)
        theme.icon(icon, tint).paint(painter, QRect(lower.x(), lower.y() + 2, 14, 14))
        for words, room, ink, elide in (
            (entry.path.name, upper, colours.text, Elide.ElideMiddle),
            (line, lower.adjusted(18, 0, 0, 0), tint, Elide.ElideRight),
        ):
            painter.setPen(QColor(ink))
            shown = option.fontMetrics.elidedText(words, elide, room.width())
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, shown)

    def _paint_thumbnail(self, painter: QPainter, square: QRect, image: int) -> None:
        if (pixels := self._session.thumbnails.get(image)) is None:
            painter.fillRect(square, QColor(theme.current().hover))
            return
        height, width = pixels.shape[:2]
        side = min(height, width)
        middle = QRectF((width - side) / 2, (height - side) / 2, side, side)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(QRectF(square), to_qimage(pixels), middle)
