"""Exporting the view as a picture, and the trace as arrays."""

from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImageReader

from workbench.core.errors import WorkbenchError
from workbench.io.files import atomic_write
from workbench.io.images import is_image
from workbench.io.traces import save_trace
from workbench.ui.file_dialogs import ask_save_path
from workbench.ui.widgets import APPLICATION_NAME
from workbench.ui.window import Window


def install(window: Window) -> None:
    session = window.session

    def stem() -> str:
        image = session.cursor.image
        return "" if image is None else session.document.entries[image].path.stem

    def export_view() -> None:
        if path := ask_save_path(
            window, "Export the view", "Pictures (*.png)", f"{stem()}-view.png"
        ):
            save_view(window, path)
            window.say(f"Exported {path}")

    def export_trace() -> None:
        if (fit := session.live.finished_fit()) is None:
            raise WorkbenchError("There is no fit whose trace could be exported.")
        if path := ask_save_path(
            window, "Export the trace", "Arrays (*.npz)", f"{stem()}-trace.npz"
        ):
            save_trace(fit, path)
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


def save_view(window: Window, path: Path) -> None:
    """The only picture that this replaces is an earlier export which is not in the project."""
    if path.suffix.lower() != ".png":
        raise WorkbenchError(f"{path}: the view is exported as PNG, so the name must end in .png")
    if path.exists() and is_image(path):
        is_export = QImageReader(str(path)).text("Software") == APPLICATION_NAME
        if not is_export or path.resolve() in map(
            Path.resolve, window.session.document.ids_by_path()
        ):
            raise WorkbenchError(f"{path}: is a photo, and photos are never replaced")
    picture, encoded = window.canvas.picture(), QBuffer()
    picture.setText("Software", APPLICATION_NAME)
    picture.save(encoded, "PNG")  # type: ignore[call-overload]
    with atomic_write(path) as file:
        file.write(encoded.data().data())
