"""Undo and redo. A step is a before and an after, so it needs no inverse command."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from workbench.io.project.layout import same_labels
from workbench.io.project.records import Change, Retag, Setup

MAX_STEPS = 2000
T = TypeVar("T")


@dataclass(eq=False)
class UndoEntry:
    text: str
    changes: dict[int, Change] = field(default_factory=dict)
    setups: tuple[Setup, Setup] | None = None  # before and after
    face: int | None = None  # which of an image's faces, if the step concerns just one
    key: object = None  # a step joins the one before it if their keys are equal
    renumbers: bool = False  # it changes which point each number stands for
    retags: Sequence[Retag] = ()  # a step that has these has nothing else

    @property
    def is_empty(self) -> bool:
        return not (self.changes or self.retags or self.setups)

    @property
    def images(self) -> set[int]:
        return {*self.changes, *(each.image for each in self.retags)}

    @property
    def origin(self) -> int:
        """The image where it began, or 0. A correction comes before the frames that it mends."""
        return next(iter(self.changes), 0)

    def absorb(self, changes: Mapping[int, Change], setups: tuple[Setup, Setup] | None) -> None:
        """Extend this step by what came after it."""
        for image, change in changes.items():
            if earlier := self.changes.get(image):
                change = replace(change, before=earlier.before)
            self.changes[image] = change
            if not self.renumbers and same_labels(change.before, change.after):
                del self.changes[image]
        if setups:
            before = (self.setups or setups)[0]
            self.setups = None if before == setups[1] else (before, setups[1])


class UndoStack(Generic[T]):
    def __init__(self) -> None:
        self.done: deque[T] = deque(maxlen=MAX_STEPS)
        self.undone: deque[T] = deque()

    def push(self, entry: T) -> None:
        self.undone.clear()
        self.done.append(entry)

    def replay(self, revert: Callable[[T], T | None], *, forward: bool) -> T | None:
        """Undo, or redo. `revert` carries an entry out and gives the one that takes that back."""
        source, target = (self.undone, self.done) if forward else (self.done, self.undone)
        if source and (inverse := revert(source.pop())) is not None:
            target.append(inverse)
            return inverse
        return None


class History(UndoStack[UndoEntry]):
    def push(self, entry: UndoEntry) -> None:
        last = self.done[-1] if self.done and not self.undone else None
        if last and entry.key is not None and entry.key == last.key:
            last.absorb(entry.changes, entry.setups)
            self.drop_if_empty(last)
        else:
            super().push(entry)

    def drop_if_empty(self, entry: UndoEntry) -> None:
        if entry.is_empty and entry in self.done:
            self.done.remove(entry)
