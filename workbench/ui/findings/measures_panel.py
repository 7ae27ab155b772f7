"""The current face's measures. The selected ones are drawn on the photo, and follow a drag."""

import math
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QMenu,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
)

from workbench.analysis import Specimens, measure_table, measures_of
from workbench.analysis.measures import ASYMMETRY, SIZE, places_of, take, take_all, unit_of
from workbench.analysis.reports.tables import write_measures
from workbench.controller.findings.measuring import add_measure, remove_measures
from workbench.controller.project.document import Changed
from workbench.core.errors import WorkbenchError
from workbench.core.measure import PLACES, RATIO, Measure
from workbench.core.scale import PIXELS, Scale
from workbench.ui.dialogs import ask_save_path, reporting
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.exporting import export, tell_remarks
from workbench.ui.findings.measure_tool import MeasureTool, draw_measure
from workbench.ui.panels.panel import Panel
from workbench.ui.widgets import Picker, button, column, holding, label, plain_tip, row
from workbench.ui.window import Window

NOTES = {
    SIZE: "The root of the summed squared distances of the points from their centre.",
    ASYMMETRY: "The Procrustes distance to the mirror image, with twins exchanged.",
}


def export_measures(window: Window) -> None:
    if path := ask_save_path(window, "Export the measures", "Tables (*.csv)", "measures.csv"):
        if path.suffix.lower() != ".csv":
            raise WorkbenchError(f"{path}: the measures are a table, whose name ends in .csv")
        specimens = Specimens.of(window.session.document.label_set())
        export(
            window,
            path,
            "Measuring…",
            lambda _: write_measures(path, specimens, measure_table(specimens)),
        )
        window.say(f"Exported {path.name}. {specimens.census()}")
        tell_remarks(window, [*specimens.left_out, *specimens.scale_remarks()])


class MeasuresPanel(Panel):
    def __init__(self, window: Window, _: object) -> None:
        super().__init__(window.session.live.face_changed, window.session.document.changed)
        self._window, self._session = window, window.session
        self._tool: MeasureTool | None = None
        self._drawn: list[str] = []
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setProperty("role", "flush")
        self.list.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.setColumnWidth(1, 11 * self.fontMetrics().horizontalAdvance("0"))
        self.list.itemSelectionChanged.connect(self._choose_drawn)
        self.new = QPushButton("New…", autoDefault=False)
        self.new.setStyleSheet("QPushButton::menu-indicator { image: none; }")
        self.new.setMenu(menu := QMenu(self))
        for kind in (*PLACES, RATIO):
            menu.addAction(kind.capitalize(), partial(self.begin, kind))
        self._remove = button("Remove", self._remove_chosen)
        self.name = QLineEdit(placeholderText="Its name")
        self.name.returnPressed.connect(self._add)
        self.above, self.below = Picker[str]("Above the line"), Picker[str]("Below the line")
        for picker in (self.above, self.below):
            picker.shrink_to(4)
        self._terms = holding(row(self.above, label("÷"), self.below))
        self._confirm = button("Add", self._add)
        self._draft = holding(
            column(self._terms, row(self.name, self._confirm, button("Cancel", self._end)))
        )
        exporting = button("Export…", partial(export_measures, window))
        self._usual = holding(row(self.new, self._remove, None, exporting))
        self.setLayout(column(self.list, column(self._draft, self._usual, margin=8), spacing=0))
        self._draft.hide()
        window.canvas.layers.append(self._paint)
        self._session.document.when(Changed.SETUP, self._list_measures)
        self._list_measures()

    def begin(self, kind: str) -> None:
        terms = {
            n: n for n, m in measures_of(self._session.document.scheme).items() if m.kind != RATIO
        }
        self.above.offer(terms)
        self.below.offer(terms)
        self._terms.setVisible(kind == RATIO)
        self._confirm.setEnabled(kind == RATIO and bool(terms))
        self.name.clear()
        self._usual.hide()
        self._draft.show()
        if kind != RATIO:
            self._tool = MeasureTool(self._window, kind, self._follow_tool)
            self._window.canvas.use_tool(self._tool)

    def refresh(self) -> None:
        scheme, face = self._session.document.scheme, self._session.live.face
        is_there = face is not None and len(face.points) == scheme.size
        scale = self._scale
        values = (
            take_all(scheme, measures_of(scheme), face.points * scale.per_pixel)
            if face and is_there
            else {}
        )
        for name, item in self._items.items():
            item.setText(1, self._text(name, float(values.get(name, math.nan))))

    def showEvent(self, event: QShowEvent) -> None:
        self._window.canvas.update()

    def hideEvent(self, event: QHideEvent) -> None:
        self._window.canvas.update()

    @property
    def _scale(self) -> Scale:
        return self._session.cursor.scale or Scale(1, PIXELS)

    def _text(self, name: str, value: float) -> str:
        unit = unit_of(measures_of(self._session.document.scheme), name, self._scale.unit)
        number = f"{value:,.0f}" if value >= 1000 else f"{value:#.3g}".rstrip(".")
        return "–" if math.isnan(value) else f"{number} {unit}".replace(" °", "°").strip()

    def _list_measures(self) -> None:
        scheme, drawn = self._session.document.scheme, self._drawn
        notes = {name: each.note for name, each in measures_of(scheme).items()}
        notes |= {name: note for name, note in NOTES.items() if name == SIZE or scheme.mirror}
        self._items: dict[str, QTreeWidgetItem] = {}
        self.list.clear()
        for name, note in notes.items():
            item = self._items[name] = QTreeWidgetItem(self.list, [name])
            item.setSizeHint(0, QSize(0, self.fontMetrics().lineSpacing() + 6))
            item.setToolTip(0, plain_tip(note or name))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setSelected(name in drawn or (not drawn and len(self._items) == 1))
        self.refresh()

    def _choose_drawn(self) -> None:
        self._drawn = [item.text(0) for item in self.list.selectedItems()]
        self._remove.setEnabled(bool(set(self._drawn) - NOTES.keys()))
        self._window.canvas.update()

    def _paint(self, painter: QPainter, viewport: Viewport) -> None:
        measures, face = measures_of(self._session.document.scheme), self._session.live.face
        if face is None or not self.isVisible() or self._window.view.step or self._tool:
            return
        chosen = (measures[name].terms or (name,) for name in self._drawn if name in measures)
        for name in {term for terms in chosen for term in terms}:
            value = float(take(measures, name, face.points * self._scale.per_pixel))
            places = viewport.to_view(places_of(measures[name].places, face.points))
            draw_measure(painter, measures[name].kind, places, self._text(name, value))

    def _follow_tool(self) -> None:
        if self._window.canvas.tool is not self._tool:
            self._end()
        elif self._tool and self._tool.measure:
            self._confirm.setEnabled(True)
            self.name.setFocus()

    def _add(self) -> None:
        if self._confirm.isEnabled():
            drawn = self._tool and self._tool.measure
            with reporting(self):
                measure = drawn or Measure(RATIO, terms=(self.above.value, self.below.value))
                self._drawn = [" ".join(self.name.text().split())]
                add_measure(self._session.document, self.name.text(), measure)
                self._end()

    def _end(self) -> None:
        tool, self._tool = self._tool, None
        self._draft.hide()
        self._usual.show()
        if tool and self._window.canvas.tool is tool:
            self._window.canvas.use_tool(None)

    def _remove_chosen(self) -> None:
        remove_measures(self._session.document, self._drawn)
