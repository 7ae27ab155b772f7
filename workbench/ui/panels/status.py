"""The status bar: a hint, the progress of Fit all, the current face, and the cursor's place."""

from PySide6.QtCore import QObject, Qt

from workbench.core.arrays import Floats
from workbench.core.labels import track_title
from workbench.ui.names import Command, Workspace
from workbench.ui.widgets import Readout, holding, label, row, thin_bar, tool_button
from workbench.ui.window import Window

RIGHT = Qt.AlignmentFlag.AlignRight
HINTS = {
    Workspace.CORRECT: "Drag an anchor or a point. Enter approves, and F1 lists the keys.",
    Workspace.EXPLAIN: "Click a point for its maps, or drag it. A double click enlarges a view.",
    Workspace.ANALYSE: "",
}


def install(window: Window) -> None:
    StatusLine(window)


class StatusLine(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._session, self._canvas = session, canvas = window.session, window.canvas
        self._workspaces = window.workspaces
        letter = window.fontMetrics().horizontalAdvance("0")
        self.hint, self.face = Readout(), Readout(42 * letter, RIGHT)
        self.place, self.zoom = Readout(16 * letter, RIGHT), Readout(7 * letter, RIGHT)
        self.progress, self.count = thin_bar(), label(role="muted")
        self.progress.setFixedWidth(120)
        stop = tool_button(window.commands[Command.STOP_FITTING])
        self.job = holding(row(self.count, self.progress, stop))
        bar = window.statusBar()
        bar.setSizeGripEnabled(False)
        bar.setContentsMargins(6, 0, 8, 0)
        bar.setMinimumHeight(self.job.sizeHint().height() + 4)
        bar.addWidget(self.hint, 1)
        for widget in (self.job, self.face, self.place, self.zoom):
            bar.addPermanentWidget(widget)
        self.job.hide()
        canvas.hovered.connect(self._show_place)
        canvas.viewport_changed.connect(self._show_zoom)
        session.photos.changed.connect(self._show_zoom)
        session.live.face_changed.connect(self._show_face)
        window.workspaces.changed.connect(self._show_face)
        session.fit_all.progressed.connect(self._show_progress)
        session.fit_all.running_changed.connect(self._show_job)

    def _show_face(self) -> None:
        cursor, face = self._session.cursor, self._session.live.face
        self.hint.show_text(HINTS[self._workspaces.current] if face else "")
        if face is None:
            self.face.show_text("")
            return
        which = f"$Face {cursor.face_index + 1} of {len(cursor.labels.faces)}"
        parts = [
            track_title(face.track) if face.track else self._session.document.scheme.worded(which),
            face.status.value,
        ]
        if face.confidence is not None:
            parts.append(f"confidence {face.confidence:.0%}")
        self.face.show_text(" · ".join(parts))

    def _show_place(self, point: Floats | None) -> None:
        self.place.show_text("" if point is None else f"{point[0]:.1f}, {point[1]:.1f}")

    def _show_zoom(self) -> None:
        self.zoom.show_text(f"{self._canvas.viewport.scale:.0%}" if self._canvas.photo else "")

    def _show_job(self) -> None:
        self.job.setVisible(self._session.fit_all.running)

    def _show_progress(self, done: int, total: int) -> None:
        self.count.setText(f"Fitting {done:,} of {total:,}")
        self.progress.setRange(0, total)
        self.progress.setValue(done)
