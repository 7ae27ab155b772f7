"""Opening, saving and leaving projects, with the questions that these need."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from workbench.controller.projects import UnsavedEditsError
from workbench.controller.schemes import SchemeMismatchError
from workbench.controller.session import Session
from workbench.io.project.records import SUFFIX
from workbench.ui.exchange.sorting import split_labels
from workbench.ui.file_dialogs import ask_save_path
from workbench.ui.widgets import busy_cursor, confirm, message_box, reporting, tell_faults

PROJECT_FILTER = f"Projects (*{SUFFIX})"
Button = QMessageBox.StandardButton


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
            self._report(self._session.intake.open, rest)
            self.labels_given.emit(labels, False)

    def add(self, paths: Sequence[Path]) -> None:
        labels, rest = split_labels(paths, folders=True)
        if rest:
            self._report(self._session.intake.add, rest)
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
            box = message_box(self._window, QMessageBox.Icon.Warning, str(error))
            box.setStandardButtons(Button.Save | Button.Discard | Button.Cancel)
            box.button(Button.Save).setText("Save elsewhere…")
            box.button(Button.Discard).setText("Discard the edits")
            box.setDefaultButton(Button.Save)
            answer = box.exec()
            box.deleteLater()
            if answer != Button.Discard:
                return answer == Button.Save and self.save_as()
            self._session.projects.discard_unsaved()
        return True

    def _report(self, take: Callable[[Sequence[Path]], list[str]], paths: Sequence[Path]) -> None:
        with reporting(self._window), busy_cursor():
            tell_faults(self._window, "Not everything could be opened.", take(paths))
