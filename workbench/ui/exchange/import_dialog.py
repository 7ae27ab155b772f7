"""Shows what a label file holds and what importing it would do, before anything changes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from workbench.controller.project.importing import ImportCounts, import_labels
from workbench.controller.project.schemes import SchemeMismatchError
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelSet, Status
from workbench.io.clips.names import file_of, is_clip
from workbench.io.formats import FORMATS, Format, format_of, read_labels
from workbench.io.formats.base import Points
from workbench.io.text import counted
from workbench.ui.dialogs import Dialog, ask_folder, busy_cursor, reporting
from workbench.ui.exchange.preview import Preview
from workbench.ui.exchange.switches import ConventionSwitches
from workbench.ui.widgets import Picker, Report, button, check_box, column, form, holding, row
from workbench.ui.window import Window


class ImportDialog(Dialog):
    def __init__(self, window: Window, paths: Sequence[Path], new_project: bool | None) -> None:
        """`new_project` presets that choice; None leaves it to what the open project holds."""
        name = paths[0].name if len(paths) == 1 else counted(len(paths), "file")
        super().__init__(window, f"Import {name}", (960, 620))
        self._window, self._document, self._paths = window, window.session.document, paths
        self._labels: LabelSet | None = None
        self._faults: list[WorkbenchError] = []
        self._notes: list[str] = []
        self._photo_folder: Path | None = None
        self._request: object = None  # the reading under way
        self._build()
        if self._document.storage.store.is_in_memory and not self._document.entries:
            new_project = True  # none is open yet
            self._new.setEnabled(False)
        self._new.setChecked(bool(new_project))
        self._may_guess_project = new_project is None
        self.finished.connect(self._stop_waiting)
        self._in_background(partial(format_of, paths[0]), self._take_format)

    def accept(self) -> None:
        labels, is_new = self._offered(), self._new.isChecked()
        if labels is None or (is_new and not self._window.opening.may_leave()):
            return
        with reporting(self):
            with busy_cursor():
                if is_new:
                    self._window.session.projects.new(labels.scheme)
                counts = import_labels(self._document, labels, self._replace.isChecked())
            self._go_to(labels)
            faces = counted(
                counts.faces_added + counts.faces_replaced,
                self._window.session.document.scheme.noun,
            )
            self._window.say(f"Imported {faces}. Undo takes the import back.")
            super().accept()

    def _build(self) -> None:
        self.preview, self.switches, self.report = Preview(), ConventionSwitches(), Report()
        self.switches.changed.connect(self._read)
        readable = {name: format.title for name, format in FORMATS.items() if format.read}
        self.formats = Picker("How the file is read", lambda _: self._choose_format(), readable)
        self.formats.choose(None)
        whose = {False: "As the file suggests", True: "This project's"}
        self.schemes = Picker("Which points these are", lambda _: self._read(), whose)
        locate = button("The photos are elsewhere…", self._locate_photos)
        self._new = check_box("Start a new project", self._explain)
        self._approve = check_box("Mark them as approved", self._explain)
        self._replace = check_box("Replace work done here", self._explain)
        self._new.clicked.connect(self._stop_guessing_project)
        buttons, self._import = self.buttons("Import")
        reading = form({"Format": self.formats, "Scheme": self.schemes})
        choices = (self._new, self._approve, self._replace)
        side = holding(column(reading, self.switches, locate, self.report, *choices))
        side.setFixedWidth(self.fontMetrics().averageCharWidth() * 50)
        self.setLayout(column(row(self.preview, side, spacing=12), buttons, margin=12))

    @property
    def _format(self) -> Format:
        return FORMATS[self.formats.value]

    def _offered(self) -> LabelSet | None:
        approves = self._approve.isChecked()
        return _all_approved(self._labels) if self._labels and approves else self._labels

    def _choose_format(self) -> None:
        self.switches.reset(self._format.convention)
        if self._format.points is Points.ANCHORS_ONLY:
            self.schemes.choose(True)
        self._read()

    def _locate_photos(self) -> None:
        if folder := ask_folder(self, "Where are the photos?"):
            self._photo_folder = folder
            self._read()

    def _in_background(self, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        """A large file takes seconds. Only the latest request is answered, and none once closed."""

        def answer(result: object) -> None:
            if self._request is work:
                self._request = None
                done(result)

        self._request, self._labels, self._faults = work, None, []
        self._window.session.opener.worker.submit(work, answer)
        self._explain()

    def _stop_waiting(self) -> None:
        self._request = None

    def _take_format(self, format: Format | WorkbenchError) -> None:
        if isinstance(format, WorkbenchError):
            self._take_labels([], format)
        else:
            self.formats.choose(format.name)
            self._choose_format()

    def _read(self) -> None:
        if self.formats.currentIndex() < 0:
            return
        faults: list[WorkbenchError] = []
        self._notes = []
        work = partial(
            read_labels,
            self._paths,
            self._format,
            self._document.scheme if self.schemes.value else None,
            convention=self.switches.convention,
            photo_folder=self._photo_folder,
            on_error=faults.append,
            on_note=self._notes.append,
        )
        self._in_background(work, partial(self._take_labels, faults))

    def _take_labels(self, faults: list[WorkbenchError], labels: LabelSet | WorkbenchError) -> None:
        if isinstance(labels, WorkbenchError):
            self._faults = [*faults, labels]
        else:
            self._labels, self._faults = labels, faults
        if self._may_guess_project:
            self._new.setChecked(self._suits_a_new_project())
        self.preview.show_labels(self._labels)
        self._explain()

    def _stop_guessing_project(self) -> None:
        self._may_guess_project = False

    def _suits_a_new_project(self) -> bool:
        """The open one is given up only if it holds no work and none of these photos."""
        theirs = {file_of(image.path) for image in self._labels.images} if self._labels else set()
        is_untouched = self._window.session.projects.is_untouched
        return is_untouched and theirs.isdisjoint(self._document.ids_by_path())

    def _explain(self) -> None:
        labels, conflicts = self._offered(), 0
        sentences = ["Reading…"] if self._request else []
        possible = labels is not None and bool(labels.images)
        if labels is not None:
            sentences = [_contents(labels), *self._notes]
        if labels is not None and not self._new.isChecked():
            try:
                with busy_cursor():
                    counts = import_labels(self._document, labels, self._replace.isChecked(), True)
                sentences += _effects(counts, self._replace.isChecked(), labels.scheme.noun)
                conflicts = counts.conflicts
            except SchemeMismatchError as error:
                sentences.append(f"{error} Start a new project for them.")
                possible = False
        if labels is not None and self._faults:
            sentences.append(f"Left out, with {counted(len(self._faults), 'fault')}:")
        self.report.show_sentences([*sentences, *map(str, self._faults)])
        self._replace.setEnabled(conflicts > 0)
        self._import.setEnabled(possible)

    def _go_to(self, labels: LabelSet) -> None:
        ids, cursor = self._document.ids_by_path(), self._window.session.cursor
        labelled = [ids[file] for path, _ in labels.faces() if (file := file_of(path)) in ids]
        if labelled and cursor.row not in labelled:
            cursor.go_to(labelled[0])


def _all_approved(labels: LabelSet) -> LabelSet:
    def approved(face: Face) -> Face:
        return face if face.missing.all() else replace(face, status=Status.APPROVED)

    return labels.with_faces(approved)


def _counted_files(files: Collection[Path]) -> str:
    clips = sum(map(is_clip, files))
    photos = [counted(len(files) - clips, "photo")] * (clips < len(files) or not clips)
    return " and ".join(photos + [counted(clips, "clip")] * bool(clips))


def _contents(labels: LabelSet) -> str:
    faces, scheme = labels.face_count, labels.scheme
    files = {file_of(image.path) for image in labels.images}
    return (
        f"{counted(faces, labels.scheme.noun)} in {_counted_files(files)}, "
        f"with the {scheme.size} points of {scheme.name}."
    )


def _effects(counts: ImportCounts, replaces_work: bool, noun: str) -> list[str]:
    sentences = [
        f"Adds {_counted_files(counts.files_added)} and {counted(counts.faces_added, noun)}, "
        f"and replaces {counted(counts.faces_replaced, noun)}."
    ]
    if counts.faces_given_columns:
        faces = counted(counts.faces_given_columns, noun)
        sentences.append(f"Adds the file's own columns to {faces}.")
    if counts.conflicts:
        fate = "The file replaces that work." if replaces_work else "That work is kept."
        faces = counted(counts.conflicts, noun)
        sentences.append(f"Edited, approved, imported or deleted here: {faces}. {fate}")
    return sentences
