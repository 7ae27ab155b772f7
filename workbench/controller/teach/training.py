"""Training from the project's faces, and what follows: the refit, and the way back."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal

from workbench.batch.training import TrainingResult, run_training
from workbench.controller.background.analysis import BackgroundAnalysis
from workbench.controller.background.job import Job
from workbench.controller.project.models import models_folder
from workbench.controller.session import Session
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelSet, Status
from workbench.core.model import ModelInfo
from workbench.io.clips.names import file_of
from workbench.io.models.files import DEFAULT_MODEL, load_model
from workbench.io.models.trunk import NO_TRUNK

# Training again is suggested once the approved faces have grown by so many, and by such a factor.
WORTH_TRAINING_AGAIN = (2, 1.5)


@dataclass(frozen=True, eq=False)
class AdoptedModel:
    result: TrainingResult
    path: str  # of the new model
    replaced: str | None  # the model that was in use until then


class TrainingController(BackgroundAnalysis[AdoptedModel]):
    switched = Signal()  # to a new model, or back: the faces not yet approved may be refitted

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._base: str | None = DEFAULT_MODEL
        self._base_info: ModelInfo | None = None  # of a chosen base, whose file may go
        self._waiting: TrainingResult | None = None
        session.live.edit_ended.connect(self._take_up, Qt.ConnectionType.QueuedConnection)

    @property
    def base(self) -> str | None:
        """The name or path of the model to build on. Only faces have one."""
        return self._base if self._session.document.scheme.face else None

    @property
    def base_info(self) -> ModelInfo | None:
        return (self._base_info or load_model(self.base).info) if self.base else None

    @property
    def approved(self) -> int:
        return self._session.listing.approved_faces

    @property
    def has_more_to_teach(self) -> bool:
        """The model was trained in this project, and knows few of the faces approved by now."""
        model, name = self._session.models.model, self._session.models.current
        folder = models_folder(self._session.document.storage.store.path)
        if model is None or Path(name or "").parent != folder:
            return False
        (more, factor), known = WORTH_TRAINING_AGAIN, model.info.face_count
        return self.approved >= max(known + more, known * factor)

    @property
    def has_faces_to_refit(self) -> bool:
        document, model = self._session.document, self._session.models.model
        can_find = model is not None and model.can_find
        return any(
            entry.status is not Status.APPROVED
            and (entry.statuses or (can_find and not (entry.searched and document.scheme.face)))
            for entry in document.entries.values()
        )

    @property
    def previous(self) -> str | None:
        models, result = self._session.models, self.result
        return result.replaced if result and result.path == models.current else models.previous

    def build_on(self, base: str | None) -> None:
        model = load_model(base) if base else None
        if model and not model.scheme.face:
            raise WorkbenchError(f"{base}: is not a model of faces, so nothing can build on it")
        self._base, self._base_info = base, model.info if model else None

    def start(self, trunk: str | None = NO_TRUNK) -> None:
        """The new model is taken into use as soon as it is there. See `obtain_trunk`."""
        document, models = self._session.document, self._session.models
        if not document.scheme.has_anchors:
            raise WorkbenchError("Training needs two anchors. Choose them in Edit the scheme.")
        labels, left_out = self._material()
        if not labels.images:
            raise WorkbenchError(
                "\n".join(left_out)
                or document.scheme.worded("Approve $a_face first: there is none yet.")
            )
        job = Job(run_training, labels, self.base, models.current if models.model else None, trunk)
        self._waiting = None
        self._run(job, partial(self._receive, left_out))
        self.progressed.emit("Starting", 0.0)

    def go_back(self) -> None:
        if previous := self.previous:
            self._session.models.use(previous)
            self.switched.emit()

    def _material(self) -> tuple[LabelSet, tuple[str, ...]]:
        """Labels may no longer fit a photo that has changed."""
        document, monitor = self._session.document, self._session.monitor
        labels = document.label_set().only(lambda face: face.is_truth)
        lost = {document.entries[i].path: i for i in monitor.lost if i in document.entries}
        usable = tuple(image for image in labels.images if file_of(image.path) not in lost)
        paths = sorted({file_of(image.path) for image in labels.images} & lost.keys())
        faults = tuple(f"{path}: {monitor.problem(lost[path])}" for path in paths)
        return LabelSet(labels.scheme, usable), faults

    def _receive(self, left_out: tuple[str, ...], result: TrainingResult) -> None:
        self._waiting = replace(result, left_out=left_out + result.left_out)
        self._take_up()

    def _take_up(self) -> None:
        """Not during a drag, which a change of model would cut short."""
        models, result = self._session.models, self._waiting
        if result is None or self._session.live.is_editing:
            return
        self._waiting, replaced = None, models.current if models.model else None
        try:
            models.use(models.keep(result.model))
        except WorkbenchError as error:
            self.problem = f"The new model could not be stored. {error}"
            self.state_changed.emit()
            return
        self._take(AdoptedModel(result, str(models.current), replaced))
        self.switched.emit()

    def _forget(self) -> None:
        self._waiting = None
        was_running = self.running
        super()._forget()
        if was_running:
            self.problem = "Training was stopped, as the project or its scheme changed."
            self.state_changed.emit()
