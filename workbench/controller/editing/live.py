"""The current face as it is drawn, and the fit behind it, kept up while the user edits."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from workbench.batch import faces
from workbench.batch.fitter import Fitter
from workbench.controller.background.worker import Worker
from workbench.controller.editing.cursor import Cursor
from workbench.controller.images.photos import Photos
from workbench.controller.project.document import Document
from workbench.controller.project.models import Models
from workbench.core.arrays import Floats, Mask
from workbench.core.cache import Cache
from workbench.core.errors import WorkbenchError
from workbench.core.fitting.arguments import anchor_fault
from workbench.core.fitting.fit import Fit
from workbench.core.labels import Face, Status
from workbench.core.pyramid import Pyramid
from workbench.core.shape.covariance import Estimate
from workbench.explanation.stages import laid_out
from workbench.io.images import read_image
from workbench.io.project.records import ImageLabels


@dataclass(frozen=True, eq=False)
class PendingEdit:
    """An edit of the current face that is not stored yet."""

    text: str  # of its undo step
    face: Face  # with the person's change, and no refit
    free: Mask | None = None  # the points that a refit places; None: no refit
    key: object = None  # of its undo step
    trial: bool = False  # shown and fitted, but never stored


class LiveFit(QObject):
    face_changed = Signal()  # `face`, at each move of a drag too
    fit_changed = Signal()  # `fit`, `comparison` and `problem`
    edit_ended = Signal()

    def __init__(self, document: Document, cursor: Cursor, photos: Photos, models: Models) -> None:
        super().__init__()
        self._document, self._cursor, self._photos, self._models = document, cursor, photos, models
        self.worker = Worker()
        self.face: Face | None = None
        self.fit: Fit | None = None  # with its trace. Showing it changes no label.
        self.comparison: Fit | None = None
        self.rival: Fitter | None = None  # makes `comparison`, while the user looks inside
        self._looks_inside = False
        self.problem: str | None = None  # why there is no fit, such as anchors that coincide
        self._is_resting = False
        self._votes = Cache[object, Estimate | None]()  # the previous frame's, for this face
        self._pending: PendingEdit | None = None
        self._based_on = ImageLabels()
        self._is_closing = False  # the edit is stored as soon as its fit is there
        self._fitted: PendingEdit | None = None  # the edit that `fit` was made for
        self._tag = 0  # a result that carries another one is stale
        self._where: tuple[object, ...] = ()  # whose fit is shown
        self._shown: tuple[object, ...] = ()  # what it was made from
        document.settling.connect(self._settle)
        models.chosen.connect(lambda key: self.refit("Refit", key))
        for signal in (cursor.face_changed, cursor.labels_changed, photos.changed, models.changed):
            signal.connect(self._show_stored)

    def anchor_fault(self, anchors: Floats) -> str | None:
        """Why these cannot start a fit of the current photo, if they cannot."""
        photo, fitter = self._photos.current, self._models.fitter
        return (fitter.anchor_fault if fitter else anchor_fault)(anchors, photo) if photo else None

    @property
    def is_editing(self) -> bool:
        return self._pending is not None

    @property
    def anchors(self) -> Floats | None:
        """Where to draw the two handles."""
        if self.face is None:
            return None
        if self._models.fitter:
            return self._models.fitter.anchors_for(self.face)
        return faces.known_anchors(self.face, self._document.scheme)

    def rest(self, is_resting: bool) -> None:
        """No fit is made for showing while frames fly by."""
        self._is_resting, self._shown = is_resting, ()
        self._show_stored()

    def finished_fit(self) -> Fit | None:
        """Of the face as it is stored, waiting for it if need be."""
        self._settle()
        self.worker.finish()
        return self.fit

    def compare_with(self, rival: Fitter | None) -> None:
        self._settle()
        self.rival, self.comparison = rival, self.comparison if rival else None
        self._show_stored()

    def look_inside(self, looks_inside: bool) -> None:
        """Then every stage's maps and the comparison are made with each fit, off the UI thread."""
        self._looks_inside = looks_inside
        self._show_stored()

    def refit(self, text: str = "Refit", key: object = None) -> None:
        """Place anew the current face's points that a model placed."""
        if face := self._cursor.settled_face():
            self.apply(PendingEdit(text, face, faces.free_points(face), key))

    def apply(self, edit: PendingEdit) -> None:
        self.preview(edit)
        self.commit()

    def preview(self, edit: PendingEdit) -> None:
        if self._pending is None:
            self._tag += 1
            self._based_on, self._fitted = self._cursor.labels, None
        self._pending = edit
        if edit.free is not None:
            # A point that is handed back follows the pins, also on an approved face.
            face = edit.face
            is_reopened = face.status is Status.APPROVED and _needs_fit(edit)
            self._request(replace(face, status=Status.EDITED) if is_reopened else face, edit)
        self._show_edit(edit)

    def commit(self) -> None:
        """Store the last edit with its own fit, whichever earlier fits the mouse left time for."""
        if edit := self._pending:
            self._is_closing = True
            if edit.trial:
                self.cancel()
            elif self._fitted is edit or not self.worker.has(edit) or not _needs_fit(edit):
                self._store(edit)

    def cancel(self) -> None:
        if self._pending:
            self._end_edit()
            self._shown = ()
            self._show_stored()

    def _settle(self) -> None:
        """Store the edit now, waiting for its fit if need be."""
        self.commit()
        if self._pending:
            self.worker.finish()

    def _request(self, face: Face, edit: PendingEdit | None) -> bool:
        fitter, photo = self._models.fitter, self._photos.current
        if fitter is None or photo is None or fitter.anchors_for(face) is None:
            return False
        work = partial(
            _fit, fitter, photo, face, self._vote(photo, face), self._looks_inside, self.rival
        )
        self.worker.submit(work, partial(self._arrived, self._tag, edit), key=edit)
        return True

    def _vote(self, photo: Pyramid, face: Face) -> Callable[[], Estimate | None]:
        """Of the same track in the frame before; to be called off the UI thread."""
        reel, frame = self._cursor.reel, self._cursor.frame
        labels = self._document.storage.labels(reel.image(frame - 1)) if reel and frame else None
        own = (each for each in (labels.faces if labels else ()) if each.track == face.track != "")
        if not (reel and frame and (before := next(own, None))) or before.missing.any():
            return lambda: None

        def vote() -> Estimate | None:
            from workbench.video.flow import previous_vote  # OpenCV is slow to load

            with suppress(WorkbenchError):
                return previous_vote(
                    Pyramid(read_image(reel.path(frame - 1))), before.points, photo
                )
            return None

        return partial(self._votes.obtain, (photo, before.points.tobytes()), vote)

    def _arrived(
        self, tag: int, edit: PendingEdit | None, result: tuple[Fit, Fit | None] | WorkbenchError
    ) -> None:
        if tag != self._tag:
            return
        if isinstance(result, WorkbenchError):
            self.fit, self.comparison, self.problem = None, None, str(result)
        else:
            (self.fit, self.comparison), self.problem = result, None
        self._fitted = edit
        if latest := self._pending:
            self._show_edit(latest)
        self.fit_changed.emit()
        if edit and edit is self._pending and self._is_closing:
            self._store(edit)

    def _show_edit(self, edit: PendingEdit) -> None:
        """What the person moves follows the mouse at once, and the rest the latest fit."""
        self.face = self._with_fit(edit) if self._fitted else edit.face
        self.face_changed.emit()

    def _with_fit(self, edit: PendingEdit) -> Face:
        if self.fit is None or edit.free is None:
            return edit.face
        return faces.with_fit(edit.face, self.fit, edit.free)

    def _store(self, edit: PendingEdit) -> None:
        image, index, labels = self._cursor.image, self._cursor.face_index, self._based_on
        is_fitted = self._fitted is edit
        face = self._with_fit(edit) if is_fitted else edit.face
        self._end_edit()
        assert image is not None
        changed = faces.with_face(labels, index, face)
        self._shown = self._state(face) if is_fitted else ()
        self._document.edit(
            edit.text, {image: changed}, based_on={image: labels}, face=index, key=edit.key
        )
        self._show_stored()

    def _end_edit(self) -> None:
        self._pending, self._is_closing = None, False
        self._tag += 1
        self.edit_ended.emit()

    def _state(self, face: Face | None) -> tuple[object, ...]:
        """All that a fit depends on."""
        how = (
            self._photos.current,
            self._models.fitter,
            self.rival if self._looks_inside else None,
        )
        if face is None:
            return how
        anchors = face.anchors_in(self._document.scheme).tobytes()
        return *how, anchors, faces.pins_of(face), face.hidden.tobytes()

    def _show_stored(self) -> None:
        cursor, face = self._cursor, self._cursor.face
        where = (self._document.opening, cursor.image, cursor.face_index, self._document.scheme)
        is_other_face, self._where = where != self._where, where
        if self._pending:
            if face and not is_other_face:
                return
            self._end_edit()
        self.face, state = face, self._state(face)
        if is_other_face or state != self._shown:
            self._tag += 1
            self._shown = state
            is_coming = face is not None and not self._is_resting and self._request(face, None)
            if is_other_face or not is_coming:
                self.fit = self.comparison = self.problem = None
                self.fit_changed.emit()
        self.face_changed.emit()


def _needs_fit(edit: PendingEdit) -> bool:
    return edit.free is not None and bool(edit.free.any())


def _fit(
    fitter: Fitter,
    photo: Pyramid,
    face: Face,
    vote: Callable[[], Estimate | None],
    looks_inside: bool,
    rival: Fitter | None,
) -> tuple[Fit, Fit | None]:
    def fit_by(each: Fitter) -> Fit:
        fit = each.fit(photo, face, trace=True, previous=vote())
        return laid_out(fit) if looks_inside else fit

    fit = fit_by(fitter)
    with suppress(WorkbenchError):  # An edit's refit must not fail with the comparison.
        return fit, fit_by(rival) if rival and looks_inside else None
    return fit, None
