"""Choosing the model and the method, and reading a model's terms."""

from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QWidget

from workbench.controller.project.schemes import SchemeMismatchError
from workbench.core.model import Model
from workbench.io.text import counted
from workbench.ui.dialogs import Dialog, ask_file, busy_cursor
from workbench.ui.names import Command
from workbench.ui.widgets import Picker, column, label
from workbench.ui.window import Window

ERROR_UNIT = "of the anchor distance, cross-validated"
METHOD_TIPS = {
    "combined": "Regression, Hough voting, AAM and ASM, each trusted as far as it has earned",
    "hough": "Local Hough voting, coarse to fine",
    "two-step": "An AAM for the inner points, then an ASM for the outer",
    "clm": "Baseline: the response maps without voting",
    "asm": "Baseline: profiles across the contours",
    "aam": "Baseline: one AAM for all points",
    "progressive-aam": "Baseline: an inner AAM, then one for all points",
}


def install(window: Window) -> None:
    commands, models = window.commands, window.session.models
    pickers = Pickers(window)
    commands.add(
        "choose",
        "&Open a model…",
        pickers.ask_for_model,
        name=Command.OPEN_MODEL,
        icon="cube-outline",
    )
    commands.add_to_toolbar("model", label(" Model ", "muted"))
    commands.add_to_toolbar("model", pickers.model)
    commands.add(
        "choose",
        "&Terms and credits…",
        lambda: ModelDialog(window, models.model, models.name).open() if models.model else None,
        icon="information-outline",
        tip="What this model learned from, and what it may be used for",
        toolbar="model",
        enabled=lambda: models.model,
    )
    commands.add_to_toolbar("model", label("  Method ", "muted"))
    commands.add_to_toolbar("model", pickers.method)


class Pickers(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._models = window, window.session.models
        self.model = Picker[str | None](
            "The trained model that places the points", self._pick_model
        )
        self.method = Picker[str]("How the model is fitted", self._models.set_method)
        for box, name, length in ((self.model, "model", 9), (self.method, "method", 11)):
            box.setObjectName(name)
            box.shrink_to(length)
            box.setPlaceholderText("none")
        self._models.changed.connect(self._show)
        self._show()

    def ask_for_model(self) -> None:
        if path := ask_file(self._window, "Open a model", "Models (*.npz)"):
            self._use(path)

    def _pick_model(self, name: str | None) -> None:
        self._show()  # It shows the new model only once that is in use.
        if name is None:
            self.ask_for_model()
        elif name != self._models.current:
            self._use(name)

    def _use(self, model: str | Path) -> None:
        try:
            with busy_cursor():
                self._models.use(model)
        except SchemeMismatchError as error:
            if self._window.opening.may_branch(error, self._window):
                self._window.session.projects.branch(model=model)

    def _show(self) -> None:
        models = self._models
        self.model.offer({**{name: Path(name).stem for name in models.choices}, None: "Open…"})
        self.model.choose(models.current if models.model else "")
        methods = models.methods
        self.method.offer({method: method for method in methods}, models.method)
        for row, method in enumerate(methods):
            self.method.setItemData(row, METHOD_TIPS[method], Qt.ItemDataRole.ToolTipRole)
        self.method.setEnabled(models.model is not None)


class ModelDialog(Dialog):
    def __init__(self, parent: QWidget, model: Model, title: str) -> None:
        super().__init__(parent, "Terms and credits")
        info, error = model.info, model.info.cross_validated_error
        facts = {
            "Model": f"{title}: {model.scheme.size} points, {info.preset} preset",
            "Trained on": counted(info.face_count, model.scheme.noun),
            "Builds on": info.base,
            "Error": "" if error is None else f"{error:.2f}% {ERROR_UNIT}",
            "Terms of use": info.terms or "None stated",
            "Credits": info.credits,
        }
        form = QFormLayout(horizontalSpacing=16, verticalSpacing=10)
        for name, text in facts.items():
            if text:
                value = label(text, wrap=True)
                value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
                value.setMinimumWidth(420)
                form.addRow(label(name, "muted"), value)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, buttons, margin=18, spacing=14))
