"""The sheet of shortcuts, and what the program is."""

from collections.abc import Iterator

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFormLayout, QMenu

from workbench import __version__
from workbench.ui import theme
from workbench.ui.dialogs import APPLICATION_NAME, Dialog, Icon, message_box
from workbench.ui.panels.panel import scrolling
from workbench.ui.widgets import column, holding, label, row
from workbench.ui.window import Window

ON_THE_PHOTO = (
    ("Move an anchor; move and pin a point", "Drag"),
    ("Move a point alone", "Ctrl+drag"),
    ("Select a point, contour or $face", "Click"),
    ("Select more points", "Shift+click"),
    ("Select with a box", "Shift+drag"),
    ("Select more with a box", "Ctrl+Shift+drag"),
    ("Pan", "Drag the photo"),
    ("Zoom at the cursor", "Wheel"),
    ("Nudge by a pixel", "Arrows"),
    ("Nudge by a fifth of a pixel", "Shift+arrows"),
    ("Nudge alone", "Ctrl+arrows"),
    ("Cancel a drag; select nothing", "Esc"),
)


def install(window: Window) -> None:
    window.commands.add(
        "help",
        "&Shortcuts",
        lambda: ShortcutSheet(window).show(),
        icon="keyboard-outline",
        keys=("F1", "?"),
    )
    window.commands.add("about", f"&About {APPLICATION_NAME}", lambda: _about(window))


class ShortcutSheet(Dialog):
    """Read from the menus, so it cannot fall behind them."""

    def __init__(self, window: Window) -> None:
        super().__init__(window, "Shortcuts")
        file, edit, face, *others = (
            (menu.menuAction().iconText(), list(_shortcuts(menu))) for menu in window.commands.menus
        )
        columns = row(margin=18, spacing=32)
        gestures = [(window.worded(what), keys) for what, keys in ON_THE_PHOTO]
        for groups in ([("On the photo", gestures), face], [edit, file], others):
            form = QFormLayout(horizontalSpacing=14, verticalSpacing=4)
            for name, shortcuts in (group for group in groups if group[1]):
                heading = label(name, "heading")
                heading.setContentsMargins(0, 10 if form.rowCount() else 0, 0, 2)
                form.addRow(heading)
                for what, keys in shortcuts:
                    form.addRow(label(keys, "muted"), label(what))
            columns.addLayout(form)
        sheet = holding(columns)
        self.setLayout(column(scrolling(sheet)))
        self.resize(sheet.sizeHint().boundedTo(self.screen().availableSize() * 0.92))


def _shortcuts(menu: QMenu) -> Iterator[tuple[str, str]]:
    inner = {child.menuAction(): child for child in menu.findChildren(QMenu)}
    for action in menu.actions():
        if action in inner:
            yield from _shortcuts(inner[action])
        elif keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            yield action.text().replace("&", "").partition(":")[0].rstrip("…"), keys


def _about(window: Window) -> None:
    text = (
        f"{APPLICATION_NAME} {__version__}\n\n"
        "Fit, inspect, correct and teach landmarks. Photos are never changed, and never leave "
        "this computer.\n\nEach model has terms of its own: see Model > Terms and credits."
    )
    box = message_box(window, Icon.NoIcon, text)
    box.setIconPixmap(theme.application_icon().pixmap(64, 64))
    box.open()
