"""The strip under the canvas: playing, stepping, and the current track over time."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from workbench.analysis.series.readings import CONFIDENCE
from workbench.analysis.series.track import Track
from workbench.controller.project.document import Changed
from workbench.controller.video.player import Player
from workbench.controller.video.series import Series
from workbench.core.labels import track_title
from workbench.io.project.records import lost_frames_note
from workbench.ui import theme
from workbench.ui.commands import only_within
from workbench.ui.names import Command, Workspace
from workbench.ui.video.plot import HEIGHT, LOW_HEIGHT, TrackPlot
from workbench.ui.video.reach_controls import ReachControls
from workbench.ui.video.track_menu import add_track_commands
from workbench.ui.widgets import Picker, Readout, button, column, row, tool_button
from workbench.ui.window import Window

FRAMES_A_MS = 200  # the more frames, the rarer the plot is made anew


class FrameStrip(QWidget):
    replotted = Signal()  # `current_track` may be another

    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._session = window, window.session
        session = window.session
        self.player = player = Player(session)
        self.series, self.plot = Series(session, player), TrackPlot()
        self.reach = ReachControls(window, self.plot, lambda: self._current)
        self._begun: set[object] = set()  # clips whose tracking has started by itself
        self._rank = -1  # among the worst frames
        add = partial(window.commands.add, "frames", enabled=lambda: session.cursor.reel)
        skip = window.commands[Command.SKIP_POINT]  # has the same key while the guide asks
        actions = (
            add("Previous frame", lambda: player.step(-1), icon="step-backward", keys=("V", "[")),
            add(
                "&Play the frames",
                player.play_or_pause,
                icon="play",
                keys="Space",
                enabled=lambda: session.cursor.reel and not skip.isEnabled(),
            ),
            add("Next frame", lambda: player.step(1), icon="step-forward", keys=("B", "]")),
        )
        add("Go to the &worst frame", self.go_to_worst, keys="Shift+D", tip="Again: the next worst")
        self.readout = Readout(20 * self.fontMetrics().horizontalAdvance("0"))
        self.track = Picker[str]("The track that is plotted and kept to", self.choose_track)
        self.measure = Picker[str]("What is plotted", lambda _: self._show_series())
        self.track.shrink_to(7)
        self.measure.shrink_to(11)
        self._go_on = button("Track", self._track_the_rest)
        self._go_on.setToolTip("Track the frames that are left, and what was added by hand")
        buttons = row(*map(tool_button, actions), spacing=0)
        top = row(
            buttons,
            self.readout,
            self.reach,
            self._go_on,
            self.track,
            self.measure,
            grow=self.readout,
        )
        self.setLayout(column(top, self.plot, spacing=4))
        add_track_commands(window, self.series, self.plot, lambda: self._current)
        only_within(window.commands[Command.APPROVE], self.plot)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._show_series)
        self._plotted = ""
        self.series.changed.connect(self._schedule)
        session.fit_all.running_changed.connect(self._schedule)
        session.fit_all.finished.connect(self._go_on_tracking, Qt.ConnectionType.QueuedConnection)
        self.plot.scrubbed.connect(player.go_to)
        self.plot.stepped.connect(player.step)
        self.plot.range_changed.connect(window.commands.refresh)
        player.opened.connect(self._begin)
        player.playing_changed.connect(
            lambda on: actions[1].setIcon(theme.icon("pause" if on else "play"))
        )
        session.cursor.face_changed.connect(self._show_frame)
        session.document.when(Changed.SETUP, self._offer_measures)
        window.closing.connect(player.stop)
        window.closing.connect(self.series.stop, Qt.ConnectionType.SingleShotConnection)
        window.workspaces.changed.connect(self._suit_workspace)
        self._suit_workspace()
        self._offer_measures()
        self._begin()
        self._schedule()

    def go_to_worst(self) -> None:
        if worst := self.series.worst(self._current):
            goes_on = 0 <= self._rank < len(worst) and worst[self._rank] == self.player.frame
            self._rank = (self._rank + 1) % len(worst) if goes_on else 0
            self.player.go_to(worst[self._rank])

    @property
    def current_track(self) -> Track | None:
        return self.series.track(self._current)

    @property
    def _current(self) -> str:
        """The series may not have caught up with a new name, but the cursor's frame has."""
        names, cursor = self.series.names, self._session.cursor
        is_known = cursor.track in (*names, *(face.track for face in cursor.labels.faces))
        return cursor.track if is_known or not names else names[0]

    def _suit_workspace(self) -> None:
        """Explain needs the height, and Analyse the width."""
        workspace = self._window.workspaces.current
        self.plot.setFixedHeight(LOW_HEIGHT if workspace is Workspace.EXPLAIN else HEIGHT)
        self.measure.setVisible(workspace is Workspace.CORRECT)

    def _begin(self) -> None:
        self.plot.begin(len(self.player.times))
        self._show_frame()
        self._show_lost_frames()
        self._track_if_new()

    def _show_lost_frames(self) -> None:
        reel, note = self._session.cursor.reel, None
        if reel and reel.is_clip and len(self.player.times):
            stored = self._session.document.storage.frames(reel.rows[0])
            note = lost_frames_note(reel.rows[0], reel.files[0], stored)
        self._window.banners.put("lost frames", note, icon="content-cut")

    def _go_on_tracking(self) -> None:
        """This clip may have come into view while another was tracked. Stop means stop."""
        if self._session.fit_all.done == self._session.fit_all.total:
            self._track_if_new()

    def _track_if_new(self) -> None:
        """A clip is tracked when it is first seen, as a photo is fitted."""
        session, reel = self._session, self._session.cursor.reel
        if reel and reel.is_clip and len(self.player.times) and session.models.can_find:
            entry, key = (
                session.document.entries[reel.rows[0]],
                (session.document.opening, reel.rows),
            )
            is_new = not (entry.tracked or entry.statuses or key in self._begun)
            if is_new and not session.fit_all.running:
                self._begun.add(key)
                session.fit_all.track(reel, is_asked=False)

    def _track_the_rest(self) -> None:
        if reel := self._session.cursor.reel:
            self._session.fit_all.track(reel)

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start(len(self.player.times) // FRAMES_A_MS)

    def _show_series(self) -> None:
        session, self._plotted = self._session, self._current
        names = {name: track_title(name) for name in self.series.names}
        if not self.track.view().isVisible():
            self.track.offer(names, self._plotted)
        self.track.setVisible(bool(names))
        self.plot.show_track(self.current_track, self.measure.value)
        self._go_on.setVisible(
            bool(session.models.model) and not (self.series.is_complete or session.fit_all.running)
        )
        self._window.commands.refresh()
        self.replotted.emit()

    def _show_frame(self) -> None:
        frame, times, reel = (
            self._session.cursor.frame,
            self.player.times,
            self._session.cursor.reel,
        )
        if frame is None or frame >= len(times) or reel is None:
            self.readout.show_text("")
            return
        clock = f" · {times[frame] // 60:.0f}:{times[frame] % 60:05.2f}" * reel.is_clip
        self.readout.show_text(f"Frame {frame:,}{clock}")
        self.plot.show_frame(frame)
        if self._current != self._plotted:
            self._schedule()

    def _offer_measures(self) -> None:
        self.measure.offer_again({name: name for name in self.series.curves}, CONFIDENCE)

    def choose_track(self, name: str) -> None:
        cursor, track = self._session.cursor, self.series.track(name)
        if name in (tracks := [face.track for face in cursor.labels.faces]):
            cursor.choose_face(tracks.index(name))
        elif track:
            self.player.go_to(int(track.frames[abs(track.frames - self.player.frame).argmin()]))
        cursor.track = name
        self._schedule()
