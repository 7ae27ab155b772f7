"""Another file's points beside the project's, and where the two differ most."""

from functools import partial

from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QStyleOptionViewItem

from workbench.batch.label_files import read_for
from workbench.controller.findings.comparing import Comparison, Disagreement
from workbench.controller.findings.population import Population
from workbench.io.text import counted
from workbench.ui import theme
from workbench.ui.dialogs import ask_file, tell_faults, wait_for
from workbench.ui.drawing import marks
from workbench.ui.drawing.rows import Rows
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.names import Dock
from workbench.ui.panels.panel import Panel
from workbench.ui.widgets import button, column, label, row
from workbench.ui.window import Window

INTRODUCTION = "Draws another file's points beside these, without importing them."
Align = Qt.AlignmentFlag


class ComparisonPanel(Panel):
    def __init__(self, window: Window, population: Population) -> None:
        self.comparison = comparison = Comparison(window.session, population)
        super().__init__(comparison.changed, population.changed)
        self._window, self._population = window, population
        self.headline = label(INTRODUCTION, "muted", wrap=True)
        self.list = QListView(uniformItemSizes=True)
        self.list.setProperty("role", "flush")
        self.rows = DisagreementRows(self.list, window)
        self._stop = button("Stop", comparison.clear)
        top = column(
            row(button("Choose labels…", self.ask_for_labels), self._stop, None),
            self.headline,
            margin=8,
        )
        self.setLayout(column(top, self.list, spacing=0))
        self.list.selectionModel().currentChanged.connect(self._open)
        window.canvas.layers.append(self._paint)
        window.canvas.captions.further.append(self._legend)
        comparison.changed.connect(window.canvas.update)

    def ask_for_labels(self) -> None:
        window, remarks = self._window, list[str]()
        if path := ask_file(window, "Compare with labels", "Label files and projects (*)"):
            read = partial(
                read_for,
                path,
                window.session.document.scheme,
                lambda e: remarks.append(str(e)),
                remarks.append,
            )
            self.comparison.load(wait_for(window, "Reading…", read), path)
            window.show_dock(Dock.COMPARISON)
            tell_faults(window, "Not everything was read as it is.", remarks)

    def refresh(self) -> None:
        (count, found), name = self.comparison.disagreements(), self.comparison.name
        shared = counted(count, self._window.session.document.scheme.noun)
        self.headline.setText(
            f"{name} shares {shared}. The largest disagreements come first; K takes over the"
            " selected point."
            if name
            else INTRODUCTION
        )
        self._stop.setEnabled(bool(name))
        self.rows.show_items(found)

    def _open(self, index: QModelIndex) -> None:
        if index.isValid():
            chosen = self.rows.items[index.row()]
            self._population.go_to(chosen.face, [chosen.point])
            self._window.canvas.reveal_selected()

    @property
    def _is_drawn(self) -> bool:
        return not (self._window.docks[Dock.COMPARISON].isHidden() or self._window.view.step)

    def _legend(self) -> list[tuple[str, str]]:
        return (
            [(marks.RIVAL, self.comparison.name)]
            if self._is_drawn and self.comparison.theirs
            else []
        )

    def _paint(self, painter: QPainter, viewport: Viewport) -> None:
        ours, theirs = self._window.session.live.face, self.comparison.theirs
        if self._is_drawn and ours and theirs:
            points = viewport.to_view(theirs.points)
            marks.draw_segments(
                painter, viewport.to_view(ours.points), points, marks.pen(marks.RIVAL)
            )
            marks.draw_dots(painter, points, marks.RIVAL)


class DisagreementRows(Rows[Disagreement]):
    def __init__(self, view: QListView, window: Window) -> None:
        super().__init__(view)
        self._document = window.session.document

    def texts(self, item: Disagreement) -> tuple[str, str]:
        text = f"{item.face.title} · {self._document.scheme.names[item.point]}"
        return text, f"{text}\n{item.share:.0%} of the radius"

    def size(self, metrics: QFontMetrics) -> QSize:
        return QSize(120, metrics.lineSpacing() + 8)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, item: Disagreement) -> None:
        area, metrics, apart = (
            option.rect.adjusted(8, 0, -8, 0),
            option.fontMetrics,
            f"{item.pixels:.1f} px",
        )
        room = area.width() - metrics.horizontalAdvance(apart) - 8
        painter.setPen(QColor(theme.current().text))
        painter.drawText(
            area,
            Align.AlignVCenter,
            metrics.elidedText(self.texts(item)[0], Qt.TextElideMode.ElideLeft, room),
        )
        painter.setPen(QColor(theme.current().muted))
        painter.drawText(area, Align.AlignVCenter | Align.AlignRight, apart)
