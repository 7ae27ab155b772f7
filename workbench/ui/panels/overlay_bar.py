"""The bar above the canvas: which maps are drawn and how, the photo's tone, and the zoom."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QFormLayout,
    QMenu,
    QToolBar,
    QToolButton,
    QWidget,
    QWidgetAction,
)

from workbench.ui import theme
from workbench.ui.widgets import button, label, slider, stretch
from workbench.ui.window import Window

OVERLAY_WORDS = ("Photo", "Voting", "Response", "Fused")
SWITCH_WORDS = ("All points", "Log")


def add_overlay_bar(
    window: Window, overlays: list[QAction], switches: list[QAction], zooms: list[QAction]
) -> None:
    bar, view = QToolBar(), window.view
    bar.setIconSize(window.commands.toolbar.iconSize() * 0.9)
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
    sheet = QWidget(minimumWidth=260)
    form = QFormLayout(sheet)
    for name, control in (("Brightness", brightness), ("Contrast", contrast)):
        control.setObjectName(name.lower())
        form.addRow(name, control)
    form.addRow("", button("Reset", reset))
    opener = QToolButton()
    opener.setToolTip("Brightness and contrast\nOf the view only: fits use the photo as it is")
    opener.setIcon(theme.icon("brightness-6"))
    opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    opener.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    holder, menu = QWidgetAction(opener), QMenu(opener)
    holder.setDefaultWidget(sheet)
    menu.addAction(holder)
    opener.setMenu(menu)
    return opener
