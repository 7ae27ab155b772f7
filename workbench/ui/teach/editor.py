"""The scheme editor."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QSpinBox, QTabBar

from workbench.controller.project.schemes import SchemeMismatchError
from workbench.controller.teach import adopting
from workbench.controller.teach.draft import SchemeDraft
from workbench.controller.teach.guide import unplaced_points
from workbench.controller.teach.scheme_editing import SchemeEditing
from workbench.core.errors import WorkbenchError
from workbench.io.schemes import bundled_schemes, save_scheme
from workbench.ui import theme
from workbench.ui.dialogs import Dialog, ask_file, ask_save_path, busy_cursor, confirm, reporting
from workbench.ui.exporting import export
from workbench.ui.names import Command
from workbench.ui.teach import editor_tools as tools
from workbench.ui.teach.editor_lists import ContourList, DraftPointList
from workbench.ui.teach.editor_view import DraftView
from workbench.ui.widgets import (
    Picker,
    button,
    check_box,
    column,
    form,
    holding,
    label,
    row,
    tool_button,
)
from workbench.ui.window import Window

SCHEME_FILES = "Schemes (*.toml)"
KINDS = {True: "Faces", False: "Other objects"}
SIDE_WIDTH = 330
MOST_CURVE_POINTS = 500


class SchemeEditor(Dialog):
    def __init__(self, window: Window, is_new: bool) -> None:
        super().__init__(window, "New scheme" if is_new else "Edit the scheme")
        self._window, self._session = window, (session := window.session)
        scheme = session.document.scheme
        draft = adopting.empty_draft(session) if is_new else adopting.draft_of(session, scheme)
        self.editing = editing = SchemeEditing(draft)
        self.view = DraftView(editing)
        self.points, self.contours = DraftPointList(editing), ContourList(editing)
        self._curve_tool = curves = tools.CurveTool(editing)
        self.count = QSpinBox(minimum=3, maximum=MOST_CURVE_POINTS, value=curves.count)
        self.count.setSuffix(" points")
        self.count.setToolTip("On the curve, with both its ends")
        self.count.setKeyboardTracking(False)
        self.slides = check_box(
            "Sliding",
            self._shape_curve,
            "A shape analysis may slide the points between its ends",
            checked=curves.slides,
        )
        self._tools = (
            tools.PointTool(editing),
            curves,
            tools.AnchorGroupTool(editing, 0),
            tools.AnchorGroupTool(editing, 1),
            tools.ContourTool(editing),
            tools.SlidingTool(editing),
            tools.MirrorTool(editing),
            tools.OuterTool(editing),
        )
        self.steps, self._hint = QTabBar(expanding=False), label(role="muted", wrap=True)
        self.name = QLineEdit()
        self.kind = Picker(
            "A model of faces can build on a bundled one",
            lambda is_face: editing.change(lambda draft: draft.of_kind(is_face)),
            KINDS,
        )
        self.noun = QLineEdit(placeholderText="one: leaf", maxLength=40)
        self.noun.setToolTip("The window's word for one of them")
        self.plural = QLineEdit(placeholderText="several: leaves", maxLength=40)
        self.plural.setToolTip("The window's word for several. Without it, it says objects")
        self._words = holding(row(self.noun, self.plural))
        self._fields = form({"Name": self.name, "For": self.kind, "Called": self._words})
        self.status = label(wrap=True)
        self._use = button("Use this scheme", self._adopt)
        self._save = button("Save to a file…", self._save_file)
        self._undo = self._action("Undo", "Ctrl+Z", partial(editing.replay, forward=False), "undo")
        self._redo = self._action(
            "Redo", "Ctrl+Shift+Z; Ctrl+Y", partial(editing.replay, forward=True), "redo"
        )
        self._remove = self._action(
            "Remove", "Del; Backspace", self._remove_chosen, "delete-outline"
        )
        self._lay_out()

        self.steps.currentChanged.connect(self._show_step)
        self.name.textEdited.connect(lambda name: editing.change(lambda draft: draft.named(name)))
        for word in (self.noun, self.plural):
            word.textEdited.connect(lambda: editing.change(self._with_words))
        self.count.valueChanged.connect(self._shape_curve)
        self.view.typed.connect(self.points.begin_name)
        self.contours.itemPressed.connect(lambda: editing.select([]))
        self.contours.itemSelectionChanged.connect(self._allow_removal)
        editing.changed.connect(self._show_draft)
        editing.selection_changed.connect(self._show_selection)
        editing.replaced.connect(self._cancel_tool)
        editing.refused.connect(lambda cause: self._say(f"Not changed: {cause}.", is_fault=True))
        self._show_photo()
        self._show_step(0)
        self._show_draft()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Escape and Enter end what a tool has begun. They never close the editor on its work."""
        is_escape = event.key() == Qt.Key.Key_Escape
        if is_escape and not self.editing.history.done:
            self.reject()
        elif is_escape or event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._cancel_tool()

    def reject(self) -> None:
        if not self.editing.history.done or confirm(self, "Discard what you did here?", "Discard"):
            super().reject()

    def _lay_out(self) -> None:
        for tool in self._tools:
            self.steps.addTab(tool.title)
        self._hint.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 6)
        change = self.editing.change
        guess = button("Guess the pairs", partial(change, SchemeDraft.with_guessed_pairs))
        clear = button("Clear", partial(change, SchemeDraft.without_pairs))
        self._pairing = holding(row(guess, clear))
        self._curving = holding(row(self.count, self.slides))
        actions = map(tool_button, (self._undo, self._redo, self._remove))
        advice = row(self._hint, self._pairing, self._curving, grow=self._hint)
        lists = column(self._fields, self.points, self.contours)
        side = holding(lists)
        side.setFixedWidth(SIDE_WIDTH)
        lists.setStretchFactor(self.points, 3)
        lists.setStretchFactor(self.contours, 1)
        start = QPushButton("Start from…", autoDefault=False)
        start.setMenu(self._starting_points())
        start.setStyleSheet("QPushButton::menu-indicator { image: none; }")
        self._use.setDefault(True)
        cancel = button("Cancel", self.reject)
        footer = row(start, self._save, self.status, cancel, self._use, grow=self.status)
        photo = column(row(self.steps, None, *actions), advice, self.view)
        self.setLayout(column(row(photo, side, spacing=10), footer, margin=10, spacing=10))
        self.resize(self._window.size() * 0.92)

    def _action(self, text: str, keys: str, run: Callable[[], None], icon: str) -> QAction:
        action = QAction(theme.icon(icon), text, self)
        action.setShortcuts(QKeySequence.listFromString(keys))
        action.setAutoRepeat(False)
        # A name that is being typed must be taken before the rows change under it.
        action.triggered.connect(lambda: self.view.setFocus())
        action.triggered.connect(lambda: run())
        self.addAction(action)
        return action

    def _starting_points(self) -> QMenu:
        menu = QMenu(self)
        empty = adopting.empty_draft(self._session)
        menu.addAction("Nothing", partial(self.editing.start_from, empty))
        menu.addSeparator()
        for name in bundled_schemes():
            menu.addAction(name, partial(self._start_from, name))
        menu.addSeparator()
        menu.addAction("A scheme or label file…", self._start_from_file)
        return menu

    def _start_from_file(self) -> None:
        if path := ask_file(self, "Start from a file", f"{SCHEME_FILES};;Label files (*)"):
            self._start_from(path)

    def _start_from(self, source: str | Path) -> None:
        with reporting(self), busy_cursor():
            self.editing.start_from(adopting.draft_from(self._session, source))
            self.view.frame(self.editing.draft.places, 0.2)
            self.view.setFocus()

    def _save_file(self) -> None:
        with reporting(self):
            scheme = self.editing.draft.finished()
            if path := ask_save_path(self, "Save the scheme", SCHEME_FILES, "scheme.toml"):
                if path.suffix.lower() != ".toml":
                    raise WorkbenchError(f"{path}: a scheme file's name ends in .toml")
                export(
                    self._window,
                    path,
                    "Saving…",
                    lambda _: save_scheme(scheme, path),
                    of_labels=False,
                )
                self._say(f"Saved {path.name}")

    def _adopt(self) -> None:
        window, session, draft = self._window, self._session, self.editing.draft
        with reporting(self):
            try:
                with busy_cursor():
                    adopting.adopt(session, draft)
            except SchemeMismatchError as error:
                if not window.opening.may_branch(error, self):
                    return
                adopting.adopt_in_new_project(session, draft)
            self.accept()
            window.canvas.setFocus()
            face = session.cursor.face
            is_lacking = None in draft.origins and (face is None or unplaced_points(face))
            if is_lacking and not session.models.model:
                window.commands[Command.PLACE_POINTS].trigger()

    def _remove_chosen(self) -> None:
        if self.editing.selection:
            self.editing.remove_selected()
        else:
            self.contours.remove_selected()

    def _cancel_tool(self) -> None:
        self._tools[self.steps.currentIndex()].cancel()
        self.view.update()

    def _show_photo(self) -> None:
        photo, face = self._session.photos.current, self._session.cursor.face
        self.view.set_photo(photo)
        if face and (~face.missing).sum() > 2:
            self.view.frame(face.points, 0.35)
        self.view.setFocus()

    def _show_step(self, step: int) -> None:
        self.view.tool = tool = self._tools[step]
        self._cancel_tool()
        self._hint.setText(tool.hint)
        self._pairing.setVisible(isinstance(tool, tools.MirrorTool))
        self._curving.setVisible(tool is self._curve_tool)

    def _shape_curve(self) -> None:
        self._curve_tool.choose(self.count.value(), self.slides.isChecked())

    def _show_selection(self) -> None:
        if self.editing.selection:
            self.contours.clearSelection()
        self._allow_removal()

    def _allow_removal(self) -> None:
        self._remove.setEnabled(bool(self.editing.selection or self.contours.selectedItems()))

    def _with_words(self, draft: SchemeDraft) -> SchemeDraft:
        return draft.of_object(self.noun.text(), self.plural.text())

    def _show_draft(self) -> None:
        draft = self.editing.draft
        if self.name.text().strip() != draft.outline.name:
            self.name.setText(draft.outline.name)
        self.kind.choose(draft.outline.face)
        self._fields.setRowVisible(self._words, not draft.outline.face)
        for field, word in ((self.noun, draft.outline.object), (self.plural, draft.outline.plural)):
            if " ".join(field.text().split()) != word:
                field.setText(word)
        self._undo.setEnabled(bool(self.editing.history.done))
        self._redo.setEnabled(bool(self.editing.history.undone))
        self._allow_removal()
        for each in (self._use, self._save):
            each.setEnabled(draft.problem is None)
        self._say(draft.problem or adopting.consequences(self._session, draft))

    def _say(self, text: str, is_fault: bool = False) -> None:
        self.status.setText(text)
        self.status.setStyleSheet(f"color: {theme.current().bad}" if is_fault else "")
