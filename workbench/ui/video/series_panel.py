"""The Time series page: the current track's measures and blinks, its rest frame and its report."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from workbench.analysis.measures import SIZE
from workbench.analysis.series.chart import groups_of, usual_groups
from workbench.analysis.series.sides import LEFT, RIGHT, SIDES
from workbench.analysis.series.summary import blinks_in_brief, remarks_on
from workbench.analysis.series.track import Track
from workbench.controller.video import marking
from workbench.core.errors import WorkbenchError
from workbench.core.labels import track_title
from workbench.io.files import atomic_write
from workbench.io.text import counted
from workbench.ui.dialogs import ask_folder, ask_save_path
from workbench.ui.exporting import export, tell_remarks
from workbench.ui.panels.panel import Panel
from workbench.ui.video.series_view import SeriesView
from workbench.ui.video.strip import FrameStrip
from workbench.ui.widgets import Picker, Readout, button, column, holding, label, menu_text, row
from workbench.ui.window import Window

MOST_PLOTS = 5
HINT = "Click to go there, and Shift+drag to mark. The wheel zooms; a double click shows all."
EYES: dict[tuple[str, ...], str] = {SIDES: "Both eyes", (RIGHT,): "Right eye", (LEFT,): "Left eye"}


def export_series(window: Window, plotted: tuple[str, ...] = ()) -> None:
    from workbench.analysis.reports.series import KIND, all_remarks, write_series
    from workbench.analysis.series.tracks import time_series

    if (folder := ask_folder(window, "Export the time series into a folder")) is None:
        return
    labels = window.session.document.label_set()

    def write(progress: Callable[[float], None]) -> tuple[int, list[str]]:
        series = time_series(labels)
        return len(write_series(series, folder, plotted, progress)), all_remarks(series)

    count, remarks = export(window, folder, "Writing the time series…", write, KIND)
    window.say(f"Wrote the tables and {counted(count, 'report')} to {folder}")
    tell_remarks(window, remarks)


class SeriesPanel(Panel):
    def __init__(self, window: Window, strip: FrameStrip) -> None:
        super().__init__(strip.replotted, window.view.options_changed)
        self._window, self._strip, self._session = window, strip, window.session
        self._chosen: list[str] | None = None  # groups of curves; None for the usual ones
        self.view, self.notes = SeriesView(), label(wrap=True)
        self.tracks = Picker[str]("The track that is plotted", strip.choose_track)
        self.eyes = Picker[tuple[str, ...]]("Whose blinks are added or deleted", choices=EYES)
        self.tracks.shrink_to(8)
        self.menu, measures = QMenu(self), QPushButton("Measures")
        self.menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        self.menu.aboutToShow.connect(self._offer_measures)
        measures.setMenu(self.menu)
        self._rest = button("", self._pick_rest)
        self._rest.setToolTip("Brow raise and mouth excursion are measured from the rest frame")
        add = button("Add blink", partial(self._edit_blinks, marking.add_blink))
        add.setToolTip("Over the marked frames, or else over the dip at this frame")
        delete = button("Delete blink", partial(self._edit_blinks, marking.delete_blinks))
        delete.setToolTip("Those in the marked frames, or else the one at this frame")
        self._blinking = holding(row(self.eyes, add, delete))
        save, self._position = button("Save plot…", self._save_plot), Readout()
        report = button("Export report…", lambda: export_series(window, self._names))
        report.setToolTip("The tables, the figures and a page for each track of the project")
        self._body: QWidget = holding(
            column(
                row(self.tracks, measures, self._position, save, report, grow=self._position),
                self.view,
                row(self._blinking, None, self._rest),
                label(HINT, "muted", wrap=True),
                grow=self.view,
            )
        )
        self._body.hide()
        self.setLayout(column(self._body, self.notes, None, margin=8, grow=self._body))
        self.view.addAction("Save as SVG…", save.click)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.view.clicked.connect(self._go_to)
        self.view.marking.connect(strip.plot.mark)
        strip.plot.range_changed.connect(self._show_position)
        self._session.cursor.face_changed.connect(self._show_position)

    def refresh(self) -> None:
        series, track = self._strip.series, self._strip.current_track
        self._body.setVisible(track is not None)
        if track is None:
            self.notes.setText(self._why_empty())
            return
        if not self.tracks.view().isVisible():
            self.tracks.offer({name: track_title(name) for name in series.names}, track.name)
        self.view.show_track(track, self._names)
        self._blinking.setVisible(bool(track.eyes))
        self._rest.setVisible(bool(track.movements))
        notes = [*blinks_in_brief(track), *remarks_on(track)] if series.is_read else ["Measuring…"]
        self.notes.setText(" ".join(notes))
        self._show_position()

    def _why_empty(self) -> str:
        session = self._session
        if session.cursor.reel is None:
            return "Open a clip to see its measures over time, or make numbered photos a sequence."
        if problem := session.monitor.problem(session.cursor.reel.rows[0]):
            return problem
        if session.fit_all.running or not (self._strip.series.is_read and session.photos.current):
            return self._window.worded("No $face has been seen yet.")
        is_tracked = self._strip.series.is_complete
        cause = "none was found in it" if is_tracked else "it has not been tracked to its end"
        return self._window.worded(f"This clip has no $face, and so no time series: {cause}.")

    @property
    def _groups(self) -> dict[str, tuple[str, ...]]:
        """Those that are plotted."""
        offered = groups_of(curves := self._strip.series.curves)
        chosen = usual_groups(curves)[:3] if self._chosen is None else self._chosen
        return {group: offered[group] for group in [g for g in chosen if g in offered] or [SIZE]}

    @property
    def _names(self) -> tuple[str, ...]:
        return tuple(name for names in self._groups.values() for name in names)

    def _offer_measures(self) -> None:
        self.menu.clear()
        for group in sorted(groups_of(self._strip.series.curves)):
            action = self.menu.addAction(menu_text(group), partial(self._toggle, group))
            action.setCheckable(True)
            action.setChecked(group in self._groups)

    def _toggle(self, group: str) -> None:
        others = [each for each in self._groups if each != group]
        self._chosen = others if group in self._groups else [*others, group][-MOST_PLOTS:]
        self.refresh()

    def _go_to(self, frame: int) -> None:
        self._strip.plot.mark(None)
        self._strip.player.go_to(frame)

    def _show_position(self) -> None:
        frame, track = self._session.cursor.frame, self._strip.current_track
        if frame is not None and track and not self.visibleRegion().isEmpty():
            self.view.show_position(frame, self._strip.plot.marked)
            self._position.show_text(self._strip.readout.text)
            self._rest.setText(
                "Clear the rest frame" if frame == track.rest else "Use as rest frame"
            )

    def _whole_track(self) -> Track:
        self._session.document.settle()
        self._strip.series.finish()
        if (track := self._strip.current_track) is None:
            raise WorkbenchError(self._why_empty())
        return track

    def _edit_blinks(self, command: Callable[..., None]) -> None:
        span = self._strip.plot.marked or self._strip.player.frame
        command(self._session, self._whole_track(), self.eyes.value, span)
        self._strip.plot.mark(None)

    def _pick_rest(self) -> None:
        track, frame = self._whole_track(), self._strip.player.frame
        marking.pick_rest(self._session, track, None if frame == track.rest else frame)

    def _save_plot(self) -> None:
        from workbench.analysis.reports.series_figure import series_svg

        if path := ask_save_path(self, "Save the plot", "Figures (*.svg)", "time-series.svg"):
            draw = partial(series_svg, self._whole_track(), self._names, self.view.span)

            def write(_: object) -> None:
                with atomic_write(path) as file:
                    file.write(draw())

            export(self._window, path, "Drawing…", write)
            self._window.say(f"Saved {path.name}")
