"""The menus and the toolbar, as named sections that features put their commands in."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import get_args

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar, QWidget

from workbench.core.words import FACE, Noun, worded
from workbench.ui import names, theme
from workbench.ui.dialogs import reporting
from workbench.ui.names import Command, Section, ToolbarSection
from workbench.ui.widgets import menu_text, plain_tip, stretch, tool_button

FACE_MENU = "F&ace"
MENUS = {
    "&File": names.FileSection,
    "&Edit": names.EditSection,
    FACE_MENU: names.FaceSection,
    "&View": names.ViewSection,
    "&Model": names.ModelSection,
    "A&nalysis": names.AnalysisSection,
    "Vide&o": names.VideoSection,
    "&Help": names.HelpSection,
}


class Commands:
    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self.menus = [window.menuBar().addMenu(title) for title in MENUS]
        self.toolbar = QToolBar("Toolbar", movable=False, iconSize=QSize(20, 20))
        self.toolbar.setObjectName("toolbar")
        self.toolbar.toggleViewAction().setVisible(False)
        window.addToolBar(self.toolbar)
        self.on_canvas: list[QAction] = []  # for the context menu of points
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []
        self._checks: list[tuple[QAction, Callable[[], bool]]] = []
        self._noun = FACE
        self._texts: list[tuple[QAction, str, str]] = []
        self._named: dict[Command | None, QAction] = {}
        # Each section ends at a separator, before which its commands go.
        self._ends: dict[Section, tuple[QMenu, QAction]] = {
            section: (menu, menu.addSeparator())
            for menu, sections in zip(self.menus, MENUS.values(), strict=True)
            for section in get_args(sections)
        }
        self._toolbar_ends = {
            each: self.toolbar.addSeparator() for each in get_args(ToolbarSection)
        }
        self.toolbar.insertWidget(self._toolbar_ends["end"], stretch())
        # Each section with the separator before it.
        self._toolbar_parts: dict[ToolbarSection, list[QAction]] = defaultdict(list)
        for before, section in pairwise(get_args(ToolbarSection)):
            self._toolbar_parts[section].append(self._toolbar_ends[before])
        for section in ("tools", "end"):
            self._toolbar_ends[section].setVisible(False)

    def __getitem__(self, name: Command) -> QAction:
        return self._named[name]

    def add(
        self,
        place: Section | QMenu,
        text: str,
        run: Callable[[], object],
        *,
        icon: str = "",
        keys: str | Sequence[str] = (),
        tip: str = "",
        toolbar: ToolbarSection | None = None,
        name: Command | None = None,
        on_canvas: bool = False,
        enabled: Callable[[], object] | None = None,
        checked: Callable[[], bool] | None = None,
    ) -> QAction:
        """`text` and `tip` are templates for `worded`. A WorkbenchError from `run` is shown.

        `enabled` and `checked` are asked again when the project, face, selection or view changes.
        """
        action = QAction(self._window, checkable=checked is not None)
        every = [keys] if isinstance(keys, str) else keys
        action.setShortcuts([QKeySequence(key) for key in every if key])
        self._texts.append((action, text, tip))
        self._write(action, text, tip)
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
            QMenu.insertAction(*self._ends[place], action)
        if toolbar:
            button = tool_button(action)
            button.setIconSize(self.toolbar.iconSize())
            self.add_to_toolbar(toolbar, button)
        self.on_canvas += [action] * on_canvas
        self._named[name] = action
        return action

    def menu_of(self, section: Section) -> QMenu:
        return self._ends[section][0]

    def add_menu(self, place: Section, title: str) -> QMenu:
        menu = QMenu(title, self._ends[place][0])
        QMenu.insertMenu(*self._ends[place], menu)
        return menu

    def add_to_toolbar(self, section: ToolbarSection, widget: QWidget) -> None:
        holder = self.toolbar.insertWidget(self._toolbar_ends[section], widget)
        self._toolbar_parts[section].append(holder)

    def show_in_toolbar(self, section: ToolbarSection, is_shown: bool) -> None:
        """Its commands stay in the menus, and keep their keys."""
        for part in self._toolbar_parts[section]:
            part.setVisible(is_shown)

    def speak_of(self, noun: Noun) -> None:
        """In place of faces."""
        if (noun, noun.many) != (self._noun, self._noun.many):
            self._noun = noun
            self.menu_of("faces").setTitle(FACE_MENU if noun == FACE else self._in_menus("$Face"))
            for texts in self._texts:
                self._write(*texts)

    def _in_menus(self, text: str) -> str:
        forms = self._noun, self._noun.many, self._noun.indefinite
        return worded(text, Noun(*map(menu_text, forms)))

    def _write(self, action: QAction, text: str, tip: str) -> None:
        action.setText(self._in_menus(text))
        action.setStatusTip(tip := worded(tip, self._noun))
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        heading = f"{action.iconText()}  ({key})" if key else action.iconText()
        whole = f"{heading}\n{tip}".strip()
        action.setToolTip(plain_tip(whole) if "<" in whole else whole)

    def refresh(self) -> None:
        for action, is_enabled in self._conditions:
            action.setEnabled(bool(is_enabled()))
        for action, is_checked in self._checks:
            action.setChecked(is_checked())

    def _run(self, run: Callable[[], object]) -> None:
        with reporting(self._window):
            run()
        self.refresh()


def only_within(action: QAction, *widgets: QWidget) -> None:
    """Its keys work only while one of these has the focus: elsewhere they mean something else."""
    action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    for widget in widgets:
        widget.addAction(action)
