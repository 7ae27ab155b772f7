"""Placing a face's points by hand, one after the other."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QObject, Signal

from workbench.batch import faces
from workbench.controller.project.document import DocumentChange
from workbench.controller.session import Session
from workbench.core.arrays import Floats
from workbench.core.labels import Face, Status
from workbench.core.shape.geometry import lengths
from workbench.core.shape.stroke import evenly_along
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

    @property
    def stretch(self) -> list[int]:
        """The points of a contour that one stroke would place now; none unless it saves clicks.

        It holds the point asked for, and ends at a point that has a place or does not slide.
        """
        scheme, due = self._session.document.scheme, set(self.order[self.position :])
        for contour in scheme.contours.values():
            if self.point not in contour[:-1]:
                continue
            at = contour.index(self.point)
            free = (
                due & set(scheme.sliding or ()) if set(contour) & set(scheme.sliding or ()) else due
            )
            follows = at > 0 and self.point in free and self._place_of(contour[at - 1]) is not None
            stops = (end for end in range(at + 1, len(contour)) if contour[end] not in free)
            line = list(contour[at - follows : next(stops, len(contour)) + 1])
            if len(due.intersection(line)) > 1 and len(line) > 2:
                return line
        return []

    def draw(self, stroke: Floats) -> None:
        """Space `stretch` evenly along an (m, 2) stroke. Placed ends tell its direction."""
        if not (line := self.stretch):
            return
        start, end = self._place_of(line[0]), self._place_of(line[-1])
        leads = [
            lengths(stroke[own] - place) - lengths(stroke[-1 - own] - place)
            for own, place in ((0, start), (-1, end))
            if place is not None
        ]
        if line[0] != line[-1] and sum(leads) > 0:
            stroke = stroke[::-1]
        if line[0] == line[-1] and start is None:
            end = stroke[0]
        places = dict(zip(line, evenly_along(stroke, len(line), start, end), strict=True))
        done, due = self.order[: self.position], self.order[self.position :]
        drawn = [index for index in due if index in places]
        place_by_hand(self._session, "Draw a contour", drawn, np.array([places[i] for i in drawn]))
        if self.order:
            self.order = [*done, *drawn, *(index for index in due if index not in places)]
            self._go(len(done) + len(drawn))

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

    def _place_of(self, index: int) -> Floats | None:
        """None also while it is still to be asked for."""
        face = self._session.cursor.face
        if face is None or face.missing[index] or index in self.order[self.position :]:
            return None
        return np.asarray(face.points[index])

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
