"""The Sheet panel: the project's own columns, edited as in a spreadsheet."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTableView

from workbench.controller.findings.population import Population
from workbench.controller.findings.sheet import SheetRow, set_column, sheet_rows, store_cells
from workbench.evaluation.truth import FaceRef
from workbench.io.folders import natural_key
from workbench.io.sheets.partners import Target
from workbench.io.text import counted
from workbench.ui.dialogs import reporting
from workbench.ui.findings.columns import ColumnDialog, ask_for_sheet
from workbench.ui.panels.panel import Panel
from workbench.ui.widgets import button, column, label, row
from workbench.ui.window import Window

Index = QModelIndex | QPersistentModelIndex
Role, Key = Qt.ItemDataRole, Qt.Key
ROOT, SEVERAL, NAME_WIDTH = QModelIndex(), "(several)", 200
EMPTY = "Join a table with a column of photo names or IDs, or select rows and set a column."
FILLED = "Select cells and type to set them all. Delete clears them, and a title sorts."


class SheetModel(QAbstractTableModel):
    def __init__(self, typed: Callable[[QModelIndex, str], None]) -> None:
        super().__init__()
        self.rows: list[SheetRow] = []
        self.names: list[str] = []
        self._typed = typed

    def show(self, rows: list[SheetRow]) -> None:
        """While the rows and columns are the same, they keep their order and their selection."""
        names = sorted({name for each in rows for name in each.cells})
        by_target = {each.targets[0]: each for each in rows}
        is_same = by_target.keys() == {each.targets[0] for each in self.rows}
        rows = [by_target[each.targets[0]] for each in self.rows] if is_same else rows
        if is_same and names == self.names:
            self.rows = rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(names)))
        else:
            self.beginResetModel()
            self.rows, self.names = rows, names
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 1 + len(self.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return ["Specimen", *self.names][section] if is_title else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.EditRole):
            return self._text(self.rows[index.row()], index.column())
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual | Qt.ItemFlag.ItemIsEditable if index.column() else usual

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != SEVERAL:
            self._typed(self.index(index.row(), index.column()), value)
        return True

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column <= len(self.names):
            self.beginResetModel()
            is_reversed = order == Qt.SortOrder.DescendingOrder
            self.rows.sort(key=lambda e: natural_key(self._text(e, column)), reverse=is_reversed)
            self.endResetModel()

    def _text(self, row: SheetRow, column: int) -> str:
        text = row.cells.get(self.names[column - 1], "") if column else row.title
        return SEVERAL if text is None else text


class SheetView(QTableView):
    def __init__(self, clear: Callable[[], None]) -> None:
        super().__init__(wordWrap=False)
        self.setAlternatingRowColors(True)
        self._clear = clear
        self.setAccessibleName("The specimen sheet")
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)

    def event(self, event: QEvent) -> bool:
        """Here letters, arrows and Delete are the table's, and no commands on the face."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            is_command = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            event.setAccepted(not is_command or event.key() == Key.Key_A)
            return event.isAccepted()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Key.Key_Delete, Key.Key_Backspace):
            self._clear()
        else:
            super().keyPressEvent(event)


class SheetPanel(Panel):
    def __init__(self, window: Window, population: Population) -> None:
        super().__init__(population.changed)
        self._window, self._population = window, population
        self.model, self.view = SheetModel(self._type), SheetView(self._clear)
        self.view.setModel(self.model)
        self.view.setColumnWidth(0, NAME_WIDTH)
        self.hint = label(EMPTY, "muted", wrap=True)
        self._set = button("Set a column…", self._ask_column)
        self._set.setEnabled(False)
        buttons = row(button("Join a sheet…", lambda: ask_for_sheet(window)), self._set, None)
        self.setLayout(column(buttons, self.view, self.hint, margin=8, grow=self.view))
        selection = self.view.selectionModel()
        selection.currentRowChanged.connect(self._open)
        for signal in (selection.selectionChanged, self.model.modelReset):
            signal.connect(lambda: self._set.setEnabled(selection.hasSelection()))

    def refresh(self) -> None:
        self.model.show(sheet_rows(self._population.labels()))
        self.hint.setText(FILLED if self.model.names else EMPTY)

    def _selected(self, column: int | None = None) -> list[int]:
        """The rows that have a selected cell, in this column or in any."""
        spans = self.view.selectionModel().selection().toList()
        spans = [each for each in spans if column is None or each.left() <= column <= each.right()]
        return sorted({row for each in spans for row in range(each.top(), each.bottom() + 1)})

    def _targets(self, rows: list[int]) -> list[Target]:
        return [target for row in rows for target in self.model.rows[row].targets]

    def _type(self, index: QModelIndex, value: str) -> None:
        rows, name = self._selected(index.column()), self.model.names[index.column() - 1]
        targets = self._targets(rows if index.row() in rows else [index.row()])
        with reporting(self._window):
            set_column(self._window.session.document, targets, name, value)

    def _clear(self) -> None:
        cells = defaultdict[Target, dict[str, str]](dict)
        for place, name in enumerate(self.model.names, 1):
            for target in self._targets(self._selected(place)):
                cells[target][name] = ""
        store_cells(self._window.session.document, "Clear cells", cells)

    def _ask_column(self) -> None:
        rows = self._selected()
        ColumnDialog(self._window, self._targets(rows), counted(len(rows), "selected row")).open()

    def _open(self, index: QModelIndex) -> None:
        if index.isValid():
            path, number = self.model.rows[index.row()].targets[0]
            self._population.go_to(FaceRef(path, number or 0))
