"""Short tasks off the UI thread."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from workbench.batch.process import explained
from workbench.core.errors import WorkbenchError

Result = TypeVar("Result")


class Worker(QObject):
    """One task runs and a few wait; a new one pushes out the one that has waited longest.

    The running task is never cancelled, or under a stream of requests none would ever finish.
    """

    _finished = Signal()

    def __init__(self, waiting: int = 1) -> None:
        super().__init__()
        self._room = waiting
        self._thread = ThreadPoolExecutor(1)
        self._tasks: deque[tuple[Future[Any], Callable[[Any], None], object]] = deque()
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def has(self, key: object) -> bool:
        return any(task[2] == key for task in self._tasks)

    def submit(
        self,
        work: Callable[[], Result],
        done: Callable[[Result | WorkbenchError], None],
        key: object = None,
    ) -> None:
        """`done` is called on this object's thread, with the result or the error for the user."""
        self.drop_waiting(keep=self._room - 1)
        self._tasks.append((future := self._thread.submit(_attempt, work), done, key))
        future.add_done_callback(lambda _: self._finished.emit())

    def drop_waiting(self, keep: int = 0) -> None:
        waiting = [task for task in self._tasks if not (task[0].running() or task[0].done())]
        for task in waiting[: max(0, len(waiting) - keep)]:
            if task[0].cancel():
                self._tasks.remove(task)

    def finish(self) -> None:
        """Wait for the tasks at hand, and deliver their results now."""
        wait([task[0] for task in self._tasks])
        self._deliver()

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        self._tasks.clear()

    def _deliver(self) -> None:
        for _ in range(len(self._tasks)):  # not those that a callback adds
            if self._tasks and self._tasks[0][0].done():
                future, done, _ = self._tasks.popleft()
                done(future.result())


def _attempt(work: Callable[[], Result]) -> Result | WorkbenchError:
    try:
        return work()
    except Exception as error:  # `done` must be called, or an edit that waits for it is lost.
        return explained(error)
