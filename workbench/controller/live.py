"""The current face as it is drawn, and the fit behind it, kept up while the user edits."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from workbench.batch import faces
from workbench.batch.fitter import Fitter
from workbench.controller.cursor import Cursor
from workbench.controller.document import Document
from workbench.controller.models import Models
from workbench.controller.photos import Photos
from workbench.controller.worker import Worker
from workbench.core.arrays import Floats, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.fit import Fit
from workbench.core.labels import Face, Status
from workbench.core.pyramid import Pyramid
from workbench.io.project.records import ImageLabels


@dataclass(frozen=True, eq=False)
class Draft:
    """An edit of the current face that is not stored yet."""

    text: str  # of its undo step
    face: Face  # with the person's change, and no refit
    free: Mask | None = None  # the points that a refit places; None: no refit
    key: object = None  # of its undo step
    trial: bool = False  # shown and fitted, but never stored


class LiveFit(QObject):
    face_changed = Signal()  # `face`, at each move of a drag too
    fit_changed = Signal()  # `fit`, `comparison` and `problem`
    draft_ended = Signal()

    def __init__(self, document: Document, cursor: Cursor, photos: Photos, models: Models) -> None:
        super().__init__()
        self._document, self._cursor, self._photos, self._models = document, cursor, photos, models
        self.worker = Worker()
        self.face: Face | None = None
        self.fit: Fit | None = None  # with its trace. Showing it changes no label.
        self.comparison: Fit | None = None
        self.compared_method: str | None = None
        self.problem: str | None = None  # why there is no fit, such as anchors that coincide
        self._draft: Draft | None = None
        self._based_on = ImageLabels()
        self._is_closing = False  # the draft is stored as soon as its fit is there
        self._fitted: Draft | None = None  # the draft that `fit` was made for
        self._tag = 0  # a result that carries another one is stale
        self._where: tuple[object, ...] = ()  # whose fit is shown
        self._shown: tuple[object, ...] = ()  # what it was made from
        document.settling.connect(self.settle)
        document.reset.connect(self._forget)
        models.chosen.connect(lambda key: self.refit("Refit", key))
        for signal in (cursor.face_changed, cursor.labels_changed, photos.changed, models.changed):
            signal.connect(self._show_stored)

    @property
    def is_editing(self) -> bool:
        return self._draft is not None

    @property
    def anchors(self) -> Floats | None:
        """Where to draw the two handles."""
        if self.face is None:
            return None
        if self._models.fitter:
            return self._models.fitter.anchors_for(self.face)
        return faces.known_anchors(self.face, self._document.scheme)

    def compare_with(self, method: str | None) -> None:
        self.settle()
        self.compared_method, self.comparison = method, None
        self._show_stored()

    def refit(self, text: str = "Refit", key: object = None) -> None:
        """Place anew the current face's points that a model placed."""
        self.settle()
        if face := self._cursor.face:
            self.preview(Draft(text, face, faces.free_points(face), key))
            self.commit()

    def preview(self, draft: Draft) -> None:
        if self._draft is None:
            self._tag += 1
            self._based_on, self._fitted = self._cursor.labels, None
        self._draft = draft
        if draft.free is not None:
            # A point that is handed back follows the pins, also on an approved face.
            face = draft.face
            is_reopened = face.status is Status.APPROVED and _needs_fit(draft)
            self._request(replace(face, status=Status.EDITED) if is_reopened else face, draft)
        self._show_draft(draft)

    def commit(self) -> None:
        """Store the last draft with its own fit, whichever earlier fits the mouse left time for."""
        if draft := self._draft:
            self._is_closing = True
            if draft.trial:
                self.cancel()
            elif self._fitted is draft or not self.worker.has(draft) or not _needs_fit(draft):
                self._store(draft)

    def cancel(self) -> None:
        if self._draft:
            self._end_draft()
            self._shown = ()
            self._show_stored()

    def settle(self) -> None:
        """Store the draft now, waiting for its fit if need be."""
        self.commit()
        if self._draft:
            self.worker.finish()

    def _request(self, face: Face, draft: Draft | None) -> bool:
        fitter, photo = self._models.fitter, self._photos.current
        if fitter is None or photo is None or fitter.anchors_for(face) is None:
            return False
        work = partial(_fit, fitter, photo, face, self.compared_method)
        self.worker.submit(work, partial(self._arrived, self._tag, draft), key=draft)
        return True

    def _arrived(
        self, tag: int, draft: Draft | None, result: tuple[Fit, Fit | None] | WorkbenchError
    ) -> None:
        if tag != self._tag:
            return
        if isinstance(result, WorkbenchError):
            self.fit, self.comparison, self.problem = None, None, str(result)
        else:
            (self.fit, self.comparison), self.problem = result, None
        self._fitted = draft
        if latest := self._draft:
            self._show_draft(latest)
        self.fit_changed.emit()
        if draft and draft is self._draft and self._is_closing:
            self._store(draft)

    def _show_draft(self, draft: Draft) -> None:
        """What the person moves follows the mouse at once, and the rest the latest fit."""
        self.face = self._with_fit(draft) if self._fitted else draft.face
        self.face_changed.emit()

    def _with_fit(self, draft: Draft) -> Face:
        if self.fit is None or draft.free is None:
            return draft.face
        return faces.with_fit(draft.face, self.fit, draft.free)

    def _store(self, draft: Draft) -> None:
        image, index, labels = self._cursor.image, self._cursor.face_index, self._based_on
        is_fitted = self._fitted is draft
        face = self._with_fit(draft) if is_fitted else draft.face
        self._end_draft()
        assert image is not None
        changed = faces.with_face(labels, index, face)
        self._shown = self._state(face) if is_fitted else ()
        self._document.edit(
            draft.text, {image: changed}, based_on={image: labels}, face=index, key=draft.key
        )
        self._show_stored()

    def _forget(self) -> None:
        self._where = ()

    def _end_draft(self) -> None:
        self._draft, self._is_closing = None, False
        self._tag += 1
        self.draft_ended.emit()

    def _state(self, face: Face | None) -> tuple[object, ...]:
        """All that a fit depends on."""
        how = (self._photos.current, self._models.fitter, self.compared_method)
        if face is None:
            return how
        anchors = face.anchors_in(self._document.scheme).tobytes()
        return *how, anchors, faces.pins_of(face), face.hidden.tobytes()

    def _show_stored(self) -> None:
        cursor, face = self._cursor, self._cursor.face
        where = (cursor.image, cursor.face_index, self._document.scheme)
        is_other_face, self._where = where != self._where, where
        if self._draft:
            if face and not is_other_face:
                return
            self._end_draft()
        self.face, state = face, self._state(face)
        if is_other_face or state != self._shown:
            self._tag += 1
            self._shown = state
            is_coming = face is not None and self._request(face, None)
            if is_other_face or not is_coming:
                self.fit = self.comparison = self.problem = None
                self.fit_changed.emit()
        self.face_changed.emit()


def _needs_fit(draft: Draft) -> bool:
    return draft.free is not None and bool(draft.free.any())


def _fit(fitter: Fitter, photo: Pyramid, face: Face, other: str | None) -> tuple[Fit, Fit | None]:
    fit = fitter.fit(photo, face, trace=True)
    if other not in fitter.model.methods or other is None:
        return fit, None
    return fit, replace(fitter, method=other).fit(photo, face)
