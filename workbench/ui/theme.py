"""Light and dark colours, the style sheet and icons."""

from dataclasses import dataclass
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from workbench.io.files import bundled_folder

Role = QPalette.ColorRole


@dataclass(frozen=True)
class Theme:
    window: str
    base: str
    button: str
    hover: str
    line: str
    text: str
    muted: str
    faint: str
    accent: str
    selection: str
    backdrop: str  # around the photo
    good: str
    warning: str
    bad: str
    banner: str


LIGHT = Theme(
    window="#f4f5f7", base="#ffffff", button="#ffffff", hover="#e5e8ed", line="#d3d7de",
    text="#1d2330", muted="#5c6575", faint="#a5acb8", accent="#2563d9", selection="#d9e6fd",
    backdrop="#dfe2e7", good="#17803d", warning="#a85c00", bad="#c62828", banner="#fdebc8",
)  # fmt: skip
DARK = Theme(
    window="#22252b", base="#1a1c21", button="#2f333b", hover="#3a3f49", line="#3a3f49",
    text="#e4e7ec", muted="#9aa3b2", faint="#626a78", accent="#3f80f0", selection="#27406b",
    backdrop="#121317", good="#4ec97a", warning="#f0b040", bad="#ff7070", banner="#4d3a14",
)  # fmt: skip
THEMES = ("system", "light", "dark")

# Icons hold these very objects, so they follow a change of theme without being made again.
_INK, _FAINT_INK = QColor(LIGHT.text), QColor(LIGHT.faint)


def current() -> Theme:
    return DARK if QApplication.palette().color(Role.Window).lightness() < 128 else LIGHT


def icon(name: str, colour: str | None = None) -> QIcon:
    """A Material Design icon, such as "undo"."""
    made: QIcon = qtawesome.icon(f"mdi6.{name}", color=colour or _INK, color_disabled=_FAINT_INK)
    return made


def application_icon() -> QIcon:
    return QIcon(str(bundled_folder("resources") / "icon.svg"))


def apply_theme(name: str) -> None:
    """`name` is one of THEMES."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT
    folder = bundled_folder("resources") / "style"
    template = Template((folder / "window.qss").read_text(encoding="utf-8"))
    sheet = template.substitute(vars(theme), folder=folder.as_posix())
    if sheet == application.styleSheet():
        return
    if not application.styleSheet():
        application.setStyle("Fusion")
    _INK.setRgb(QColor(theme.text).rgb())
    _FAINT_INK.setRgb(QColor(theme.faint).rgb())
    application.setPalette(_palette(theme))
    application.setStyleSheet(sheet)


def _palette(theme: Theme) -> QPalette:
    palette = QPalette(QColor(theme.button), QColor(theme.window))
    texts = (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText)
    colours = {
        **dict.fromkeys(texts, theme.text),
        **dict.fromkeys((Role.Highlight, Role.Accent, Role.Link), theme.accent),
        **dict.fromkeys((Role.Base, Role.ToolTipBase), theme.base),
        Role.AlternateBase: theme.window,
        Role.PlaceholderText: theme.muted,
        Role.HighlightedText: "#ffffff",
        Role.Mid: theme.line,
    }
    for role, colour in colours.items():
        palette.setColor(role, QColor(colour))
    for role in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(theme.faint))
    return palette
