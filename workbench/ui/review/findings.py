"""The ranked faces as a list: the name, the score and why."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from workbench.evaluation.mistakes.finder import Finding
from workbench.ui import theme
from workbench.ui.widgets import plain_tip

Index = QModelIndex | QPersistentModelIndex
Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag
MARGIN = 8


class FindingList(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.findings: Sequence[Finding] = ()

    def show_findings(self, findings: Sequence[Finding]) -> None:
        self.beginResetModel()
        self.findings = findings
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.findings)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        finding = self.findings[index.row()]
        text = f"{finding.face.title}\n{finding.verdict}"
        if role == Role.ToolTipRole:
            return plain_tip(f"{text}\nScore {finding.score:.1f}; from 1 up a mistake is likely")
        return text if role == Role.DisplayRole else None


class FindingPainter(QStyledItemDelegate):
    def __init__(self, findings: FindingList) -> None:
        super().__init__(findings)
        self._list = findings

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(120, 3 * option.fontMetrics.lineSpacing() + MARGIN + 4)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        finding, colours = self._list.findings[index.row()], theme.current()
        metrics, area = option.fontMetrics, option.rect.adjusted(MARGIN, 5, -MARGIN, -5)
        score = f"{finding.score:.1f}"
        room = area.width() - metrics.horizontalAdvance(score) - 2 * MARGIN
        title = metrics.elidedText(finding.face.title, Qt.TextElideMode.ElideMiddle, room)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.selection))
        painter.setPen(QColor(colours.line))
        painter.drawLine(option.rect.bottomLeft(), option.rect.bottomRight())
        painter.setPen(QColor(colours.text))
        painter.drawText(area, Align.AlignLeft, title)
        painter.setPen(QColor(colours.muted))
        below = QRect(area).adjusted(0, metrics.lineSpacing(), 0, 0)
        painter.drawText(below, Qt.TextFlag.TextWordWrap, finding.verdict)
        if finding.likely:
            font = QFont(option.font)
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(QColor(colours.bad))
        painter.drawText(area, Align.AlignRight, score)
        painter.restore()
