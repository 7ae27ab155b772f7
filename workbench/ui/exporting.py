"""What all of the window's exports share: one `Output`, its question, and its remarks."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from workbench.controller.session import Session
from workbench.io.errors import OutputExistsError
from workbench.io.output import Output
from workbench.io.project.records import lost_frames_note
from workbench.io.project.relink import Problem, examine
from workbench.io.text import listed
from workbench.ui.dialogs import StoppedError, confirm, tell_faults, wait_for
from workbench.ui.window import Window

T = TypeVar("T")
Progress = Callable[[float], None]


def export(
    window: Window,
    target: Path,
    what: str,
    write: Callable[[Progress], T],
    kind: str = "",
    of_labels: bool = True,
) -> T:
    """Runs `write`, which fills the file or folder `target`. `kind` is as in `Output`."""
    is_folder, inputs = target.is_dir(), project_files(window.session)
    notes = changed_notes(changed_files(window.session)) if of_labels else []
    notes += lost_frames_notes(window.session) if of_labels else []

    def attempt(replace: bool, progress: Progress) -> T:
        folder = target if is_folder else target.parent
        with Output(folder, replace, inputs, kind, on_note=notes.append).writing():
            return write(progress)

    result = asking_to_replace(window, target, what, attempt)
    tell_remarks(window, notes)
    return result


def asking_to_replace(
    parent: QWidget, target: Path, what: str, attempt: Callable[[bool, Progress], T]
) -> T:
    """`attempt` is told whether it may replace. The dialog for a single file has asked already."""
    try:
        return wait_for(parent, what, lambda progress: attempt(not target.is_dir(), progress))
    except OutputExistsError as error:
        if not confirm(parent, f"{error}. Replace with this export?", "Replace"):
            raise StoppedError from None
    return wait_for(parent, what, lambda progress: attempt(True, progress))


def tell_remarks(window: Window, remarks: Sequence[str]) -> None:
    tell_faults(window, "The export is written, with remarks.", remarks)


def project_files(session: Session) -> list[Path]:
    """The open project, with its photos, clips and models."""
    document = session.document
    return [document.storage.store.path, *document.ids_by_path(), *map(Path, document.setup.models)]


def changed_files(session: Session) -> set[Path]:
    """The labelled photos and clips that are no longer what they were, shown since or not."""
    return {
        entry.path
        for image, entry in session.document.entries.items()
        if entry.statuses
        and Problem.CHANGED in (session.monitor.lost.get(image), examine(entry.file, False))
    }


def changed_notes(files: set[Path]) -> list[str]:
    names = listed(sorted(path.name for path in files))
    return [f"Changed since labelling, so the points may not fit: {names}."] if files else []


def lost_frames_notes(session: Session) -> list[str]:
    document = session.document
    notes = (
        lost_frames_note(row, entry.file, document.storage.frames(row))
        for row, entry in document.entries.items()
        if entry.counts
    )
    return [note for note in notes if note]
