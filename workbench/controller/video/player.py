"""Going from frame to frame. The cursor follows only when the picture is there."""

import time

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from workbench.controller.session import Session
from workbench.core.arrays import Floats
from workbench.video.reel import Reel

TICK_MS, REST_MS = 5, 120


class Player(QObject):
    opened = Signal()  # `times` are another reel's
    playing_changed = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.times: Floats = np.empty(0)  # of each frame; empty until the first one is shown
        self._reel: Reel | None = None
        self._wanted: int | None = None
        self._fetching: int | None = None
        self._zero = 0.0  # when frame 0 was due
        self._is_moving = False
        self._clock = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        self._rest = QTimer(self, interval=REST_MS, singleShot=True)
        self._rest.timeout.connect(lambda: session.live.rest(self.playing))
        session.photos.fetched.connect(self._arrive)
        session.photos.fetched.connect(self._leave_lost_frame)
        session.photos.changed.connect(self._follow_reel)
        session.document.changed.connect(self._follow_reel)
        session.cursor.image_changed.connect(self._yield_to_cursor)
        session.live.face_changed.connect(lambda: self.pause() if session.live.is_editing else None)
        self._follow_reel()

    @property
    def playing(self) -> bool:
        return self._clock.isActive()

    @property
    def frame(self) -> int:
        """Where it is, or is about to be."""
        return (self._session.cursor.frame or 0) if self._wanted is None else self._wanted

    def go_to(self, frame: int) -> None:
        self.pause()
        self._want(frame)

    def step(self, frames: int) -> None:
        self.go_to(self.frame + frames)

    def play_or_pause(self) -> None:
        if self.playing:
            self.pause()
        elif len(self.times):
            start = self.frame if self.frame < len(self.times) - 1 else 0
            self._session.document.settle(())
            self._zero = time.monotonic() - self.times[start]
            self._clock.start()
            self._session.live.rest(True)
            self.playing_changed.emit(True)

    def pause(self) -> None:
        if self.playing:
            self._clock.stop()
            self._wanted = None
            self._rest.start()
            self.playing_changed.emit(False)

    def stop(self) -> None:
        """For good."""
        self.pause()
        self._rest.stop()

    def _tick(self) -> None:
        """Frames that are late are left out, so the clip keeps its rate."""
        due = int(np.searchsorted(self.times, time.monotonic() - self._zero, "right")) - 1
        if due >= len(self.times) - 1:
            self.go_to(due)
        elif due != self.frame:
            self._want(due)

    def _want(self, frame: int) -> None:
        if len(self.times):
            self._wanted = min(max(frame, 0), len(self.times) - 1)
            self._fetch()

    def _fetch(self) -> None:
        if self._reel and self._wanted is not None and self._fetching is None:
            self._fetching = self._wanted
            self._session.photos.fetch(self._reel.image(self._wanted))

    def _arrive(self, image: int) -> None:
        if not self._reel or self._fetching is None or self._reel.image(self._fetching) != image:
            return
        is_wanted, is_last = self._wanted is not None, self._wanted == self._fetching
        self._fetching, self._wanted = None, None if is_last else self._wanted
        if is_wanted:
            if self._rest.isActive():  # the frame before was shown only just now
                self._session.live.rest(True)
            self._is_moving = True
            self._session.cursor.go_to(image)
            self._is_moving = False
            self._rest.start()
        self._fetch()

    def _leave_lost_frame(self, image: int) -> None:
        """A project reopens where it was left, which a trimmed clip may no longer have."""
        cursor, reel = self._session.cursor, self._session.cursor.reel
        if reel and reel.is_clip and image == cursor.image and not self._session.photos.current:
            existing = reel.files[0].ids_of_frames(reel.rows[0])
            if image not in existing:
                cursor.go_to(existing[-1])

    def _yield_to_cursor(self) -> None:
        if not self._is_moving:
            self.pause()
            self._wanted = self._fetching = None

    def _follow_reel(self, _: object = None) -> None:
        reel, is_shown = self._session.cursor.reel, self._session.photos.current is not None
        is_same = reel == self._reel and (len(self.times) or not is_shown)
        if is_same or not (reel or self._reel):
            return
        if not (reel and self._reel and reel.rows == self._reel.rows):
            self._yield_to_cursor()
        self._reel, self.times = reel, np.empty(0)
        if reel and (is_shown or not reel.is_clip):
            self.times = reel.times()
        self.opened.emit()
