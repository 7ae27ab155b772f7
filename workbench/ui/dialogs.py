"""Telling, asking and waiting. Text is shown as it is, never as markup."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QMessageBox,
    QProgressDialog,
    QPushButton,
    QWidget,
)

from workbench.core.errors import WorkbenchError
from workbench.ui.preferences import preferences

APPLICATION_NAME = "Landmark Workbench"
Icon = QMessageBox.Icon
FileMode = QFileDialog.FileMode
T = TypeVar("T")
STEPS = 1000
# Shorter work just holds the window, and shows no dialog.
PATIENCE = 0.3
REFRESH_MS = 50


class Dialog(QDialog):
    def __init__(
        self, parent: QWidget, title: str, size: tuple[int, int] | None = None, kept: bool = False
    ) -> None:
        """Unless it is `kept` to be shown again, it is deleted when it closes."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, not kept)
        if size:
            self.resize(*size)

    def buttons(self, verb: str) -> tuple[QDialogButtonBox, QPushButton]:
        """Cancel, and the button that accepts the dialog."""
        box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        box.accepted.connect(self.accept)
        box.rejected.connect(self.reject)
        return box, box.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)


def message_box(parent: QWidget, kind: Icon, text: str, *, kept: bool = False) -> QMessageBox:
    box = QMessageBox(kind, APPLICATION_NAME, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, not kept)
    return box


def tell(parent: QWidget, text: str) -> None:
    """Show a warning, and return without waiting for it to be closed."""
    message_box(parent, Icon.Warning, text).open()


def tell_faults(parent: QWidget, heading: str, faults: Sequence[str]) -> None:
    """The first few, with all of them under Details. Nothing if there are none."""
    if faults:
        box = message_box(parent, Icon.Warning, "\n\n".join([heading, *faults[:4]]))
        if len(faults) > 4:
            box.setInformativeText(f"And {len(faults) - 4:,} more.")
            box.setDetailedText("\n".join(faults))
        box.open()


def confirm(parent: QWidget, question: str, yes: str) -> bool:
    """Ask, with `yes` on the button that agrees. Enter and Escape both decline."""
    box = message_box(parent, Icon.Question, question, kept=True)
    agree = box.addButton(yes, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    return box.clickedButton() is agree


class StoppedError(Exception):
    """The user has stopped the work."""


@contextmanager
def reporting(parent: QWidget) -> Iterator[None]:
    """Turn a WorkbenchError into a message. Work that the user has stopped needs none."""
    try:
        with suppress(StoppedError):
            yield
    except WorkbenchError as error:
        tell(parent, str(error))


@contextmanager
def busy_cursor() -> Iterator[None]:
    QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
    try:
        yield
    finally:
        QApplication.restoreOverrideCursor()


def ask_file(parent: QWidget, title: str, filters: str) -> Path | None:
    return next(iter(ask_paths(parent, title, filters, FileMode.ExistingFile)), None)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    return next(iter(ask_paths(parent, title, mode=FileMode.Directory)), None)


def ask_save_path(parent: QWidget, title: str, filters: str, name: str) -> Path | None:
    """`name` is the suggestion, and its suffix the default. The user has agreed to replace."""
    return next(iter(ask_paths(parent, title, filters, FileMode.AnyFile, name)), None)


def ask_paths(
    parent: QWidget,
    title: str,
    filters: str = "",
    mode: FileMode = FileMode.ExistingFiles,
    name: str = "",
) -> list[Path]:
    """It starts in the folder where the last one ended. Cancelling gives no paths."""
    dialog = QFileDialog(parent, title, str(preferences().value("folder", "")), filters)
    dialog.setFileMode(mode)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly, mode is FileMode.Directory)
    if name:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(name).suffix)
        dialog.filterSelected.connect(
            lambda chosen: dialog.setDefaultSuffix(chosen.rpartition("*")[2].strip(")"))
        )
        dialog.selectFile(name)
    paths = [Path(file) for file in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        preferences().setValue("folder", str(paths[0].parent))
    return paths


def wait_for(parent: QWidget, what: str, work: Callable[[Callable[[float], None]], T]) -> T:
    """`work` is given a function to call with the share that it has done. Its errors are raised."""
    share, stopped = 0.0, threading.Event()

    def progress(done: float) -> None:
        nonlocal share
        share = done
        if stopped.is_set():
            raise StoppedError

    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(work, progress)
        with busy_cursor():
            wait([result], PATIENCE)
        if not result.done():
            dialog = QProgressDialog(what, "Stop", 0, STEPS, parent, autoClose=False)
            loop, timer = QEventLoop(), QTimer(interval=REFRESH_MS)
            dialog.canceled.connect(stopped.set)
            dialog.canceled.connect(dialog.show)  # it guards the window until the work has ended
            timer.timeout.connect(
                lambda: loop.quit() if result.done() else dialog.setValue(int(share * (STEPS - 1)))
            )
            dialog.open()
            timer.start()
            loop.exec()
            timer.stop()
            dialog.reset()  # or its own timer would show it again
            dialog.hide()
            dialog.deleteLater()
        return result.result()
