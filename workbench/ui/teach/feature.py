"""The commands and panels for teaching."""

from dataclasses import replace
from functools import partial

from workbench.controller.teach.guide import Guide
from workbench.controller.teach.training import TrainingController
from workbench.core.errors import WorkbenchError
from workbench.io.models.files import save_model
from workbench.ui.dialogs import ask_save_path, busy_cursor
from workbench.ui.exporting import export
from workbench.ui.names import Command, Dock
from workbench.ui.panels.panel import scrolling
from workbench.ui.teach.editor import SchemeEditor
from workbench.ui.teach.guide_panel import GuidePanel
from workbench.ui.teach.prompts import Prompts
from workbench.ui.teach.training_panel import TrainingPanel
from workbench.ui.window import Window


def install(window: Window) -> None:
    guide, training = Guide(window.session), TrainingController(window.session)
    _add_schemes(window)
    _add_guide(window, guide)
    _add_training(window, training)
    Prompts(window, guide, training)


def _add_schemes(window: Window) -> None:
    add = partial(window.commands.add, "scheme", enabled=lambda: window.session.photos.current)
    add(
        "&New scheme…",
        lambda: SchemeEditor(window, is_new=True).open(),
        name=Command.NEW_SCHEME,
        icon="vector-polyline-plus",
        tip="Your own points, on any kind of object",
    )
    add(
        "Edit the &scheme…",
        lambda: SchemeEditor(window, is_new=False).open(),
        name=Command.EDIT_SCHEME,
        icon="vector-polyline-edit",
        tip="Add, remove or rename points. The other labels stay",
    )


def _add_guide(window: Window, guide: Guide) -> None:
    place, session = GuidePanel(window, guide), window.session
    window.add_dock(Dock.GUIDE, place)
    window.commands.add(
        "faces",
        "Place point by point",
        place.start,
        name=Command.PLACE_POINTS,
        icon="map-marker-path",
        keys="G",
        tip="Click the points that this $face lacks, guided by their names and a diagram",
        enabled=lambda: session.photos.current and session.document.scheme.size,
    )
    add = partial(window.commands.add, "faces", enabled=lambda: guide.order)
    add(
        "Skip the point asked for", guide.skip, keys="Space", name=Command.SKIP_POINT
    ).setAutoRepeat(False)
    add("Back to the point before", guide.back, keys="Backspace").setAutoRepeat(False)
    guide.moved.connect(window.commands.refresh)
    guide.ended.connect(lambda _: window.commands.refresh())


def _add_training(window: Window, training: TrainingController) -> None:

    def train() -> None:
        window.canvas.leave_tool()
        window.show_dock(Dock.TRAINING)
        panel.start()

    def show_problem() -> None:
        if training.problem:
            window.show_dock(Dock.TRAINING)

    add, session = partial(window.commands.add, "train"), window.session
    panel = TrainingPanel(window, training)
    window.add_dock(Dock.TRAINING, scrolling(panel))
    add(
        "T&rain",
        train,
        name=Command.TRAIN,
        icon="school-outline",
        keys="Ctrl+T",
        tip="Train a model on the approved and imported $faces, in the background",
        toolbar="tools",
        enabled=lambda: session.document.entries and not training.running,
    )
    add("Training options…", lambda: window.show_dock(Dock.TRAINING))
    add(
        "&Back to the previous model",
        busy_cursor()(training.go_back),
        name=Command.PREVIOUS_MODEL,
        enabled=lambda: training.previous,
    )
    add(
        "Save a copy of the model…",
        lambda: _save_copy(window),
        tip="One file, for other projects and for the command line",
        enabled=lambda: session.models.model,
    )
    for signal in (training.state_changed, training.answered):
        signal.connect(window.commands.refresh)
    training.state_changed.connect(show_problem)
    window.closing.connect(training.cancel)


def _save_copy(window: Window) -> None:
    model, name = window.session.models.model, f"{window.session.models.name}.npz"
    if model and (path := ask_save_path(window, "Save the model", "Models (*.npz)", name)):
        if path.suffix.lower() != ".npz":
            raise WorkbenchError(f"{path}: a model file's name ends in .npz")
        named = replace(model, info=replace(model.info, name=path.stem))
        export(window, path, "Saving…", lambda _: save_model(named, path), of_labels=False)
        window.say(f"Saved {path}")
