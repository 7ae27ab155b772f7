"""Starts training, and shows what came of it."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.batch.training import TrainingResult
from workbench.controller.teach.training import AdoptedModel, TrainingController
from workbench.core.model import ModelInfo
from workbench.io.models.files import bundled_models
from workbench.io.models.trunk import NO_TRUNK
from workbench.io.text import counted
from workbench.ui.dialogs import ask_file, busy_cursor
from workbench.ui.names import Command
from workbench.ui.panels.analysis_bar import AnalysisBar
from workbench.ui.teach.trunk_source import ask_trunk_source, known_trunk_source
from workbench.ui.widgets import Picker, button, column, holding, label, menu_text, row
from workbench.ui.window import Window

FLATTERING_SHARE = 0.2
ERROR_TIP = (
    "The mean error on examples held out of training, as a percentage of the anchor distance.\n"
    "Before: the earlier model on the examples that were new to it, and its own\n"
    "cross-validated error for those that it had learned from."
)


class TrainingPanel(QWidget):
    def __init__(self, window: Window, training: TrainingController) -> None:
        super().__init__()
        self._window, self._training = window, training
        self.base = Picker[str | None](
            "A model of faces, whose points guide the new ones", self._pick_base
        )
        self.base.shrink_to(0)
        self._base_row = holding(row(label("Build on"), self.base, grow=self.base))
        self.terms = label(role="muted", wrap=True)
        self.bar = AnalysisBar(training, "Train on the approved faces", self.start)
        window.keep_worded(self.bar.set_verb, "Train on the approved $faces")
        self.headline, self.remark = label(role="heading", wrap=True), label("", "muted", wrap=True)
        self.before, self.after = label(), label(role="heading")
        self._back = button("", lambda: window.commands[Command.PREVIOUS_MODEL].trigger())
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
        for signal in (training.state_changed, training.answered, window.session.models.changed):
            signal.connect(self._show)

    def start(self) -> None:
        """With a base, a trunk at hand serves if that recognises none of the faces."""
        self._training.start(
            (known_trunk_source() or NO_TRUNK) if self._training.base else ask_trunk_source(self)
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _pick_base(self, base: str | None) -> None:
        """The empty name stands for a file that is yet to be chosen."""
        self._show()
        if base == "":
            if (path := ask_file(self, "Build on a model", "Models (*.npz)")) is None:
                return
            base = str(path)
        with busy_cursor():
            self._training.build_on(base)
        self._show()

    def _show(self) -> None:
        training, base = self._training, self._training.base
        if not self.isVisible():  # It would load the base model, for its terms.
            return
        names: dict[str | None, str] = {
            name: Path(name).stem for name in (*bundled_models(), base) if name
        }
        self.base.offer({**names, None: "nothing", "": "Open…"}, base)
        self.base.setEnabled(not training.running)
        self._base_row.setVisible(self._window.session.document.scheme.face)
        self.terms.setText(_inherited_terms(training.base_info))
        self._back.setVisible(training.previous is not None and not training.running)
        self._back.setText(menu_text(f"Go back to {Path(training.previous or '').stem}"))
        self._outcome.setVisible(training.result is not None and not training.running)
        if training.result:
            self._show_result(training.result)

    def _show_result(self, result: AdoptedModel) -> None:
        info, before = result.result.model.info, result.result.error_before
        after, faces = (
            info.cross_validated_error,
            counted(info.face_count, self._window.session.document.scheme.noun),
        )
        self.headline.setText(f"{Path(result.path).stem} learned from {faces}")
        for shown, error in ((self.before, before), (self.after, after)):
            shown.setText("–" if error is None else f"{error:.2f}%")
        self.remark.setText(
            " ".join(
                [*map(self._window.worded, _remarks(result.result)), result.result.lacks]
            ).strip()
        )


def _remarks(result: TrainingResult) -> Iterator[str]:
    before, after = result.error_before, result.model.info.cross_validated_error
    if after is None:
        yield "It takes two $faces to tell the error."
    else:
        yield "Percent of the anchor distance."
        if result.unmoved >= FLATTERING_SHARE:
            yield (
                f"{result.unmoved:.0%} of the points were approved where a model put them, which"
                " flatters both errors, and the earlier one most."
            )
        elif before is not None and after > before:
            yield "The model before did better on these $faces."
    if result.dropped_base:
        yield "The base model saw no faces here, and was left out."


def _inherited_terms(base: ModelInfo | None) -> str:
    if base is None:
        return "The model inherits no terms but those of the pretrained trunk (Apache-2.0)."
    return f"A model built on {base.name} inherits its terms of use: {base.terms or 'none stated'}"
