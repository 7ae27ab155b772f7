"""The open project: its labels, and the one door through which every change goes."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Flag, auto
from itertools import islice
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal, SignalInstance

from workbench.batch.faces import is_automatic
from workbench.controller.project.history import History, UndoEntry
from workbench.controller.project.storage import Storage
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet
from workbench.core.scale import KNOWN_DISTANCE
from workbench.core.scheme import Scheme
from workbench.io.clips.names import file_of
from workbench.io.project.layout import same_labels
from workbench.io.project.records import (
    Change,
    ImageEntry,
    ImageFile,
    ImageLabels,
    Record,
    Retag,
    Setup,
    image_id,
    is_frame,
    listed_id,
    project_images,
    records_of,
)
from workbench.io.project.store import ConflictError, ProjectStore


class Changed(Flag):
    PROJECT = auto()  # another has taken this one's place
    IMAGES = auto()  # some were added or removed
    LABELS = auto()
    FILES = auto()  # some photos were relinked or hashed
    SETUP = auto()
    SAVING = auto()  # the project's path or `save_problem`, perhaps
    HISTORY = auto()


@dataclass(frozen=True)
class DocumentChange:
    kinds: Changed
    # Whose labels or files have changed; a clip may stand for all its frames.
    images: Collection[int] = ()
    replayed: UndoEntry | None = None  # what an undo or a redo has just done


class Document(QObject):
    """Images are known by a number, their id, which stays the same while they are in it.

    A clip's frames are images too, but only the clip is among the `entries`.

    Whatever reads or edits labels here first ends an edit that is under way, such as a drag, and
    waits for what an earlier edit still owes to those labels, such as the mending of other frames.
    """

    changed = Signal(object)  # a DocumentChange, once all that is derived has caught up with it
    refused = Signal(str)  # an edit would have overwritten another window's
    settling = Signal()  # an edit under way must be stored now
    needed = Signal(object)  # what is owed to these images, or to any (None), must be stored now

    def __init__(self, store: ProjectStore) -> None:
        super().__init__()
        self.storage = Storage(store)
        self.history = History()
        self.opening = 0  # counts the projects that have been open
        self._last_id = 0
        self._derived: list[Callable[[DocumentChange], Iterable[SignalInstance]]] = []

    def derive(self, catch_up: Callable[[DocumentChange], Iterable[SignalInstance]]) -> None:
        """Keep some state in step. `catch_up` reads only the document, and gives its own signals.

        They are sent when all such state is new, so no listener can see old and new mixed.
        """
        self._derived.append(catch_up)

    def when(self, kinds: Changed, callback: Callable[[], object]) -> None:
        self.changed.connect(lambda change: change.kinds & kinds and callback())

    def attach(self, storage: Storage) -> None:
        """Close the project, and show another."""
        self.storage.store.close()
        self.storage, self.history, self._last_id = storage, History(), 0
        self.opening += 1
        self._tell(~Changed(0))

    def move_to(self, storage: Storage) -> None:
        """Go on in a copy of the project."""
        old, self.storage = self.storage, storage
        old.store.close()
        self._tell(Changed.SAVING | _if(storage.setup != old.setup, Changed.SETUP))

    @contextmanager
    def changing_history(self) -> Iterator[History]:
        yield self.history
        self._tell(Changed.HISTORY)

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
        self.settle([image])
        return self.storage.labels(image) or ImageLabels()

    def labels_within(self, rows: Iterable[int]) -> dict[int, ImageLabels]:
        """Of photos, and of clips with their frames."""
        self.settle()
        return {image: labels for image, _, labels in self.storage.records(rows)}

    def records(self) -> list[Record]:
        """Every image, with what other programs have written."""
        self.settle()
        self.refresh()
        return list(self.storage.records())

    def ids_by_path(self) -> dict[Path, int]:
        return {entry.path: image for image, entry in self.entries.items()}

    def has(self, image: int) -> bool:
        return listed_id(image) in self.entries

    def file_of(self, image: int) -> ImageFile:
        return self.entries[listed_id(image)].file

    def path_of(self, image: int) -> Path:
        return self.file_of(image).path_of(image)

    def id_of(self, path: Path) -> int | None:
        location = str(file_of(path))
        row = next((i for i, each in self.entries.items() if each.file.location == location), None)
        return None if row is None else image_id(row, path)

    def label_set(self) -> LabelSet:
        return LabelSet(self.scheme, tuple(project_images(self.records())))

    def settle(self, images: Collection[int] | None = None) -> None:
        """For those that hand out labels or close the project. No command has to call it.

        Whoever is about to use only some `images` is spared the wait for the others.
        """
        self.settling.emit()
        self.needed.emit(images)

    def edit(
        self,
        text: str,
        labels: Mapping[int, ImageLabels | None] | None = None,
        *,
        setup: Setup | None = None,
        added: Sequence[LabelledImage] = (),
        based_on: Mapping[int, ImageLabels] | None = None,
        face: int | None = None,
        key: object = None,
        renumbers: bool = False,
    ) -> bool:
        """One undo step and one transaction. None as an image's labels removes the image.

        `based_on` holds the labels as the caller read them. False if the edit was refused.
        """
        self.settle(None if setup or added else (labels or {}).keys())
        changes = self._changes(
            labels or {}, based_on or {}, (setup or self.setup).scheme, renumbers
        )
        if added or any(change.after is None for change in changes.values()):
            # A removed image's id is not given again, for the removal may be unsaved or undone.
            self._last_id = max(self._last_id, max(self.entries, default=0))
        for image, file, first_labels in records_of(added, last=self._last_id):
            self._last_id = max(self._last_id, listed_id(image))
            changes[image] = Change(file, ImageLabels() if is_frame(image) else None, first_labels)
        setups = (self.setup, setup) if setup and setup != self.setup else None
        step = UndoEntry(text, changes, setups, face, key, renumbers)
        if step.is_empty:
            return True
        # An unnamed project is worth keeping once more has happened than photos being opened.
        is_new_scheme = bool(setup and setup.scheme != self.scheme and not added)
        is_work = is_new_scheme or any(self.has(image) for image in changes)
        if is_stored := self._store(step, is_work):
            self.history.push(step)
            self._announce(step)
        return is_stored

    def retag(self, text: str, retags: Sequence[Retag]) -> None:
        """An edit of faces' tracks and statuses alone, which is quick for an hour of frames."""
        self.settle()
        if retags and self._store(step := UndoEntry(text, retags=retags), is_work=True):
            self.history.push(step)
            self._announce(step)

    def record(
        self,
        labels: Mapping[int, ImageLabels],
        based_on: Mapping[int, ImageLabels],
        within: UndoEntry | None = None,
    ) -> None:
        """Store automatic results where the labels still are what they were made from.

        They become part of the step `within`, or of none: looking at a photo is not an edit.
        """
        self.needed.emit(labels.keys())
        with self.storage.store.snapshot():
            fresh = [i for i in labels if same_labels(self.storage.labels(i), based_on[i])]
        step = UndoEntry("", self._changes({i: labels[i] for i in fresh}, based_on, self.scheme))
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
        self.storage.write({}, None, files, properties)
        self._tell(Changed.SAVING | _if(bool(files), Changed.FILES), (files or {}).keys())

    def undo(self) -> None:
        self._replay(forward=False)

    def redo(self) -> None:
        self._replay(forward=True)

    def refresh(self) -> None:
        """Take up what another window or a command has written."""
        self.settle(())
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
        scheme: Scheme,
        renumbers: bool = False,
    ) -> dict[int, Change]:
        changes = {}
        with self.storage.store.snapshot():
            for image in filter(self.has, labels):
                before = based_on.get(image) or self.storage.labels(image)
                # `_found_since` must tell the faces that a renumbering step has seen.
                is_seen = renumbers and before and before.faces
                if is_seen or not same_labels(before, labels[image]):
                    changes[image] = Change(self.file_of(image), before, labels[image])
        return changes | _rescaled(changes, scheme) | self._frames_removed(changes)

    def _frames_removed(self, changes: Mapping[int, Change]) -> dict[int, Change]:
        """A clip that leaves takes its frames along."""
        gone = [
            image
            for image, change in changes.items()
            if change.after is None and change.file.is_clip
        ]
        frames = (record for record in self.storage.records(gone) if is_frame(record[0]))
        return {image: Change(file, labels, ImageLabels()) for image, file, labels in frames}

    def _replay(self, *, forward: bool) -> None:
        self.settle()
        inverse = self.history.replay(self._revert, forward=forward)
        self._announce(inverse or UndoEntry(""), inverse)

    def _revert(self, step: UndoEntry) -> UndoEntry | None:
        """Go back to the step's befores. Returns what that did, which in turn undoes it."""
        setups = (self.setup, step.setups[0]) if step.setups else None
        retags = [each.inverse() for each in step.retags]
        inverse = replace(step, changes={}, setups=setups, key=None, retags=retags)
        for image, change in {**self._found_since(step), **step.changes}.items():
            now = self.storage.labels(image)
            if not same_labels(now, change.after) and not _found_unasked(now, change.after):
                self._refuse(f"{change.file.path.name} was changed in another window")
                return None
            file = self.file_of(image) if self.has(image) else change.file
            inverse.changes[image] = Change(file, now, change.before)
        inverse.changes.update(self._frames_removed(inverse.changes))
        if inverse.is_empty or not self._store(inverse, is_work=False):
            return None
        return inverse

    def _found_since(self, step: UndoEntry) -> dict[int, Change]:
        """Faces found after a change of scheme have its points: without it they are found anew."""
        if not step.renumbers:
            return {}
        changes = {}
        rows = [row for row, entry in self.entries.items() if entry.statuses]
        for image, file, stored in self.storage.records(rows):
            if stored.faces and image not in step.changes:
                unsearched = replace(stored, faces=(), searched=False)
                changes[image] = Change(file, unsearched, unsearched)
        return changes

    def _store(self, step: UndoEntry, is_work: bool, quietly: bool = False) -> bool:
        setup = step.setups[1] if step.setups else None
        properties = {"worked": True} if is_work else {}
        try:
            if step.retags:
                self.storage.retag(step.retags, properties)
            else:
                self.storage.write(step.changes, setup, properties=properties)
        except ConflictError as error:
            self._refuse(None if quietly else str(error))
            return False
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
        kinds = _if(self.entries.keys() != ids, Changed.IMAGES)
        kinds |= _if(self.setup != setup, Changed.SETUP)
        self._tell(kinds | Changed.LABELS | Changed.HISTORY, self.entries.keys())

    def _announce(self, step: UndoEntry, replayed: UndoEntry | None = None) -> None:
        listed = any(c.before is None or c.after is None for c in step.changes.values())
        kinds = _if(listed, Changed.IMAGES) | _if(bool(step.setups), Changed.SETUP)
        images = step.changes.keys() or {listed_id(each.image) for each in step.retags}
        kinds |= _if(bool(images), Changed.LABELS) | Changed.HISTORY | Changed.SAVING
        self._tell(kinds, images, replayed)

    def _tell(
        self, kinds: Changed, images: Collection[int] = (), replayed: UndoEntry | None = None
    ) -> None:
        change = DocumentChange(kinds, images, replayed)
        for signal in [signal for catch_up in self._derived for signal in catch_up(change)]:
            signal.emit()
        self.changed.emit(change)


def _if(condition: bool, kind: Changed) -> Changed:
    return kind if condition else Changed(0)


def _rescaled(changes: Mapping[int, Change], scheme: Scheme) -> dict[int, Change]:
    """Those that have a known distance. All at once, since each needs its head's pose."""
    scaled = {
        image: change.after
        for image, change in changes.items()
        if change.after and any(KNOWN_DISTANCE in face.extras for face in change.after.faces)
    }
    if not scaled:
        return {}
    from workbench.analysis.known_distance import rescaled

    faces = iter(rescaled([face for labels in scaled.values() for face in labels.faces], scheme))
    return {
        image: replace(
            changes[image], after=replace(labels, faces=tuple(islice(faces, len(labels.faces))))
        )
        for image, labels in scaled.items()
    }


def _found_unasked(now: ImageLabels | None, then: ImageLabels | None) -> bool:
    """Whether all that may have happened in between is a first view of the photo."""
    if now is None or then is None or (now.deleted, now.scale) != (then.deleted, then.scale):
        return False
    if now.columns != then.columns:
        return False
    work = (tuple(f for f in labels.faces if not is_automatic(f)) for labels in (now, then))
    return same_labels(*map(ImageLabels, work))
