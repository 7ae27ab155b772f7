"""Long jobs in another process, with progress and cancel."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from workbench.core.errors import WorkbenchError

# Forking would copy the window's threads in whatever state they are.
_PROCESSES = multiprocessing.get_context("spawn")


class Job(QObject):
    """Runs `function(*arguments, progress=callback)`, where the callback takes (what, share).

    The function must be importable, and its arguments and result picklable. If it returns an
    iterator, each item is `produced` and the result is None. Exactly one of `finished`, `failed`
    and `cancelled` comes, and then `ended`. Keep a reference to the job until then.
    """

    progressed = Signal(str, float)
    produced = Signal(object)
    finished = Signal(object)
    failed = Signal(str)
    cancelled = Signal()
    ended = Signal()
    _received = Signal(object)

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        super().__init__()
        self.running = False
        self._call = (function, arguments)
        self._received.connect(self._dispatch, Qt.ConnectionType.QueuedConnection)

    def start(self) -> None:
        ours, theirs = _PROCESSES.Pipe()
        self._process = _PROCESSES.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        self.running = True
        self._listener = threading.Thread(target=self._listen, args=(ours,), daemon=True)
        self._listener.start()

    def cancel(self) -> None:
        if self.running:
            self._stop()
            self.cancelled.emit()
            self.ended.emit()

    def _stop(self) -> None:
        self.running = False
        self._process.kill()
        self._process.join()
        self._listener.join()

    def _listen(self, connection: Connection) -> None:
        with connection:
            try:
                connection.send(self._call)
                while (message := connection.recv())[0] not in ("finished", "failed"):
                    self._received.emit(message)
            except (EOFError, OSError):
                message = ("failed", "The job's process ended early; it may have lacked memory.")
            except Exception as error:  # Something could not be pickled.
                message = ("failed", _unexpected(error))
        self._received.emit(message)

    def _dispatch(self, message: tuple[Any, ...]) -> None:
        if not self.running:
            return
        name, *values = message
        is_last = name in ("finished", "failed")
        if is_last:
            self._stop()
        getattr(self, name).emit(*values)
        if is_last:
            self.ended.emit()


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    function, arguments = connection.recv()
    threading.Thread(target=_end_with_parent, args=(connection,), daemon=True).start()
    try:
        result = function(
            *arguments, progress=lambda what, share: connection.send(("progressed", what, share))
        )
        if isinstance(result, Iterator):
            for item in result:
                connection.send(("produced", item))
            result = None
        connection.send(("finished", result))
    except WorkbenchError as error:
        connection.send(("failed", str(error)))
    except Exception as error:
        connection.send(("failed", _unexpected(error)))


def _end_with_parent(connection: Connection) -> None:
    with suppress(EOFError, OSError):
        connection.recv()
    os._exit(1)


def _unexpected(error: Exception) -> str:
    traceback.print_exception(error)
    return f"The job failed: {error!r}"
