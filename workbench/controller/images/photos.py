"""The current photo and the next, loaded off the UI thread into a cache of bounded size."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.batch.process import explained
from workbench.controller.background.worker import Worker
from workbench.controller.editing.cursor import Cursor
from workbench.controller.images.listing import Listing
from workbench.controller.images.monitor import PhotoMonitor
from workbench.controller.project.document import Changed, Document, DocumentChange
from workbench.core.cache import Cache
from workbench.core.errors import WorkbenchError
from workbench.core.pyramid import Pyramid
from workbench.io.images import read_pyramid
from workbench.io.project.records import ImageFile, is_frame, listed_id
from workbench.io.project.relink import Problem, examine

CACHED_PHOTOS = 3  # the current one and its neighbours
CACHED_BYTES = 80_000_000
SMALLEST_VIEW = 500  # pixels; to reduce a photo further takes no time


class Photos(QObject):
    changed = Signal()  # `current` is another photo, or None
    fetched = Signal(object)  # the id of an image that is now at hand, or that cannot be loaded

    def __init__(
        self, document: Document, cursor: Cursor, listing: Listing, monitor: PhotoMonitor
    ) -> None:
        super().__init__()
        self._document, self._cursor = document, cursor
        self._listing, self._monitor = listing, monitor
        self.worker = Worker(waiting=2)
        self._shown: dict[int | None, Pyramid | None] = {}
        self._cache = Cache[tuple[ImageFile, Path], Pyramid](CACHED_BYTES, _weight)
        document.derive(self._catch_up)
        document.changed.connect(self._follow_relink)
        cursor.image_changed.connect(self._show)

    @property
    def current(self) -> Pyramid | None:
        """The cursor's. None while it loads, and if it cannot: then `PhotoMonitor` says why."""
        return self._shown.get(self._cursor.image)

    def fetch(self, image: int) -> None:
        """Load it before the cursor goes there, so that frames follow without a gap."""
        if self._key(image) in self._cache:
            self.fetched.emit(image)
        else:
            self._request(image)

    def _catch_up(self, change: DocumentChange) -> tuple[()]:
        if Changed.PROJECT in change.kinds:
            self._shown = {}
        return ()

    def _show(self) -> None:
        self.worker.drop_waiting()
        if (image := self._cursor.image) is not None:
            self._shown = {image: self._cache.get(self._key(image))}
            self._request(image)
        self.changed.emit()

    def _follow_relink(self, change: DocumentChange) -> None:
        image = self._cursor.image
        relinked = change.images if Changed.FILES in change.kinds else ()
        if image and listed_id(image) in relinked and self._key(image) not in self._cache:
            self._request(image)

    def _key(self, image: int) -> tuple[ImageFile, Path]:
        return self._document.file_of(image), self._document.path_of(image)

    def _request(self, image: int) -> None:
        file, path = self._key(image)
        if not self.worker.has(key := (image, file.location)):
            work = partial(_load, file, path, self._cache.get((file, path)))
            self.worker.submit(work, partial(self._loaded, image, file), key)

    def _loaded(self, image: int, file: ImageFile, result: "_Loaded | WorkbenchError") -> None:
        entry = self._document.entries.get(listed_id(image))
        if entry is None or isinstance(result, WorkbenchError):
            return
        found, loaded = result
        if entry.file not in (file, found):  # relinked meanwhile, or another project's
            if image == self._cursor.image or is_frame(image):
                self._request(image)
            return
        photo = loaded if isinstance(loaded, Pyramid) else None
        if photo and isinstance(found, ImageFile):
            self._cache.put((found, found.path_of(image)), photo)
        self._monitor.report(image, found, None if photo else str(loaded))
        if image == self._cursor.image:
            if photo is not self.current or photo is None:
                self._shown = {image: photo}
                self.changed.emit()
            following = None if self._cursor.reel else self._listing.neighbour(1)
            if following and following != image and not self._document.file_of(following).is_clip:
                self._request(following)
        self.fetched.emit(image)


_Loaded = tuple[ImageFile | Problem, Pyramid | WorkbenchError]


def _weight(photo: Pyramid) -> float:
    return max(photo.image.nbytes, CACHED_BYTES // CACHED_PHOTOS)


def _load(file: ImageFile, path: Path, cached: Pyramid | None) -> _Loaded:
    found = examine(file, hash_new=not file.is_clip, by_content=not file.is_clip)
    if cached and isinstance(found, ImageFile):
        return found, cached
    try:
        return found, read_photo(path)
    except Exception as error:
        return found, explained(error)


def read_photo(path: Path) -> Pyramid:
    """With the reductions that showing it needs, which would stall the UI thread if made there."""
    photo = read_pyramid(path)
    photo.level(photo.level_for(max(photo.image.shape) / SMALLEST_VIEW))
    return photo
