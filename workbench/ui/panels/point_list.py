"""The current face's points with their states, to select from."""

from functools import cache

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPointF, QSignalBlocker, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from workbench.core.labels import Face, Source
from workbench.core.scheme import Scheme
from workbench.ui.commands import only_within
from workbench.ui.drawing import marks
from workbench.ui.names import Command, Dock
from workbench.ui.panels.panel import Panel
from workbench.ui.widgets import column
from workbench.ui.window import Window

NAME, CONTOUR, STATE, DOUBT = range(4)
SOURCE_WORDS = {Source.MODEL: "model", Source.IMPORT: "import", Source.PERSON: "person"}


def install(window: Window) -> None:
    panel = PointList(window)
    window.add_dock(Dock.POINTS, panel)
    only_within(window.commands[Command.APPROVE], panel.tree)


class PointList(Panel):
    def __init__(self, window: Window) -> None:
        cursor, document = window.session.cursor, window.session.document
        super().__init__(
            cursor.labels_changed,
            cursor.face_changed,
            cursor.selection_changed,
            window.session.models.changed,
        )
        self._cursor, self._document = cursor, document
        self._scheme: Scheme | None = None
        self._pose = window.session.pose
        self._face: Face | None = None
        self._items: list[QTreeWidgetItem] = []
        self.tree = tree = QTreeWidget()
        tree.setRootIsDecorated(False)
        tree.setUniformRowHeights(True)
        tree.setProperty("role", "flush")
        tree.setHeaderLabels(["Point", "Contour", "State", "± px"])
        tree.headerItem().setToolTip(DOUBT, "The error that the model expects, in pixels")
        tree.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        tree.header().setStretchLastSection(False)
        tree.header().setSectionResizeMode(CONTOUR, QHeaderView.ResizeMode.Stretch)
        for section, width in ((NAME, 68), (STATE, 108), (DOUBT, 46)):
            tree.setColumnWidth(section, width)
        tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        tree.addActions(window.canvas.menu_actions)
        tree.itemSelectionChanged.connect(lambda: cursor.select(self._selected()))
        self.setLayout(column(tree))

    def refresh(self) -> None:
        scheme, face = self._document.scheme, self._cursor.face
        with QSignalBlocker(self.tree):
            if scheme != self._scheme:
                self._list_points(scheme)
            if face is not self._face:
                self._show_states(face)
            self._show_selection()

    def _list_points(self, scheme: Scheme) -> None:
        contour_of = {i: name for name, line in scheme.contours.items() for i in line}
        self.tree.clear()
        self._scheme, self._face = scheme, None
        self._items = [
            QTreeWidgetItem(self.tree, [name, contour_of.get(index, "").replace("_", " ")])
            for index, name in enumerate(scheme.names)
        ]
        widest = max(map(self.fontMetrics().horizontalAdvance, scheme.names), default=0)
        self.tree.setColumnWidth(NAME, min(max(widest + 34, 60), 150))

    def _show_states(self, face: Face | None) -> None:
        self._face = face
        missing = face.missing if face else np.empty(0, bool)
        face = face and self._pose.with_hidden(face)
        for index, item in enumerate(self._items):
            state, icon, doubt = "", QIcon(), ""
            if face:
                source = Source(face.sources[index])
                hidden, pinned = bool(face.hidden[index]), bool(face.pinned[index])
                state, icon = _look(source, hidden, pinned, bool(missing[index]))
                if face.uncertainty is not None and not (missing[index] or pinned):
                    doubt = f"{face.uncertainty[index]:.1f}"
            item.setIcon(NAME, icon)
            item.setText(STATE, state)
            item.setText(DOUBT, doubt)

    def _show_selection(self) -> None:
        if set(self._selected()) == set(self._cursor.selection):
            return
        model, chosen = self.tree.model(), QItemSelection()
        for index in self._cursor.selection:
            chosen.select(model.index(index, 0), model.index(index, DOUBT))
        flags = QItemSelectionModel.SelectionFlag
        self.tree.selectionModel().select(chosen, flags.ClearAndSelect)
        if (point := self._cursor.point) is not None:
            self.tree.selectionModel().setCurrentIndex(model.index(point, 0), flags.NoUpdate)

    def _selected(self) -> list[int]:
        return [index.row() for index in self.tree.selectionModel().selectedRows()]


@cache
def _look(source: Source, hidden: bool, pinned: bool, missing: bool) -> tuple[str, QIcon]:
    """A state in words, and its mark as the canvas draws it."""
    pixmap, centre = QPixmap(48, 48), np.array([[8.0, 8.0]])
    pixmap.setDevicePixelRatio(3)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if missing:
            marks.draw_crosses(painter, centre, marks.MISSING, 3.5)
        else:
            marks.draw_marker(painter, QPointF(8, 8), source, hidden)
            if pinned:
                marks.draw_rings(painter, centre, marks.PIN, 6.4)
    if missing:
        return "not placed" if source is Source.MODEL else "missing", QIcon(pixmap)
    words = ("carried" if source is Source.MODEL else "pinned") if pinned else SOURCE_WORDS[source]
    return f"{words}, hidden" if hidden else words, QIcon(pixmap)
