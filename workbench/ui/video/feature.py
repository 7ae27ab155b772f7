"""Until a clip or a sequence is open, the strip is not made and the Video menu is hidden."""

from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from workbench.controller.project.document import Changed
from workbench.controller.video.tracks import declare_sequence
from workbench.ui.names import Dock
from workbench.ui.panels.panel import Deferred
from workbench.ui.widgets import column
from workbench.ui.window import Window

if TYPE_CHECKING:
    from workbench.ui.video.strip import FrameStrip


def install(window: Window) -> None:
    session, menu, footer = window.session, window.commands.menu_of("frames"), QFrame()
    footer.setProperty("role", "footer")
    footer.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    window.centre.addWidget(footer)

    @cache
    def strip() -> "FrameStrip":
        from workbench.ui.video.strip import FrameStrip

        footer.setLayout(column(made := FrameStrip(window), margin=6))
        window.commands.refresh()
        return made

    def panel() -> QWidget:
        from workbench.ui.video.series_panel import SeriesPanel

        return SeriesPanel(window, strip())

    def export() -> None:
        from workbench.ui.video.series_panel import export_series

        export_series(window)

    def follow() -> None:
        if session.cursor.reel:
            strip()
        for part in (footer, menu.menuAction()):
            part.setVisible(session.cursor.reel is not None)

    def declare() -> None:
        declare_sequence(session)
        if session.cursor.reel and session.models.model:
            session.fit_all.track(session.cursor.reel, refit=True)

    window.commands.add(
        "project",
        "Treat numbered photos as a se&quence",
        declare,
        tip="The selected ones, or all that are named like this one. They are tracked like a clip",
        enabled=lambda: session.cursor.image and not session.cursor.reel,
    )
    window.add_dock(Dock.SERIES, Deferred(panel))
    window.commands.add(
        "clip",
        "Time series and &blinks",
        lambda: window.show_dock(Dock.SERIES),
        icon="chart-line",
        tip="Any measures against time, in the Analyse workspace",
    )
    window.commands.add(
        "clip",
        "Export the time series and its &report…",
        export,
        enabled=lambda: session.cursor.reel,
    )
    session.cursor.image_changed.connect(follow)
    session.document.when(Changed.SETUP | Changed.IMAGES, follow)
    follow()
