"""The tracks of the cursor's clip over time, kept in step with the project."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from workbench.analysis.measures import columns_of, measures_of
from workbench.analysis.series.readings import CONFIDENCE, Readings
from workbench.analysis.series.sides import FaceParts
from workbench.analysis.series.track import Timeline, Track
from workbench.batch.faces import blank_face
from workbench.controller.project.document import Changed, DocumentChange
from workbench.controller.session import Session
from workbench.controller.video.player import Player
from workbench.core.face_arrays import FaceArrays
from workbench.io.folders import natural_key
from workbench.io.project.records import ImageLabels, listed_id, project_images
from workbench.video.reel import Reel

BLOCK = 512  # frames that are read and measured between two turns of the window


class Series(QObject):
    """An hour of frames takes seconds to measure, so it fills block by block."""

    changed = Signal()

    def __init__(self, session: Session, player: Player) -> None:
        super().__init__()
        self._session, self._player = session, player
        self._blocks: dict[int, Readings] = {}
        self._due: set[int] = set()
        self._tracks: dict[str, Track | None] = {}
        self._timeline: Timeline | None = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._read_block)
        player.opened.connect(self._begin)
        session.document.changed.connect(self._follow)
        self._begin()

    @property
    def names(self) -> list[str]:
        """Of the tracks."""
        names = {name for block in self._blocks.values() for name in block.tracks}
        return sorted(names, key=natural_key)

    @property
    def curves(self) -> list[str]:
        """The names of all that can be plotted."""
        measures = measures_of(scheme := self._session.document.scheme)
        movements = FaceParts(scheme, measures).movements
        return list(dict.fromkeys([CONFIDENCE, *columns_of(scheme, measures), *movements]))

    @property
    def is_read(self) -> bool:
        return not self._due

    @property
    def is_complete(self) -> bool:
        """Whether tracking has nothing to add."""
        reel, entries = self._session.cursor.reel, self._session.document.entries
        rows = [entries[row] for row in reel.rows] if reel else []
        searched = sum(entry.searched if entry.counts is None else entry.tracked for entry in rows)
        are_open = ("" in block.tracks or block.is_blank.any() for block in self._blocks.values())
        return searched >= len(self._player.times) and not any(are_open)

    def track(self, name: str) -> Track | None:
        """As far as it has been read."""
        if name not in self._tracks:
            blocks = (block for _, block in sorted(self._blocks.items()) if name in block.tracks)
            rows = [(block, block.tracks[name]) for block in blocks]
            self._tracks[name] = (
                Track(name, self._timeline, rows) if rows and self._timeline else None
            )
        return self._tracks[name]

    def worst(self, name: str) -> list[int]:
        """The track's frames that nobody has seen to, the least confident first."""
        self.finish()
        if (track := self.track(name)) is None:
            return []
        unseen = ~track.column(lambda each: each.approved | each.corrected)
        confidence = track.column(lambda each: each.confidence)[unseen]
        return list(track.frames[unseen][np.argsort(confidence, kind="stable")].tolist())

    def stop(self) -> None:
        """For good."""
        self._session.document.changed.disconnect(self._follow)
        self._timer.stop()

    def finish(self) -> None:
        while self._due:
            self._read_block()

    def _begin(self) -> None:
        reel, times = self._session.cursor.reel, self._player.times
        self._blocks, self._tracks, self._due, self._timeline = {}, {}, set(), None
        if reel and len(times):
            times = times if reel.is_clip else np.arange(len(times), dtype=float)
            self._timeline = Timeline(reel.files[0].path.name, times, reel.is_clip)
        self._read_later(range(len(times)))
        self.changed.emit()

    def _follow(self, change: DocumentChange) -> None:
        if (reel := self._session.cursor.reel) is None:
            return
        scheme = self._session.document.scheme
        if Changed.SETUP in change.kinds and any(b.scheme != scheme for b in self._blocks.values()):
            self._begin()
        elif Changed.LABELS in change.kinds:
            if reel.is_clip and reel.rows[0] in change.images:
                self._read_later(range(len(self._player.times)))
            else:
                self._read_later([n for n in map(reel.frame_of, change.images) if n is not None])

    def _read_later(self, frames: list[int] | range) -> None:
        self._due |= {frame // BLOCK for frame in frames if frame < len(self._player.times)}
        if self._due:
            self._timer.start()

    def _read_block(self) -> None:
        """That of the current frame comes first."""
        here, reel = self._player.frame // BLOCK, self._session.cursor.reel
        if reel and self._due:
            self._due.remove(block := here if here in self._due else min(self._due))
            self._blocks.pop(block, None)
            stop = min((block + 1) * BLOCK, len(self._player.times))
            if readings := self._read(reel, block * BLOCK, stop):
                self._blocks[block] = readings
        if not (reel and self._due):
            self._due = set()
            self._timer.stop()
        self._tracks = {}
        self.changed.emit()

    def _read(self, reel: Reel, first: int, stop: int) -> Readings | None:
        storage, scheme = self._session.document.storage, self._session.document.scheme
        with storage.store.snapshot():
            images, faces = storage.face_arrays(reel.ids(first, stop))
            if faces is None:
                return None
            faces = self._with_inherited_scale(images, faces)
        frames = np.array([reel.frame_of(image) for image in images])
        return Readings(scheme, measures_of(scheme), frames, faces)

    def _with_inherited_scale(self, images: list[int], faces: FaceArrays) -> FaceArrays:
        document, inherited = self._session.document, {}
        for row in set(map(listed_id, images)):
            own = document.storage.labels(row) or ImageLabels()
            heir = replace(own, faces=(blank_face(document.scheme),))
            (image,) = project_images([(row, document.file_of(row), heir)])
            inherited[row] = image.faces[0].extras
        extras = [
            own if "scale" in own else {**inherited[listed_id(image)], **own}
            for image, own in zip(images, faces.extras, strict=True)
        ]
        return replace(faces, extras=extras)
