"""The rows of the photo list. Only those in sight are ever read or drawn."""

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRect,
    QRectF,
    Qt,
)
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from workbench.controller.session import Session
from workbench.core.labels import Status
from workbench.io.project.relink import Problem
from workbench.ui import theme
from workbench.ui.drawing.photo import to_qimage
from workbench.ui.widgets import plain_tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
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


def describe(session: Session, image: int) -> tuple[str, str, str]:
    """A row's second line, with its icon and the name of its colour."""
    entry = session.document.entries[image]
    if session.monitor.problem(image):
        return PROBLEM_WORDS[session.monitor.lost.get(image)], "alert", "bad"
    if entry.searched and not entry.statuses:
        return "No face", "help-circle-outline", "warning"
    icon, colour = STATUS_LOOKS[entry.status]
    parts = [entry.status.value.capitalize()]
    if len(entry.statuses) > 1:
        parts.append(f"{len(entry.statuses)} faces")
    if entry.confidence is not None and entry.status is not Status.APPROVED:
        parts.append(f"{entry.confidence:.0%}")
        colour = "warning" if entry.confidence < DOUBTFUL else colour
    return " · ".join(parts), icon, colour


class PhotoRows(QAbstractListModel):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.ids: list[int] = []

    def reload(self) -> None:
        self.beginResetModel()
        self.ids = self._session.listing.ids
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.ids)

    def image_at(self, index: Index) -> int | None:
        image = self.ids[index.row()] if index.isValid() else None
        return image if image in self._session.document.entries else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> str | None:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if (image := self.image_at(index)) is None:
            return None
        path = self._session.document.entries[image].path
        if role == Role.DisplayRole:
            return path.name
        return plain_tip(f"{path}\n{self._session.monitor.problem(image) or ''}".strip())


class PhotoDelegate(QStyledItemDelegate):
    def __init__(self, session: Session, rows: PhotoRows) -> None:
        super().__init__(rows)
        self._session, self._rows = session, rows

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (image := self._rows.image_at(index)) is None:
            return
        colours, rect = theme.current(), option.rect
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(colours.selection))
        self._paint_thumbnail(
            painter, QRect(rect.x() + 8, rect.y() + PADDING, THUMBNAIL, THUMBNAIL), image
        )
        text = rect.adjusted(THUMBNAIL + 16, 0, -6, 0)
        upper = QRect(text.x(), text.center().y() - 19, text.width(), 19)
        lower = upper.translated(0, 20)
        line, icon, colour = describe(self._session, image)
        theme.icon(icon, getattr(colours, colour)).paint(
            painter, QRect(lower.x(), lower.y() + 2, 14, 14)
        )
        for words, room, ink, elide in (
            (index.data(), upper, colours.text, Qt.TextElideMode.ElideMiddle),
            (
                line,
                lower.adjusted(18, 0, 0, 0),
                getattr(colours, colour),
                Qt.TextElideMode.ElideRight,
            ),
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
