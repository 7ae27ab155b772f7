"""The Shapes panel: the specimens on two components, a shape among them, and the oddest."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget

from workbench.analysis import ShapeAnalysis
from workbench.analysis.colouring import series_of
from workbench.analysis.groups import groups_of
from workbench.controller.findings.shapes import LiveShapes
from workbench.core.arrays import Floats
from workbench.evaluation.truth import FaceRef
from workbench.ui.findings.grids import MAGNIFICATION_TITLES
from workbench.ui.findings.reports import export_for_r, save_report
from workbench.ui.findings.scatter import Scatter
from workbench.ui.findings.shape_view import ShapeView
from workbench.ui.panels.panel import Panel
from workbench.ui.widgets import Picker, button, check_box, column, label, plain_tip, row
from workbench.ui.window import Window

MOST_COMPONENTS, LISTED = 30, 30
SLIDES = {None: "No sliding", "bending": "Slide: bending", "procrustes": "Slide: Procrustes"}
GAPS = {"estimate": "Estimate gaps", "omit": "Omit gaps"}
HINT = "Drag in the plot"


class ShapesPanel(Panel):
    def __init__(self, window: Window, shapes: LiveShapes) -> None:
        super().__init__(shapes.population.changed, shapes.changed)
        self._window, self.shapes = window, shapes
        self._shown: object = None  # the analysis, or why there is none
        self._plain = 1.0  # the magnification that suits these axes
        self._hovered: int | None = None
        self._probe: Floats = np.zeros(2)
        self._rows: dict[FaceRef, int] = {}
        self._listed: list[int] = []
        self.across = Picker[int]("The component from left to right", self._plot_anew)
        self.up = Picker[int]("The component from bottom to top", self._plot_anew)
        self.colour = Picker[str]("What the colours tell", lambda _: self._plot())
        self.second = Picker[str]("A second column, to split those groups", lambda _: self._plot())
        self.slide = Picker(
            "Semilandmarks slide to the least of this", lambda v: shapes.choose(slide=v), SLIDES
        )
        self.missing = Picker(
            "Estimate missing points, or omit their specimens",
            lambda v: shapes.choose(missing=v),
            GAPS,
        )
        for picker in (self.across, self.up, self.colour, self.second, self.slide, self.missing):
            picker.shrink_to(5)
        self.checked = check_box(
            "Checked only",
            lambda: shapes.choose(checked_only=self.checked.isChecked()),
            "Leave out fits that nobody has approved",
        )
        self.scatter, self.view, self.list = Scatter(), ShapeView(), QListWidget()
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.times = Picker(
            "How much the grid exaggerates", lambda _: self._show_view(), MAGNIFICATION_TITLES
        )
        self.remarks = label(role="muted", wrap=True)
        self._exports = (
            button("Save plot…", self.scatter.save.trigger),
            button("Report…", self._save_report),
            button("Export for R…", self._export_for_r),
        )
        below = row(
            self.view,
            column(label("Farthest from the mean", "heading"), self.list, spacing=2),
            grow=self.view,
        )
        below.setStretch(1, 1)
        layout = column(
            row(self.across, self.up, self.colour, self.second),
            self.scatter.widget,
            below,
            row(self.slide, self.missing, self.checked),
            self.remarks,
            row(self.times, None, *self._exports),
            margin=8,
        )
        layout.setStretchFactor(self.scatter.widget, 4)
        layout.setStretchFactor(below, 3)
        self.setLayout(layout)
        shapes.pictured.connect(self._show_view)
        self.scatter.hovered.connect(self._hover)
        self.scatter.clicked.connect(self._open)
        self.scatter.probed.connect(self._move_probe)
        self.list.clicked.connect(lambda index: self._open(self._listed[index.row()]))
        self.list.activated.connect(lambda index: self._open(self._listed[index.row()]))
        window.session.cursor.face_changed.connect(self._mark)

    def refresh(self) -> None:
        self.shapes.analyse()
        if (latest := self.shapes.analysis or self.shapes.problem) != self._shown:
            self._shown = latest
            self._show_analysis()

    @property
    def _analysis(self) -> ShapeAnalysis | None:
        return self._shown if isinstance(self._shown, ShapeAnalysis) else None

    def _show_analysis(self) -> None:
        analysis, self._hovered = self.shapes.analysis, None
        for each in self._exports:
            each.setEnabled(analysis is not None)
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
        names = analysis.specimens.column_names
        self.colour.offer_again({"": "One colour"} | {name: f"By {name}" for name in names}, "")
        self.second.offer_again({"": "Not split"} | {name: f"And by {name}" for name in names}, "")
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
        if analysis := self._analysis:
            axes = [self.across.value, self.up.value]
            titles = [f"PC {each + 1} ({analysis.percents[each]:.1f}%)" for each in axes]
            series = series_of(groups_of(analysis, self._columns))
            self.scatter.show(analysis.scores[:, axes], titles, series, refit)
            ends = [analysis.shape_at([n], [2 * analysis.variances[n] ** 0.5]) for n in axes]
            self._plain = analysis.plain_magnification(np.array(ends))
            self._mark()
            self._show_view()

    @property
    def _columns(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.colour.value, self.second.value))))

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
        if (analysis := self._analysis) is None:
            return
        times = self.times.value or self._plain
        how = f", magnified {times:g}×" * (times != 1)
        if (row := self._hovered) is None:
            axes = [self.across.value, self.up.value]
            places = (
                f"PC {each + 1} {at:+.3f}" for each, at in zip(axes, self._probe, strict=True) if at
            )
            shape = analysis.magnified(analysis.shape_at(axes, self._probe), times)
            caption = ", ".join(places) + how if self._probe.any() else f"The mean. {HINT}"
            self.view.show_shape(analysis, shape, self.shapes.average, caption)
        elif (pixels := self.shapes.portrait(analysis.specimens, row)) is not None:
            self.view.show_photo(pixels, analysis.specimens.titles[row])
        else:
            shape = analysis.magnified(analysis.aligned[row], times)
            self.view.show_shape(analysis, shape, None, analysis.specimens.titles[row] + how)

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
        if analysis := self._analysis:
            self.shapes.population.go_to(analysis.specimens.places[row])
            self._window.canvas.setFocus()

    def _save_report(self) -> None:
        if analysis := self._analysis:
            save_report(self._window, analysis, None, self._columns, self.times.value)

    def _export_for_r(self) -> None:
        if analysis := self._analysis:
            export_for_r(self._window, analysis, None)
