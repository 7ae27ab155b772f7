"""The Shapes panel: the specimens on two components, a shape among them, and the oddest."""

from collections import Counter
from html import escape

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QListWidget

from workbench.analysis import ShapeAnalysis
from workbench.controller.findings.population import Population
from workbench.controller.findings.shapes import LiveShapes
from workbench.core.arrays import Floats, Ints
from workbench.evaluation.gallery import series_colour
from workbench.evaluation.truth import FaceRef
from workbench.ui import theme
from workbench.ui.dialogs import ask_folder
from workbench.ui.exporting import export
from workbench.ui.findings.scatter import Scatter
from workbench.ui.findings.shape_view import ShapeView
from workbench.ui.panels.panel import Panel
from workbench.ui.widgets import Picker, button, check_box, column, label, plain_tip, row
from workbench.ui.window import Window

MOST_COMPONENTS, MOST_COLOURS, LISTED = 30, 7, 30
SLIDES = {None: "No sliding", "bending": "Slide: bending", "procrustes": "Slide: Procrustes"}
GAPS = {"estimate": "Estimate gaps", "omit": "Omit gaps"}
HINT = "Drag in the plot"


class ShapesPanel(Panel):
    def __init__(self, window: Window, population: Population) -> None:
        super().__init__(population.changed)
        self._window, self._population = window, population
        self.shapes = shapes = LiveShapes(population)
        window.session.workers += shapes.workers
        self._hovered: int | None = None
        self._probe: Floats = np.zeros(2)
        self._rows: dict[FaceRef, int] = {}
        self._listed: list[int] = []
        self.across = Picker[int]("The component from left to right", self._plot_anew)
        self.up = Picker[int]("The component from bottom to top", self._plot_anew)
        self.colour = Picker[str]("What the colours tell", lambda _: self._plot())
        self.slide = Picker(
            "Semilandmarks slide to the least of this", lambda v: shapes.choose(slide=v), SLIDES
        )
        self.missing = Picker(
            "Estimate missing points, or omit their specimens",
            lambda v: shapes.choose(missing=v),
            GAPS,
        )
        for picker in (self.across, self.up, self.colour, self.slide, self.missing):
            picker.shrink_to(5)
        self.checked = check_box(
            "Checked only",
            lambda: shapes.choose(checked_only=self.checked.isChecked()),
            "Leave out fits that nobody has approved",
        )
        self.scatter, self.view, self.list = Scatter(), ShapeView(), QListWidget()
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.remarks = label(role="muted", wrap=True)
        self._report = button("Report…", self._save_report)
        below = row(
            self.view,
            column(label("Farthest from the mean", "heading"), self.list, spacing=2),
            grow=self.view,
        )
        below.setStretch(1, 1)
        layout = column(
            row(self.across, self.up, self.colour),
            self.scatter.widget,
            self.legend,
            below,
            row(self.slide, self.missing, self.checked),
            row(self.remarks, self._report, grow=self.remarks),
            margin=8,
        )
        layout.setStretchFactor(self.scatter.widget, 4)
        layout.setStretchFactor(below, 3)
        self.setLayout(layout)
        shapes.changed.connect(self._show_analysis)
        shapes.pictured.connect(self._show_view)
        self.scatter.hovered.connect(self._hover)
        self.scatter.clicked.connect(self._open)
        self.scatter.probed.connect(self._move_probe)
        self.list.clicked.connect(lambda index: self._open(self._listed[index.row()]))
        self.list.activated.connect(lambda index: self._open(self._listed[index.row()]))
        window.session.cursor.face_changed.connect(self._mark)

    def refresh(self) -> None:
        self.shapes.analyse()

    def _show_analysis(self) -> None:
        analysis, self._hovered = self.shapes.analysis, None
        self._report.setEnabled(analysis is not None)
        self.list.clear()
        if analysis is None:
            self.remarks.setText(self.shapes.problem[:1].upper() + self.shapes.problem[1:])
            self.scatter.show(np.empty((0, 2)), ["", ""], [], False)
            self.view.show_photo(None)
            self._rows = {}
            return
        places, distances, is_first = analysis.specimens.places, analysis.distances, not self._rows
        self._rows = {place: row for row, place in enumerate(places)}
        components = {
            n: f"PC {n + 1}" for n in range(min(len(analysis.variances), MOST_COMPONENTS))
        }
        for usual, picker in enumerate((self.across, self.up)):
            picker.offer(
                components, min(picker.value if picker.count() else usual, len(components) - 1)
            )
        columns = {"": "One colour"} | {
            name: f"By {name}" for name in analysis.specimens.column_names
        }
        self.colour.offer_again(columns, "")
        self._listed = list(
            dict.fromkeys([*np.flatnonzero(analysis.mirrored)[:LISTED], *analysis.farthest(LISTED)])
        )
        self.list.addItems(
            [
                f"{analysis.specimens.titles[r]}  "
                f"{'mirror image?' if analysis.mirrored[r] else f'{distances[r]:.3f}'}"
                for r in self._listed
            ]
        )
        census, *others = analysis.remarks
        self.remarks.setText(
            " ".join([census, *(each.partition(":")[0].rstrip(".") + "." for each in others)])
        )
        self.remarks.setToolTip(plain_tip("\n".join(analysis.remarks)))
        self._plot(is_first)

    def _plot_anew(self, _: int) -> None:
        self._probe = np.zeros(2)
        self._plot(True)

    def _plot(self, refit: bool = False) -> None:
        if analysis := self.shapes.analysis:
            axes = [self.across.value, self.up.value]
            titles = [f"PC {each + 1} ({analysis.percents[each]:.1f}%)" for each in axes]
            self.scatter.show(analysis.scores[:, axes], titles, self._groups(analysis), refit)
            self._mark()
            self._show_view()

    def _groups(self, analysis: ShapeAnalysis) -> list[tuple[Ints, str]]:
        """The commonest values have a colour each, and the rest share grey."""
        name = self.colour.value
        values = np.array(
            analysis.specimens.column(name) if name else [""] * len(analysis.specimens)
        )
        named = sorted(value for value, _ in Counter(values.tolist()).most_common(MOST_COLOURS))
        groups = {
            value or "none": (values == value, series_colour(n)) for n, value in enumerate(named)
        }
        if (rest := ~np.isin(values, named)).any():
            groups = {"all others": (rest, theme.current().faint), **groups}
        keys = (
            f'<span style="color:{colour}">●</span>&nbsp;{escape(text[:30])}'
            for text, (_, colour) in groups.items()
        )
        self.legend.setText(" &nbsp;".join(keys))
        self.legend.setVisible(bool(name))
        return [(np.flatnonzero(rows), colour) for rows, colour in groups.values()]

    def _mark(self) -> None:
        session, rows = self._window.session, [self._hovered]
        if session.cursor.image is not None:
            rows.append(
                self._rows.get(
                    FaceRef(
                        session.document.path_of(session.cursor.image), session.cursor.face_index
                    )
                )
            )
        self.scatter.mark([row for row in rows if row is not None], self._probe)

    def _show_view(self) -> None:
        if (analysis := self.shapes.analysis) is None:
            return
        if (row := self._hovered) is None:
            axes = [self.across.value, self.up.value]
            places = (
                f"PC {each + 1} {at:+.3f}" for each, at in zip(axes, self._probe, strict=True) if at
            )
            shape = analysis.shape_at(axes, self._probe)
            self.view.show_shape(
                analysis, shape, self.shapes.average, ", ".join(places) or f"The mean. {HINT}"
            )
        elif (pixels := self.shapes.portrait(row)) is not None:
            self.view.show_photo(pixels, analysis.specimens.titles[row])
        else:
            self.view.show_shape(
                analysis, analysis.aligned[row], None, analysis.specimens.titles[row]
            )

    def _hover(self, row: int | None) -> None:
        if row != self._hovered:
            self._hovered = row
            self._mark()
            self._show_view()

    def _move_probe(self, scores: Floats) -> None:
        self._probe, self._hovered = scores, None
        self._mark()
        self._show_view()

    def _open(self, row: int) -> None:
        if analysis := self.shapes.analysis:
            self._population.go_to(analysis.specimens.places[row])
            self._window.canvas.setFocus()

    def _save_report(self) -> None:
        from workbench.analysis.reports.shapes import ShapeReport

        analysis = self.shapes.analysis
        if analysis and (folder := ask_folder(self, "A folder for the report and its tables")):
            page = export(
                self._window, folder, "Writing…", lambda _: ShapeReport(analysis).write(folder)
            )
            self._window.say(f"Wrote {page}")
