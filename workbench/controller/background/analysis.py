"""A question about the project's labels that another process answers."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from workbench.controller.background.job import Job
from workbench.controller.project.document import Changed, DocumentChange
from workbench.controller.session import Session
from workbench.evaluation.truth import FaceRef
from workbench.io.clips.names import file_of
from workbench.io.project.records import image_id

T = TypeVar("T")


class BackgroundAnalysis(QObject, Generic[T]):
    """It changes no label. Its answer goes when the project or its points are exchanged."""

    state_changed = Signal()  # `running`, `problem` or `outdated`
    progressed = Signal(str, float)
    answered = Signal()  # there is another `result`, or none

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.problem: str | None = None
        self.outdated = False  # labels have changed since the question was put
        self.result: T | None = None
        self._job: Job | None = None
        self._ids: dict[Path, int] = {}
        self._scheme = session.document.scheme.without_measures
        session.document.changed.connect(self._follow)

    @property
    def running(self) -> bool:
        return self._job is not None and self._job.running

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()

    def go_to(self, face: FaceRef) -> bool:
        """False if its photo has left the project."""
        image = image_id(self._ids[file_of(face.path)], face.path)
        self._session.cursor.go_to(image, face.number)
        return self._session.cursor.image == image

    def _ask(self, function: Callable[..., Any], model: object, *arguments: Any) -> None:
        """Runs `function(model, labels, *arguments)`."""
        self._forget()
        document = self._session.document
        labels, ids = document.label_set(), document.ids_by_path()
        self._ids = {file_of(path): ids[file_of(path)] for path, _ in labels.faces()}
        self._run(Job(function, model, labels, *arguments), self._take)

    def _run(self, job: Job, done: Callable[[Any], None]) -> None:
        self.cancel()
        self._job, self.problem = job, None
        job.progressed.connect(self.progressed)
        job.produced.connect(done)
        job.failed.connect(self._note_problem)
        job.ended.connect(self.state_changed)
        job.start()
        self.state_changed.emit()

    def _take(self, result: T | None) -> None:
        self.result = result
        self.answered.emit()

    def _note_problem(self, text: str) -> None:
        self.problem = text

    def _forget(self) -> None:
        self.cancel()
        self.problem, self.outdated, self._ids = None, False, {}
        self._scheme = self._session.document.scheme.without_measures
        self._take(None)
        self.state_changed.emit()

    def _follow(self, change: DocumentChange) -> None:
        scheme = self._session.document.scheme.without_measures
        if Changed.PROJECT in change.kinds or scheme != self._scheme:
            self._forget()
        elif Changed.LABELS in change.kinds and self._ids and not self.outdated:
            self.outdated = True
            self.state_changed.emit()
