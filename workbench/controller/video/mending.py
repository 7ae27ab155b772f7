"""After a correction of one frame, its neighbours are mended within the same undo step."""

from collections import deque
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from workbench.batch import faces
from workbench.controller.background.worker import Worker
from workbench.controller.project.document import Changed, DocumentChange
from workbench.controller.project.history import UndoEntry
from workbench.controller.session import Session
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face
from workbench.core.pyramid import Pyramid
from workbench.io.images import read_image
from workbench.io.project.records import ImageLabels
from workbench.video.carrying import REACH, carry, new_pins, released
from workbench.video.reel import Reel


@dataclass(frozen=True, eq=False)
class Correction:
    step: UndoEntry
    reel: Reel
    frame: int
    before: Face
    after: Face


class Mending(QObject):
    """One correction at a time, so that each starts from what the last one left."""

    mended = Signal(int)  # how many frames

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._document, self._cursor, self._live = session.document, session.cursor, session.live
        self.worker = Worker()
        session.workers.append(self.worker)
        self._waiting: deque[Correction] = deque()
        self._seen: object = None
        session.document.changed.connect(self._follow)

    def _follow(self, change: DocumentChange) -> None:
        done, cursor = self._document.history.done, self._cursor
        reel, frame, image = cursor.reel, cursor.frame, cursor.image
        if change.replayed or Changed.LABELS not in change.kinds or not (done and reel and image):
            return
        step, edit = done[-1], done[-1].changes.get(image)
        if frame is None or step.face is None or edit is None or edit is self._seen:
            return
        self._seen = edit
        if edit.before and edit.after and [*change.images] == [image]:
            for before, after in zip(edit.before.faces, edit.after.faces, strict=False):
                repinned = new_pins(before, after) | (before.pinned & ~after.pinned)
                if before.track == after.track != "" and repinned.any():
                    self._waiting.append(Correction(step, reel, frame, before, after))
        self._start_next()

    def _start_next(self) -> None:
        if self._waiting and not self.worker.busy:
            fix = self._waiting.popleft()
            self.worker.submit(fix.reel.count, partial(self._start, fix))  # It may open the clip.

    def _start(self, fix: Correction, count: int | WorkbenchError) -> None:
        if not isinstance(count, int) or fix.step not in self._document.history.done:
            self._start_next()
            return
        storage = self._document.storage
        near = range(max(fix.frame - REACH, 0), min(fix.frame + REACH + 1, count))
        with storage.store.snapshot():
            stored = {n: storage.labels(fix.reel.image(n)) or ImageLabels() for n in near}
        track = {
            n: f for n, labels in stored.items() for f in labels.faces if f.track == fix.after.track
        }
        self.worker.submit(partial(_mend, fix, track), partial(self._store, fix, stored, track))

    def _store(
        self,
        fix: Correction,
        stored: dict[int, ImageLabels],
        track: dict[int, Face],
        mended: dict[int, Face] | WorkbenchError,
    ) -> None:
        done = [*self._document.history.done]
        if fix.step in done and isinstance(mended, dict):
            # The step lies below later ones and a drag under way, so it must keep off their frames.
            later = {image for step in done[done.index(fix.step) + 1 :] for image in step.changes}
            later |= {self._cursor.image or 0} if self._live.is_editing else set()
            frames = {image: n for n in mended if (image := fix.reel.image(n)) not in later}
            labels = {
                image: faces.with_face(stored[n], stored[n].faces.index(track[n]), mended[n])
                for image, n in frames.items()
            }
            self._document.record(
                labels, {image: stored[n] for image, n in frames.items()}, fix.step
            )
            self.mended.emit(len(labels))
        self._start_next()


def _mend(fix: Correction, track: dict[int, Face]) -> dict[int, Face]:
    def read(frame: int) -> Pyramid:
        return Pyramid(read_image(fix.reel.path(frame)))

    if new_pins(fix.before, fix.after).any():
        return dict(carry(fix.frame, fix.before, fix.after, track, read))
    return dict(released(fix.frame, fix.before.pinned & ~fix.after.pinned, track))
