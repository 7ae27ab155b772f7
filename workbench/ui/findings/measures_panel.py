"""The current face's measures. The selected ones are drawn on the photo, and follow a drag."""

import math
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QMenu,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
)

from workbench.analysis import Specimens, measure_table, measures_of
from workbench.analysis.known_distance import rescaled
from workbench.analysis.measures import (
    FRONTAL,
    columns_of,
    measure_remarks,
    places_of,
    take_all,
    unit_of,
)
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
from workbench.ui.names import Dock
from workbench.ui.panels.panel import Panel
from workbench.ui.widgets import Picker, button, column, holding, label, plain_tip, row
from workbench.ui.window import Window

NAME, SEEN, FROM_THE_FRONT, DEFINITION = range(4)
INDENT = " " * 6  # from the numbers, which stand at the right of their column
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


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
        tell_remarks(window, [*specimens.left_out, *measure_remarks(specimens)])


class MeasuresPanel(Panel):
    def __init__(self, window: Window, _: object) -> None:
        super().__init__(window.session.live.face_changed, window.session.document.changed)
        self._window, self._session = window, window.session
        self._tool: MeasureTool | None = None
        self._drawn: list[str] = []
        self._values: dict[str, float] = {}
        self._unit = PIXELS
        self.list = QTreeWidget()
        self.list.setHeaderLabels(["Measure", "As seen", "Frontal", f"{INDENT}Definition"])
        self.list.headerItem().setToolTip(FROM_THE_FRONT, "With the head's turn undone")
        self.list.setRootIsDecorated(False)
        self.list.setProperty("role", "flush")
        self.list.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.list.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.ResizeToContents)
        for section in (SEEN, FROM_THE_FRONT):
            self.list.setColumnWidth(section, 10 * self.fontMetrics().horizontalAdvance("0"))
            self.list.headerItem().setTextAlignment(section, RIGHT)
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
        self.definition = label(role="muted", wrap=True)  # in full; its column may cut it short
        self.setLayout(
            column(
                self.list, column(self.definition, self._draft, self._usual, margin=8), spacing=0
            )
        )
        self._draft.hide()
        window.canvas.layers.append(self._paint)
        window.docks[Dock.MEASURES].visibilityChanged.connect(lambda _: window.canvas.update())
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
        self._values = {}
        if face and len(face.points) == scheme.size:
            scale = Scale.of(*rescaled([face], scheme)) or self._session.cursor.scale
            self._unit, points = scale.unit if scale else PIXELS, face.points
            values = take_all(
                scheme,
                measures_of(scheme),
                points * scale.per_pixel if scale else points,
                face.hidden,
            )
            self._values = {name: float(value) for name, value in values.items()}
        for name, (item, section) in self._cells.items():
            item.setText(section, self._text(name))

    def _text(self, name: str) -> str:
        unit = unit_of(measures_of(self._session.document.scheme), name, self._unit)
        value = self._values.get(name, math.nan)
        number = f"{value:,.0f}" if value >= 1000 else f"{value:#.3g}".rstrip(".")
        number = f"{value:z.1f}" if unit == "°" else number
        return "–" if math.isnan(value) else f"{number} {unit}".replace(" °", "°").strip()

    def _list_measures(self) -> None:
        scheme, drawn = self._session.document.scheme, self._drawn
        measures = measures_of(scheme)
        notes = columns_of(scheme, measures)
        self._cells: dict[str, tuple[QTreeWidgetItem, int]] = {}
        self.list.clear()
        for name in dict.fromkeys([*measures, *notes]):
            if name not in measures and name.startswith(FRONTAL):
                self._cells[name] = self._cells[name.removeprefix(FRONTAL)][0], FROM_THE_FRONT
                continue
            self._cells[name] = (item := QTreeWidgetItem(self.list, [name])), SEEN
            item.setSizeHint(SEEN, QSize(0, self.fontMetrics().lineSpacing() + 6))
            item.setText(DEFINITION, INDENT + notes[name])
            item.setToolTip(DEFINITION, plain_tip(notes[name]))
            item.setSelected(name in drawn or (not drawn and len(self._cells) == 1))
        for item, section in self._cells.values():
            item.setTextAlignment(section, RIGHT)
        has_frontal = any(section == FROM_THE_FRONT for _, section in self._cells.values())
        self.list.setColumnHidden(FROM_THE_FRONT, not has_frontal)
        self.list.headerItem().setText(SEEN, "As seen" if has_frontal else "Value")
        self.refresh()

    def _choose_drawn(self) -> None:
        self._drawn = [item.text(NAME) for item in self.list.selectedItems()]
        last = self.list.selectedItems()[-1:]
        self.definition.setText("".join(item.text(DEFINITION).strip() for item in last))
        self._remove.setEnabled(
            bool(self._drawn & measures_of(self._session.document.scheme).keys())
        )
        self._window.canvas.update()

    def _paint(self, painter: QPainter, viewport: Viewport) -> None:
        measures, face = measures_of(self._session.document.scheme), self._session.live.face
        if face is None or self.visibleRegion().isEmpty() or self._tool:
            return
        chosen = (measures[name].terms or (name,) for name in self._drawn if name in measures)
        for name in {term for terms in chosen for term in terms}:
            places = viewport.to_view(places_of(measures[name].places, face.points))
            draw_measure(painter, measures[name].kind, places, self._text(name))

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
