"""Exporting the view as a picture, and the trace as arrays."""

from pathlib import Path

from PySide6.QtCore import QBuffer

from workbench.core.errors import WorkbenchError
from workbench.io.files import atomic_write
from workbench.io.traces import save_trace
from workbench.ui.dialogs import APPLICATION_NAME, ask_save_path
from workbench.ui.exporting import export
from workbench.ui.window import Window


def install(window: Window) -> None:
    session = window.session

    def ask(title: str, filters: str, ending: str) -> Path | None:
        image = session.cursor.image
        stem = "" if image is None else session.document.path_of(image).stem
        return ask_save_path(window, title, filters, stem + ending)

    def export_view() -> None:
        if path := ask("Export the view", "Pictures (*.png)", "-view.png"):
            _save_view(window, path)
            window.say(f"Exported {path}")

    def export_trace() -> None:
        if (fit := session.live.finished_fit()) is None:
            raise WorkbenchError("There is no fit whose trace could be exported.")
        if path := ask("Export the trace", "Arrays (*.npz)", "-trace.npz"):
            export(window, path, "Writing…", lambda _: save_trace(fit, path), of_labels=False)
            window.say(f"Exported {path}")

    window.commands.add(
        "export",
        "Export the &view as a picture…",
        export_view,
        icon="camera-outline",
        enabled=lambda: session.photos.current,
    )
    window.commands.add(
        "export",
        "Export the &trace…",
        export_trace,
        tip="Every step's points and maps, as NumPy arrays",
        enabled=lambda: session.cursor.face and session.models.model,
    )


def _save_view(window: Window, path: Path) -> None:
    if path.suffix.lower() != ".png":
        raise WorkbenchError(f"{path}: the view is exported as PNG, so the name must end in .png")
    picture, encoded = window.board.picture(), QBuffer()
    picture.setText("Software", APPLICATION_NAME)
    picture.save(encoded, "PNG")  # type: ignore[call-overload]

    def write(_: object) -> None:
        with atomic_write(path) as file:
            file.write(encoded.data().data())

    export(window, path, "Writing…", write, APPLICATION_NAME, of_labels=False)
