"""Keeps each image tied to its photo, and knows which photos are missing, changed or damaged."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.controller.background.worker import Worker
from workbench.controller.project.document import Changed, Document, DocumentChange
from workbench.core.errors import WorkbenchError
from workbench.io.project.catalogue import is_unnamed
from workbench.io.project.records import ImageFile, frame_ids, is_frame, listed_id
from workbench.io.project.relink import Problem, Survey, match_by_name, match_lost, survey


class PhotoMonitor(QObject):
    problems_changed = Signal(object)  # the ids of the images concerned
    relinked = Signal(int)  # how many photos a check has found in a new place

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.worker = Worker()
        self.lost: dict[int, Problem] = {}
        self._damage: dict[int, str] = {}
        self._stop = threading.Event()
        document.derive(self._catch_up)
        document.when(Changed.IMAGES, self.check)

    def problem(self, image: int) -> str | None:
        """What is wrong with its photo, as a sentence. A frame shares its clip's fate."""
        if is_frame(image):
            return self.problem(listed_id(image)) or self._damage.get(image)
        if self.lost.get(image) is Problem.MISSING:
            return Problem.MISSING.value
        return self._damage.get(image) or (self.lost[image].value if image in self.lost else None)

    def check(self, also_in: Iterable[Path] = ()) -> None:
        """In the background, hash new photos and look for lost ones, also in these folders."""
        self.stop()
        self._stop = stop = threading.Event()
        store, files = self._document.storage.store, self._files()
        if files:
            folder = None if is_unnamed(store.path) else store.path.parent
            places = (folder, store.get("folder"), tuple(also_in))
            work = partial(survey, files, *places, stop.is_set, doubted=set(self.lost))
            self.worker.submit(work, partial(self._surveyed, files, stop))

    def stop(self) -> None:
        self._stop.set()

    def adopt(self, paths: Sequence[Path]) -> None:
        """Before photos are added: those that are lost images under a new name get their labels."""
        if not paths:
            return
        files = self._files()
        gone = [image for image, file in files.items() if file.hash and not file.path.exists()]
        self._relink(match_lost(files, gone, paths))
        entries = self._document.entries.items()
        blank = [image for image, entry in entries if not (entry.file.hash or entry.statuses)]
        self._relink(match_by_name(self._files(), blank, paths))

    def accept_change(self, image: int) -> None:
        """The labels belong to the photo as it is now."""
        self._relink({image: ImageFile.identify(self._document.entries[image].path)})

    def report(self, image: int, found: ImageFile | Problem, damage: str | None) -> None:
        """What loading a photo has shown."""
        before, shown, image = self.problem(image), image, listed_id(image)
        entry = self._document.entries[image]
        for each in (shown, image):
            self._damage.pop(each, None)
        if damage:  # A clip that has no first frame has none.
            self._damage[image if shown == frame_ids(image)[0] else shown] = damage
        if isinstance(found, Problem):
            is_news = image not in self.lost
            self.lost[image] = found
            if is_news and not self.worker.busy:
                self.check()
        else:
            self.lost.pop(image, None)
            if found != entry.file:
                self._document.note({image: found})
        if self.problem(shown) != before:
            self.problems_changed.emit((image,))

    def report_damage(self, causes: Mapping[int, str]) -> None:
        self._damage.update(causes)
        self.problems_changed.emit(causes.keys())

    def _files(self) -> dict[int, ImageFile]:
        return {image: entry.file for image, entry in self._document.entries.items()}

    def _surveyed(
        self, asked: Mapping[int, ImageFile], stop: threading.Event, result: Survey | WorkbenchError
    ) -> None:
        if stop.is_set() or isinstance(result, WorkbenchError):
            return
        entries = self._document.entries

        def is_current(image: int) -> bool:
            return image in entries and entries[image].file == asked[image]

        before = self.lost
        self.lost = {image: kind for image, kind in result.problems.items() if is_current(image)}
        self._relink({image: file for image, file in result.files.items() if is_current(image)})
        self.problems_changed.emit((before.keys() | self.lost.keys()) & entries.keys())

    def _relink(self, files: Mapping[int, ImageFile]) -> None:
        if not files:
            return
        entries = self._document.entries
        moved = [i for i, file in files.items() if file.location != entries[i].file.location]
        for image in moved:
            self._damage.pop(image, None)
        for image in files:
            self.lost.pop(image, None)
        self._document.note(files)
        self.problems_changed.emit(files.keys())
        if moved:
            self.relinked.emit(len(moved))

    def _catch_up(self, change: DocumentChange) -> tuple[()]:
        if Changed.PROJECT in change.kinds:
            self.stop()
            self.lost, self._damage = {}, {}
        return ()
