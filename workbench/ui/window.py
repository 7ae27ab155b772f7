"""The main window: a frame around the canvas, which the features fill."""

from collections.abc import Callable
from importlib import import_module

from PySide6.QtCore import QByteArray, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from workbench.controller.project.document import Changed
from workbench.controller.session import Session
from workbench.ui import theme
from workbench.ui.banners import Banners
from workbench.ui.canvas.canvas import Canvas
from workbench.ui.commands import Commands
from workbench.ui.explain.board import Board
from workbench.ui.features import FEATURES
from workbench.ui.names import Dock
from workbench.ui.opening import Opening, dropped_paths
from workbench.ui.preferences import preferences
from workbench.ui.view_state import ViewState
from workbench.ui.widgets import column, holding
from workbench.ui.workspaces import Workspaces

MESSAGE_MS = 6000
FIRST_SIZE = QSize(1500, 940)


class Window(QMainWindow):
    closing = Signal()  # for certain; stop jobs and threads

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.session = session = Session()
        self.workspaces = Workspaces(self)
        self.view = ViewState(session, self.workspaces)
        theme.apply_theme(self.view.options.theme)
        self.setWindowIcon(theme.application_icon())
        self.commands = Commands(self)
        self.banners = Banners()
        self.opening = Opening(self, session)
        self.canvas = Canvas(session, self.view, self.commands.on_canvas)
        self.docks = self.workspaces.docks
        self.board = Board(session, self.view, self.canvas)
        self.centre = column(self.banners, self.board, spacing=0, grow=self.board)
        self.setCentralWidget(holding(self.centre))
        self._panels_menu = self.commands.add_menu("window", "&Panels")
        for feature in FEATURES:
            import_module(feature).install(self)
        for signal in (
            session.document.changed,
            session.cursor.face_changed,
            session.cursor.selection_changed,
            session.photos.changed,
            session.fit_all.running_changed,
            self.view.options_changed,
            self.view.step_changed,
            self.workspaces.changed,
        ):
            signal.connect(self.commands.refresh)
        session.document.when(
            Changed.SETUP, lambda: self.commands.speak_of(session.document.scheme.noun)
        )
        self.workspaces.changed.connect(self.canvas.setFocus)
        self._restore_geometry()
        self.workspaces.arrange()

    def add_dock(self, title: Dock, widget: QWidget) -> None:
        """`workspaces.LAYOUTS` says where it goes."""
        self._panels_menu.addAction(self.workspaces.add(title, widget).toggleViewAction())

    def show_dock(self, title: Dock) -> None:
        self.workspaces.show_dock(title)

    def say(self, text: str) -> None:
        """For a few seconds, in the status bar."""
        self.statusBar().showMessage(text, MESSAGE_MS)

    def worded(self, text: str) -> str:
        """One of our own texts, with the scheme's word in place of `$face`."""
        return self.session.document.scheme.worded(text)

    def keep_worded(self, show: Callable[[str], object], text: str) -> None:
        show(self.worded(text))
        self.session.document.when(Changed.SETUP, lambda: show(self.worded(text)))

    def _restore_geometry(self) -> None:
        room = self.screen().availableSize()
        self.resize((room * 0.92).boundedTo(FIRST_SIZE))
        if room.height() < FIRST_SIZE.height():
            self.setWindowState(Qt.WindowState.WindowMaximized)
        if isinstance(geometry := preferences().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        # Never a move: the file manager would then delete the photos.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.opening.take(dropped_paths(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.opening.may_leave():
            event.ignore()
            return
        self.closing.emit()
        self.session.close()
        self.view.remember()
        self.workspaces.remember()
        preferences().setValue("geometry", self.saveGeometry())
