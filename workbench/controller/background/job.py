"""Long jobs in another process, with progress and cancel."""

import threading
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from workbench.batch.process import ProgressReport, WorkerProcess, explained
from workbench.core.errors import WorkbenchError


class Job(QObject):
    """A `WorkerProcess` that speaks in signals. Keep a reference to it until it has `ended`."""

    progressed = Signal(str, float)
    produced = Signal(object)  # the result, or each of its items if it is an iterator
    failed = Signal(str)
    ended = Signal()  # always last, also after a failure or a cancel
    _received = Signal(object)

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        super().__init__()
        self.running = False
        self._call = (function, *arguments)
        self._received.connect(self._dispatch, Qt.ConnectionType.QueuedConnection)

    def start(self) -> None:
        self._process, self.running = WorkerProcess(*self._call), True
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def cancel(self) -> None:
        if self.running:
            self._end()

    def _end(self, problem: str = "") -> None:
        self.running = False
        self._process.stop()
        self._listener.join()
        if problem:
            self.failed.emit(problem)
        self.ended.emit()

    def _listen(self) -> None:
        try:
            for message in self._process.messages():
                self._received.emit((message,))  # Qt would convert a bare list or dict
        except Exception as error:
            self._received.emit((explained(error),))
        else:
            self._received.emit((StopIteration,))

    def _dispatch(self, wrapped: tuple[Any]) -> None:
        (message,) = wrapped
        if not self.running:
            return
        if isinstance(message, ProgressReport):
            self.progressed.emit(message.what, message.share)
        elif isinstance(message, WorkbenchError):
            self._end(str(message))
        elif message is StopIteration:
            self._end()
        else:
            self.produced.emit(message)
