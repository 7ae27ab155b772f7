"""Exporting the view as a picture, and the trace as arrays."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImageReader

from workbench.core.errors import WorkbenchError
from workbench.io.files import atomic_write
from workbench.io.images import is_image
from workbench.io.traces import save_trace
from workbench.ui.dialogs import APPLICATION_NAME, ask_save_path
from workbench.ui.window import Window


def install(window: Window) -> None:
    session, save_view = window.session, partial(_save_view, window)

    def export(title: str, filters: str, ending: str, save: Callable[[Path], None]) -> None:
        image = session.cursor.image
        stem = "" if image is None else session.document.path_of(image).stem
        if path := ask_save_path(window, title, filters, stem + ending):
            save(path)
            window.say(f"Exported {path}")

    def export_trace() -> None:
        if (fit := session.live.finished_fit()) is None:
            raise WorkbenchError("There is no fit whose trace could be exported.")
        export("Export the trace", "Arrays (*.npz)", "-trace.npz", partial(save_trace, fit))

    window.commands.add(
        "export",
        "Export the &view as a picture…",
        lambda: export("Export the view", "Pictures (*.png)", "-view.png", save_view),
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
    """The only picture that this replaces is an earlier export which is not in the project."""
    if path.suffix.lower() != ".png":
        raise WorkbenchError(f"{path}: the view is exported as PNG, so the name must end in .png")
    if path.exists() and is_image(path):
        is_export = QImageReader(str(path)).text("Software") == APPLICATION_NAME
        photos = map(Path.resolve, window.session.document.ids_by_path())
        if not is_export or path.resolve() in photos:
            raise WorkbenchError(f"{path}: is a photo, and photos are never replaced")
    picture, encoded = window.canvas.picture(), QBuffer()
    picture.setText("Software", APPLICATION_NAME)
    picture.save(encoded, "PNG")  # type: ignore[call-overload]
    with atomic_write(path) as file:
        file.write(encoded.data().data())
