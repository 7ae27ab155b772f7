"""Starts an evaluation, and shows its key figures and worst faces beside the photo."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QWidget

from workbench.controller.background.evaluation import Evaluating
from workbench.evaluation import wording
from workbench.evaluation.runner import Run
from workbench.evaluation.summary import Section, Summary
from workbench.ui.dialogs import reporting
from workbench.ui.evaluation.gallery import Gallery
from workbench.ui.evaluation.results import ResultsDialog
from workbench.ui.names import Dock, Workspace
from workbench.ui.panels.analysis_bar import AnalysisBar
from workbench.ui.widgets import Picker, button, column, holding, label, row
from workbench.ui.window import Window

INTRODUCTION = "Measures the model against the approved and imported labels."


def install(window: Window) -> None:
    panel = EvaluationPanel(window)
    window.add_dock(Dock.EVALUATION, panel)
    window.commands.add(
        "evaluate",
        "&Evaluate",
        panel.start,
        icon="chart-bell-curve-cumulative",
        tip="Measure the model against the approved and imported $faces",
        enabled=lambda: window.session.models.model,
    )


class EvaluationPanel(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self.evaluating = evaluating = Evaluating(window.session)
        self.methods = Picker[str | None]("The method to measure")
        self.anchors = Picker[bool]("Take the anchors from the labels, or find them")
        self.bar = AnalysisBar(evaluating, "Evaluate", self.start)
        self.headline = label(INTRODUCTION, "muted", wrap=True)
        self.shown = Picker("Whose figures and worst fits to show", self._show_summary)
        self.figures = QFormLayout(labelAlignment=Qt.AlignmentFlag.AlignLeft, verticalSpacing=2)
        self.gallery = Gallery()
        self.results: ResultsDialog | None = None
        more = button("Measures and plots…", self._open_results)
        worst = label("The worst fits", "heading")
        self._answer = holding(column(self.shown, self.figures, more, worst))
        choices = row(self.methods, self.anchors)
        top = column(choices, self.bar, self.headline, self._answer, margin=8)
        self.setLayout(column(top, self.gallery, spacing=0, grow=self.gallery))

        self.gallery.itemSelectionChanged.connect(self._open_selected)
        self.gallery.clicked.connect(self._open_selected)
        evaluating.answered.connect(self._show_result)
        window.session.models.changed.connect(self._list_choices)
        window.closing.connect(evaluating.cancel)
        self._list_choices()
        self._show_result()

    def _list_choices(self) -> None:
        models = self._window.session.models
        wants_all = self.methods.count() > 0 and self.methods.value is None
        automatic = self.anchors.count() > 1 and self.anchors.value
        methods: dict[str | None, str] = {}
        anchors = {False: "true anchors"}
        if models.model:
            methods = {**{name: name for name in models.methods}, None: "all methods"}
            if models.can_find:
                anchors[True] = "automatic"
        self.methods.offer(methods, None if wants_all else models.method)
        self.anchors.offer(anchors, automatic and True in anchors)

    def start(self) -> None:
        self._window.show_dock(Dock.EVALUATION)
        models = self._window.session.models
        chosen = [name for name in models.methods if self.methods.value in (name, None)]
        self.evaluating.start(chosen, automatic=self.anchors.value)

    def _show_result(self) -> None:
        result = self.evaluating.result
        self.gallery.clear()
        views = result.views if result else ()
        self.shown.offer({view: wording.view_title(*view) for view in views})
        self.shown.setVisible(self.shown.count() > 1)
        self._answer.setVisible(result is not None)
        if self.results:
            self.results.close()
        if result:
            lines = [f"{wording.headline(result.evaluation)}.", *wording.remarks(result.evaluation)]
            self.headline.setText(" ".join(lines))
            self._show_summary(self.shown.value)
        else:
            self.headline.setText(INTRODUCTION)

    def _show_summary(self, view: tuple[Section, Summary]) -> None:
        result, (_, summary) = self.evaluating.result, view
        assert result
        while self.figures.rowCount():
            self.figures.removeRow(0)
        for measure, statistic in summary.measures.items():
            if measure.key:
                sign = "%" if measure.unit else ""
                value = label(wording.value_text(measure, statistic) + sign, "heading")
                value.setAlignment(Qt.AlignmentFlag.AlignRight)
                value.setToolTip(measure.unit)
                self.figures.addRow(measure.name, value)
        self.gallery.show_entries(result.galleries[summary], summary.run.truth.scheme)

    def _open_selected(self) -> None:
        for index in self.gallery.selectedIndexes():
            self._open_face(self.shown.value[1].run, self.gallery.entries[index.row()].row)

    def _open_face(self, run: Run, row: int) -> None:
        window = self._window
        with reporting(self):
            if self.evaluating.open_face(run, row):
                window.workspaces.enter(Workspace.EXPLAIN)
            else:
                window.say("That photo is no longer in the project.")

    def _open_results(self) -> None:
        self.results = self.results or ResultsDialog(self._window, self.evaluating, self._open_face)
        self.results.present(self.shown.value)
