"""A function run in another process, which ends with this one."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

from workbench.core.errors import WorkbenchError

# Forking would copy the window's threads in whatever state they are.
_PROCESSES = multiprocessing.get_context("spawn")


@dataclass(frozen=True)
class ProgressReport:
    what: str
    share: float


class WorkerProcess:
    """Runs `function(*arguments, progress=callback)`, where the callback takes (what, share).

    The function must be importable, and its arguments and result picklable.
    """

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._connection, theirs = _PROCESSES.Pipe()
        self._process = _PROCESSES.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        # A large call would block until the process has started and reads it.
        self._sender = threading.Thread(target=self._send, args=(function, arguments), daemon=True)
        self._sender.start()

    def messages(self) -> Iterator[Any]:
        """Progress reports, and the result, or each of its items if it is an iterator.

        A failure over there is raised here, as a WorkbenchError.
        """
        with self._connection as connection:
            try:
                self._sender.join()
                while (message := connection.recv()) is not StopIteration:
                    if isinstance(message, WorkbenchError):
                        raise message
                    yield message
            except (EOFError, OSError) as error:
                cause = "The job's process ended early; it may have lacked memory."
                raise WorkbenchError(cause) from error

    def stop(self) -> None:
        self._process.kill()
        self._process.join()

    def _send(self, *call: object) -> None:
        try:
            # On Windows a process that is killed as it starts leaves its end of the pipe open.
            if self._connection not in wait([self._connection, self._process.sentinel]):
                return self._connection.close()
            self._connection.recv()  # It has taken over its end.
            self._connection.send(call)
        except Exception as error:  # The process is gone, or something cannot be pickled.
            if not isinstance(error, EOFError | OSError):
                traceback.print_exception(error)
            self._process.kill()


def explained(error: Exception) -> WorkbenchError:
    """Any error as one for the user. Where it is a fault of ours, its traceback is printed."""
    if isinstance(error, WorkbenchError):
        return error.with_traceback(None)
    traceback.print_exception(error)
    return WorkbenchError(f"Something went wrong that should not have: {error!r}")


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        connection.send(None)
        function, arguments = connection.recv()
        try:
            result = function(
                *arguments, progress=lambda *report: connection.send(ProgressReport(*report))
            )
            for item in result if isinstance(result, Iterator) else [result]:
                connection.send(item)
        except Exception as error:
            connection.send(explained(error))
        else:
            connection.send(StopIteration)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
