"""The scheme editor's lists of points and of contours, in which they are named."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTreeWidget, QTreeWidgetItem

from workbench.controller.teach.draft import SchemeDraft
from workbench.controller.teach.scheme_editing import SchemeEditing

Trigger = QAbstractItemView.EditTrigger


class NameList(QTreeWidget):
    """Rows of text, of which the first column can be typed in."""

    def __init__(self, editing: SchemeEditing, *headings: str) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self._editing = editing
        self.setHeaderLabels(headings)
        self.setStyleSheet("QTreeView::item { height: 20px; }")
        self.setAccessibleName(headings[0])
        self.header().setStretchLastSection(True)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        self.setColumnWidth(0, 120)
        self.setEditTriggers(Trigger.DoubleClicked | Trigger.EditKeyPressed | Trigger.AnyKeyPressed)
        self.itemChanged.connect(self._take_name)
        editing.changed.connect(self._show)
        self._show()

    def rows(self, draft: SchemeDraft) -> Sequence[Sequence[str]]:
        raise NotImplementedError

    def rename(self, row: int, name: str) -> None:
        raise NotImplementedError

    def edit(  # type: ignore[override]
        self, index: QModelIndex, trigger: Trigger = Trigger.AllEditTriggers, event: object = None
    ) -> bool:
        return super().edit(index.siblingAtColumn(0), trigger, event)  # type: ignore[call-overload, no-any-return]

    def _take_name(self, item: QTreeWidgetItem) -> None:
        self.rename(self.indexOfTopLevelItem(item), item.text(0))
        self._show()  # also when the name was refused

    def _show(self) -> None:
        """In place, as one of the rows may be in the middle of being typed in."""
        rows = self.rows(self._editing.draft)
        with QSignalBlocker(self):
            while self.topLevelItemCount() > len(rows):
                self.takeTopLevelItem(len(rows))
            for number, texts in enumerate(rows):
                item = self.topLevelItem(number) or QTreeWidgetItem(self)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                for place, text in enumerate(texts):
                    item.setText(place, text)


class DraftPointList(NameList):
    def __init__(self, editing: SchemeEditing) -> None:
        super().__init__(editing, "Point", "Role", "Twin")
        self.setColumnWidth(1, 100)
        self.setColumnWidth(2, 60)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.itemSelectionChanged.connect(lambda: editing.select(self._selected_rows()))
        editing.selection_changed.connect(self._follow_selection)

    def rows(self, draft: SchemeDraft) -> list[tuple[str, str, str]]:
        outline, rows = draft.outline, []
        left, right = outline.anchors
        roles = {"left anchor": left, "right anchor": right, "outer": set(outline.outer)}
        roles["sliding"] = set(draft.sliding)
        for index, (name, point) in enumerate(zip(outline.names, draft.points, strict=True)):
            role = ", ".join(role for role, members in roles.items() if index in members)
            twin = "" if point.twin is None else outline.names[point.twin]
            rows.append((name, role, "itself" if point.twin == index else twin))
        return rows

    def rename(self, row: int, name: str) -> None:
        self._editing.change(lambda draft: draft.renamed(row, name))

    def begin_name(self, letter: QKeyEvent) -> None:
        if len(self._editing.selection) == 1:
            self.edit(self.currentIndex(), Trigger.AnyKeyPressed, letter)

    def _selected_rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def _follow_selection(self) -> None:
        selection = self._editing.selection
        if selection != self._selected_rows():
            with QSignalBlocker(self):
                self.clearSelection()
                if selection:
                    self.setCurrentIndex(self.model().index(selection[0], 0))


class ContourList(NameList):
    def __init__(self, editing: SchemeEditing) -> None:
        super().__init__(editing, "Contour", "Through")

    def rows(self, draft: SchemeDraft) -> list[tuple[str, str]]:
        names, contours = draft.outline.names, draft.outline.contours
        return [(name, ", ".join(names[i] for i in line)) for name, line in contours.items()]

    def rename(self, row: int, name: str) -> None:
        old = list(self._editing.draft.outline.contours)[row]
        self._editing.change(lambda draft: draft.with_contour_renamed(old, name))

    def remove_selected(self) -> None:
        for item in self.selectedItems():
            self._editing.start_from(self._editing.draft.without_contour(item.text(0)))
