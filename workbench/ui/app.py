"""Starting the application."""

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from PySide6.QtWidgets import QApplication, QMessageBox

from workbench.ui.dialogs import APPLICATION_NAME, reporting, tell
from workbench.ui.notices import offer_unnamed_work
from workbench.ui.window import Window


def open_window(paths: Sequence[Path]) -> Window:
    """On these paths, or else on the samples."""
    window = Window()
    window.show()
    if paths:
        window.opening.open(paths)
    else:
        with reporting(window):
            window.session.opener.open_samples()
    offer_unnamed_work(window)
    return window


def start(paths: Sequence[Path]) -> Window:
    """Set up this process for the window, and open it."""
    QApplication(sys.argv[:1]).setApplicationName(APPLICATION_NAME)
    # The window and the fit share the interpreter; the usual 5 ms turns make a drag judder.
    sys.setswitchinterval(0.001)
    window = open_window(paths)
    # Searching all that the imports made for garbage would stall a drag.
    gc.freeze()
    return window


def run(paths: Sequence[Path]) -> int:
    window = start(paths)

    def report(
        kind: type[BaseException], error: BaseException, where: TracebackType | None
    ) -> None:
        sys.__excepthook__(kind, error, where)
        if not window.findChild(QMessageBox):
            tell(window, f"Something went wrong that should not have: {error!r}")

    sys.excepthook = report
    # Each edit is stored as it is made, so Ctrl+C may simply end the process.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return QApplication.exec()
