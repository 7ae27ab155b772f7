"""Finds and fits the faces of a photo when it is first seen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from workbench.batch.faces import at_moment
from workbench.controller.background.worker import Worker
from workbench.controller.editing.cursor import Cursor
from workbench.controller.editing.live import LiveFit
from workbench.controller.images.photos import Photos
from workbench.controller.project.document import Document
from workbench.controller.project.models import Models
from workbench.core.errors import WorkbenchError
from workbench.io.project.records import ImageLabels


class FaceSearch(QObject):
    busy_changed = Signal()
    failed = Signal(str)

    def __init__(
        self, document: Document, cursor: Cursor, photos: Photos, models: Models, live: LiveFit
    ) -> None:
        super().__init__()
        self._document, self._cursor, self._photos = document, cursor, photos
        self._models, self._live = models, live
        self.worker = Worker()
        for signal in (photos.changed, cursor.labels_changed, models.changed):
            signal.connect(self._first_view)

    @property
    def busy(self) -> bool:
        return self.worker.has(self._tag())

    @property
    def needs_clicks(self) -> bool:
        """The photo is shown and has no face, nor will one be found: ask for two anchors."""
        is_bare = not (self._cursor.labels.faces or self._cursor.reel)
        return self._photos.current is not None and is_bare and not self.busy

    def search_again(self) -> None:
        """Add the faces that the detector finds and the labels lack, as an undo step."""
        fitter, photo, image = self._models.fitter, self._photos.current, self._cursor.image
        if fitter and photo and image is not None:
            self._submit(partial(fitter.search, photo, self._document.labels(image)), is_asked=True)

    def _tag(self) -> tuple[object, ...]:
        return self._cursor.image, self._cursor.labels, self._photos.current, self._models.fitter

    def _first_view(self) -> None:
        fitter, photo, labels = self._models.fitter, self._photos.current, self._cursor.labels
        is_trackers = self._cursor.reel and not labels.faces  # only it knows which face is which
        if fitter and photo and fitter.has_work(labels) and not (self.busy or is_trackers):
            self._submit(lambda: fitter.complete(photo, labels)[0], is_asked=False)

    def _submit(self, work: Callable[[], ImageLabels], is_asked: bool) -> None:
        tag = self._tag()
        self.worker.submit(work, partial(self._found, tag, is_asked), key=tag)
        self.busy_changed.emit()

    def _found(
        self, tag: tuple[object, ...], is_asked: bool, labels: ImageLabels | WorkbenchError
    ) -> None:
        image, is_fresh = self._cursor.image, tag == self._tag() and not self._live.is_editing
        if is_fresh and image is not None and isinstance(labels, ImageLabels):
            based_on, labels = {image: self._cursor.labels}, at_moment(labels, self._cursor.moment)
            if is_asked:
                self._document.edit(
                    self._document.scheme.worded("Find $faces"), {image: labels}, based_on=based_on
                )
            else:
                self._document.record({image: labels}, based_on)
        elif isinstance(labels, WorkbenchError):
            self.failed.emit(str(labels))
        self.busy_changed.emit()
