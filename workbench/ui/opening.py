"""Opening, saving and leaving projects, with the questions that these need."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from workbench.controller.project.opener import (
    Gathered,
    SeveralProjectsError,
    gather,
    gather_to_open,
)
from workbench.controller.project.projects import UnsavedEditsError
from workbench.controller.project.schemes import SchemeMismatchError
from workbench.controller.session import Session
from workbench.core.errors import WorkbenchError
from workbench.io.folders import has_media_suffix
from workbench.io.project.records import SUFFIX
from workbench.io.sheets.tables import is_workbook
from workbench.ui.dialogs import (
    Icon,
    StoppedError,
    ask_save_path,
    busy_cursor,
    confirm,
    message_box,
    reporting,
    tell,
    tell_faults,
    wait_for,
)
from workbench.ui.widgets import menu_text

PROJECT_FILTER = f"Projects (*{SUFFIX})"
Button = QMessageBox.StandardButton
MOST_OFFERED = 6


def last_changed(project: Path) -> str:
    return f"{datetime.fromtimestamp(project.stat().st_mtime):%d %B %Y, %H:%M}"


def dropped_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class Opening(QObject):
    labels_given = Signal(list, object)  # for the import dialog: paths, and its `new_project`

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session

    def open(self, paths: Sequence[Path]) -> None:
        """In place of the open project."""
        labels, rest = split_labels(paths, folders=False)
        if not rest:
            self.labels_given.emit(labels, None if self._session.projects.is_untouched else True)
        elif self.may_leave():
            self._report(self._session.opener.open, gather_to_open, rest)
            self.labels_given.emit(labels, False)

    def add(self, paths: Sequence[Path]) -> None:
        labels, rest = wait_for(
            self._window, "Reading…", lambda _: split_labels(paths, folders=True)
        )
        if rest:
            self._report(self._session.opener.add, gather, rest)
        self.labels_given.emit(labels, False)

    def take(self, paths: Sequence[Path]) -> None:
        """What is dropped joins a project that has been worked in, and replaces any other."""
        has_project = any(path.suffix.lower() == SUFFIX for path in paths)
        if has_project or self._session.projects.is_untouched:
            self.open(paths)
        else:
            self.add(paths)

    def leave_for(self, start_other: Callable[[], None]) -> None:
        if self.may_leave():
            start_other()

    def may_branch(self, mismatch: SchemeMismatchError, parent: QWidget) -> bool:
        """Whether the user will go on in a new project, where this one has no room for a scheme."""
        question = (
            f"{mismatch}\n\nStart a new project of the same photos? "
            "This one is kept, among the recent projects in the File menu."
        )
        return confirm(parent, question, "New project") and self.may_leave()

    def save_as(self) -> bool:
        current = self._session.projects.path
        name = current.name if current else f"landmarks{SUFFIX}"
        if path := ask_save_path(self._window, "Save the project as", PROJECT_FILTER, name):
            with reporting(self._window), busy_cursor():
                # With another suffix, the file written is not the one that was asked about.
                self._session.projects.save_as(path, overwrite=path.suffix.lower() == SUFFIX)
                return True
        return False

    def may_leave(self) -> bool:
        """True once every edit is stored, or the user has given up those that cannot be."""
        try:
            self._session.projects.prepare_to_leave()
        except UnsavedEditsError as error:
            box = message_box(self._window, Icon.Warning, str(error))
            box.setStandardButtons(Button.Save | Button.Discard | Button.Cancel)
            box.button(Button.Save).setText("Save elsewhere…")
            box.button(Button.Discard).setText("Discard the edits")
            box.setDefaultButton(Button.Save)
            answer = box.exec()
            if answer != Button.Discard:
                return answer == Button.Save and self.save_as()
            self._session.projects.discard_unsaved()
        return True

    def _report(
        self,
        take: Callable[[Gathered], list[str]],
        read: Callable[..., Gathered],
        paths: list[Path],
    ) -> None:
        try:
            found = wait_for(self._window, "Reading…", partial(read, paths))
            with busy_cursor():
                remarks = take(found)
            tell_faults(self._window, "Not everything was opened as it is.", remarks)
        except StoppedError:
            pass
        except SeveralProjectsError as several:
            self._ask_which(several, paths)
        except WorkbenchError as error:
            tell(self._window, str(error))

    def _ask_which(self, several: SeveralProjectsError, paths: Sequence[Path]) -> None:
        box = message_box(self._window, Icon.Question, f"{several} Open which?")
        box.setInformativeText(
            "\n".join(f"{p.name}: changed {last_changed(p)}" for p in several.projects)
        )
        for project in several.projects[:MOST_OFFERED]:
            button = box.addButton(menu_text(project.stem), QMessageBox.ButtonRole.AcceptRole)
            button.clicked.connect(lambda _=False, chosen=project: self.open([chosen, *paths]))
        box.addButton(Button.Cancel)
        box.open()


def split_labels(paths: Sequence[Path], *, folders: bool) -> tuple[list[Path], list[Path]]:
    """The label files, and the rest. With `folders`, one that holds label files counts as one."""

    def holds_labels(path: Path) -> bool:
        if has_media_suffix(path) or path.suffix.lower() == SUFFIX:
            return False
        if not (path.is_file() or (folders and path.is_dir())):
            return False
        from workbench.io import formats  # slow to load, and of no use for plain photos

        if path.is_dir():
            return bool(formats.folder_contents(path).labels)
        return formats.is_label_file(path) or is_workbook(path)

    is_labels = {path: holds_labels(path) for path in paths}
    return [p for p in is_labels if is_labels[p]], [p for p in is_labels if not is_labels[p]]
