"""Asking for files. Each dialog starts in the folder where the last one ended."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from workbench.ui.preferences import preferences


def ask_files(parent: QWidget, title: str, filters: str) -> list[Path]:
    return _ask(parent, title, filters, QFileDialog.FileMode.ExistingFiles)


def ask_file(parent: QWidget, title: str, filters: str) -> Path | None:
    return next(iter(_ask(parent, title, filters, QFileDialog.FileMode.ExistingFile)), None)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    return next(iter(_ask(parent, title, "", QFileDialog.FileMode.Directory)), None)


def ask_save_path(parent: QWidget, title: str, filters: str, name: str) -> Path | None:
    """`name` is the suggestion, and its suffix the default. The user has agreed to replace."""
    return next(iter(_ask(parent, title, filters, QFileDialog.FileMode.AnyFile, name)), None)


def _ask(
    parent: QWidget, title: str, filters: str, mode: QFileDialog.FileMode, name: str = ""
) -> list[Path]:
    dialog = QFileDialog(parent, title, str(preferences().value("folder", "")), filters)
    dialog.setFileMode(mode)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly, mode is QFileDialog.FileMode.Directory)
    if name:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(name).suffix)
        dialog.selectFile(name)
    paths = [Path(file) for file in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        preferences().setValue("folder", str(paths[0].parent))
    return paths
