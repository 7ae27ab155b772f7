"""Drags: begin, any number of moves, then end or cancel. With its refit, each is one undo step."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, Signal

from workbench.batch import faces
from workbench.controller.editing.arranging import transformed
from workbench.controller.editing.cursor import Cursor
from workbench.controller.editing.live import LiveFit, PendingEdit
from workbench.controller.project.document import Document
from workbench.core.arrays import Floats
from workbench.core.labels import Status


class Gestures(QObject):
    """Every move starts from the face as the gesture found it, so mouse timing has no effect."""

    notice = Signal(str)

    def __init__(self, document: Document, cursor: Cursor, live: LiveFit) -> None:
        super().__init__()
        self._document, self._cursor, self._live = document, cursor, live
        self._start: Floats = np.empty((0, 2))  # where the dragged things were
        self._edit_for: Callable[[Floats], PendingEdit] | None = None
        live.edit_ended.connect(self._forget)
        document.settling.connect(self._forget)
        cursor.face_changed.connect(self._forget)

    @property
    def active(self) -> bool:
        return self._edit_for is not None

    def begin_anchor(self, which: int) -> None:
        """0 is the left anchor and 1 the right."""
        face, anchors = self._cursor.settled_face(), self._live.anchors
        if face is None or anchors is None:
            return
        free = faces.free_points(face)
        if is_trial := not free.any():
            kind = "approved" if face.status is Status.APPROVED else "placed by hand or imported"
            self.notice.emit(
                f"This {self._document.scheme.noun} is {kind}: the maps follow the anchor, "
                f"the labels stay."
            )

        def edit_for(places: Floats) -> PendingEdit:
            moved = anchors.copy()
            moved[which] = places[0]
            # A face with no points yet stays unfitted, so that the first model fits it.
            changed = replace(face if faces.is_blank(face) else faces.edited(face), anchors=moved)
            fault = self._live.anchor_fault(moved)
            if fault:
                self.notice.emit(f"The anchor cannot stay here: {fault}.")
            return PendingEdit("Move an anchor", changed, free, trial=is_trial or fault is not None)

        self._start, self._edit_for = anchors[[which]], edit_for

    def begin_points(self, indices: Sequence[int], refit: bool = True, key: object = None) -> None:
        """The points get pinned. With `refit`, those that a model placed follow."""
        if (face := self._cursor.settled_face()) is None:
            return
        chosen = [i for i in indices if len(indices) == 1 or not face.missing[i]]
        if not chosen:
            return
        text = "Move a point" if len(chosen) == 1 else "Move points"

        def edit_for(places: Floats) -> PendingEdit:
            moved = faces.placed(face, chosen, places, self._document.scheme)
            return PendingEdit(text, moved, faces.free_points(moved) if refit else None, key)

        self._start, self._edit_for = face.points[chosen], edit_for

    def move_to(self, position: ArrayLike) -> None:
        """Put the dragged anchor or point there; of several points, the last."""
        if self.active:
            target = np.asarray(position, float)
            offsets = np.nan_to_num(self._start - self._start[-1])
            self._preview(target + offsets)

    def transform(
        self,
        shift: ArrayLike = (0, 0),
        angle: float = 0,
        scale: float = 1,
        centre: ArrayLike | None = None,
    ) -> None:
        """All measured from the start of the gesture; the angle in radians, clockwise."""
        if self.active:
            pivot = self._start.mean(axis=0) if centre is None else np.asarray(centre, float)
            self._preview(transformed(self._start, np.asarray(shift, float), angle, scale, pivot))

    def end(self) -> None:
        self._forget()
        self._live.commit()

    def cancel(self) -> None:
        if self.active:
            self._forget()
            self._live.cancel()

    def nudge(self, dx: float, dy: float, refit: bool = True) -> None:
        """Nudges of one selection in a row make one undo step."""
        cursor = self._cursor
        key = ("nudge", cursor.image, cursor.face_index, cursor.selection)
        self.begin_points(cursor.selection, refit, key)
        self.transform((dx, dy))
        self.end()

    def _preview(self, places: Floats) -> None:
        if self._edit_for and np.isfinite(places).all():
            self._live.preview(self._edit_for(places))

    def _forget(self) -> None:
        self._edit_for = None
