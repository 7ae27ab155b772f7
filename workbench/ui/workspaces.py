"""The three workspaces: which panels each has, and the layout that the user left it in."""

from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from workbench.ui.names import Dock, Workspace
from workbench.ui.preferences import preferences
from workbench.ui.widgets import column, holding

LEFT, RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea


@dataclass(frozen=True)
class Layout:
    """The panels on each side of the photo, in the order of their tabs."""

    left: tuple[Dock, ...]
    right: tuple[Dock, ...]
    widths: tuple[int, int]  # in pixels, on a screen that is SMALL_SCREEN wide


SMALL_SCREEN = 1366
# These fill most of Analyse, one at a time.
PAGES = (
    Dock.MEASURES,
    Dock.SHEET,
    Dock.SHAPES,
    Dock.TEST,
    Dock.COMPARISON,
    Dock.SERIES,
    Dock.PICTURES,
)
LAYOUTS = {
    Workspace.CORRECT: Layout(
        (Dock.PHOTOS, Dock.GUIDE, Dock.REVIEW), (Dock.POINTS, Dock.TRAINING), (236, 336)
    ),
    Workspace.EXPLAIN: Layout(
        (Dock.PHOTOS, Dock.DISAGREEMENT, Dock.SETTINGS, Dock.MODES, Dock.EVALUATION), (), (290, 0)
    ),
    Workspace.ANALYSE: Layout((Dock.PHOTOS,), PAGES, (216, 780)),
}
# Closed until a command asks for them.
ON_DEMAND = (Dock.GUIDE, Dock.REVIEW, Dock.TRAINING, Dock.MODES, Dock.EVALUATION)


class Workspaces(QObject):
    changed = Signal()

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window, stored = window, preferences()
        self.docks: dict[Dock, QDockWidget] = {}
        self._blank_bars: dict[Dock, QWidget] = {}
        last = stored.value("workspace")
        self.current = next((each for each in Workspace if each == last), Workspace.EXPLAIN)
        self._states = {
            each: state
            for each in Workspace
            if isinstance(state := stored.value(f"layouts/{each}"), QByteArray)
        }
        window.setTabPosition(LEFT | RIGHT, QTabWidget.TabPosition.North)

    def add(self, title: Dock, widget: QWidget) -> QDockWidget:
        dock = self.docks[title] = QDockWidget(title, self._window)
        dock.setObjectName(title)
        dock.setWidget(widget)
        dock.toggleViewAction().triggered.connect(dock.raise_)
        self._blank_bars[title] = bar = holding(column(margin=3))
        bar.setParent(dock)
        return dock

    def enter(self, workspace: Workspace) -> None:
        if workspace is not self.current:
            self._states[self.current] = self._window.saveState()
            self.current = workspace
            self.arrange()

    def show_dock(self, title: Dock) -> None:
        """In this workspace if it has that panel, or else in the first that does."""
        self.enter(next(each for each in (self.current, *Workspace) if title in _panels(each)))
        self.docks[title].show()
        self.docks[title].raise_()

    def reset(self) -> None:
        self._states.pop(self.current, None)
        self.arrange()

    def arrange(self) -> None:
        window, layout = self._window, LAYOUTS[self.current]
        for title, dock in self.docks.items():
            dock.hide()  # Qt keeps a place for it, and would bring it back as it was removed.
            dock.setFloating(False)
            window.removeDockWidget(dock)
            dock.toggleViewAction().setVisible(title in _panels(self.current))
        for area, titles, width in zip(
            (LEFT, RIGHT), (layout.left, layout.right), layout.widths, strict=True
        ):
            self._stack(area, titles, width)
        if state := self._states.get(self.current):
            window.restoreState(state)
        self.changed.emit()

    def _stack(self, area: Qt.DockWidgetArea, titles: tuple[Dock, ...], width: int) -> None:
        window, docks = self._window, [self.docks[title] for title in titles]
        lasting = [title for title in titles if title not in ON_DEMAND]
        for title, dock in zip(titles, docks, strict=True):
            has_tab = title in lasting and len(lasting) > 1  # and so needs no title
            dock.setTitleBarWidget(self._blank_bars[title] if has_tab else None)  # type: ignore[arg-type]
            window.addDockWidget(area, dock)
            dock.setVisible(title in lasting)
        for pair in pairwise(docks):
            window.tabifyDockWidget(*pair)
        if titles == PAGES:
            width = width * window.width() // SMALL_SCREEN
        for first in docks[:1]:
            first.raise_()
            window.resizeDocks([first], [width], Qt.Orientation.Horizontal)

    def remember(self) -> None:
        self._states[self.current], stored = self._window.saveState(), preferences()
        stored.setValue("workspace", str(self.current))
        for workspace, state in self._states.items():
            stored.setValue(f"layouts/{workspace}", state)


def _panels(workspace: Workspace) -> tuple[Dock, ...]:
    return LAYOUTS[workspace].left + LAYOUTS[workspace].right
