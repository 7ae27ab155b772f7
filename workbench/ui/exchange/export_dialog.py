"""Chooses a format and the faces to write, and says what the format cannot hold."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QSpinBox

from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelSet
from workbench.io.clips.names import file_of, is_clip
from workbench.io.formats import FORMATS, Format, approved_faces, export_notes, write_labels
from workbench.io.formats.base import DEFAULT_CROP_SIDE, Holds
from workbench.io.formats.pictures.crops import SIDES
from workbench.io.project.records import ProjectImage
from workbench.io.text import counted
from workbench.ui.dialogs import Dialog, ask_folder, ask_save_path, busy_cursor, reporting
from workbench.ui.exchange.switches import ConventionSwitches
from workbench.ui.exporting import (
    asking_to_replace,
    changed_files,
    changed_notes,
    lost_frames_notes,
    project_files,
    tell_remarks,
)
from workbench.ui.preferences import preferences
from workbench.ui.widgets import Picker, Report, check_box, column, form, menu_text
from workbench.ui.window import Window

_LAST_FORMAT = "export format"


class ExportDialog(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Export labels", (480, 560))
        self._window, self._session = window, window.session
        self._changed = changed_files(self._session)
        self._build()
        last = preferences().value(_LAST_FORMAT)
        self.formats.choose(last if last in FORMATS else "csv")
        self._choose_format()

    def accept(self) -> None:
        if (target := self._ask_target()) is None:
            return
        with reporting(self):
            remarks = self._write(target)
            preferences().setValue(_LAST_FORMAT, self._format.name)
            super().accept()
            self._window.say(f"Exported to {target}")
            tell_remarks(self._window, remarks)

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
        labels = document.label_set()
        images = (
            replace(ProjectImage.of(each), photo_changed=file_of(each.path) in self._changed)
            for each in labels.images
        )
        labels = LabelSet(labels.scheme, tuple(images))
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
        files = {file_of(image.path) for image in labels.images}
        kinds = Counter("clip" if is_clip(file) else "photo" for file in files)
        within = " and ".join(counted(kinds[kind], kind) for kind in sorted(kinds, reverse=True))
        summary = f"{counted(faces, labels.scheme.noun)} in {within or counted(0, 'photo')}."
        notes = notes or ["This format holds all of it."]
        changed = self._changed.intersection(file_of(path) for path, _ in labels.faces())
        lost = lost_frames_notes(self._session)
        self.report.show_sentences([summary, *changed_notes(changed), *lost, *notes])
        self._export.setEnabled(faces > 0)

    def _ask_target(self) -> Path | None:
        format, project = self._format, self._session.projects.path
        if format.per_image:
            return ask_folder(self, "Export into a folder")
        suffix = format.suffixes[0]
        name = f"{project.stem if project and format.name != 'project' else 'labels'}{suffix}"
        return ask_save_path(self, "Export labels", f"{format.title} (*{suffix})", name)

    def _write(self, target: Path) -> list[str]:
        """Returns what went wrong with single photos, and the notes not shown yet."""
        if target.resolve() == (project := self._session.document.storage.store.path):
            raise WorkbenchError(f"{target}: is the open project; choose another name")
        faults: list[WorkbenchError] = []
        write = partial(
            write_labels,
            self._chosen_labels(),
            target,
            self._format,
            convention=self.switches.convention,
            copy_photos=self._copy.isChecked(),
            crop_side=self.side.value(),
            keep=project_files(self._session),
            source=(project, self._session.document.label_set()),
            is_partial=self._current.isChecked(),
            on_error=faults.append,
        )
        notes = asking_to_replace(
            self, target, "Exporting…", lambda may, progress: write(replace=may, progress=progress)
        )
        return list(dict.fromkeys([*map(str, faults), *(n for n in notes if n not in self._notes)]))
