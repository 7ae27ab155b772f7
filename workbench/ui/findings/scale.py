"""Setting a scale: a line drawn on a ruler, or a known distance."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QDialogButtonBox, QLineEdit, QWidget

from workbench.analysis.known_distance import ANCHORS, BETWEEN
from workbench.analysis.measures import measures_of
from workbench.controller.findings.scaling import (
    Scope,
    face_scopes,
    photo_scopes,
    remove_scale,
    scale_faces,
    scale_photos,
    typed_length,
    typed_scale,
)
from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.scale import MILLIMETRES
from workbench.core.shape.geometry import lengths
from workbench.ui.canvas.tool import Pointer, Tool
from workbench.ui.dialogs import Dialog, busy_cursor, reporting
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.widgets import Picker, button, column, form, holding, row
from workbench.ui.window import Window

SHORTEST_LINE = 5  # pixels of the widget


class RulerTool(Tool):
    """A drag draws the line, and so do two clicks."""

    hint = "Draw a line along the ruler"

    def __init__(self, window: Window) -> None:
        self._window = window
        self._start: Floats | None = None

    def press(self, pointer: Pointer) -> bool:
        if self._start is None:
            self._start = pointer.image
        return True

    def drag(self, pointer: Pointer) -> None:
        self.focus = pointer.image

    def hover(self, pointer: Pointer) -> Qt.CursorShape:
        self.focus = pointer.image
        self._window.canvas.update()
        return Qt.CursorShape.CrossCursor

    def release(self, pointer: Pointer) -> None:
        pixels = 0.0 if self._start is None else float(lengths(pointer.image - self._start))
        if pixels * pointer.viewport.scale >= SHORTEST_LINE:
            self.focus = pointer.image
            dialog = ScaleDialog(self._window, pixels)
            dialog.finished.connect(self._window.canvas.leave_tool)
            dialog.open()

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self._start is not None and self.focus is not None:
            ends = viewport.to_view(np.array([self._start, self.focus]))
            marks.draw_segments(painter, ends[:1], ends[1:], marks.pen(marks.PIN, 2))
            marks.draw_crosses(painter, ends, marks.PIN, upright=True)


class ScaleDialog(Dialog):
    """For a line of so many pixels, for a scale that is `typed`, or for a distance on a face."""

    def __init__(self, window: Window, pixels: float | None = None, typed: bool = False) -> None:
        super().__init__(window, "Scale")
        pixels, self._read = (1.0, typed_scale) if typed else (pixels, typed_length)
        self._window, self._pixels, session = window, pixels, window.session
        self.length = QLineEdit(placeholderText="0.125, 8 px/mm or 300 dpi" * typed)
        self.unit = QComboBox(editable=True)
        self.unit.addItems(list(MILLIMETRES))
        self.unit.setCurrentText("mm")
        self.span = Picker[str](
            "It keeps that length when points move", choices={} if pixels else _spans(window)
        )
        scopes = photo_scopes(session) if pixels else face_scopes(session)
        self.scope = Picker[Scope]("What gets this scale", choices=scopes)
        fields: dict[str, QWidget] = {} if pixels else {"Distance": self.span}
        fields["One pixel is" if typed else "Length"] = holding(row(self.length, self.unit))
        fields["For"] = self.scope
        box, _ = self.buttons("Set the scale")
        box.addButton(button("Remove it", self._remove), QDialogButtonBox.ButtonRole.ResetRole)
        self.setLayout(column(form(fields), box, margin=14, spacing=12))
        self.length.setFocus()

    def accept(self) -> None:
        document, scope = self._window.session.document, self.scope.value
        with reporting(self), busy_cursor():
            length = self._read(self.length.text(), self.unit.currentText())
            if self._pixels:
                scale_photos(document, scope.rows, length.enlarged(self._pixels))
            elif lacking := scale_faces(document, scope, self.span.value, length):
                self._window.say(f"Not scaled, for lack of those points: {' and '.join(lacking)}")
            super().accept()

    def _remove(self) -> None:
        remove_scale(self._window.session.document, self.scope.value)
        self.reject()


def _spans(window: Window) -> dict[str, str]:
    """By name, each one's title."""
    scheme, chosen = window.session.document.scheme, window.session.cursor.selection
    spans = {}
    if len(chosen) == 2:
        name = BETWEEN.join(scheme.names[index] for index in chosen)
        spans[name] = f"Points {name}"
    spans |= {name: name for name, each in measures_of(scheme).items() if each.kind == "distance"}
    if scheme.has_anchors:
        spans.setdefault(ANCHORS, "Between the anchors")
    if not spans:
        raise WorkbenchError("Select the two points whose distance is known.")
    return spans
