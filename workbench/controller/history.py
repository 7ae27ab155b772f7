"""Undo and redo. A step is a before and an after, so it needs no inverse command."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from workbench.io.project.layout import same_labels
from workbench.io.project.records import Change, Setup

MAX_STEPS = 2000


@dataclass(eq=False)
class Step:
    text: str
    changes: dict[int, Change] = field(default_factory=dict)
    setups: tuple[Setup, Setup] | None = None  # before and after
    face: int | None = None  # which of an image's faces, if the step concerns just one
    key: object = None  # a step joins the one before it if their keys are equal
    renumbers: bool = False  # it changes which point each number stands for

    @property
    def is_empty(self) -> bool:
        return not self.changes and self.setups is None

    def absorb(self, changes: Mapping[int, Change], setups: tuple[Setup, Setup] | None) -> None:
        """Extend this step by what came after it."""
        for image, change in changes.items():
            if earlier := self.changes.pop(image, None):
                change = replace(change, before=earlier.before)
            if self.renumbers or not same_labels(change.before, change.after):
                self.changes[image] = change
        if setups:
            before = (self.setups or setups)[0]
            self.setups = None if before == setups[1] else (before, setups[1])


class History:
    def __init__(self) -> None:
        self.done: deque[Step] = deque(maxlen=MAX_STEPS)
        self.undone: list[Step] = []

    def push(self, step: Step) -> None:
        last = self.done[-1] if self.done and not self.undone else None
        self.undone.clear()
        if last and step.key is not None and step.key == last.key:
            last.absorb(step.changes, step.setups)
            self.drop_if_empty(last)
        else:
            self.done.append(step)

    def drop_if_empty(self, step: Step) -> None:
        if step.is_empty and step in self.done:
            self.done.remove(step)
