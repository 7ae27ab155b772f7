"""The Video menu's commands on tracks and clips."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QInputDialog, QMenu

from workbench.controller.video import tracks
from workbench.controller.video.series import Series
from workbench.core.labels import track_title
from workbench.io.text import counted
from workbench.ui.dialogs import ask_save_path, busy_cursor, reporting
from workbench.ui.exporting import export
from workbench.ui.video.plot import TrackPlot
from workbench.ui.widgets import menu_text
from workbench.ui.window import Window


def add_track_commands(
    window: Window, series: Series, plot: TrackPlot, track: Callable[[], str]
) -> None:
    """They act on the plotted `track`, also in a frame where it is absent."""
    session, cursor = window.session, window.session.cursor

    def is_idle() -> bool:
        """The tracker would go on with the tracks as they were."""
        return bool(track()) and not session.fit_all.running

    def run(command: Callable[..., None], *arguments: object) -> None:
        with reporting(window), busy_cursor():
            command(session, track(), *arguments)

    def name() -> None:
        text, is_given = QInputDialog.getText(window, "Name the track", "Name", text=track())
        if is_given:
            run(tracks.name_track, text)

    def add_others(title: str, choose: Callable[[str], None]) -> None:
        def fill(menu: QMenu) -> None:
            menu.clear()
            for other in (each for each in series.names if each not in ("", track())):
                menu.addAction(menu_text(track_title(other)), partial(choose, other))

        menu = window.commands.add_menu("tracks", title)
        menu.aboutToShow.connect(partial(fill, menu))
        menu.menuAction().setEnabled(False)
        window.commands.menu_of("tracks").aboutToShow.connect(
            lambda: menu.menuAction().setEnabled(is_idle() and len(series.names) > 1)
        )

    _add_tracking(window)
    add = partial(window.commands.add, "tracks", enabled=is_idle)
    add(
        "&Approve the marked frames",
        lambda: run(tracks.approve_range, *plot.marked or ()),
        keys=("Shift+Return", "Shift+Enter"),
        tip="Of this track. Shift+drag in the strip marks them",
        enabled=lambda: plot.marked and track(),
    )
    add("&Name the track…", name)
    add(
        "&Split the track here",
        lambda: run(tracks.split_track, cursor.frame),
        tip="From this frame on it is a new one",
    )
    add_others("&Join the track to", partial(run, tracks.join_tracks))
    add_others(
        "Swap, from here on or where marked, with",
        lambda other: run(tracks.swap_tracks, other, *plot.marked or (cursor.frame, None)),
    )
    add(
        "&Delete the track",
        lambda: run(tracks.delete_track, *plot.marked or ()),
        tip="All of it, or its marked frames",
    )
    window.commands.add(
        "clip",
        "&Export the clip with its points…",
        partial(_export, window),
        icon="movie-open-outline",
        enabled=lambda: cursor.reel,
    )
    window.commands.add(
        "clip",
        "Dissolve the sequence",
        partial(tracks.dissolve_sequence, session),
        tip="The photos keep their points, and lose their tracks",
        enabled=lambda: cursor.reel and not (cursor.reel.is_clip or session.fit_all.running),
    )


def _add_tracking(window: Window) -> None:
    session = window.session
    add = partial(
        window.commands.add,
        "tracking",
        enabled=lambda: session.cursor.reel and session.models.model,
    )

    def again() -> None:
        if session.cursor.reel:
            session.fit_all.track(session.cursor.reel, refit=True)

    def toggle_smoothing() -> None:
        setup = session.document.setup
        settings = replace(setup.settings, smooth=not setup.settings.smooth)
        session.document.edit("Smoothing", setup=replace(setup, settings=settings))
        again()

    add(
        "&Track again",
        again,
        icon="refresh",
        tip="Places the model's points anew. Tracks and corrections stay",
    )
    add(
        "S&mooth the tracks",
        toggle_smoothing,
        checked=lambda: session.models.settings.smooth,
        tip="Off, every frame is fitted and keeps its jitter",
    )


def _export(window: Window) -> None:
    from workbench.video.drawing import MAKER, write_clip_with_points

    if (reel := window.session.cursor.reel) is None:
        return
    if path := ask_save_path(
        window, "Export the clip", "Clips (*.mp4)", f"{reel.files[0].path.stem}-points.mp4"
    ):
        write = partial(write_clip_with_points, reel, window.session.document.label_set(), path)
        count = export(window, path, "Drawing…", write, MAKER)
        window.say(f"Wrote {counted(count, 'frame')} to {path}")
