"""Zoom, what is drawn, and the theme: in the View menu, and in the bar above the canvas."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QGuiApplication
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton, QWidgetAction

from workbench.ui import theme
from workbench.ui.drawing.heat import COLOUR_MAPS
from workbench.ui.names import Section, Workspace
from workbench.ui.widgets import button, form, holding, label, slider, stretch
from workbench.ui.window import Window

ZOOM_STEP = 1.4
OVERLAYS = (
    ("No map", "", "0", "Show the photo without maps"),
    ("Voting map", "voting", "1", "Where the anchors and pins expect each point"),
    ("Response map", "response", "2", "Where the photo looks like each point"),
    ("Fused map", "fused", "3", "Voting and response together"),
)
# Each with its text, option, key and tip.
MAP_SWITCHES = (
    ("Maps of &all points", "all_points", "M", "Also while some points are selected"),
    ("&Log scale", "log", "L", "Bring out the weak parts of the maps"),
)
MARK_SWITCHES = (
    ("Poi&nts", "points", "P", ""),
    ("&Contours", "contours", "", ""),
    ("&Smooth curves", "smooth", "", "Otherwise contours are straight lines"),
    ("Point na&mes", "names", "T", ""),
    ("&Uncertainty", "uncertainty", "", "A circle as wide as a point's expected error"),
    ("&Head pose", "pose", "", "The axes of a 3-D head that is fitted to the points"),
    ("L&oupe while dragging", "loupe", "", ""),
    ("Fit &beside the truth", "fit_beside_truth", "", "On approved and imported $faces"),
)
# What the bar calls the overlays and the maps' switches.
OVERLAY_WORDS = ("Photo", "Voting", "Response", "Fused")
SWITCH_WORDS = ("All points", "Log")


def install(window: Window) -> None:
    view, commands = window.view, window.commands
    overlays = _add_choice(window, "maps", "overlay", OVERLAYS)
    switches = [_add_switch(window, "maps", *switch) for switch in MAP_SWITCHES]
    for switch in MARK_SWITCHES:
        _add_switch(window, "marks", *switch)
    _add_bar(window, overlays, switches, _add_zoom(window))
    for menu, option, values in (
        (commands.add_menu("maps", "Map colou&rs"), "colours", COLOUR_MAPS),
        (commands.add_menu("window", "&Theme"), "theme", theme.THEMES),
    ):
        choices = [(value.capitalize(), value, "", "") for value in values]
        _add_choice(window, menu, option, choices)
    view.options_changed.connect(lambda: theme.apply_theme(view.options.theme))
    QGuiApplication.styleHints().colorSchemeChanged.connect(view.options_changed)


def _add_zoom(window: Window) -> list[QAction]:
    canvas = window.canvas
    add = partial(window.commands.add, "zoom", enabled=lambda: canvas.photo)
    add("Zoom &in", lambda: canvas.zoom(ZOOM_STEP), icon="magnify-plus-outline", keys=("+", "="))
    add("Zoom ou&t", lambda: canvas.zoom(1 / ZOOM_STEP), icon="magnify-minus-outline", keys="-")
    return [
        add("Zoom to the &$face", canvas.frame_face, icon="image-filter-center-focus", keys="F"),
        add("&Whole photo", canvas.frame_photo, icon="fit-to-screen-outline", keys="W"),
    ]


def _add_switch(
    window: Window, section: Section, text: str, option: str, key: str, tip: str
) -> QAction:
    def is_on() -> bool:
        return bool(getattr(window.view.options, option))

    def flip() -> None:
        window.view.set(**{option: not is_on()})

    return window.commands.add(section, text, flip, keys=key, tip=tip, checked=is_on)


def _add_choice(
    window: Window,
    place: Section | QMenu,
    option: str,
    choices: Sequence[tuple[str, str, str, str]],
) -> list[QAction]:
    def holds(value: str) -> bool:
        return bool(getattr(window.view.options, option) == value)

    group = QActionGroup(window)
    for text, value, key, tip in choices:
        choose, is_chosen = partial(window.view.set, **{option: value}), partial(holds, value)
        group.addAction(
            window.commands.add(place, text, choose, keys=key, tip=tip, checked=is_chosen)
        )
    return group.actions()


def _add_bar(
    window: Window, overlays: list[QAction], switches: list[QAction], zooms: list[QAction]
) -> None:
    bar, view = QToolBar(iconSize=window.commands.toolbar.iconSize() * 0.9), window.view
    for actions, words in ((overlays, OVERLAY_WORDS), (switches, SWITCH_WORDS)):
        for action, word in zip(actions, words, strict=True):
            action.setIconText(word)
        bar.addActions(actions)
        bar.addSeparator()
    opacity = slider(5, 100, round(view.options.opacity * 100), lambda v: view.set(opacity=v / 100))
    opacity.setObjectName("opacity")
    opacity.setFixedWidth(90)
    opacity.setToolTip("Opacity of the maps")
    bar.addWidget(label("Opacity ", "muted"))
    bar.addWidget(opacity)
    for_maps = bar.actions()

    def follow() -> None:
        for action in for_maps:
            action.setVisible(window.workspaces.current is not Workspace.ANALYSE)

    window.workspaces.changed.connect(follow)
    bar.addWidget(stretch())
    bar.addWidget(_tone_button(window))
    bar.addActions(zooms)
    window.centre.insertWidget(window.centre.indexOf(window.canvas), bar)


def _tone_button(window: Window) -> QToolButton:
    def apply(_: int) -> None:
        window.canvas.tone = (brightness.value() / 100, contrast.value() / 100)
        window.canvas.update()

    def reset() -> None:
        brightness.setValue(0)
        contrast.setValue(0)

    brightness, contrast = slider(-100, 100, 0, apply), slider(-100, 100, 0, apply)
    brightness.setObjectName("brightness")
    contrast.setObjectName("contrast")
    fields = {"Brightness": brightness, "Contrast": contrast, "": button("Reset", reset)}
    sheet = holding(form(fields))
    sheet.setMinimumWidth(260)
    opener = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    opener.setToolTip("Brightness and contrast\nOf the view only: fits use the photo as it is")
    opener.setIcon(theme.icon("brightness-6"))
    opener.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    holder, menu = QWidgetAction(opener), QMenu(opener)
    holder.setDefaultWidget(sheet)
    menu.addAction(holder)
    opener.setMenu(menu)
    return opener
