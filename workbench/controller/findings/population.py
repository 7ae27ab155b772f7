"""The project's faces, held in memory for analyses that must follow each edit."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from workbench.controller.project.document import Changed, DocumentChange
from workbench.controller.session import Session
from workbench.core.labels import LabelSet
from workbench.evaluation.truth import FaceRef
from workbench.io.project.records import ProjectImage, listed_id, project_images


class Population(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._images: dict[int, list[ProjectImage]] = {}  # by row: a photo, or a clip's frames
        session.document.changed.connect(self._follow)

    def labels(self, images: Iterable[int] | None = None) -> LabelSet:
        """Only what has changed since the last call is read again. It does not end a drag."""
        document = self._session.document
        storage, wanted = document.storage, list(document.entries if images is None else images)
        with storage.store.snapshot():
            for image in wanted:
                if image not in self._images:
                    self._images[image] = list(project_images(storage.records([image])))
        return LabelSet(
            document.scheme, tuple(each for row in wanted for each in self._images[row])
        )

    def go_to(self, face: FaceRef, points: Iterable[int] = ()) -> None:
        if (image := self._session.document.id_of(face.path)) is not None:
            self._session.cursor.go_to(image, face.number)
            self._session.cursor.select(points)

    def _follow(self, change: DocumentChange) -> None:
        if change.kinds & (Changed.PROJECT | Changed.IMAGES):
            self._images.clear()
        for image in change.images:
            self._images.pop(listed_id(image), None)
        if change.kinds & (Changed.LABELS | Changed.IMAGES | Changed.SETUP | Changed.FILES):
            self.changed.emit()
