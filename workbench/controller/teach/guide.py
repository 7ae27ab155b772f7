"""Placing a face's points by hand, one after the other."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QObject, Signal

from workbench.batch import faces
from workbench.controller.project.document import DocumentChange
from workbench.controller.session import Session
from workbench.core.arrays import Floats
from workbench.core.labels import Face, Status
from workbench.io.project.records import ImageLabels


def unplaced_points(face: Face) -> list[int]:
    """Those that have no place, and that nobody has marked as missing."""
    return [int(index) for index in np.flatnonzero(face.missing & ~faces.held_points(face))]


def place_by_hand(
    session: Session, text: str, indices: Sequence[int], points: Floats, key: object = None
) -> None:
    """On the current face, which is made if the photo has none. No other point moves."""
    scheme, cursor = session.document.scheme, session.cursor

    def placed(labels: ImageLabels) -> ImageLabels:
        face = faces.placed(cursor.face or faces.blank_face(scheme), indices, points, scheme)
        return faces.with_face(labels, cursor.face_index, face)

    cursor.edit(text, placed, key)


class Guide(QObject):
    """Asks for the points that the face lacks, or for all if it lacks none."""

    moved = Signal()  # to another point
    ended = Signal(bool)  # whether it got to the end

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.order: list[int] = []  # empty while it is not running
        self.position = 0
        self._subject: tuple[object, ...] = ()
        session.cursor.face_changed.connect(self._follow_subject)
        session.document.changed.connect(self._follow_document)

    @property
    def point(self) -> int | None:
        return self.order[self.position] if self.order else None

    def start(self) -> None:
        self._subject = self._current_subject()
        self.order = self._unplaced() or list(range(self._session.document.scheme.size))
        self._go(0)

    def place(self, position: Floats) -> None:
        if (point := self.point) is not None:
            place_by_hand(self._session, "Place a point", [point], position[None])
            self._go(self.position + 1)

    def skip(self) -> None:
        """A point that has a place keeps it; any other is marked as missing."""
        if (point := self.point) is not None:
            if point in self._unplaced():
                place_by_hand(self._session, "Skip a point", [point], np.full((1, 2), np.nan))
            self._go(self.position + 1)

    def back(self) -> None:
        if self.order:
            self._go(max(self.position - 1, 0))

    def stop(self, is_complete: bool = False) -> None:
        if self.order:
            self.order, self.position = [], 0
            self._session.cursor.select([])
            self.ended.emit(is_complete)

    def go_to_next_photo(self) -> bool:
        """The next in the list that has no points; but only while no model would place them."""
        session, listing = self._session, self._session.listing
        later = listing.ids[(listing.row_of(session.cursor.image) or 0) + 1 :]
        for image in () if session.models.model else later:
            is_bare = session.document.entries[image].status is Status.UNFITTED
            if is_bare and not session.monitor.problem(image):
                session.cursor.go_to(image)
                return True
        return False

    def _go(self, position: int) -> None:
        if position >= len(self.order):
            self.stop(is_complete=True)
            return
        self.position = position
        self._session.cursor.select([self.order[position]])
        self.moved.emit()

    def _unplaced(self) -> list[int]:
        session = self._session
        face = session.cursor.settled_face() or faces.blank_face(session.document.scheme)
        return unplaced_points(face)

    def _current_subject(self) -> tuple[object, ...]:
        cursor, document = self._session.cursor, self._session.document
        return document.opening, cursor.image, cursor.face_index, document.scheme

    def _follow_subject(self) -> None:
        if self._subject != self._current_subject():
            self.stop()

    def _follow_document(self, change: DocumentChange) -> None:
        self._follow_subject()
        if change.replayed and self.order and (due := set(self._unplaced()) & set(self.order)):
            self._go(min(map(self.order.index, due)))
