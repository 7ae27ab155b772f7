"""Which project is open: new, open, save elsewhere, close."""

import filecmp
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from PySide6.QtCore import QLockFile

from workbench.batch.compatibility import reference, with_bundled_model, with_model
from workbench.controller.background.fit_all import FitAll
from workbench.controller.editing.cursor import Cursor
from workbench.controller.project.document import Document
from workbench.controller.project.models import models_folder
from workbench.controller.project.storage import Storage
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Status
from workbench.core.scheme import Scheme
from workbench.io.errors import OutputExistsError
from workbench.io.files import atomic_write, make_folder
from workbench.io.models.files import DEFAULT_MODEL, load_model
from workbench.io.project import catalogue
from workbench.io.project.records import SUFFIX, ImageLabels, Record, Setup
from workbench.io.project.store import ProjectStore, SaveError
from workbench.io.schemes import load_scheme

# How long the window may stand still for another program's transaction, in seconds.
PATIENCE = 2.0


class UnsavedEditsError(WorkbenchError):
    """Leaving the project would lose edits: `save_as` first, or `discard_unsaved`."""


def default_setup() -> Setup:
    return with_model(Setup(load_scheme(DEFAULT_MODEL)), DEFAULT_MODEL)


class Projects:
    recent = staticmethod(catalogue.recent_projects)

    def __init__(self, document: Document, cursor: Cursor, fit_all: FitAll) -> None:
        self._document, self._cursor, self._fit_all = document, cursor, fit_all
        self._discarded: Storage | None = None
        self._lock: QLockFile | None = None  # on an unnamed project, which is one window's alone

    @property
    def path(self) -> Path | None:
        """None until the project is given a name."""
        store = self._document.storage.store
        return None if store.is_in_memory or catalogue.is_unnamed(store.path) else store.path

    @property
    def is_untouched(self) -> bool:
        """Unnamed, and nothing was done in it but to look at photos: it is not kept."""
        storage = self._document.storage
        return not (self.path or storage.has_unsaved_edits or storage.store.get("worked"))

    def unnamed(self) -> list[Path]:
        """Earlier work that was never named, the latest first, to offer at the start."""
        return [path for path in catalogue.unnamed_projects() if _lock_of(path).tryLock(0)]

    def new(self, scheme: Scheme | None = None) -> None:
        """Empty and unnamed, with the bundled model for its scheme if there is one."""
        self._start(with_bundled_model(Setup(scheme)) if scheme else default_setup(), ())

    def branch(self, scheme: Scheme | None = None, model: str | Path | None = None) -> None:
        """A new unnamed project of the same photos, for another scheme or another's model."""
        if model is None:
            setup = with_bundled_model(Setup(scheme or self._document.scheme))
        else:
            setup = with_model(Setup(load_model(model).scheme), reference(model))
        entries, current = self._document.entries.items(), self._cursor.image
        statuses = {status for _, entry in entries for status in entry.statuses}
        if self.is_untouched and statuses & {Status.EDITED, Status.APPROVED}:
            self._document.note(properties={"worked": True})  # imported labels: they are kept too
        setup = replace(setup, sequences=self._document.setup.sequences)
        with (storage := self._document.storage).store.snapshot():
            photos = [
                (row, entry.file, ImageLabels(scale=old.scale, columns=old.columns))
                for row, entry in entries
                for old in [storage.labels(row) or ImageLabels()]
            ]
        self._start(setup, photos)
        if current is not None:
            self._cursor.go_to(current)

    def open(self, path: Path, check: bool = True) -> None:
        """A project that is refused leaves the current one open."""
        self.prepare_to_leave()
        is_other = path.resolve() != self._document.storage.store.path
        if catalogue.is_unnamed(path.resolve()) and is_other and not _lock_of(path).tryLock(0):
            raise WorkbenchError("That unnamed work is open in another window.")
        store = ProjectStore.open(path, PATIENCE, check)
        try:
            storage = Storage(store)
        except WorkbenchError:
            store.close()
            raise
        storage.check_writable()
        self._switch(storage)

    def save_as(self, path: Path, overwrite: bool = False) -> None:
        """Go on in a new file, with every edit so far, unsaved ones too, and the undo history."""
        document, old, records = self._document, self._document.storage, self._document.records()
        named = path if path.suffix.lower() == SUFFIX else path.with_name(path.name + SUFFIX)
        if (path := named.resolve()) == old.store.path and path.exists():
            document.note()
            if document.save_problem:
                raise SaveError(document.save_problem)
            return
        if path.exists() and not overwrite:
            raise OutputExistsError(f"{path} exists")
        position = {"position": [self._cursor.image, self._cursor.face_index]}
        setup = _with_models_copied(old.setup, models_folder(old.store.path), models_folder(path))
        ProjectStore.create(path, setup, records, position)
        is_spare = catalogue.is_unnamed(old.store.path) and not old.store.changed_elsewhere()
        document.move_to(Storage(ProjectStore.open(path, PATIENCE)))
        self._lock = None
        if is_spare:
            _remove(old.store.path)
        catalogue.remember(path)

    def retry_saving(self) -> bool:
        self._document.note()
        return self._document.save_problem is None

    def discard_unsaved(self) -> None:
        """The user has agreed to lose the edits that could not be saved."""
        self._discarded = self._document.storage

    def prepare_to_leave(self) -> None:
        """Store everything, or raise UnsavedEditsError."""
        self._document.settle()
        self._fit_all.cancel()
        storage = self._document.storage
        if storage is not self._discarded and not self.retry_saving() and storage.has_unsaved_edits:
            raise UnsavedEditsError(f"Some edits are not saved. {storage.problem}")

    def close(self) -> None:
        self.prepare_to_leave()
        store, is_untouched = self._document.storage.store, self.is_untouched
        store.close()
        self._lock = None
        if is_untouched and not store.is_in_memory:
            _remove(store.path)

    def _start(self, setup: Setup, records: Iterable[Record]) -> None:
        self.prepare_to_leave()
        try:
            path = catalogue.new_unnamed_path()
            ProjectStore.create(path, setup, records)
            storage = Storage(ProjectStore.open(path, PATIENCE))
        except (OSError, SaveError) as error:
            storage = Storage(ProjectStore.in_memory(setup, records))
            storage.problem = f"There is no place to keep unnamed work: {error}"
        self._switch(storage)

    def _switch(self, storage: Storage) -> None:
        old, is_untouched = self._document.storage.store, self.is_untouched
        self._document.attach(storage)
        self._lock = None
        if catalogue.is_unnamed(storage.store.path):
            self._lock = _lock_of(storage.store.path)
            self._lock.tryLock(0)
        if is_untouched and not old.is_in_memory and old.path != storage.store.path:
            _remove(old.path)
        if self.path:
            catalogue.remember(self.path)


def _lock_of(project: Path) -> QLockFile:
    """It is released when it is dropped, or when its process ends."""
    lock = QLockFile(f"{project}.lock")
    lock.setStaleLockTime(0)
    return lock


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _with_models_copied(setup: Setup, old_folder: Path, new_folder: Path) -> Setup:
    """The models trained for a project go where it goes."""
    copies = {}
    for model in (*setup.models, *setup.outdated):
        if (source := Path(model)).parent == old_folder and source.is_file():
            names = chain([source.name], (f"{source.stem}-{number}.npz" for number in count(2)))
            places = (new_folder / name for name in names)
            target = next(at for at in places if not at.exists() or filecmp.cmp(at, source, False))
            make_folder(new_folder)
            with atomic_write(target) as copy:
                copy.write(source.read_bytes())
            copies[model] = str(target)
    return replace(
        setup,
        model=setup.model and copies.get(setup.model, setup.model),
        models=tuple(copies.get(model, model) for model in setup.models),
        outdated=tuple(copies.get(model, model) for model in setup.outdated),
    )
