"""The Test panel: a Procrustes ANOVA, the groups' mean shapes, and shape against size."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QTabWidget

from workbench.analysis import ShapeAnalysis
from workbench.analysis.anova.variables import testable_columns
from workbench.analysis.anova.wording import ANOVA_METHOD, ANOVA_TITLES, anova_cells
from workbench.analysis.colouring import COLOURS, MOST_SERIES, Series, series_of
from workbench.analysis.groups import Allometry, groups_of
from workbench.controller.findings.shapes import LiveShapes
from workbench.controller.findings.testing import LiveTest
from workbench.controller.project.document import Changed
from workbench.ui.findings.grids import MAGNIFICATION_TITLES, Grids
from workbench.ui.findings.question_form import QuestionForm
from workbench.ui.findings.reports import export_for_r, save_report
from workbench.ui.findings.scatter import Scatter
from workbench.ui.panels.panel import Panel
from workbench.ui.widgets import Picker, Report, button, column, holding, row
from workbench.ui.window import Window

ROWS_SEEN, REMARK_LINES = 7, 3
Align = Qt.AlignmentFlag


class AnovaPanel(Panel):
    def __init__(self, window: Window, shapes: LiveShapes) -> None:
        super().__init__(shapes.population.changed, shapes.changed)
        self._window, self._shapes = window, shapes
        self.test, self.form = LiveTest(), QuestionForm()
        self._analysis: ShapeAnalysis | None = None  # that is shown
        window.session.workers.append(self.test.worker)
        self.table = QTableWidget(0, len(ANOVA_TITLES))
        self.table.setShowGrid(False)
        self.table.setHorizontalHeaderLabels(ANOVA_TITLES)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.horizontalHeader().setDefaultAlignment(Align.AlignRight | Align.AlignVCenter)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setDefaultSectionSize(84)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.table.verticalHeader().hide()
        self.table.model().setHeaderData(
            0,
            Qt.Orientation.Horizontal,
            Align.AlignLeft | Align.AlignVCenter,
            Qt.ItemDataRole.TextAlignmentRole,
        )
        self.remarks = Report()
        self.remarks.setFixedHeight(REMARK_LINES * self.fontMetrics().lineSpacing() + 14)
        self.means, self.scatter, self.ends = Grids(), Scatter(same_scale=False), Grids()
        against_size = row(self.scatter.widget, self.ends)
        against_size.setStretch(0, 3)
        against_size.setStretch(1, 1)
        self.plots = QTabWidget(documentMode=True)
        self.plots.addTab(self.means, "Group means")
        self.plots.addTab(holding(against_size), "Shape against size")
        self.times = Picker(
            "How much the grids exaggerate", lambda _: self._plot(), MAGNIFICATION_TITLES
        )
        self._exports = (
            button("Save plot…", self._save_plot),
            button("Report…", self._save_report),
            button("Export for R…", self._export_for_r),
        )
        parts = (self.form, self.table, self.remarks, self.plots)
        self.setLayout(
            column(*parts, row(self.times, None, *self._exports), margin=8, grow=self.plots)
        )
        self.form.asked.connect(self.refresh)
        self.test.changed.connect(self._show)
        self.scatter.clicked.connect(self._open)
        window.session.document.when(Changed.PROJECT, self.form.clear)
        window.closing.connect(lambda: self.test.ask(None, ""))

    def refresh(self) -> None:
        self._shapes.analyse()
        if (analysis := self._shapes.analysis) is not self._analysis:
            self._analysis = analysis
            self.form.offer(testable_columns(analysis) if analysis else [])
        self.test.ask(analysis, self.form.formula)
        self._show()

    def _show(self) -> None:
        anova, table = self.test.anova, self.table
        table.setRowCount(len(anova.rows) if anova else 0)
        for line, cells in enumerate(map(anova_cells, anova.rows) if anova else ()):
            for place, text in enumerate(cells):
                table.setItem(line, place, item := QTableWidgetItem(text))
                item.setTextAlignment(
                    Align.AlignVCenter | (Align.AlignRight if place else Align.AlignLeft)
                )
        rows = min(table.rowCount(), ROWS_SEEN) * table.verticalHeader().defaultSectionSize()
        table.setFixedHeight(table.horizontalHeader().sizeHint().height() + rows + 4)
        self.remarks.setPlainText("\n".join(self._sentences()))
        for each in self._exports:
            each.setEnabled(bool(self._analysis) and not self.test.running)
        self._plot()

    def _sentences(self) -> list[str]:
        if (problem := self._shapes.problem or self.test.problem) or not self._analysis:
            return [problem[:1].upper() + problem[1:]]
        if anova := self.test.anova:
            method = ANOVA_METHOD.format(anova.permutations)
            return [*anova.remarks, *self._analysis.remarks, method]
        hint = "Choose what to test. Columns come from a specimen sheet: see the Sheet tab."
        return ["Testing…" if self.test.running else hint]

    @property
    def _columns(self) -> list[str]:
        return self.test.anova.grouping(MOST_SERIES) if self.test.anova else []

    def _plot(self) -> None:
        if (analysis := self._analysis) is None:
            self.means.show_none("")
            self._plot_size(None, [])
            return
        series = series_of(groups_of(analysis, self._columns))
        means = [
            (f"{each.name} (n = {len(each.rows):,})", each.group.mean, each.colour)
            for each in series
            if each.group
        ]
        if means:
            self.means.show_shapes(analysis, means, self.times.value)
        else:
            self.means.show_none("Test a column of groups to see each group's mean shape.")
        self._plot_size(analysis, series)

    def _plot_size(self, analysis: ShapeAnalysis | None, series: list[Series]) -> None:
        if not (analysis and (allometry := Allometry.of(analysis))):
            self.scatter.show(np.empty((0, 2)), ["", ""], [], False)
            self.ends.show_none("All have the same size." if analysis else "")
            return
        places = np.column_stack([allometry.log_sizes, allometry.scores])
        titles = [analysis.size_title, "Shape (regression score)"]
        self.scatter.show(places, titles, series, True, [allometry.line(s.rows) for s in series])
        ends = allometry.ends(analysis.mean).items()
        self.ends.show_shapes(analysis, [(*each, COLOURS[0]) for each in ends], self.times.value)

    def _open(self, row: int) -> None:
        if self._analysis:
            self._shapes.population.go_to(self._analysis.specimens.places[row])

    def _save_plot(self) -> None:
        (self.means if self.means.isVisible() else self.scatter).save.trigger()

    def _save_report(self) -> None:
        assert self._analysis
        save_report(self._window, self._analysis, self.test.anova, self._columns, self.times.value)

    def _export_for_r(self) -> None:
        assert self._analysis
        export_for_r(self._window, self._analysis, self.test.anova)
