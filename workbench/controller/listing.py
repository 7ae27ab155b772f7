"""The list of images as the user has filtered and sorted it."""

from collections import Counter
from collections.abc import Collection, Sequence
from enum import StrEnum

from PySide6.QtCore import QObject, Signal

from workbench.controller.cursor import Cursor
from workbench.controller.document import Document
from workbench.core.labels import Status


class Order(StrEnum):
    ADDED = "added"
    CONFIDENCE = "confidence"  # the least confident first
    RANKED = "ranked"  # as given to `set_ranking`


class Listing(QObject):
    """An edit never moves or hides a row under the user's hands: `arrange` does that."""

    rows_changed = Signal()
    counts_changed = Signal()

    def __init__(self, document: Document, cursor: Cursor) -> None:
        super().__init__()
        self._document, self._cursor = document, cursor
        self.statuses = frozenset(Status)
        self.order = Order.ADDED
        self.ids: list[int] = []  # of each row
        self.counts: Counter[Status] = Counter()  # of all images, shown or not
        self._rows: dict[int, int] = {}
        self._status_of: dict[int, Status] = {}
        self._ranks: dict[int, int] = {}
        document.reset.connect(self._forget)
        document.preparing.connect(self._catch_up)
        document.images_changed.connect(self._tell)
        document.labels_changed.connect(self._recount)

    def row_of(self, image: int | None) -> int | None:
        return None if image is None else self._rows.get(image)

    def set_filter(self, statuses: Collection[Status]) -> None:
        self.statuses = frozenset(statuses)
        self.arrange()

    def set_order(self, order: Order) -> None:
        self.order = Order(order)
        self.arrange()

    def set_ranking(self, images: Sequence[int]) -> None:
        """These first, in this order."""
        self._ranks = {image: rank for rank, image in enumerate(images)}
        self.set_order(Order.RANKED)

    def arrange(self) -> None:
        self._sort()
        self._tell()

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
        for image in others if current is None else (current, *others):
            entry = self._document.entries[image]
            due = [i for i, status in enumerate(entry.statuses) if status is not Status.APPROVED]
            if image == current:
                due.sort(key=lambda index: index < self._cursor.face_index)
            # A photo without faces is worth a stop, unless its faces were deleted.
            is_open = image != current and not entry.statuses
            if due or (is_open and not self._document.labels(image).deleted):
                self._cursor.go_to(image, due[0] if due else 0)
                return

    def _catch_up(self, is_relisted: bool) -> None:
        if is_relisted:
            self._sort()

    def _sort(self) -> None:
        entries = self._document.entries
        self._status_of = {image: entry.status for image, entry in entries.items()}
        self.counts = Counter(self._status_of.values())
        self.ids = sorted(i for i, status in self._status_of.items() if status in self.statuses)
        if self.order is Order.CONFIDENCE:
            self.ids.sort(key=self._confidence)
        elif self.order is Order.RANKED:
            self.ids.sort(key=lambda image: self._ranks.get(image, len(self._ranks)))
        self._rows = {image: row for row, image in enumerate(self.ids)}

    def _tell(self) -> None:
        self.rows_changed.emit()
        self.counts_changed.emit()

    def _confidence(self, image: int) -> float:
        entry = self._document.entries[image]
        if entry.confidence is not None:
            return entry.confidence
        return -1.0 if entry.searched and not entry.statuses else 2.0

    def _forget(self) -> None:
        self.statuses, self.order, self._ranks = frozenset(Status), Order.ADDED, {}

    def _recount(self, images: Collection[int]) -> None:
        for image in images:
            if image in self._status_of:
                self.counts[self._status_of[image]] -= 1
                self._status_of[image] = self._document.entries[image].status
                self.counts[self._status_of[image]] += 1
        self.counts_changed.emit()
