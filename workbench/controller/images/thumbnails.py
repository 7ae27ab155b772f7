"""Small pictures for lists, made off the UI thread when they are first asked for."""

from collections.abc import Callable, Hashable
from functools import partial

from PySide6.QtCore import QObject, Signal

from workbench.controller.background.worker import Worker
from workbench.controller.images.monitor import PhotoMonitor
from workbench.controller.project.document import Changed, Document
from workbench.core.arrays import Image
from workbench.core.cache import Cache
from workbench.core.errors import WorkbenchError
from workbench.io.images import read_thumbnail

CACHED_THUMBNAILS = 1500
THUMBNAIL_SIDE = 96


class LazyPictures(QObject):
    ready = Signal()
    failed = Signal(object, str)  # the picture's key, and why

    def __init__(self, capacity: int) -> None:
        super().__init__()
        self.worker = Worker(waiting=200)
        self.cache = Cache[Hashable, Image | None](capacity)

    def picture(self, key: Hashable, make: Callable[[], Image]) -> Image | None:
        """None until it is `ready`, and if it cannot be made."""
        if key not in self.cache and not self.worker.has(key):
            self.worker.submit(make, partial(self._keep, key), key)
        return self.cache.get(key)

    def _keep(self, key: Hashable, result: Image | WorkbenchError) -> None:
        self.cache.put(key, None if isinstance(result, WorkbenchError) else result)
        if isinstance(result, WorkbenchError):
            self.failed.emit(key, str(result))
        self.ready.emit()


class Thumbnails(LazyPictures):
    def __init__(self, document: Document, monitor: PhotoMonitor) -> None:
        super().__init__(CACHED_THUMBNAILS)
        self._document, self._monitor = document, monitor
        self.failed.connect(self._report)
        document.when(Changed.PROJECT, self.cache.clear)

    def get(self, image: int) -> Image | None:
        path = self._document.entries[image].path
        return self.picture((image, path), partial(read_thumbnail, path, THUMBNAIL_SIDE))

    def _report(self, key: tuple[int, object], cause: str) -> None:
        if (entry := self._document.entries.get(key[0])) and entry.path == key[1]:
            self._monitor.report_damage({key[0]: cause})
