"""Zoom, what is drawn, and the theme."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QActionGroup, QGuiApplication
from PySide6.QtWidgets import QMenu

from workbench.ui import theme
from workbench.ui.drawing.heat import COLOUR_MAPS
from workbench.ui.window import Window

ZOOM_STEP = 1.4
OVERLAYS = (
    ("No map", "", "0", "Show the photo without maps"),
    ("Voting map", "voting", "1", "Where the anchors and pins expect each point"),
    ("Response map", "response", "2", "Where the photo looks like each point"),
    ("Fused map", "fused", "3", "Voting and response together"),
)
# The menu's section, text, option, key and tip.
SWITCHES = (
    ("maps", "Maps of &all points", "all_points", "M", "Also while some points are selected"),
    ("maps", "&Log scale", "log", "L", "Bring out the weak parts of the maps"),
    ("marks", "Poi&nts", "points", "P", ""),
    ("marks", "&Contours", "contours", "", ""),
    ("marks", "&Smooth curves", "smooth", "", "Otherwise contours are straight lines"),
    ("marks", "Point na&mes", "names", "T", ""),
    ("marks", "&Uncertainty", "uncertainty", "", "A circle as wide as a point's expected error"),
    ("marks", "L&oupe while dragging", "loupe", "", ""),
    ("marks", "Fit &beside the truth", "fit_beside_truth", "", "On approved and imported faces"),
)


def install(window: Window) -> None:
    view, commands = window.view, window.commands
    _add_zoom(window)
    _add_choice(window, "View/maps", "overlay", OVERLAYS)
    for switch in SWITCHES:
        _add_switch(window, *switch)
    for place, title, option, values in (
        ("View/maps", "Map colou&rs", "colours", COLOUR_MAPS),
        ("View/window", "&Theme", "theme", theme.THEMES),
    ):
        choices = [(value.capitalize(), value, "", "") for value in values]
        _add_choice(window, commands.add_menu(place, title), option, choices)
    commands.add("View/window", "Reset the layout", window.reset_layout)

    def follow_theme() -> None:
        theme.apply_theme(view.options.theme)

    view.options_changed.connect(follow_theme)
    QGuiApplication.styleHints().colorSchemeChanged.connect(view.options_changed)


def _add_zoom(window: Window) -> None:
    canvas = window.canvas
    add = partial(window.commands.add, "View/zoom", enabled=lambda: canvas.photo)
    add("Zoom &in", lambda: canvas.zoom(ZOOM_STEP), icon="magnify-plus-outline", keys=("+", "="))
    add("Zoom ou&t", lambda: canvas.zoom(1 / ZOOM_STEP), icon="magnify-minus-outline", keys="-")
    add("Zoom to the &face", canvas.frame_face, icon="image-filter-center-focus", keys="F")
    add("&Whole photo", canvas.frame_photo, icon="fit-to-screen-outline", keys="W")


def _add_switch(window: Window, section: str, text: str, option: str, key: str, tip: str) -> None:
    def is_on() -> bool:
        return bool(getattr(window.view.options, option))

    def flip() -> None:
        window.view.set(**{option: not is_on()})

    window.commands.add(f"View/{section}", text, flip, keys=key, tip=tip, checked=is_on)


def _add_choice(
    window: Window, place: str | QMenu, option: str, choices: Sequence[tuple[str, str, str, str]]
) -> None:
    def holds(value: str) -> bool:
        return bool(getattr(window.view.options, option) == value)

    group = QActionGroup(window)
    for text, value, key, tip in choices:
        choose, is_chosen = partial(window.view.set, **{option: value}), partial(holds, value)
        group.addAction(
            window.commands.add(place, text, choose, keys=key, tip=tip, checked=is_chosen)
        )
