"""Each track's confidence, corrections and one measure over time."""

import time
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from workbench.analysis.measures import measures_of, take_all, unit_of
from workbench.batch.faces import awaits_tracking
from workbench.controller.project.document import Changed, DocumentChange
from workbench.controller.session import Session
from workbench.controller.video.player import Player
from workbench.core.labels import Face, Source, Status
from workbench.core.scale import PIXELS, Scale
from workbench.io.folders import natural_key
from workbench.io.project.records import ImageLabels

SLICE = 0.015  # seconds of reading between two turns of the window


@dataclass(frozen=True, slots=True)
class Reading:
    confidence: float
    value: float  # of the chosen measure
    unit: str
    is_corrected: bool
    is_carried: bool
    is_approved: bool


class Series(QObject):
    """An hour of frames takes seconds to read, so it fills bit by bit."""

    changed = Signal()

    def __init__(self, session: Session, player: Player) -> None:
        super().__init__()
        self._session, self._player = session, player
        self.measure = ""
        self.tracks: dict[str, dict[int, Reading]] = defaultdict(dict)  # each by frame
        self._open: set[int] = set()  # frames that tracking has something to add to
        self._due: deque[int] = deque()
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._read_some)
        player.opened.connect(self._read_all)
        session.document.changed.connect(self._follow)
        self._read_all()

    @property
    def names(self) -> list[str]:
        return sorted((name for name, frames in self.tracks.items() if frames), key=natural_key)

    @property
    def is_complete(self) -> bool:
        return not self._open

    def plot(self, measure: str) -> None:
        self.measure = measure
        self._read_all()

    def readings(self, track: str) -> dict[int, Reading]:
        """By frame. Values in another unit than most have would be false steps, and are gaps."""
        frames = self.tracks.get(track, {})
        if len(units := Counter(each.unit for each in frames.values())) < 2:
            return frames
        usual = units.most_common(1)[0][0]
        return {n: r if r.unit == usual else replace(r, value=np.nan) for n, r in frames.items()}

    def worst(self, track: str) -> list[int]:
        """The track's frames that nobody has seen to, the least confident first."""
        self.finish()
        frames = self.tracks.get(track, {})
        unseen = (n for n, each in frames.items() if not (each.is_approved or each.is_corrected))
        return sorted(unseen, key=lambda frame: np.nan_to_num(frames[frame].confidence, nan=2))

    def stop(self) -> None:
        """For good."""
        self._session.document.changed.disconnect(self._follow)
        self._timer.stop()

    def finish(self) -> None:
        while self._due:
            self._read_some()

    def _read_all(self) -> None:
        count = len(self._player.times)
        self.tracks, self._open, self._due = defaultdict(dict), set(), deque(range(count))
        self._read_some()

    def _follow(self, change: DocumentChange) -> None:
        if (reel := self._session.cursor.reel) is None:
            return
        is_whole = reel.is_clip and reel.rows[0] in change.images and Changed.LABELS in change.kinds
        if is_whole or Changed.SETUP in change.kinds:
            self._read_all()
        elif Changed.LABELS in change.kinds:
            self._due.extendleft(n for n in map(reel.frame_of, change.images) if n is not None)
            self._read_some()

    def _read_some(self) -> None:
        storage, reel = self._session.document.storage, self._session.cursor.reel
        found: list[tuple[int, Face, Scale | None]] = []
        end = time.monotonic() + SLICE
        with storage.store.snapshot():
            whole = storage.labels(reel.rows[0]) if reel and reel.is_clip else None
            scale = whole.scale if whole else None
            while reel and self._due and time.monotonic() < end:
                labels = storage.labels(reel.image(frame := self._due.popleft())) or ImageLabels()
                for frames in self.tracks.values():
                    frames.pop(frame, None)
                (self._open.add if awaits_tracking(labels) else self._open.discard)(frame)
                found += ((frame, f, labels.scale_of(f) or scale) for f in labels.faces)
        measures = measures_of(self._session.document.scheme)
        for (frame, face, scale), value in zip(found, self._values(found), strict=True):
            is_corrected = bool((face.sources == Source.PERSON).any())
            confidence = np.nan if face.confidence is None else face.confidence
            self.tracks[face.track][frame] = Reading(
                confidence,
                value,
                unit_of(measures, self.measure, scale.unit if scale else PIXELS),
                is_corrected,
                bool(face.pinned.any()),
                face.status is Status.APPROVED,
            )
        self._due = self._due if reel else deque()
        (self._timer.start if self._due else self._timer.stop)()
        self.changed.emit()

    def _values(self, found: list[tuple[int, Face, Scale | None]]) -> list[float]:
        scheme = self._session.document.scheme
        if not (self.measure and found):
            return [np.nan] * len(found)
        points = np.array(
            [face.points * (scale.per_pixel if scale else 1) for _, face, scale in found]
        )
        values = take_all(scheme, measures_of(scheme), points)
        return list(values.get(self.measure, np.full(len(found), np.nan)).tolist())
