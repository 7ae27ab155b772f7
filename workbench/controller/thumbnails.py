"""Small copies of the photos for the list, read off the UI thread when first asked for."""

from collections import OrderedDict
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.controller.document import Document
from workbench.controller.links import Links
from workbench.controller.worker import Worker
from workbench.core.arrays import Image
from workbench.core.errors import WorkbenchError
from workbench.io.images import read_thumbnail

CACHED_THUMBNAILS = 1500
THUMBNAIL_SIDE = 96


class Thumbnails(QObject):
    ready = Signal(int)  # an image's id

    def __init__(self, document: Document, links: Links) -> None:
        super().__init__()
        self._document, self._links = document, links
        self.worker = Worker(waiting=100)
        self._cache: OrderedDict[str, Image | None] = OrderedDict()
        document.reset.connect(self._cache.clear)

    def get(self, image: int) -> Image | None:
        """None until it is `ready`, and for a photo that cannot be read."""
        location = self._document.entries[image].file.location
        if location in self._cache:
            self._cache.move_to_end(location)
        elif not self.worker.has(location):
            work = partial(read_thumbnail, Path(location), THUMBNAIL_SIDE)
            self.worker.submit(work, partial(self._loaded, image, location), key=location)
        return self._cache.get(location)

    def _loaded(self, image: int, location: str, result: Image | WorkbenchError) -> None:
        self._cache[location] = None if isinstance(result, WorkbenchError) else result
        if len(self._cache) > CACHED_THUMBNAILS:
            self._cache.popitem(last=False)
        entry = self._document.entries.get(image)
        if entry and entry.file.location == location:
            if isinstance(result, WorkbenchError):
                self._links.report_damage({image: str(result)})
            self.ready.emit(image)
