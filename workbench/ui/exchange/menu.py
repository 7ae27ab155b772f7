"""The commands. The dialogs and the formats load when they are first asked for."""

from collections.abc import Sequence
from pathlib import Path

from workbench.ui.dialogs import ask_folder, ask_paths
from workbench.ui.window import Window


def install(window: Window) -> None:
    def import_files() -> None:
        offer_labels(window, ask_paths(window, "Import labels", _label_filters()))

    def import_folder() -> None:
        if folder := ask_folder(window, "Import a folder of label files"):
            offer_labels(window, [folder])

    def export() -> None:
        from workbench.ui.exchange.export_dialog import ExportDialog

        ExportDialog(window).open()

    window.opening.labels_given.connect(lambda paths, new: offer_labels(window, paths, new))
    add = window.commands.add
    add("exchange", "&Import labels…", import_files, icon="import", keys="Ctrl+I")
    add("exchange", "Import a folder of labels…", import_folder)
    add(
        "exchange",
        "&Export labels…",
        export,
        icon="export",
        keys="Ctrl+Shift+E",
        tip="In another program's format, or as aligned crops",
        toolbar="tools",
        enabled=lambda: window.session.document.entries,
    )


def offer_labels(window: Window, paths: Sequence[Path], new_project: bool | None = None) -> None:
    """One dialog for the files of each suffix, and for each folder, one after the other.

    Specimen sheets come last, and are joined to the project.
    """
    if not paths:
        return
    from workbench.ui.exchange.import_dialog import ImportDialog
    from workbench.ui.findings.columns import is_sheet, join, may_be_sheet

    def kind(path: Path) -> Path | str:
        return path if path.is_dir() or may_be_sheet(path) else path.suffix.lower()

    kinds = {path: kind(path) for path in sorted(paths, key=may_be_sheet)}
    leader = next(iter(kinds))
    first = [path for path in kinds if kinds[path] == kinds[leader]]
    rest = [path for path in kinds if kinds[path] != kinds[leader]]
    if is_sheet(window, leader):
        join(window, leader)
        offer_labels(window, rest, new_project)
        return
    dialog = ImportDialog(window, first, new_project)
    dialog.accepted.connect(lambda: offer_labels(window, rest, False))
    dialog.rejected.connect(lambda: offer_labels(window, rest, new_project))
    dialog.open()


def _label_filters() -> str:
    from workbench.io.formats import FORMATS

    patterns = {
        format.title: " ".join(f"*{suffix} *{suffix.upper()}" for suffix in format.suffixes)
        for format in FORMATS.values()
        if format.read
    }
    everything = " ".join(dict.fromkeys(" ".join(patterns.values()).split()))
    filters = {"Label files": everything, **patterns, "All files": "*"}
    return ";;".join(f"{title} ({pattern})" for title, pattern in filters.items())
