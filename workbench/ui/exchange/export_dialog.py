"""Chooses a format and the faces to write, and says what the format cannot hold."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QSpinBox

from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelSet
from workbench.io.errors import OutputExistsError
from workbench.io.formats import FORMATS, Format, approved_faces, export_notes, write_labels
from workbench.io.formats.base import DEFAULT_CROP_SIDE, Holds
from workbench.io.formats.pictures.crops import SIDES
from workbench.io.project.records import ProjectImage
from workbench.io.text import counted
from workbench.ui.dialogs import (
    Dialog,
    StoppedError,
    ask_folder,
    ask_save_path,
    busy_cursor,
    confirm,
    reporting,
    tell_faults,
    wait_for,
)
from workbench.ui.exchange.switches import ConventionSwitches
from workbench.ui.preferences import preferences
from workbench.ui.widgets import Picker, Report, check_box, column, form, menu_text
from workbench.ui.window import Window

_LAST_FORMAT = "export format"


class ExportDialog(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Export labels", (480, 560))
        self._window, self._session = window, window.session
        self._build()
        last = preferences().value(_LAST_FORMAT)
        self.formats.choose(last if last in FORMATS else "csv")
        self._choose_format()

    def accept(self) -> None:
        if (target := self._ask_target()) is None:
            return
        with reporting(self):
            try:
                # The dialog for a single file has asked already.
                faults = self._write(target, replace=not self._format.per_image)
            except OutputExistsError as error:
                if not confirm(self, f"{error}. Replace with this export?", "Replace"):
                    return
                faults = self._write(target, replace=True)
            preferences().setValue(_LAST_FORMAT, self._format.name)
            super().accept()
            self._window.say(f"Exported to {target}")
            tell_faults(self._window, "The export is written, with remarks.", faults)

    def _build(self) -> None:
        writable = {name: format.title for name, format in FORMATS.items() if format.plan}
        self.formats = Picker("The format to write", lambda _: self._choose_format(), writable)
        self._approved = check_box(
            menu_text(self._window.worded("Only approved $faces")), self._explain
        )
        self._current = check_box("Only this photo", self._explain)
        why = "These label files find their photos by lying beside them"
        self._copy = check_box("Copy the photos along", tip=why, checked=True)
        self.side = QSpinBox(minimum=SIDES[0], maximum=SIDES[-1], suffix=" px")
        self.side.setValue(DEFAULT_CROP_SIDE)
        self.switches, self.report = ConventionSwitches(can_be_scaled=False), Report()
        self.switches.changed.connect(self._explain)
        buttons, self._export = self.buttons("Export…")
        self._form = form({"Format": self.formats, "Side": self.side})
        choices = (self._approved, self._current, self._copy, self.switches)
        self.setLayout(column(self._form, *choices, self.report, buttons, margin=12))

    @property
    def _format(self) -> Format:
        return FORMATS[self.formats.value]

    def _chosen_labels(self) -> LabelSet:
        document, image = self._session.document, self._session.cursor.image
        labels = self._session.monitor.label_set()
        if self._current.isChecked():
            photo = None if image is None else document.path_of(image)
            labels = LabelSet(labels.scheme, tuple(i for i in labels.images if i.path == photo))
        return approved_faces(labels) if self._approved.isChecked() else labels

    def _choose_format(self) -> None:
        format = self._format
        self.switches.reset(format.convention)
        # Our own formats have one convention.
        self.switches.setVisible(Holds.PROGRESS not in format.holds)
        self._form.setRowVisible(self.side, format.name == "crops")
        self._copy.setVisible(
            format.name == "deeplabcut" or (format.per_image and format.name != "crops")
        )
        self._explain()

    def _explain(self) -> None:
        with busy_cursor():
            labels = self._chosen_labels()
            notes = self._notes = export_notes(labels, self._format, self.switches.convention)
        faces = labels.face_count
        summary = f"{counted(faces, labels.scheme.noun)} in {counted(len(labels.images), 'photo')}."
        notes = notes or ["This format holds all of it."]
        self.report.show_sentences([summary, *self._changed_photos(labels), *notes])
        self._export.setEnabled(faces > 0)

    def _changed_photos(self, labels: LabelSet) -> list[str]:
        count = sum(ProjectImage.of(image).photo_changed for image in labels.images if image.faces)
        sentence = f"Changed since labelling, so the points may not fit: {counted(count, 'photo')}."
        return [sentence] if count else []

    def _ask_target(self) -> Path | None:
        format, project = self._format, self._session.projects.path
        if format.per_image:
            return ask_folder(self, "Export into a folder")
        suffix = format.suffixes[0]
        name = f"{project.stem if project and format.name != 'project' else 'labels'}{suffix}"
        return ask_save_path(self, "Export labels", f"{format.title} (*{suffix})", name)

    def _write(self, target: Path, *, replace: bool) -> list[str]:
        """Returns what went wrong with single photos, and the notes not shown yet."""
        if target.resolve() == self._session.document.storage.store.path:
            raise WorkbenchError(f"{target}: is the open project; choose another name")
        faults: list[WorkbenchError] = []
        write = partial(
            write_labels,
            self._chosen_labels(),
            target,
            self._format,
            replace=replace,
            convention=self.switches.convention,
            copy_photos=self._copy.isChecked(),
            crop_side=self.side.value(),
            is_partial=self._current.isChecked(),
            on_error=faults.append,
        )
        try:
            notes = wait_for(self, "Exporting…", lambda progress: write(progress=progress))
        except StoppedError:
            raise WorkbenchError(f"The export was stopped, so {target} is incomplete.") from None
        return list(dict.fromkeys([*map(str, faults), *(n for n in notes if n not in self._notes)]))
