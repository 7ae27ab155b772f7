"""Zoom, what is drawn, and the theme: in the View menu, and in the bar above the canvas."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QGuiApplication
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton

from workbench.core.fitting.fit import FUSED_MAPS
from workbench.ui import theme
from workbench.ui.drawing.heat import COLOUR_MAPS
from workbench.ui.explain.pane import VIEWS
from workbench.ui.names import Command, Section, Workspace
from workbench.ui.widgets import (
    button,
    form,
    holding,
    label,
    popup_button,
    row,
    slider,
    stretch,
    tool_button,
)
from workbench.ui.window import Window

ZOOM_STEP = 1.4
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
# What the bar calls the maps' switches.
SWITCH_WORDS = ("All points", "Log")


def install(window: Window) -> None:
    view, commands = window.view, window.commands
    overlays = _add_maps(window)
    switches = [_add_switch(window, "maps", *switch) for switch in MAP_SWITCHES]
    for switch in MARK_SWITCHES:
        _add_switch(window, "marks", *switch)
    _add_bar(window, overlays, switches, _add_zoom(window))
    for menu, option, values in (
        (commands.add_menu("maps", "Map colou&rs"), "colours", COLOUR_MAPS),
        (commands.add_menu("window", "&Theme"), "theme", theme.THEMES),
    ):
        _add_choice(window, menu, option, values)
    view.options_changed.connect(lambda: theme.apply_theme(view.options.theme))
    QGuiApplication.styleHints().colorSchemeChanged.connect(view.options_changed)


def _add_maps(window: Window) -> list[QAction]:
    """In Correct each lays its map over the photo, and in Explain it enlarges its view."""
    view, group = window.view, QActionGroup(window)

    def show(name: str) -> None:
        if name not in ("", *FUSED_MAPS):
            window.workspaces.enter(Workspace.EXPLAIN)
        if view.is_explaining:
            view.set(enlarged=name)
        else:
            window.workspaces.enter(Workspace.CORRECT)
            view.set(overlay=name)

    def is_shown(name: str) -> bool:
        return name == (view.options.enlarged if view.is_explaining else view.overlay)

    choices = {"": ("No map, or all views", "The bare photo in Correct, and all views in Explain")}
    for key, (name, (title, tip)) in enumerate((choices | VIEWS).items()):
        run, checked = partial(show, name), partial(is_shown, name)
        group.addAction(
            window.commands.add("maps", title, run, keys=str(key), tip=tip, checked=checked)
        )
    return group.actions()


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


def _add_choice(window: Window, menu: QMenu, option: str, values: Sequence[str]) -> None:
    def holds(value: str) -> bool:
        return bool(getattr(window.view.options, option) == value)

    group = QActionGroup(window)
    for value in values:
        choose, is_chosen = partial(window.view.set, **{option: value}), partial(holds, value)
        group.addAction(window.commands.add(menu, value.capitalize(), choose, checked=is_chosen))


def _add_bar(
    window: Window, overlays: list[QAction], switches: list[QAction], zooms: list[QAction]
) -> None:
    bar, view = QToolBar(iconSize=window.commands.toolbar.iconSize() * 0.9), window.view
    for action, word in zip(switches, SWITCH_WORDS, strict=True):
        action.setIconText(word)
    opacity = slider(5, 100, round(view.options.opacity * 100), lambda v: view.set(opacity=v / 100))
    opacity.setObjectName("opacity")
    opacity.setFixedWidth(90)
    opacity.setToolTip("Opacity of the maps")
    dial = holding(row(label(" Opacity", "muted"), opacity))
    explaining = [window.commands[name] for name in (Command.COMPARE, Command.EXPORT_FIGURE)]
    buttons = {action: tool_button(action) for action in (*overlays, *switches, *explaining)}
    # Actions would be hidden in their menus too, so it is the buttons that come and go.
    shown = {action: bar.addWidget(buttons[action]) for action in overlays}
    for_maps = [bar.addSeparator(), *(bar.addWidget(buttons[each]) for each in switches)]
    for_maps.append(bar.addWidget(dial))
    bar.addWidget(stretch())
    shown |= {action: bar.addWidget(buttons[action]) for action in explaining}
    bar.addWidget(_tone_button(window))
    bar.addActions(zooms)
    window.centre.insertWidget(window.centre.indexOf(window.board), bar)

    def follow() -> None:
        in_correct = window.workspaces.current is Workspace.CORRECT
        offered = overlays[: 1 + len(FUSED_MAPS)] if in_correct else []
        overlays[0].setIconText("All views" if view.is_explaining else "Photo")
        for action, holder in shown.items():
            holder.setVisible(view.is_explaining or action in offered)
        for holder in for_maps:
            holder.setVisible(view.is_explaining or bool(view.overlay))

    window.workspaces.changed.connect(follow)
    view.options_changed.connect(follow)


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
    tip = "Brightness and contrast\nOf the view only: fits use the photo as it is"
    return popup_button("brightness-6", tip, holding(form(fields)), 260)
