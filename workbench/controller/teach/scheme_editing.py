"""What the parts of the scheme editor share: the draft, its undo history and the selection."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from workbench.controller.project.history import UndoStack
from workbench.controller.teach.draft import SchemeDraft
from workbench.core.errors import WorkbenchError


class SchemeEditing(QObject):
    changed = Signal()  # the draft
    selection_changed = Signal()
    replaced = Signal()  # by an undo, a redo or another start: what a tool has begun is void
    refused = Signal(str)

    def __init__(self, draft: SchemeDraft) -> None:
        super().__init__()
        self.draft = draft
        self.selection: list[int] = []
        self.history = UndoStack[SchemeDraft]()

    def change(self, edit: Callable[[SchemeDraft], SchemeDraft], amends: bool = False) -> None:
        """With `amends`, it is part of the undo step before."""
        try:
            draft = edit(self.draft)
        except WorkbenchError as error:
            self.refused.emit(str(error))
            return
        if draft != self.draft:
            self.history.push(self.history.done.pop() if amends else self.draft)
            self._show(draft)

    def start_from(self, draft: SchemeDraft) -> None:
        self.change(lambda _: draft)
        self.replaced.emit()

    def remove_selected(self) -> None:
        self.change(lambda draft: draft.without(set(self.selection)))
        self.replaced.emit()

    def select(self, indices: list[int]) -> None:
        if indices != self.selection:
            self.selection = indices
            self.selection_changed.emit()

    def replay(self, *, forward: bool) -> None:
        if self.history.replay(self._show, forward=forward):
            self.changed.emit()
            self.replaced.emit()

    def _show(self, draft: SchemeDraft) -> SchemeDraft:
        """Returns the draft that it replaces."""
        if draft.origins != self.draft.origins:
            self.select([])
        self.draft, old = draft, self.draft
        self.changed.emit()
        return old
