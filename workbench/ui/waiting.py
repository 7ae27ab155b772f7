"""Waiting for work on another thread, with progress and a way to stop it."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QProgressDialog, QWidget

from workbench.ui.widgets import busy_cursor

T = TypeVar("T")
STEPS = 1000
# Shorter work just holds the window, and shows no dialog.
PATIENCE = 0.3
REFRESH_MS = 50


class StoppedError(Exception):
    """The user has stopped the work."""


def wait_for(parent: QWidget, what: str, work: Callable[[Callable[[float], None]], T]) -> T:
    """`work` is given a function to call with the share that it has done. Its errors are raised."""
    share, stopped = 0.0, threading.Event()

    def progress(done: float) -> None:
        nonlocal share
        share = done
        if stopped.is_set():
            raise StoppedError

    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(work, progress)
        with busy_cursor():
            wait([result], PATIENCE)
        if not result.done():
            dialog = QProgressDialog(what, "Stop", 0, STEPS, parent, autoClose=False)
            loop, timer = QEventLoop(), QTimer(interval=REFRESH_MS)
            dialog.canceled.connect(stopped.set)
            dialog.canceled.connect(dialog.show)  # it guards the window until the work has ended
            timer.timeout.connect(
                lambda: loop.quit() if result.done() else dialog.setValue(int(share * (STEPS - 1)))
            )
            dialog.open()
            timer.start()
            loop.exec()
            timer.stop()
            dialog.hide()
            dialog.deleteLater()
        return result.result()
