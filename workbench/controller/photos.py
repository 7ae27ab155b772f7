"""The current photo and the next, loaded off the UI thread into a cache of bounded size."""

from collections import OrderedDict
from collections.abc import Collection
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.batch.process import explained
from workbench.controller.cursor import Cursor
from workbench.controller.document import Document
from workbench.controller.links import Links
from workbench.controller.listing import Listing
from workbench.controller.worker import Worker
from workbench.core.errors import WorkbenchError
from workbench.core.pyramid import Pyramid
from workbench.io.images import read_image
from workbench.io.project.records import ImageFile
from workbench.io.project.relink import Problem, examine

CACHED_PHOTOS = 3  # the current one and its neighbours
CACHED_BYTES = 80_000_000
SMALLEST_VIEW = 500  # pixels; to reduce a photo further takes no time


class Photos(QObject):
    changed = Signal()  # `current` is another photo, or None

    def __init__(self, document: Document, cursor: Cursor, listing: Listing, links: Links) -> None:
        super().__init__()
        self._document, self._cursor, self._listing, self._links = document, cursor, listing, links
        # None while it loads, and if it cannot: then `Links.problem` says why.
        self.current: Pyramid | None = None
        self.worker = Worker(waiting=2)
        self._cache: OrderedDict[ImageFile, Pyramid] = OrderedDict()
        cursor.image_changed.connect(self._show)
        document.files_changed.connect(self._follow_relink)

    def _show(self) -> None:
        image = self._cursor.image
        self.current = None if image is None else self._cache.get(self._file(image))
        self.worker.drop_waiting()
        if image is not None:
            self._request(image)
        self.changed.emit()

    def _follow_relink(self, images: Collection[int]) -> None:
        image = self._cursor.image
        if image is not None and image in images and self._file(image) not in self._cache:
            self._request(image)

    def _file(self, image: int) -> ImageFile:
        return self._document.entries[image].file

    def _request(self, image: int) -> None:
        file = self._file(image)
        if not self.worker.has(key := (image, file.location)):
            work = partial(_load, file, self._cache.get(file))
            self.worker.submit(work, partial(self._loaded, image, file), key)

    def _loaded(self, image: int, file: ImageFile, result: "_Loaded | WorkbenchError") -> None:
        entry = self._document.entries.get(image)
        if entry is None or isinstance(result, WorkbenchError):
            return
        found, loaded = result
        if entry.file not in (file, found):  # relinked meanwhile, or another project's
            self._follow_relink([image])
            return
        photo = loaded if isinstance(loaded, Pyramid) else None
        self._cache.pop(file, None)
        if photo and isinstance(found, ImageFile):
            self._remember(found, photo)
        self._links.report(image, found, None if photo else str(loaded))
        if image == self._cursor.image:
            if photo is not self.current or photo is None:
                self.current = photo
                self.changed.emit()
            following = self._listing.neighbour(1)
            if following is not None and following != image:
                self._request(following)

    def _remember(self, file: ImageFile, photo: Pyramid) -> None:
        cache = self._cache
        cache[file] = photo
        while len(cache) > CACHED_PHOTOS or (
            len(cache) > 1 and sum(kept.image.nbytes for kept in cache.values()) > CACHED_BYTES
        ):
            cache.popitem(last=False)


_Loaded = tuple[ImageFile | Problem, Pyramid | WorkbenchError]


def _load(file: ImageFile, cached: Pyramid | None) -> _Loaded:
    found = examine(file, by_content=True)
    if cached and isinstance(found, ImageFile):
        return found, cached
    try:
        return found, read_photo(file.path)
    except Exception as error:
        return found, explained(error)


def read_photo(path: Path) -> Pyramid:
    """With the reductions that showing it needs, which would stall the UI thread if made there."""
    photo = Pyramid(read_image(path))
    photo.level(photo.level_for(max(photo.image.shape) / SMALLEST_VIEW))
    return photo
