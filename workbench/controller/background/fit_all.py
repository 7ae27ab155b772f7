"""Fitting every image in other processes, stored as it goes and undone as one step."""

import os
from collections.abc import Set

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.batch.fitter import Fitter
from workbench.batch.tasks import FitterSpec, Outcome, Task, fit_photos
from workbench.controller.background.job import Job
from workbench.controller.editing.cursor import Cursor
from workbench.controller.editing.live import LiveFit
from workbench.controller.images.monitor import PhotoMonitor
from workbench.controller.project.document import Changed, Document
from workbench.controller.project.history import UndoEntry
from workbench.controller.project.models import Models
from workbench.core.errors import WorkbenchError
from workbench.io.project.records import ImageFile, ImageLabels, listed_id
from workbench.video.reel import Reel, reels_in

MAX_PROCESSES = 8
PHOTOS_WORTH_A_PROCESS = 10
STORE_EVERY_MS = 300


class FitAll(QObject):
    """The user may work on meanwhile: what they edit is left as they have it."""

    running_changed = Signal()
    progressed = Signal(int, int)  # images done, of how many
    finished = Signal(object)  # what went wrong, a sentence each; comes after a cancel too

    def __init__(
        self,
        document: Document,
        cursor: Cursor,
        models: Models,
        live: LiveFit,
        monitor: PhotoMonitor,
    ) -> None:
        super().__init__()
        self._document, self._cursor, self._models = document, cursor, models
        self._live, self._monitor = live, monitor
        self._jobs: list[Job] = []
        self._step: UndoEntry | None = None
        self._begun_with: object = None
        self.running = self.is_tracking = False
        self._based_on: dict[int, ImageLabels] = {}
        self._files: dict[int, ImageFile] = {}
        self._photos: set[int] = set()
        self._edited: set[int] = set()  # since it began
        self._arrived: list[Outcome] = []
        self._faults: list[str] = []
        self.done = self.total = 0  # photos and frames of the latest run
        self._timer = QTimer(self, interval=STORE_EVERY_MS)
        self._timer.timeout.connect(self._store)
        document.when(Changed.HISTORY, self._follow_history)
        models.changed.connect(self._follow_models)

    def start(self) -> None:
        """Search the photos never seen, track clips, and refit all points that a model placed."""
        document = self._document
        self.cancel()
        document.refresh()
        files = {row: entry.file for row, entry in document.entries.items()}
        reels = reels_in(files, document.setup.sequences)
        photos = files.keys() - {row for reel in reels for row in reel.rows}
        self._begin(self._tasks(photos, refit=True), reels, UndoEntry("Fit all"), refit=True)

    def track(self, reel: Reel, refit: bool = False, is_asked: bool = True) -> None:
        """What is left of one clip or sequence; with `refit`, all of it. Unasked, it is no edit."""
        self.cancel()
        self._begin([], [reel], UndoEntry("Track") if is_asked else None, refit)

    def _fitter(self) -> Fitter:
        if self._models.fitter is None:
            raise WorkbenchError("This project has no model yet.")
        return self._models.fitter

    def _tasks(self, photos: Set[int], refit: bool) -> list[Task]:
        fitter, there = self._fitter(), sorted(filter(self._document.has, photos))
        records = self._document.storage.records(there)
        return [Task(*record) for record in records if fitter.has_work(record[2], refit)]

    def _begin(
        self, tasks: list[Task], reels: list[Reel], step: UndoEntry | None, refit: bool
    ) -> None:
        document, fitter = self._document, self._fitter()
        self.done, self.total, self._faults = 0, len(tasks) + len(reels), []
        self.is_tracking = not tasks
        if not self.total:
            self.finished.emit([])
            return
        spec = FitterSpec(
            str(self._models.current), fitter.method, fitter.settings, refit, fitter.responses
        )
        self._based_on, self._edited = {task.image: task.labels for task in tasks}, set()
        self._photos, count = set(self._based_on), _processes(len(tasks))
        self._jobs = [Job(fit_photos, spec, tasks[first::count]) for first in range(count) if tasks]
        if reels:
            from workbench.video.tasks import ReelTask, track_reels  # OpenCV is slow to load

            begun = [ReelTask(reel, document.labels_within(reel.rows)) for reel in reels]
            self._based_on.update(pair for task in begun for pair in task.labels.items())
            count = min(_processes(len(reels) * PHOTOS_WORTH_A_PROCESS), len(reels))
            self._jobs += [Job(track_reels, spec, begun[first::count]) for first in range(count)]
        self._files = {row: entry.file for row, entry in document.entries.items()}
        self._step, self._begun_with, self.running = step, self._way_of_fitting(), True
        if step:
            with document.changing_history() as history:
                history.push(step)
        for job in self._jobs:
            job.produced.connect(self._receive)
            job.failed.connect(self._note_fault)
            job.ended.connect(self._end_if_done)
            job.start()
        self._timer.start()
        self.running_changed.emit()
        self.progressed.emit(0, self.total)

    def cancel(self) -> None:
        """What is done so far stays, as one undo step."""
        self._store()
        self._abandon()

    def _receive(self, outcome: Outcome) -> None:
        self._arrived.append(outcome)
        self._faults += outcome.faults
        self.done += outcome.frames is None
        self.total += 0 if outcome.frames is None else outcome.frames - 1
        self.progressed.emit(self.done, self.total)

    def _note_fault(self, message: str) -> None:
        self._faults.append(message)

    def _store(self) -> None:
        arrived, self._arrived = self._arrived, []
        edited = self._cursor.image if self._live.is_editing else None
        wanted = [o for o in arrived if o.image not in self._edited and o.image != edited]
        if not (wanted := [o for o in wanted if self._document.has(o.image)]):
            return
        labels = {o.image: o.labels for o in wanted if o.labels}
        based_on = {image: self._based_on.pop(image, ImageLabels()) for image in labels}
        files = {row: o.file for o in wanted if o.file != self._files[row := listed_id(o.image)]}
        self._files |= files
        self._monitor.report_damage(
            {o.image: o.faults[0] for o in wanted if o.faults and not o.labels}
        )
        self._document.record(labels, based_on, self._step)
        if files:
            self._document.note(files)

    def _follow_history(self) -> None:
        """The step lies below those made since it began, so it must keep off their images."""
        history = self._document.history
        if not self.running:
            return
        if self._step and self._step not in history.done:
            self._abandon()
        elif history.done and history.done[-1] is not self._step:
            self._edited.update(history.done[-1].images)

    def _way_of_fitting(self) -> object:
        """Without the model's path, which changes when the project is saved under a name."""
        fitter, scheme = self._models.fitter, self._document.scheme.without_measures
        maps = self._models.responses
        return fitter and (fitter.model.info, fitter.method, fitter.settings, scheme, maps)

    def _follow_models(self) -> None:
        if self._way_of_fitting() != self._begun_with:
            self._abandon()

    def _end_if_done(self) -> None:
        if any(job.running for job in self._jobs):
            return
        self.cancel()
        # An edit such as a scale for all photos has kept their fits out, and placed no point.
        if bare := self._tasks(self._photos & self._edited, refit=False):
            self._begin(bare, [], UndoEntry("Fit all"), refit=False)

    def _abandon(self) -> None:
        if not self.running:
            return
        step, self._step, self.running = self._step, None, False
        self._timer.stop()
        self._based_on, self._arrived = {}, []
        for job in self._jobs:
            job.ended.disconnect(self._end_if_done)
            job.cancel()
        if step:
            with self._document.changing_history() as history:
                history.drop_if_empty(step)
        self.running_changed.emit()
        self.finished.emit(self._faults)


def _processes(photos: int) -> int:
    """One core is left to the window."""
    return max(1, min((os.cpu_count() or 1) - 1, MAX_PROCESSES, photos // PHOTOS_WORTH_A_PROCESS))
