"""Lists that paint their own rows. Only those in sight are ever read or drawn."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from workbench.ui import theme
from workbench.ui.widgets import plain_tip

Index = QModelIndex | QPersistentModelIndex
Role, State = Qt.ItemDataRole, QStyle.StateFlag
T = TypeVar("T")


class Rows(QAbstractListModel, Generic[T]):
    """A row for each of `items`. A subclass says how one reads and looks."""

    highlighted = State.State_Selected

    def __init__(self, view: QAbstractItemView) -> None:
        super().__init__(view)
        self.items: Sequence[T] = ()
        view.setModel(self)
        view.setItemDelegate(_Delegate(self))

    def texts(self, item: T) -> tuple[str, str]:
        """The row in words, and its tooltip."""
        raise NotImplementedError

    def size(self, metrics: QFontMetrics) -> QSize:
        return QSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, item: T) -> None:
        raise NotImplementedError

    def show_items(self, items: Sequence[T]) -> None:
        self.beginResetModel()
        self.items = items
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.items)

    def data(self, index: Index, role: int = Role.DisplayRole) -> str | None:
        if not index.isValid() or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        text, tip = self.texts(self.items[index.row()])
        return text if role == Role.DisplayRole else plain_tip(tip)


class _Delegate(QStyledItemDelegate):
    def __init__(self, rows: Rows[Any]) -> None:
        super().__init__(rows)
        self._rows = rows

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._rows.size(option.fontMetrics)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        if option.state & self._rows.highlighted:
            painter.fillRect(option.rect, QColor(theme.current().selection))
        self._rows.paint(painter, option, self._rows.items[index.row()])
        painter.restore()
