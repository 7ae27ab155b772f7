"""Joining a specimen sheet, and setting one column for a selection."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QComboBox

from workbench.controller.findings.sheet import set_column, store_cells
from workbench.core.errors import WorkbenchError
from workbench.io.folders import natural_key
from workbench.io.formats import format_of
from workbench.io.sheets.joining import match_sheet
from workbench.io.sheets.partners import Partners, Target
from workbench.io.sheets.reading import NoPartnerError, read_sheet
from workbench.io.sheets.tables import TEXT_SUFFIXES, WORKBOOK_SUFFIXES, is_workbook
from workbench.ui.dialogs import Dialog, ask_file, busy_cursor, reporting, tell_faults, wait_for
from workbench.ui.widgets import column, form, label
from workbench.ui.window import Window

MOST_OFFERED = 100


def ask_for_sheet(window: Window) -> None:
    patterns = " ".join(f"*{s} *{s.upper()}" for s in (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES))
    if path := ask_file(window, "Join a specimen sheet", f"Tables ({patterns});;All files (*)"):
        join(window, path)


def join(window: Window, path: Path) -> None:
    document = window.session.document
    with reporting(window):
        with busy_cursor():
            labels = document.label_set()
        found = wait_for(window, "Reading…", lambda _: match_sheet(path, labels))
        with busy_cursor():
            store_cells(document, "Join a sheet", found.cells)
        window.say(found.summary)
        tell_faults(window, found.summary, found.remarks)


def may_be_sheet(path: Path) -> bool:
    """A workbook, or a table that is in no format of labels."""
    if path.suffix.lower() not in TEXT_SUFFIXES:
        return is_workbook(path)
    with suppress(WorkbenchError):
        return not format_of(path)
    return True


def is_sheet(window: Window, path: Path) -> bool:
    """A table that names none of the project's photos is more likely meant as labels."""
    if not may_be_sheet(path) or is_workbook(path):
        return is_workbook(path)
    try:
        read_sheet(path, Partners(window.session.document.label_set()))
    except WorkbenchError as error:
        return not isinstance(error, NoPartnerError)
    return True


def edit_for_photos(window: Window) -> None:
    session = window.session
    if rows := session.listing.several() or list(filter(None, [session.cursor.row])):
        targets = [Target(session.document.entries[row].path) for row in rows]
        which = f"the {len(rows):,} selected photos" if rows[1:] else targets[0].path.name
        ColumnDialog(window, targets, which).open()


class ColumnDialog(Dialog):
    def __init__(self, window: Window, targets: Sequence[Target], which: str) -> None:
        super().__init__(window, "Set a column", (380, 0))
        self._document, self._targets = window.session.document, targets
        self._known = self._document.storage.rows_by_cell()
        self.name, self.value = QComboBox(editable=True), QComboBox(editable=True)
        self.name.addItems(sorted(self._known))
        self.value.setCompleter(None)  # type: ignore[arg-type]  # it would turn Aa into AA
        self.name.setCompleter(None)  # type: ignore[arg-type]
        self.name.currentTextChanged.connect(self._offer_values)
        self._offer_values(self.name.currentText())
        note = f"For {which}. Type a new name to add a column. An empty value clears it."
        fields = form({"Column": self.name, "Value": self.value})
        box, _ = self.buttons("Set")
        self.setLayout(column(label(note, "muted", wrap=True), fields, box, margin=14, spacing=12))

    def _offer_values(self, name: str) -> None:
        typed = self.value.currentText()
        self.value.clear()
        self.value.addItems(sorted(self._known.get(name, ()), key=natural_key)[:MOST_OFFERED])
        self.value.setEditText(typed)

    def accept(self) -> None:
        with reporting(self), busy_cursor():
            name, value = self.name.currentText(), self.value.currentText()
            set_column(self._document, self._targets, name, value)
            super().accept()
