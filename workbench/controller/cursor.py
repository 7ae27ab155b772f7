"""Where the user is: the current image, its current face, and the selected points."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from workbench.controller.document import Document
from workbench.controller.history import Step
from workbench.core.labels import Face
from workbench.io.project.layout import same_labels
from workbench.io.project.records import ImageLabels


class Cursor(QObject):
    image_changed = Signal()
    face_changed = Signal()  # another face is the current one
    labels_changed = Signal()  # the current image's, or another image's are current
    selection_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.image: int | None = None
        self.labels = ImageLabels()
        self.face_index = 0
        self.selection: tuple[int, ...] = ()  # the last one is the point in focus
        self._is_new_project = False
        document.reset.connect(self._note_new_project)
        document.changed.connect(self._catch_up)
        document.replayed.connect(self._show_step)

    @property
    def face(self) -> Face | None:
        """As stored. During a gesture the one to draw is `LiveFit.face`."""
        faces = self.labels.faces
        return faces[self.face_index] if faces else None

    @property
    def point(self) -> int | None:
        return self.selection[-1] if self.selection else None

    def go_to(self, image: int, face: int = 0) -> None:
        self._document.settle()
        if image in self._document.entries and (image, face) != (self.image, self.face_index):
            self._move(image, face)
            self._document.note(properties={"position": [self.image, self.face_index]})

    def choose_face(self, index: int) -> None:
        """Counted around, so that `face_index + 1` is always the next."""
        if self.image is not None and self.labels.faces:
            self.go_to(self.image, index % len(self.labels.faces))

    def select(self, indices: Iterable[int], extend: bool = False) -> None:
        chosen = [int(index) for index in indices if 0 <= index < self._document.scheme.size]
        kept = [index for index in self.selection if extend and index not in chosen]
        selection = tuple(dict.fromkeys(kept + chosen))
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def toggle(self, index: int) -> None:
        others = [other for other in self.selection if other != index]
        self.select(others if index in self.selection else [*others, index])

    def _move(self, image: int | None, face: int, afresh: bool = False) -> None:
        labels = ImageLabels() if image is None else self._document.labels(image)
        face = max(0, min(face, len(labels.faces) - 1))
        is_other_image = afresh or image != self.image
        is_other_face = (face, bool(labels.faces)) != (self.face_index, bool(self.labels.faces))
        is_relabelled = not same_labels(labels, self.labels)
        self.image, self.face_index = image, face
        if is_relabelled:
            self.labels = labels
        selection = self.selection
        self.selection = tuple(
            i for i in selection if i < self._document.scheme.size and not afresh
        )
        if is_other_image:
            self.image_changed.emit()
        if is_other_image or is_other_face:
            self.face_changed.emit()
        if is_other_image or is_relabelled:
            self.labels_changed.emit()
        if selection != self.selection:
            self.selection_changed.emit()

    def _note_new_project(self) -> None:
        self._is_new_project = True

    def _catch_up(self) -> None:
        afresh, self._is_new_project = self._is_new_project, False
        image, face = self._stored_position() if afresh else (self.image, self.face_index)
        entries = self._document.entries
        if image not in entries:
            later = (other for other in entries if other > (image or 0))
            image, face = min(later, default=max(entries, default=None)), 0
        self._move(image, face, afresh)

    def _stored_position(self) -> tuple[int | None, int]:
        match self._document.storage.store.get("position"):
            case [int(image), int(face)]:
                return image, face
        return None, 0

    def _show_step(self, step: Step) -> None:
        """Go to where an undo or redo has happened."""
        if len(step.changes) == 1:
            (image,) = step.changes
            stay = self.face_index if image == self.image else 0
            self.go_to(image, stay if step.face is None else step.face)
