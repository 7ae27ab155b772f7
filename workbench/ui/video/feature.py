"""Until a clip or a sequence is open, there is only the command that makes a sequence."""

from functools import cache

from PySide6.QtWidgets import QFrame

from workbench.controller.project.document import Changed
from workbench.controller.video.tracks import declare_sequence
from workbench.ui.widgets import column
from workbench.ui.window import Window


def install(window: Window) -> None:
    session, menu, footer = window.session, window.commands.menu_of("frames"), QFrame()
    footer.setProperty("role", "footer")
    window.centre.addWidget(footer)

    @cache
    def build() -> None:
        from workbench.ui.video.strip import FrameStrip

        footer.setLayout(column(FrameStrip(window), margin=6))
        window.commands.refresh()

    def follow() -> None:
        if session.cursor.reel:
            build()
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
    session.cursor.image_changed.connect(follow)
    session.document.when(Changed.SETUP | Changed.IMAGES, follow)
    follow()
