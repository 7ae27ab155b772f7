"""The list of images as the user has filtered and sorted it."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from enum import StrEnum

from PySide6.QtCore import QObject, Signal, SignalInstance

from workbench.controller.editing.cursor import Cursor
from workbench.controller.images.turns import Facing, Turn, Turns
from workbench.controller.project.document import Changed, Document, DocumentChange
from workbench.core.labels import Status
from workbench.io.heads import head_of
from workbench.io.project.records import ImageEntry, is_frame, listed_id


class Sorting(StrEnum):
    ADDED = "added"
    CONFIDENCE = "confidence"  # the least confident first
    # By the fields of a `Turn`, the greatest first.
    AWAY = "away"
    YAW = "yaw"
    PITCH = "pitch"
    ROLL = "roll"


class Listing(QObject):
    """An edit never moves or hides a row under the user's hands: `arrange` does that."""

    rows_changed = Signal()
    counts_changed = Signal()
    selection_changed = Signal()  # `several`

    def __init__(self, document: Document, cursor: Cursor) -> None:
        super().__init__()
        self._document, self._cursor = document, cursor
        self.statuses = frozenset(Status)
        self.facing: Facing | None = None  # only photos whose head is turned so
        self.order = Sorting.ADDED
        self.cell: tuple[str, str] | None = None  # the column and value that rows must have
        self.turns = Turns(document)
        self.ids: list[int] = []  # of each row
        self.selected: list[int] = []  # the rows that the user has marked, as ids
        self.counts: Counter[Status] = Counter()  # of all images, shown or not
        self._rows: dict[int, int] = {}
        self.approved_faces = 0
        self._entries: dict[int, ImageEntry] = {}  # as they were counted
        document.derive(self._catch_up)

    def row_of(self, image: int | None) -> int | None:
        return None if image is None else self._rows.get(listed_id(image))

    def select(self, images: list[int]) -> None:
        before, self.selected = self.several(), images
        if self.several() != before:
            self.selection_changed.emit()

    def several(self) -> list[int]:
        """The selected images, if they are more than the current one."""
        chosen = [image for image in self.selected if image in self._document.entries]
        return chosen if len(chosen) > 1 else []

    @property
    def is_by_pose(self) -> bool:
        return bool(self.facing) or self.order in Turn._fields

    def set_filter(self, wanted: Collection[Status] | Facing) -> None:
        self.facing = wanted if isinstance(wanted, Facing) else None
        self.statuses = frozenset(Status if isinstance(wanted, Facing) else wanted)
        self.arrange()

    def set_cell(self, cell: tuple[str, str] | None) -> None:
        """An empty value shows the photos that have none in that column."""
        self.cell = cell
        self.arrange()

    def set_order(self, order: Sorting) -> None:
        self.order = Sorting(order)
        self.arrange()

    def arrange(self) -> None:
        self._sort()
        self.rows_changed.emit()
        self.counts_changed.emit()

    def neighbour(self, step: int) -> int | None:
        """The image that many rows from the current one, or None past either end."""
        row = self.row_of(self._cursor.image)
        row = 0 if row is None else row + step
        return self.ids[row] if 0 <= row < len(self.ids) else None

    def step(self, step: int) -> None:
        if (image := self.neighbour(step)) is not None:
            self._cursor.go_to(image)

    def go_to_unapproved(self) -> None:
        """The next such face here, or else in the rows below and then above."""
        current, row = self._cursor.image, self.row_of(self._cursor.image)
        others = self.ids if row is None else self.ids[row + 1 :] + self.ids[:row]
        if current and self._go_on_in_clip(current):
            return
        for image in others if current is None or is_frame(current) else (current, *others):
            entry = self._document.entries[image]
            due = [i for i, status in enumerate(entry.statuses) if status is not Status.APPROVED]
            if image == current:
                due.sort(key=lambda index: index < self._cursor.face_index)
            # A photo without faces is worth a stop, unless its faces were deleted.
            is_open = image != current and not entry.statuses
            if due or (is_open and not self._document.labels(image).deleted):
                self._cursor.go_to(image, due[0] if due and not entry.counts else 0)
                return

    def _go_on_in_clip(self, current: int) -> bool:
        """To the next such face in this frame, a later one, or else an earlier one."""
        entry = self._document.entries[row := listed_id(current)]
        if not (frames := self._document.storage.frames(row)) or entry.status is Status.APPROVED:
            return False
        existing = filter(entry.file.ids_of_frames(row).__contains__, frames)
        for image in sorted(existing, key=lambda each: each < current):
            for index, face in enumerate(self._document.labels(image).faces):
                if face.status is not Status.APPROVED:
                    self._cursor.go_to(image, index)
                    return True
        return False

    def _catch_up(self, change: DocumentChange) -> Iterator[SignalInstance]:
        lost_pose = self.is_by_pose and not head_of(self._document.scheme)
        if Changed.PROJECT in change.kinds or lost_pose:
            self.statuses, self.facing, self.order = frozenset(Status), None, Sorting.ADDED
            self.cell = None
        if Changed.IMAGES in change.kinds or lost_pose:
            self._sort()
            yield from (self.rows_changed, self.counts_changed)
        elif Changed.LABELS in change.kinds:
            for image in set(map(listed_id, change.images)):
                self._count(self._entries[image], -1)
                self._entries[image] = self._document.entries[image]
                self._count(self._entries[image], 1)
            yield self.counts_changed

    def _sort(self) -> None:
        self._entries, self.counts, self.approved_faces = dict(self._document.entries), Counter(), 0
        self.ids = sorted(
            i for i, entry in self._entries.items() if self._count(entry, 1) in self.statuses
        )
        if self.cell:
            name, value = self.cell
            rows = self._document.storage.rows_by_cell()[name]
            having = rows[value] if value else self._entries.keys() - set().union(*rows.values())
            self.ids = [image for image in self.ids if image in having]
        if self.order is Sorting.CONFIDENCE:
            self.ids.sort(key=self._confidence)
        if self.is_by_pose:
            self._sort_by_pose()
        self._rows = {image: row for row, image in enumerate(self.ids)}

    def _sort_by_pose(self) -> None:
        self.turns.learn(self.ids)
        turns = {image: turn for image in self.ids if (turn := self.turns.of(image))}
        if self.facing:
            self.ids = [image for image, turn in turns.items() if Facing.of(turn) is self.facing]
        if self.order in Turn._fields:
            self.ids.sort(key=lambda i: -getattr(turns[i], self.order) if i in turns else math.inf)

    def _count(self, entry: ImageEntry, times: int) -> Status:
        self.counts[status := entry.status] += times
        self.approved_faces += times * entry.approved
        return status

    def _confidence(self, image: int) -> float:
        entry = self._document.entries[image]
        if entry.confidence is not None:
            return entry.confidence
        return -1.0 if entry.searched and not entry.statuses else 2.0
