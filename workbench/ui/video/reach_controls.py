"""Showing how far the correction at hand was carried, and the commands that shorten it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from workbench.controller.project.document import Changed
from workbench.controller.video.mending import Mending
from workbench.controller.video.reach import Reach, reach_here, shorten
from workbench.io.text import counted
from workbench.ui.dialogs import reporting
from workbench.ui.video.plot import TrackPlot
from workbench.ui.video.reach_bar import ReachBar
from workbench.ui.widgets import button, row
from workbench.ui.window import Window

REST_MS = 80  # The reach is looked up once frames have stopped flying by.


class ReachControls(QWidget):
    """A button for the strip, and the bar that it lays over the plot."""

    def __init__(self, window: Window, plot: TrackPlot, track: Callable[[], str]) -> None:
        super().__init__()
        self._window, self._session, self._track = window, window.session, track
        session = window.session
        self.mending, self.bar = Mending(session), ReachBar(plot)
        add = partial(window.commands.add, "corrections")
        add(
            "&Carry corrections to other frames",
            self._toggle_carrying,
            checked=lambda: self.mending.carries,
            tip="Off, each new correction is for its own frame only",
        )
        only = add(
            "This frame &only",
            self._keep_to_this_frame,
            keys="O",
            tip="Takes this frame's corrections back from all other frames",
            enabled=lambda: self._is_at_origin or self.mending.worker.busy,
        )
        end = add(
            "End the correction &before this frame",
            self._end_before_this_frame,
            keys="Shift+O",
            tip="Takes it back from this frame, and from those beyond it",
            enabled=lambda: self.bar.reach and not self._is_at_origin,
        )
        self._only = button("This frame only", self._keep_to_this_frame)
        self._end = button("End before this frame", self._end_before_this_frame)
        self._only.setToolTip(only.toolTip())
        self._end.setToolTip(end.toolTip())
        self.setLayout(row(self._only, self._end))
        self._rest = QTimer(self, interval=REST_MS, singleShot=True)
        self._rest.timeout.connect(self._show)
        session.cursor.face_changed.connect(self._rest.start)
        session.cursor.face_changed.connect(self._show_button)
        session.document.when(Changed.HISTORY, self._rest.start)
        window.closing.connect(lambda: self._rest.blockSignals(True))
        self.bar.shortened.connect(self._shorten)
        self.mending.failed.connect(window.say)
        self.mending.mended.connect(
            lambda count: window.say(f"Mended {counted(count, 'more frame')}.")
        )
        self.hide()

    @property
    def _is_at_origin(self) -> bool:
        return self.bar.reach is not None and self.bar.reach.origin == self._session.cursor.frame

    def _show(self) -> None:
        self.bar.show_reach(reach_here(self._session, self._track()))
        self._show_button()
        self._window.commands.refresh()

    def _show_button(self) -> None:
        self._only.setVisible(self._is_at_origin)
        self._end.setVisible(not self._is_at_origin)
        self.setVisible(self.bar.reach is not None)

    def _toggle_carrying(self) -> None:
        self.mending.carries = not self.mending.carries

    def _keep_to_this_frame(self) -> None:
        if (frame := self._session.cursor.frame) is not None:
            self._shorten(Reach(frame, frame, frame))

    def _end_before_this_frame(self) -> None:
        self._session.document.settle()
        reach, frame = reach_here(self._session, self._track()), self._session.cursor.frame
        if reach and frame is not None and frame != reach.origin:
            is_later = frame > reach.origin
            self._shorten(
                replace(reach, last=frame - 1) if is_later else replace(reach, first=frame + 1)
            )

    def _shorten(self, reach: Reach) -> None:
        with reporting(self._window):
            count = shorten(self._session, self._track(), reach)
            self._window.say(f"Took the correction back from {counted(count, 'frame')}.")
        self._show()
