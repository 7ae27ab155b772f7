"""The menus and the toolbar, as named sections that features put their commands in."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar, QWidget

from workbench.ui import theme
from workbench.ui.widgets import reporting, stretch

MENUS = {
    "&File": ("open", "project", "exchange", "export", "quit"),
    "&Edit": ("history", "copy", "select", "points", "arrange", "refit"),
    "F&ace": ("approve", "go", "faces", "fit", "subject"),
    "&View": ("zoom", "maps", "marks", "steps", "window"),
    "&Model": ("choose", "scheme", "train", "evaluate", "review"),
    "&Help": ("help", "about"),
}
TOOLBAR = ("open", "history", "model", "fit", "points", "tools")


class Commands:
    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self.menus = {title.replace("&", ""): window.menuBar().addMenu(title) for title in MENUS}
        self.toolbar = QToolBar("Toolbar", movable=False)
        self.toolbar.setObjectName("toolbar")
        self.toolbar.setIconSize(QSize(20, 20))
        self.toolbar.toggleViewAction().setVisible(False)
        window.addToolBar(self.toolbar)
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []
        self._checks: list[tuple[QAction, Callable[[], bool]]] = []
        self._by_text: dict[str, QAction] = {}
        # Each section ends at a separator, before which its commands go.
        self._ends = {
            f"{name}/{section}": menu.addSeparator()
            for (name, menu), sections in zip(self.menus.items(), MENUS.values(), strict=True)
            for section in sections
        }
        self._toolbar_ends = {section: self.toolbar.addSeparator() for section in TOOLBAR}
        self._toolbar_ends["tools"].setVisible(False)
        self.toolbar.addWidget(stretch())
        self._toolbar_ends["end"] = self.toolbar.addSeparator()
        self._toolbar_ends["end"].setVisible(False)

    def __getitem__(self, text: str) -> QAction:
        """The command that was added with this text, less its ampersand."""
        return self._by_text[text]

    def add(
        self,
        place: str | QMenu,
        text: str,
        run: Callable[[], object],
        *,
        icon: str = "",
        keys: str | Sequence[str] = (),
        tip: str = "",
        toolbar: str = "",
        enabled: Callable[[], object] | None = None,
        checked: Callable[[], bool] | None = None,
    ) -> QAction:
        """`place` is like "File/export", and `toolbar` one of TOOLBAR.

        A WorkbenchError from `run` is shown. `enabled` and `checked` are asked again whenever the
        project, the face, the selection or the view changes.
        """
        action = QAction(text, self._window, checkable=checked is not None, statusTip=tip)
        every = [keys] if isinstance(keys, str) else keys
        action.setShortcuts([QKeySequence(key) for key in every if key])
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        heading = f"{action.iconText()}  ({key})" if key else action.iconText()
        action.setToolTip(f"{heading}\n{tip}".strip())
        action.triggered.connect(lambda: self._run(run))
        if icon:
            action.setIcon(theme.icon(icon))
            action.setIconVisibleInMenu(checked is None)
        if enabled:
            self._conditions.append((action, enabled))
        if checked:
            self._checks.append((action, checked))
        if isinstance(place, QMenu):
            place.addAction(action)
        else:
            self._menu_of(place).insertAction(self._ends[place], action)
        if toolbar:
            self.toolbar.insertAction(self._toolbar_ends[toolbar], action)
        self._by_text[text.replace("&", "")] = action
        return action

    def add_menu(self, place: str, title: str) -> QMenu:
        menu = QMenu(title, self._menu_of(place))
        self._menu_of(place).insertMenu(self._ends[place], menu)
        return menu

    def add_to_toolbar(self, section: str, widget: QWidget) -> None:
        self.toolbar.insertWidget(self._toolbar_ends[section], widget)

    def refresh(self) -> None:
        for action, is_enabled in self._conditions:
            action.setEnabled(bool(is_enabled()))
        for action, is_checked in self._checks:
            action.setChecked(is_checked())

    def _menu_of(self, place: str) -> QMenu:
        return self.menus[place.partition("/")[0]]

    def _run(self, run: Callable[[], object]) -> None:
        with reporting(self._window):
            run()
        self.refresh()


def only_within(action: QAction, *widgets: QWidget) -> None:
    """Its keys work only while one of these has the focus: elsewhere they mean something else."""
    action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    for widget in widgets:
        widget.addAction(action)
