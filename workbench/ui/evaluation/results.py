"""Every measure and plot of an evaluation, and the way to save them as a report."""

from pathlib import Path

import numpy as np
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QDialog,
    QHeaderView,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
)

from workbench.controller.evaluating import Evaluating
from workbench.evaluation import plots, wording
from workbench.evaluation.palette import series_colour
from workbench.evaluation.report import REPORT_FILES
from workbench.evaluation.summary import Section, Summary
from workbench.ui import theme
from workbench.ui.file_dialogs import ask_folder
from workbench.ui.widgets import column, confirm, label, picker, row
from workbench.ui.window import Window


class ResultsDialog(QDialog):
    def __init__(self, window: Window, evaluating: Evaluating) -> None:
        super().__init__(window)
        self.setWindowTitle("Evaluation")
        self.resize(980, 640)
        self._evaluating = evaluating
        self.headline, self.status = label(role="heading"), label(role="muted", wrap=True)
        self.shown = picker("Whose points and stages to plot", self._show)
        self.table = QTableWidget()
        self.table.setShowGrid(False)
        self.table.setAlternatingRowColors(True)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.figure = Figure(layout="constrained", dpi=88)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(FigureCanvasQTAgg(self.figure), "Plots")  # type: ignore[no-untyped-call]
        self.tabs.addTab(self.table, "Measures")
        self._save, close = QPushButton("Save report…"), QPushButton("Close", default=True)
        buttons = row(self._save, close)
        buttons.insertWidget(0, self.status, stretch=1)
        self.setLayout(column(row(self.headline, None, self.shown), self.tabs, buttons, margin=12))
        self._save.clicked.connect(self._save_report)
        close.clicked.connect(self.close)
        evaluating.saved.connect(self._tell_saved)
        evaluating.state_changed.connect(self._follow_saving)

    def present(self, index: int) -> None:
        """`index` is among the study's `views`."""
        study = self._evaluating.study
        assert study
        self.headline.setText(wording.headline(study.evaluation))
        self.status.setText(wording.READING_GUIDE)
        self.shown.clear()
        self.shown.addItems([wording.view_title(*view) for view in study.views])
        self.shown.setCurrentIndex(index)
        self._show(index)
        self.show()
        self.raise_()

    def _show(self, index: int) -> None:
        assert self._evaluating.study
        section, summary = self._evaluating.study.views[index]
        self._fill_table(section)
        self._draw_plots(section, summary)

    def _fill_table(self, section: Section) -> None:
        measures, table = section.summaries[0].measures, self.table
        methods = [summary.run.trial.method for summary in section.summaries]
        table.setRowCount(len(measures))
        table.setColumnCount(2 + len(methods))
        table.setHorizontalHeaderLabels(["Measure", "Unit", *methods])
        for line, measure in enumerate(measures):
            cells = [measure.name, measure.unit]
            for summary in section.summaries:
                estimate = summary.measures[measure]
                value = wording.value_text(measure, estimate)
                interval = wording.interval_text(measure, estimate)
                cells.append(f"{value}  ({interval})" if interval else value)
            for place, text in enumerate(cells):
                table.setItem(line, place, item := QTableWidgetItem(f"{text}  "))
                if place == 1:
                    item.setForeground(QColor(theme.current().muted))

    def _draw_plots(self, section: Section, summary: Summary) -> None:
        colours, figure = theme.current(), self.figure
        figure.clear()
        figure.set_facecolor(colours.base)
        grid = figure.add_gridspec(2, 2, width_ratios=(5, 4), hspace=0.06, wspace=0.05)
        plots.draw_section_curves(figure.add_subplot(grid[0, 0]), section)
        if not np.isnan(summary.errors).all():
            colour = series_colour(section.summaries.index(summary))
            plots.draw_stage_errors(figure.add_subplot(grid[1, 0]), summary.stage_errors, colour)
            plots.draw_point_errors(figure.add_subplot(grid[:, 1]), summary)
        plots.finish(figure, colours.text)
        figure.canvas.draw_idle()

    def _save_report(self) -> None:
        folder = ask_folder(self, "A folder for the report")
        if folder is None:
            return
        taken = ", ".join(name for name in REPORT_FILES if (folder / name).exists())
        if not taken or confirm(self, f"This folder holds {taken} already.", "Replace"):
            self.status.setText("Writing the report…")
            self._evaluating.save_report(folder)

    def _tell_saved(self, page: Path) -> None:
        self.status.setText(f"Saved {page} and its tables.")

    def _follow_saving(self) -> None:
        self._save.setEnabled(not self._evaluating.running)
        if self._evaluating.problem:
            self.status.setText(self._evaluating.problem)
