"""The commands and panels for teaching. The editor and the panels load when first asked for."""

from functools import partial
from typing import TYPE_CHECKING

from workbench.controller.teach.guide import Guide
from workbench.controller.teach.teacher import Teacher
from workbench.core.errors import WorkbenchError
from workbench.io.models import save_model
from workbench.ui.file_dialogs import ask_save_path
from workbench.ui.panels.deferred import Deferred
from workbench.ui.panels.panel import scrolling
from workbench.ui.teach.prompts import Prompts
from workbench.ui.widgets import busy_cursor
from workbench.ui.window import Window

if TYPE_CHECKING:
    from workbench.ui.teach.guide_panel import GuidePanel
    from workbench.ui.teach.training_panel import TrainingPanel


def install(window: Window) -> None:
    guide, teacher = Guide(window.session), Teacher(window.session)
    _add_schemes(window)
    _add_guide(window, guide)
    _add_training(window, teacher)
    Prompts(window, guide, teacher)


def _add_schemes(window: Window) -> None:
    def open_editor(is_new: bool) -> None:
        from workbench.ui.teach.editor import SchemeEditor

        SchemeEditor(window, is_new).open()

    for text, tip, is_new in (
        ("&New scheme…", "Your own points, on faces or on other objects", True),
        ("Edit the &scheme…", "Add, remove or rename points. The other labels stay", False),
    ):
        window.commands.add(
            "Model/scheme",
            text,
            partial(open_editor, is_new),
            icon="vector-polyline-plus" if is_new else "vector-polyline-edit",
            tip=tip,
            enabled=lambda: window.session.photos.current,
        )


def _add_guide(window: Window, guide: Guide) -> None:
    def make() -> "GuidePanel":
        from workbench.ui.teach.guide_panel import GuidePanel

        return GuidePanel(window, guide)

    place, session = Deferred(make), window.session
    window.add_dock("Guide", place, tabbed_with="Photos", visible=False)
    window.commands.add(
        "Face/faces",
        "Place point by point",
        lambda: place.content.start(),
        icon="map-marker-path",
        keys="G",
        tip="Click the points that this face lacks, guided by their names and a diagram",
        enabled=lambda: session.photos.current and session.document.scheme.size,
    )
    for text, key, run in (
        ("Skip the point asked for", "Space", guide.skip),
        ("Back to the point before", "Backspace", guide.back),
    ):
        window.commands.add(
            "Face/faces", text, run, keys=key, enabled=lambda: guide.order
        ).setAutoRepeat(False)
    guide.moved.connect(window.commands.refresh)
    guide.ended.connect(lambda _: window.commands.refresh())


def _add_training(window: Window, teacher: Teacher) -> None:
    def make() -> "TrainingPanel":
        from workbench.ui.teach.training_panel import TrainingPanel

        return TrainingPanel(window, teacher)

    def train() -> None:
        window.show_dock("Training")
        teacher.start()

    def show_problem() -> None:
        if teacher.problem:
            window.show_dock("Training")

    add, session = window.commands.add, window.session
    window.add_dock("Training", scrolling(Deferred(make)), tabbed_with="Points", visible=False)
    add(
        "Model/train",
        "T&rain",
        train,
        icon="school-outline",
        keys="Ctrl+T",
        tip="Train a model on the approved and imported faces, in the background",
        toolbar="tools",
        enabled=lambda: session.document.entries and not teacher.running,
    )
    add("Model/train", "Training options…", lambda: window.show_dock("Training"))
    add(
        "Model/train",
        "&Back to the previous model",
        busy_cursor()(teacher.go_back),
        enabled=lambda: teacher.previous,
    )
    add(
        "Model/train",
        "Most &instructive faces first",
        busy_cursor()(teacher.rank),
        tip="Order the photos by how much their fits, once corrected, will teach the model",
        enabled=lambda: session.models.model,
    )
    add(
        "Model/train",
        "Save a copy of the model…",
        lambda: _save_copy(window),
        tip="One file, for other projects and for the command line",
        enabled=lambda: session.models.model,
    )
    for signal in (teacher.state_changed, teacher.answered):
        signal.connect(window.commands.refresh)
    teacher.state_changed.connect(show_problem)
    window.closing.connect(teacher.cancel)


def _save_copy(window: Window) -> None:
    model = window.session.models.model
    if model and (path := ask_save_path(window, "Save the model", "Models (*.npz)", "model.npz")):
        if path.suffix.lower() != ".npz":
            raise WorkbenchError(f"{path}: a model file's name ends in .npz")
        with busy_cursor():
            save_model(model, path)
        window.say(f"Saved {path}")
