"""One point across all faces. Tiles are cut off the UI thread, when they are first shown."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal

from workbench.controller.images.thumbnails import LazyPictures
from workbench.controller.session import Session
from workbench.core.arrays import Image
from workbench.core.errors import WorkbenchError
from workbench.evaluation.mistakes.contact import Contacts
from workbench.evaluation.truth import FaceRef

TILE_SIDE = 160
CACHED_TILES = 600


class ContactSheet(LazyPictures):
    rows_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(CACHED_TILES)
        self._session = session
        self.point = 0
        self.unusual_first = True
        self.problem: str | None = None  # why there are no rows
        self._contacts: Contacts | None = None
        self._order: list[int] = []
        self._reading = object()  # a result that carries another one is stale

    @property
    def count(self) -> int:
        return len(self._order)

    def read(self) -> None:
        """Take the project's labels as they are now."""
        self.clear()
        work = partial(Contacts, self._session.document.label_set())
        self.worker.submit(work, partial(self._take, self._reading))

    def clear(self) -> None:
        self.worker.drop_waiting()
        self._reading, self._contacts, self.problem = object(), None, None
        self.cache.clear()
        self._arrange()

    def choose(self, point: int, unusual_first: bool) -> None:
        self.point, self.unusual_first = point, unusual_first
        if self._contacts:
            self.worker.drop_waiting()
            self._arrange()

    def face(self, row: int) -> FaceRef:
        assert self._contacts
        return self._contacts.faces[self._order[row]]

    def tile(self, row: int) -> Image | None:
        """None until it is ready, and for a photo that cannot be read."""
        assert self._contacts
        key = self._order[row], self.point
        return self.picture((self._reading, key), partial(self._contacts.tile, *key, TILE_SIDE))

    def open_face(self, row: int) -> None:
        face, session = self.face(row), self._session
        if (image := session.document.id_of(face.path)) is not None:
            session.cursor.go_to(image, face.number)
            session.cursor.select([self.point])

    def _take(self, reading: object, contacts: Contacts | WorkbenchError) -> None:
        if reading is self._reading:
            if isinstance(contacts, WorkbenchError):
                self.problem = str(contacts)
            else:
                self._contacts = contacts
            self._arrange()

    def _arrange(self) -> None:
        self._order = []
        if self._contacts:
            strays = self._contacts.strays(self.point)
            rows = np.argsort(-strays) if self.unusual_first else np.arange(len(strays))
            self._order = rows[~np.isnan(strays[rows])].tolist()
        self.rows_changed.emit()
