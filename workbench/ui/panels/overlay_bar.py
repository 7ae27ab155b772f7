"""The bar above the canvas: which maps are drawn and how, the photo's tone, and the zoom."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFormLayout,
    QMenu,
    QPushButton,
    QToolBar,
    QToolButton,
    QWidget,
    QWidgetAction,
)

from workbench.ui import theme
from workbench.ui.widgets import label, slider, stretch
from workbench.ui.window import Window

# Each command with its short name; None is a separator.
BUTTONS = (
    ("No map", "Photo"),
    ("Voting map", "Voting"),
    ("Response map", "Response"),
    ("Fused map", "Fused"),
    None,
    ("Maps of all points", "All points"),
    ("Log scale", "Log"),
    None,
)


def install(window: Window) -> None:
    bar, view = QToolBar(), window.view
    bar.setIconSize(window.commands.toolbar.iconSize() * 0.9)
    for button in BUTTONS:
        if button is None:
            bar.addSeparator()
        else:
            window.commands[button[0]].setIconText(button[1])
            bar.addAction(window.commands[button[0]])
    opacity = slider(5, 100, round(view.options.opacity * 100), lambda v: view.set(opacity=v / 100))
    opacity.setObjectName("opacity")
    opacity.setFixedWidth(90)
    opacity.setToolTip("Opacity of the maps")
    bar.addWidget(label("Opacity ", "muted"))
    bar.addWidget(opacity)
    bar.addWidget(stretch())
    bar.addWidget(_tone_button(window))
    bar.addActions([window.commands[text] for text in ("Zoom to the face", "Whole photo")])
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
    reset_button = QPushButton("Reset")
    reset_button.clicked.connect(reset)
    form.addRow("", reset_button)
    button = QToolButton()
    button.setToolTip("Brightness and contrast\nOf the view only: fits use the photo as it is")
    button.setIcon(theme.icon("brightness-6"))
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    holder, menu = QWidgetAction(button), QMenu(button)
    holder.setDefaultWidget(sheet)
    menu.addAction(holder)
    button.setMenu(menu)
    return button
