"""Every measure and plot of an evaluation, and the way to save them as a report."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QTabWidget

from workbench.controller.background.evaluation import Evaluating
from workbench.evaluation import wording
from workbench.evaluation.gallery import series_colour
from workbench.evaluation.runner import Run
from workbench.evaluation.summary import BY_ANCHORS, Section, Summary
from workbench.ui import theme
from workbench.ui.dialogs import Dialog, ask_folder, reporting
from workbench.ui.drawing.heat import colour_table
from workbench.ui.exporting import export
from workbench.ui.plots import label_axes, plot_widget
from workbench.ui.widgets import Picker, button, column, holding, label, row
from workbench.ui.window import Window


class ResultsDialog(Dialog):
    def __init__(
        self, window: Window, evaluating: Evaluating, open_face: Callable[[Run, int], None]
    ) -> None:
        super().__init__(window, "Evaluation", (980, 640), kept=True)
        self._window, self._evaluating, self._open_face = window, evaluating, open_face
        self.headline, self.status = label(role="heading"), label(role="muted", wrap=True)
        self.shown = Picker("Whose points and stages to plot", self._show)
        self.table = QTableWidget()
        self.table.setShowGrid(False)
        self.table.setAlternatingRowColors(True)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.curves, self.stages, self.points = plot_widget(), plot_widget(), plot_widget()
        self.curves.setToolTip("Click a dot to open its photo. The wheel zooms")
        self.points.setToolTip("Each point's mean error. Click one to select it")
        plots = holding(row(column(self.curves, self.stages), self.points))
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(plots, "Plots")
        self.tabs.addTab(self.table, "Measures")
        save = button("Save report…", self._save_report)
        buttons = row(self.status, save, button("Close", self.close), grow=self.status)
        self.setLayout(column(row(self.headline, None, self.shown), self.tabs, buttons, margin=12))

    def present(self, view: tuple[Section, Summary]) -> None:
        result = self._evaluating.result
        assert result
        self.headline.setText(wording.headline(result.evaluation))
        self.status.setText(self._window.worded(wording.READING_GUIDE))
        self.shown.offer({each: wording.view_title(*each) for each in result.views}, view)
        self._show(view)
        self.show()
        self.raise_()

    def _show(self, view: tuple[Section, Summary]) -> None:
        section, summary = view
        self._fill_table(section)
        for plot in (self.curves, self.stages, self.points):
            plot.clear()
        self._draw_curves(section)
        if not np.isnan(summary.errors).all():
            self._draw_stages(summary, series_colour(section.summaries.index(summary)))
            self._draw_points(summary)

    def _fill_table(self, section: Section) -> None:
        measures, table = section.summaries[0].measures, self.table
        methods = [summary.run.trial.method for summary in section.summaries]
        table.setRowCount(len(measures))
        table.setColumnCount(2 + len(methods))
        table.setHorizontalHeaderLabels(["Measure", "Unit", *methods])
        for line, measure in enumerate(measures):
            cells = [measure.name, measure.unit]
            for summary in section.summaries:
                statistic = summary.measures[measure]
                value = wording.value_text(measure, statistic)
                interval = wording.interval_text(measure, statistic)
                cells.append(f"{value}  ({interval})" if interval else value)
            for place, text in enumerate(cells):
                table.setItem(line, place, item := QTableWidgetItem(f"{text}  "))
                if place == 1:
                    item.setForeground(QColor(theme.current().muted))

    def _draw_curves(self, section: Section) -> None:
        """A dot for each face that was found. Those that were not keep a curve below 100%."""
        label_axes(self.curves, "% within this error", f"Error, {BY_ANCHORS}")
        self.curves.addLegend(offset=(-10, -10), labelTextColor=theme.current().text)
        for index, summary in enumerate(section.summaries):
            run, colour = summary.run, series_colour(index)
            rows = np.flatnonzero(summary.chosen & run.found)
            rows = rows[np.argsort(run.errors[rows])]
            shares = 100 * np.arange(1, len(rows) + 1) / summary.chosen.sum()
            curve = self.curves.plot(
                run.errors[rows],
                shares,
                pen=colour,
                name=run.trial.method,
                data=rows,
                symbol="o",
                symbolSize=5,
                symbolBrush=colour,
                symbolPen=None,
            )
            curve.sigPointsClicked.connect(
                lambda _, dots, __, run=run: self._open_face(run, int(dots[0].data()))
            )
        self.curves.addLine(x=section.threshold, pen=theme.current().faint)
        self.curves.setRange(xRange=(0, section.curve_limit), yRange=(0, 100))

    def _draw_stages(self, summary: Summary, colour: str) -> None:
        from pyqtgraph import BarGraphItem

        errors = summary.stage_errors
        label_axes(self.stages, "", f"Mean error after each stage, {BY_ANCHORS}")
        places, widths = range(len(errors)), list(errors.values())
        bars = BarGraphItem(x0=0, y=places, width=widths, height=0.6, brush=colour, pen=colour)
        self.stages.addItem(bars)
        titles = (f"{title}  {error:.2f}" for title, error in errors.items())
        self.stages.getAxis("left").setTicks([list(enumerate(titles))])
        self.stages.invertY()

    def _draw_points(self, summary: Summary) -> None:
        truth, errors = summary.run.truth, np.nan_to_num(summary.point_errors)
        for contour in truth.scheme.contours.values():
            self.points.plot(truth.mean_shape[list(contour)], pen=theme.current().faint)
        shares = errors / max(errors.max(), 1e-9)
        dots = self.points.plot(
            truth.mean_shape,
            pen=None,
            data=range(len(errors)),
            symbol="o",
            symbolSize=5 + 9 * shares,
            symbolBrush=colour_table("plasma")[(255 * shares).astype(int)].tolist(),
        )
        dots.sigPointsClicked.connect(
            lambda _, hit, __: self._window.session.cursor.select([hit[0].data()])
        )
        self.points.setTitle(
            f"Each point's error: {errors.min():.1f} (blue) to {errors.max():.1f} (yellow)",
            color=theme.current().muted,
        )
        self.points.showAxes(False)
        self.points.setAspectLocked()
        self.points.invertY()

    def _save_report(self) -> None:
        from workbench.evaluation.report import write_report  # matplotlib is slow to import

        result = self._evaluating.result
        if result and (folder := ask_folder(self, "A folder for the report")):
            write = partial(write_report, result.evaluation, result.sections, folder)
            with reporting(self):
                page = export(self._window, folder, "Writing the report…", lambda _: write())
                self.status.setText(f"Saved {page} and its tables.")
