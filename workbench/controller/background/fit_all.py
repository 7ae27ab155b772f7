"""Fitting every image in other processes, stored as it goes and undone as one step."""

import os

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.batch.tasks import FitterSpec, Outcome, Task, fit_photos
from workbench.controller.background.job import Job
from workbench.controller.editing.cursor import Cursor
from workbench.controller.editing.live import LiveFit
from workbench.controller.images.monitor import PhotoMonitor
from workbench.controller.project.document import Changed, Document
from workbench.controller.project.history import UndoEntry
from workbench.controller.project.models import Models
from workbench.core.errors import WorkbenchError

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
        self._tasks: dict[int, Task] = {}  # those whose result is still wanted
        self._arrived: list[Outcome] = []
        self._faults: list[str] = []
        self.done = self.total = 0  # photos of the latest run
        self._timer = QTimer(self, interval=STORE_EVERY_MS)
        self._timer.timeout.connect(self._store)
        document.when(Changed.HISTORY, self._follow_history)
        models.changed.connect(self._follow_models)

    @property
    def running(self) -> bool:
        return self._step is not None

    def start(self) -> None:
        """Search the photos never seen, and refit all points that a model placed."""
        document, fitter, model = self._document, self._models.fitter, self._models.current
        if fitter is None or model is None:
            raise WorkbenchError("This project has no model yet.")
        self.cancel()
        tasks = [
            Task(image, file, labels)
            for image, file, labels in document.records()
            if fitter.has_work(labels, refit=True)
        ]
        self.done, self.total, self._faults = 0, len(tasks), []
        if not tasks:
            self.finished.emit([])
            return
        self._tasks = {task.image: task for task in tasks}
        self._step, self._begun_with = UndoEntry("Fit all"), self._way_of_fitting()
        with document.changing_history() as history:
            history.push(self._step)
        spec = FitterSpec(model, fitter.method, fitter.settings, True)
        count = _processes(len(tasks))
        self._jobs = [Job(fit_photos, spec, tasks[first::count]) for first in range(count)]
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
        self.done += 1
        self.progressed.emit(self.done, self.total)

    def _note_fault(self, message: str) -> None:
        self._faults.append(message)

    def _store(self) -> None:
        arrived, self._arrived = self._arrived, []
        edited = self._cursor.image if self._live.is_editing else None
        wanted = [o for o in arrived if o.image in self._tasks and o.image != edited]
        if not wanted:
            return
        based_on = {outcome.image: self._tasks[outcome.image].labels for outcome in wanted}
        files = {o.image: o.file for o in wanted if o.file != self._tasks[o.image].file}
        self._monitor.report_damage({o.image: o.faults[0] for o in wanted if o.labels is None})
        self._document.record({o.image: o.labels for o in wanted if o.labels}, based_on, self._step)
        if files:
            self._document.note(files)

    def _follow_history(self) -> None:
        """The step lies below those made since it began, so it must keep off their images."""
        history = self._document.history
        if self._step is None:
            return
        if self._step not in history.done:
            self._abandon()
        elif history.done[-1] is not self._step:
            for image in history.done[-1].changes:
                self._tasks.pop(image, None)

    def _way_of_fitting(self) -> object:
        """Without the model's path, which changes when the project is saved under a name."""
        fitter = self._models.fitter
        return fitter and (fitter.model.info, fitter.method, fitter.settings, self._document.scheme)

    def _follow_models(self) -> None:
        if self._way_of_fitting() != self._begun_with:
            self._abandon()

    def _end_if_done(self) -> None:
        if not any(job.running for job in self._jobs):
            self.cancel()

    def _abandon(self) -> None:
        step, self._step = self._step, None
        if step is None:
            return
        self._timer.stop()
        self._tasks, self._arrived = {}, []
        for job in self._jobs:
            job.ended.disconnect(self._end_if_done)
            job.cancel()
        with self._document.changing_history() as history:
            history.drop_if_empty(step)
        self.running_changed.emit()
        self.finished.emit(self._faults)


def _processes(photos: int) -> int:
    """One core is left to the window."""
    return max(1, min((os.cpu_count() or 1) - 1, MAX_PROCESSES, photos // PHOTOS_WORTH_A_PROCESS))
