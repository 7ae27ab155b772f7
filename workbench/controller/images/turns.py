"""How the heads in the project's photos are turned, for sorting and filtering the list."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import SignalInstance

from workbench.controller.project.document import Changed, Document, DocumentChange
from workbench.io.heads import poses_of

FRONTAL_WITHIN, PROFILE_FROM = 15, 60  # degrees


class Turn(NamedTuple):
    """In degrees."""

    away: float  # from the camera, in any direction
    yaw: float
    pitch: float
    roll: float


class Facing(StrEnum):
    FRONTAL = "frontal"
    TURNED = "turned"
    PROFILE = "profile"

    @staticmethod
    def of(turn: Turn) -> "Facing":
        if abs(turn.yaw) >= PROFILE_FROM:
            return Facing.PROFILE
        is_frontal = max(abs(turn.yaw), abs(turn.pitch)) < FRONTAL_WITHIN
        return Facing.FRONTAL if is_frontal else Facing.TURNED


class Turns:
    """A photo has the turn of its most turned head. A clip has none."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._known: dict[int, Turn | None] = {}
        document.derive(self._forget)

    def of(self, image: int) -> Turn | None:
        if image not in self._known:
            self.learn([image])
        return self._known[image]

    def learn(self, images: list[int]) -> None:
        """Many at once are quicker than one by one."""
        document, new = self._document, [image for image in images if image not in self._known]
        self._known |= dict.fromkeys(new)
        photos = [i for i in new if (each := document.entries[i]).statuses and not each.counts]
        faces = [(i, f) for i, _, labels in document.storage.records(photos) for f in labels.faces]
        if faces and (poses := poses_of(document.scheme, np.array([f.points for _, f in faces]))):
            turns = np.column_stack([poses.turns, poses.angles])
            for row in np.argsort(poses.turns)[: np.isfinite(poses.turns).sum()]:
                self._known[faces[row][0]] = Turn(*turns[row].tolist())

    def _forget(self, change: DocumentChange) -> Iterator[SignalInstance]:
        if Changed.SETUP in change.kinds:
            self._known.clear()
        for image in change.images:
            self._known.pop(image, None)
        yield from ()
