"""Starts an evaluation, and shows its key figures and worst faces beside the photo."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QPushButton, QWidget

from workbench.controller.evaluating import Evaluating
from workbench.evaluation import wording
from workbench.evaluation.summary import Section, Summary
from workbench.ui.evaluation.gallery import Gallery
from workbench.ui.panels.inquiry_bar import InquiryBar
from workbench.ui.widgets import busy_cursor, column, label, picker, reporting, row
from workbench.ui.window import Window

if TYPE_CHECKING:
    from workbench.ui.evaluation.results import ResultsDialog

ALL_METHODS = "all methods"
INTRODUCTION = "Measures the model against the faces that have approved or imported labels."


class EvaluationPanel(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self.evaluating = evaluating = Evaluating(window.session)
        self.methods = picker("The method to measure", lambda _: None)
        self.anchors = picker("Take the anchors from the labels, or find them", lambda _: None)
        self.bar = InquiryBar(evaluating, "Evaluate", self._start)
        self.headline = label(INTRODUCTION, "muted", wrap=True)
        self.shown = picker("Whose figures and worst faces to show", self._show_summary)
        self.figures = QFormLayout(labelAlignment=Qt.AlignmentFlag.AlignLeft, verticalSpacing=2)
        self.gallery = Gallery()
        self.results: ResultsDialog | None = None
        self._views: list[tuple[Section, Summary]] = []
        more = QPushButton("Measures and plots…")
        self._answer = QWidget()
        self._answer.setLayout(
            column(self.shown, self.figures, more, label("The worst faces", "heading"))
        )
        top = column(
            row(self.methods, self.anchors), self.bar, self.headline, self._answer, margin=8
        )
        self.setLayout(layout := column(top, spacing=0))
        layout.addWidget(self.gallery, stretch=1)

        more.clicked.connect(self._open_results)
        self.gallery.itemSelectionChanged.connect(self._open_selected)
        self.gallery.clicked.connect(self._open_selected)
        evaluating.answered.connect(self._show_study)
        window.session.models.changed.connect(self._list_choices)
        window.closing.connect(evaluating.cancel)
        self._list_choices()
        self._show_study()

    def _list_choices(self) -> None:
        models = self._window.session.models
        model, method, anchors = (
            models.model,
            self.methods.currentText(),
            self.anchors.currentText(),
        )
        self.methods.clear()
        self.methods.addItems([*model.methods, ALL_METHODS] if model else [])
        self.methods.setCurrentText(method if method == ALL_METHODS else models.method)
        self.anchors.clear()
        self.anchors.addItem("true anchors")
        if model and model.scheme.face:
            self.anchors.addItem("automatic")
        self.anchors.setCurrentText(anchors)

    def _start(self) -> None:
        model, method = self._window.session.models.model, self.methods.currentText()
        methods = model.methods if model and method == ALL_METHODS else [method]
        self.evaluating.start(methods, automatic=self.anchors.currentIndex() == 1)

    def _show_study(self) -> None:
        study = self.evaluating.study
        self.gallery.clear()
        self._views = study.views if study else []
        self.shown.clear()
        self.shown.addItems([wording.view_title(*view) for view in self._views])
        self.shown.setVisible(len(self._views) > 1)
        self._answer.setVisible(study is not None)
        if self.results:
            self.results.close()
        if study:
            lines = [f"{wording.headline(study.evaluation)}.", *wording.remarks(study.evaluation)]
            self.headline.setText(" ".join(lines))
            self._show_summary(0)
        else:
            self.headline.setText(INTRODUCTION)

    def _show_summary(self, index: int) -> None:
        study, (_, summary) = self.evaluating.study, self._views[index]
        assert study
        while self.figures.rowCount():
            self.figures.removeRow(0)
        for measure, estimate in summary.measures.items():
            if measure.key:
                sign = "%" if measure.unit else ""
                value = label(wording.value_text(measure, estimate) + sign, "heading")
                value.setAlignment(Qt.AlignmentFlag.AlignRight)
                value.setToolTip(measure.unit)
                self.figures.addRow(measure.name, value)
        self.gallery.show_exhibits(study.galleries[summary], summary.run.truth.scheme)

    def _open_selected(self) -> None:
        for index in self.gallery.selectedIndexes():
            self._open_face(index.row())

    def _open_face(self, place: int) -> None:
        window, (_, summary) = self._window, self._views[self.shown.currentIndex()]
        with reporting(self):
            if self.evaluating.open_face(summary.run, self.gallery.exhibits[place].row):
                window.view.show_truth(window.session.cursor.point)
                window.show_dock("Inspector")
            else:
                window.say("That photo is no longer in the project.")

    def _open_results(self) -> None:
        with busy_cursor():
            from workbench.ui.evaluation.results import ResultsDialog

            self.results = self.results or ResultsDialog(self._window, self.evaluating)
            self.results.present(self.shown.currentIndex())
