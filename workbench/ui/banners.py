"""Strips above the canvas, for what needs a decision but must not stop the work."""

from collections.abc import Callable, Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QWidget

from workbench.ui import theme
from workbench.ui.widgets import button, column, label, row, tool_button


class Banners(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shown: dict[str, QFrame] = {}
        self._column = column(spacing=0)
        self.setLayout(self._column)

    def put(
        self,
        key: str,
        text: str | None,
        buttons: Mapping[str, Callable[[], object]] | None = None,
        *,
        icon: str = "alert-outline",
        closable: bool = False,
    ) -> None:
        """Takes the place of the banner with the same key; None as the text only removes that."""
        if old := self.shown.pop(key, None):
            old.hide()
            old.deleteLater()
        if text is None:
            return
        banner = self.shown[key] = QFrame()
        banner.setProperty("role", "banner")
        sign, message = QLabel(), label(text, wrap=True)
        sign.setPixmap(theme.icon(icon, theme.current().warning).pixmap(20, 20))
        message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        line = row(sign, message, margin=6, spacing=8, grow=message)
        for name, run in (buttons or {}).items():
            line.addWidget(button(name, run))
        if closable:
            close = QAction(theme.icon("close"), "Dismiss", banner)
            close.triggered.connect(lambda: self.put(key, None))
            line.addWidget(tool_button(close))
        banner.setLayout(line)
        self._column.addWidget(banner)
