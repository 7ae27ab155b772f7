"""Starts training, and shows what came of it."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QPushButton, QWidget

from workbench.controller.teach.lesson import Lesson
from workbench.controller.teach.teacher import Result, Teacher
from workbench.core.model_info import ModelInfo
from workbench.io.models import bundled_models
from workbench.io.text import counted
from workbench.ui.file_dialogs import ask_file
from workbench.ui.panels.inquiry_bar import InquiryBar
from workbench.ui.widgets import busy_cursor, column, label, menu_text, picker, reporting, row
from workbench.ui.window import Window

NO_BASE, OTHER_BASE = "nothing", "Open…"
FLATTERING_SHARE = 0.2
ERROR_TIP = (
    "The mean error on faces held out of training, as a percentage of the anchor distance.\n"
    "Before: the earlier model on the faces that were new to it, and its own\n"
    "cross-validated error for those that it had learned from."
)


class TrainingPanel(QWidget):
    def __init__(self, window: Window, teacher: Teacher) -> None:
        super().__init__()
        self._window, self._teacher = window, teacher
        self.base = picker("A model of faces, whose points guide the new ones", self._pick_base)
        self.base.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._base_row = QWidget()
        self._base_row.setLayout(line := row(label("Build on"), self.base))
        line.setStretchFactor(self.base, 1)
        self.terms = label(role="muted", wrap=True)
        self.bar = InquiryBar(teacher, "Train on the approved faces", teacher.start)
        self.headline, self.remark = label(role="heading", wrap=True), label("", "muted", wrap=True)
        self.before, self.after = label(), label(role="heading")
        self._back = QPushButton()
        self._back.clicked.connect(window.commands["Back to the previous model"].trigger)
        errors = QGridLayout()
        errors.setHorizontalSpacing(14)
        errors.setVerticalSpacing(2)
        errors.addWidget(label("Cross-validated error"), 1, 0)
        for place, (title, value) in enumerate((("before", self.before), ("after", self.after)), 1):
            errors.addWidget(label(title, "muted"), 0, place)
            errors.addWidget(value, 1, place)
        errors.setColumnStretch(0, 1)
        self._outcome = QWidget(toolTip=ERROR_TIP)
        self._outcome.setLayout(column(self.headline, errors, self.remark))
        parts = (self._base_row, self.bar, self._outcome, self._back, self.terms, None)
        self.setLayout(column(*parts, margin=10, spacing=8))
        for button in self.findChildren(QPushButton):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # Enter goes on approving
        for signal in (teacher.state_changed, teacher.answered, window.session.models.changed):
            signal.connect(self._show)
        self._show()

    def _pick_base(self, place: int) -> None:
        with reporting(self):
            if self.base.itemText(place) != OTHER_BASE:
                self._teacher.build_on(self.base.itemData(place))
            elif path := ask_file(self, "Build on a model", "Models (*.npz)"):
                with busy_cursor():
                    self._teacher.build_on(str(path))
        self._show()

    def _show(self) -> None:
        teacher, base = self._teacher, self._teacher.base
        self.base.clear()
        for choice in dict.fromkeys((*bundled_models(), base, None)):
            self.base.addItem(Path(choice).stem if choice else NO_BASE, choice)
        self.base.setCurrentIndex(self.base.findData(base) if base else self.base.count() - 1)
        self.base.addItem(OTHER_BASE)
        self.base.setEnabled(not teacher.running)
        self._base_row.setVisible(self._window.session.document.scheme.face)
        self.terms.setText(_inherited_terms(teacher.base_info))
        self._back.setVisible(teacher.previous is not None and not teacher.running)
        self._back.setText(menu_text(f"Go back to {Path(teacher.previous or '').stem}"))
        self._outcome.setVisible(teacher.result is not None and not teacher.running)
        if teacher.result:
            self._show_result(teacher.result)

    def _show_result(self, result: Result) -> None:
        info, before = result.lesson.model.info, result.lesson.error_before
        after, faces = info.cross_validated_error, counted(info.face_count, "face")
        self.headline.setText(f"{Path(result.path).stem} learned from {faces}")
        for shown, error in ((self.before, before), (self.after, after)):
            shown.setText("–" if error is None else f"{error:.2f}%")
        self.remark.setText(" ".join(_remarks(result.lesson)))


def _remarks(lesson: Lesson) -> Iterator[str]:
    before, after = lesson.error_before, lesson.model.info.cross_validated_error
    if after is None:
        yield "It takes two faces to tell the error."
    else:
        yield "Percent of the anchor distance."
        if lesson.unmoved >= FLATTERING_SHARE:
            yield (
                f"{lesson.unmoved:.0%} of the points were approved where a model put them, which"
                " flatters both errors, and the earlier one most."
            )
        elif before is not None and after > before:
            yield "The model before did better on these faces."
    if lesson.dropped_base:
        yield "The base model saw no faces here, and was left out."


def _inherited_terms(base: ModelInfo | None) -> str:
    if base is None:
        return "A model that builds on nothing inherits no terms of use."
    return f"A model built on {base.name} inherits its terms of use: {base.terms or 'none stated'}"
