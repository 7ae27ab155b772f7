"""The open project: its labels, and the one door through which every change goes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.batch.faces import is_automatic
from workbench.controller.history import History, Step
from workbench.controller.storage import Storage
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelSet
from workbench.core.scheme import Scheme
from workbench.io.project.layout import same_labels
from workbench.io.project.records import (
    Change,
    ImageEntry,
    ImageFile,
    ImageLabels,
    ProjectImage,
    Setup,
)
from workbench.io.project.store import ConflictError, ProjectStore


class Document(QObject):
    """Images are known by a number, their id, which stays the same while they are in it."""

    reset = Signal()  # another project has taken this one's place; the signals below follow
    # These two come before any of the next three, so that no listener sees old and new mixed.
    preparing = Signal(bool)  # catch up and tell nobody; True if images were added or removed
    changed = Signal()  # the cursor's turn
    images_changed = Signal()  # some were added or removed
    labels_changed = Signal(object)  # the ids of images whose labels have changed
    setup_changed = Signal()
    files_changed = Signal(object)  # the ids of images that were relinked or hashed
    history_changed = Signal()
    saving_changed = Signal()  # `path` or `save_problem`
    replayed = Signal(object)  # the Step that was undone or redone
    refused = Signal(str)  # an edit would have overwritten another window's
    settling = Signal()  # an edit under way must be stored now, as another is about to start

    def __init__(self, store: ProjectStore) -> None:
        super().__init__()
        self.storage = Storage(store)
        self.history = History()
        self._last_id = 0

    def attach(self, storage: Storage) -> None:
        """Close the project, and show another."""
        self.storage.store.close()
        self.storage, self.history, self._last_id = storage, History(), 0
        self.reset.emit()
        self._tell(True, (), True)
        self.saving_changed.emit()

    def move_to(self, storage: Storage) -> None:
        """Go on in a copy of the project."""
        old, self.storage = self.storage, storage
        old.store.close()
        self._tell(False, (), storage.setup != old.setup)
        self.saving_changed.emit()

    def forget_history(self) -> None:
        self.history = History()
        self.history_changed.emit()

    @property
    def setup(self) -> Setup:
        return self.storage.setup

    @property
    def scheme(self) -> Scheme:
        return self.storage.setup.scheme

    @property
    def entries(self) -> Mapping[int, ImageEntry]:
        return self.storage.entries

    @property
    def save_problem(self) -> str | None:
        """Why edits are being kept in memory only."""
        return self.storage.problem

    @property
    def undo_text(self) -> str | None:
        return self.history.done[-1].text if self.history.done else None

    @property
    def redo_text(self) -> str | None:
        return self.history.undone[-1].text if self.history.undone else None

    def labels(self, image: int) -> ImageLabels:
        return self.storage.labels(image) or ImageLabels()

    def ids_by_path(self) -> dict[Path, int]:
        return {entry.path: image for image, entry in self.entries.items()}

    def label_set(self) -> LabelSet:
        self.settle()
        records = self.storage.records()
        images = (ProjectImage.stored(file, held) for _, file, held in records)
        return LabelSet(self.scheme, tuple(images))

    def settle(self) -> None:
        """Call this before reading the labels that an edit starts from."""
        self.settling.emit()
        self.refresh()

    def edit(
        self,
        text: str,
        labels: Mapping[int, ImageLabels | None] | None = None,
        *,
        setup: Setup | None = None,
        added: Sequence[tuple[ImageFile, ImageLabels]] = (),
        based_on: Mapping[int, ImageLabels] | None = None,
        face: int | None = None,
        key: object = None,
        renumbers: bool = False,
    ) -> bool:
        """One undo step and one transaction. None as an image's labels removes the image.

        `based_on` holds the labels as the caller read them. False if the edit was refused.
        """
        changes = self._changes(labels or {}, based_on or {}, renumbers)
        if added:
            self._last_id = max(self._last_id, max(self.entries, default=0))
        for file, first_labels in added:
            self._last_id += 1
            changes[self._last_id] = Change(file, None, first_labels)
        setups = (self.setup, setup) if setup and setup != self.setup else None
        step = Step(text, changes, setups, face, key, renumbers)
        if step.is_empty:
            return True
        # An unnamed project is worth keeping once more has happened than photos being opened.
        is_new_scheme = bool(setup and setup.scheme != self.scheme and not added)
        is_work = is_new_scheme or any(change.before for change in changes.values())
        if not self._store(step, is_work):
            return False
        self.history.push(step)
        self._announce(step)
        return True

    def record(
        self,
        labels: Mapping[int, ImageLabels],
        based_on: Mapping[int, ImageLabels],
        within: Step | None = None,
    ) -> None:
        """Store automatic results where the labels still are what they were made from.

        They become part of the step `within`, or of none: looking at a photo is not an edit.
        """
        with self.storage.store.snapshot():
            fresh = [i for i in labels if same_labels(self.storage.labels(i), based_on[i])]
        step = Step("", self._changes({image: labels[image] for image in fresh}, based_on))
        if not step.is_empty and self._store(step, is_work=within is not None, quietly=True):
            if within:
                within.absorb(step.changes, None)
            self._announce(step)

    def note(
        self,
        files: Mapping[int, ImageFile] | None = None,
        properties: Mapping[str, Any] | None = None,
    ) -> None:
        """Store what is no edit, such as where a photo now lies. Also retries a failed save."""
        problem = self.save_problem
        self.storage.write({}, None, files, properties)
        if self.save_problem != problem:
            self.saving_changed.emit()
        if files:
            self.files_changed.emit(files.keys())

    def undo(self) -> None:
        self.settle()
        if self.history.done and (inverse := self._replay(self.history.done.pop())):
            self.history.undone.append(inverse)
            self.replayed.emit(inverse)
        self.history_changed.emit()

    def redo(self) -> None:
        self.settle()
        if self.history.undone and (inverse := self._replay(self.history.undone.pop())):
            self.history.done.append(inverse)
            self.replayed.emit(inverse)
        self.history_changed.emit()

    def refresh(self) -> None:
        """Take up what another window or a command has written."""
        try:
            if self.storage.store.changed_elsewhere():
                self._reload()
        except WorkbenchError:
            if not self.storage.has_unsaved_edits:  # These must still be saved elsewhere.
                raise

    def _changes(
        self,
        labels: Mapping[int, ImageLabels | None],
        based_on: Mapping[int, ImageLabels],
        renumbers: bool = False,
    ) -> dict[int, Change]:
        changes = {}
        with self.storage.store.snapshot():
            for image in labels.keys() & self.entries.keys():
                before = based_on.get(image) or self.storage.labels(image)
                # `_found_since` must tell the faces that a renumbering step has seen.
                is_seen = renumbers and self.entries[image].statuses
                if is_seen or not same_labels(before, labels[image]):
                    changes[image] = Change(self.entries[image].file, before, labels[image])
        return changes

    def _replay(self, step: Step) -> Step | None:
        """Go back to the step's befores. Returns what that did, which in turn undoes it."""
        setups = (self.setup, step.setups[0]) if step.setups else None
        inverse = replace(step, changes={}, setups=setups, key=None)
        for image, change in {**self._found_since(step), **step.changes}.items():
            now = self.storage.labels(image)
            if not same_labels(now, change.after) and not _found_unasked(now, change.after):
                self._refuse(f"{change.file.path.name} was changed in another window")
                return None
            file = self.entries[image].file if image in self.entries else change.file
            inverse.changes[image] = Change(file, now, change.before)
        if inverse.is_empty or not self._store(inverse, is_work=False):
            return None
        self._announce(inverse)
        return inverse

    def _found_since(self, step: Step) -> dict[int, Change]:
        """Faces found after a change of scheme have its points: without it they are found anew."""
        if not step.renumbers:
            return {}
        changes = {}
        for image, entry in self.entries.items():
            if entry.statuses and image not in step.changes:
                unsearched = ImageLabels(deleted=self.labels(image).deleted)
                changes[image] = Change(entry.file, unsearched, unsearched)
        return changes

    def _store(self, step: Step, is_work: bool, quietly: bool = False) -> bool:
        problem = self.save_problem
        setup = step.setups[1] if step.setups else None
        try:
            self.storage.write(step.changes, setup, properties={"worked": True} if is_work else {})
        except ConflictError as error:
            self._refuse(None if quietly else str(error))
            return False
        if self.save_problem != problem:
            self.saving_changed.emit()
        return True

    def _refuse(self, cause: str | None) -> None:
        if not self.storage.has_unsaved_edits:
            self._reload()
        if cause:
            self.refused.emit(f"Not changed: {cause}. What that window stored is shown now.")

    def _reload(self) -> None:
        setup, ids = self.setup, set(self.entries)
        self.storage.reload()
        if self.scheme != setup.scheme or not ids <= self.entries.keys():
            self.history = History()  # its steps speak of points or images that are gone
        self._tell(self.entries.keys() != ids, self.entries.keys(), self.setup != setup)

    def _announce(self, step: Step) -> None:
        listed = any(c.before is None or c.after is None for c in step.changes.values())
        self._tell(listed, step.changes.keys(), step.setups is not None)

    def _tell(self, listed: bool, images: Collection[int], setup: bool) -> None:
        self.preparing.emit(listed)
        self.changed.emit()
        if listed:
            self.images_changed.emit()
        if setup:
            self.setup_changed.emit()
        if images:
            self.labels_changed.emit(images)
        self.history_changed.emit()


def _found_unasked(now: ImageLabels | None, then: ImageLabels | None) -> bool:
    """Whether all that may have happened in between is a first view of the photo."""
    if now is None or then is None or now.deleted != then.deleted:
        return False
    work = (tuple(f for f in labels.faces if not is_automatic(f)) for labels in (now, then))
    return same_labels(*map(ImageLabels, work))
