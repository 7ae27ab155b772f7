"""Gives a subject to the current face or the selected photos, or takes each from a file name."""

from itertools import islice

from PySide6.QtWidgets import QHeaderView, QLineEdit, QRadioButton, QTreeWidget, QTreeWidgetItem

from workbench.core.errors import WorkbenchError
from workbench.io.text import counted
from workbench.ui.dialogs import Dialog
from workbench.ui.widgets import Picker, column, label, menu_text, row
from workbench.ui.window import Window

PATTERNS = {
    r"^([^_-]+)[_-]": "Up to the first _ or -",
    r"^(.+)[_-]": "Up to the last _ or -",
    r"\d+": "The first number",
    r"^[^\W\d_]+": "The leading letters",
}
PREVIEW_ROWS = 200


class SubjectsDialog(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Subjects", (520, 480))
        self._window, self._session = window, window.session
        self._subjects: dict[int, str] = {}
        face, self._rows = self._session.cursor.face, self._session.listing.several()
        own = f"The {len(self._rows):,} selected photos" if self._rows else "This $face"
        self.one = QRadioButton(menu_text(window.worded(own)))
        self.every = QRadioButton(menu_text(window.worded("Every $face, from its file name")))
        self.name = QLineEdit(face.subject if face else "", placeholderText="Who or what it is")
        self.pattern = QLineEdit(next(iter(PATTERNS)))
        self.pattern.setToolTip(
            "A regular expression: its first group, or else all that it matches"
        )
        self.presets = Picker("Common patterns", self._take_preset, PATTERNS)
        self.preview = QTreeWidget()
        self.preview.setRootIsDecorated(False)
        self.preview.setHeaderLabels(["File", "Subject"])
        self.preview.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.status = label(role="muted", wrap=True)
        buttons, self._ok = self.buttons("OK")
        why = "The photos of one subject stay together when training tests itself on held-out ones."
        choices = (row(self.one, self.name), self.every, row(self.presets, self.pattern))
        parts = (label(why, "muted", wrap=True), *choices, self.preview, self.status, buttons)
        self.setLayout(column(*parts, margin=14, spacing=8))
        has_own = bool(face or self._rows)
        self.one.setEnabled(has_own)
        self.name.setEnabled(has_own)
        (self.one if has_own else self.every).setChecked(True)
        self.name.textEdited.connect(self.one.click)
        self.pattern.textEdited.connect(self.every.click)
        self.pattern.textChanged.connect(self._match)
        self.every.toggled.connect(self._match)
        self._match()
        (self.name if has_own else self.pattern).setFocus()

    def _take_preset(self, pattern: str) -> None:
        self.every.setChecked(True)
        self.pattern.setText(pattern)

    def _match(self) -> None:
        entries = self._session.document.entries
        try:
            found = self._session.faces.subjects_from_names(self.pattern.text())
        except WorkbenchError as error:
            found, status = {}, str(error)
        else:
            people = counted(len(set(found.values())), "subject")
            status = f"{people} in {len(found):,} of {counted(len(entries), 'photo')}."
        self._subjects = {image: name for image, name in found.items() if entries[image].statuses}
        if bare := len(found) - len(self._subjects):
            status += f" Nothing is fitted yet in {bare:,} of them; Fit all comes first for those."
        self.status.setText(status)
        self.preview.clear()
        for image, entry in islice(entries.items(), PREVIEW_ROWS):
            QTreeWidgetItem(self.preview, [entry.path.name, found.get(image, "–")])
        self.preview.setEnabled(self.every.isChecked())
        self._ok.setEnabled(self.one.isChecked() or bool(self._subjects))

    def accept(self) -> None:
        if self.every.isChecked():
            self._session.faces.set_subjects(self._subjects)
            self._window.say(f"Set the subjects of {counted(len(self._subjects), 'photo')}.")
        elif self._rows:
            rows = [row for row in self._rows if self._session.document.entries[row].statuses]
            self._session.faces.set_subjects(dict.fromkeys(rows, self.name.text().strip()))
            self._window.say(
                f"Set the subject of {counted(len(rows), 'photo')}."
                + " The others are not fitted yet." * (len(rows) < len(self._rows))
            )
        else:
            self._session.faces.set_subject(self.name.text())
        super().accept()
