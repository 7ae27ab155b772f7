"""After a correction of one frame, its neighbours are mended within the same undo step."""

from collections import deque
from collections.abc import Collection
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
from workbench.io.images import read_pyramid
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
    """One correction at a time, so that each starts from what the last one left.

    It works in the background only while the corrected frame is all that anyone uses. The document
    has everything else wait for it, so nothing can come between a correction and its mend.
    """

    mended = Signal(int)  # how many frames
    failed = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._document, self._cursor = session.document, session.cursor
        self.carries = True  # new pins, to other frames
        self.worker = Worker()
        session.workers.append(self.worker)
        self._waiting: deque[Correction] = deque()
        self._origin = 0  # the image of all corrections that wait or are under way
        self._seen: object = None
        session.document.changed.connect(self._follow)
        session.document.needed.connect(self._finish_for)

    def _finish_for(self, images: Collection[int] | None) -> None:
        is_spared = images is not None and all(each == self._origin for each in images)
        while self.worker.busy and not is_spared:
            self.worker.finish()

    def _follow(self, change: DocumentChange) -> None:
        done, cursor = self._document.history.done, self._cursor
        if change.replayed or Changed.LABELS not in change.kinds or not done:
            return
        step, reel, frame = done[-1], cursor.reel, cursor.frame
        is_here = step.face is not None and [*change.images] == [step.origin] == [cursor.image]
        if not (is_here and reel) or frame is None or step.changes[step.origin] is self._seen:
            return
        self._seen = edit = step.changes[step.origin]
        if edit.before and edit.after:
            for before, after in zip(edit.before.faces, edit.after.faces, strict=False):
                is_pinned = self.carries and new_pins(before, after).any()
                is_released = (before.pinned & ~after.pinned).any()
                if before.track == after.track != "" and (is_pinned or is_released):
                    self._add(Correction(step, reel, frame, before, after))

    def _add(self, fix: Correction) -> None:
        if self._waiting and self._waiting[-1].step is fix.step:
            self._waiting.pop()  # Of a run of nudges, the latest holds all the others.
        self._waiting.append(fix)
        self._origin = fix.step.origin
        self._start_next()

    def _start_next(self) -> None:
        if self.worker.busy or not self._waiting:
            return
        fix, storage = self._waiting.popleft(), self._document.storage
        near = fix.reel.around(fix.frame, REACH)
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
        if isinstance(mended, WorkbenchError):
            self.failed.emit(f"No other frame was mended. {mended}")
        elif fix.step in self._document.history.done:
            frames = {fix.reel.image(n): n for n in mended}
            labels = {
                image: faces.with_face(stored[n], stored[n].faces.index(track[n]), mended[n])
                for image, n in frames.items()
            }
            based_on = {image: stored[n] for image, n in frames.items()}
            self._document.record(labels, based_on, fix.step)
            self.mended.emit(len(labels))
        self._start_next()


def _mend(fix: Correction, track: dict[int, Face]) -> dict[int, Face]:
    def read(frame: int) -> Pyramid:
        return read_pyramid(fix.reel.path(frame))

    if new_pins(fix.before, fix.after).any():
        return dict(carry(fix.frame, fix.before, fix.after, track, read))
    return dict(released(fix.frame, fix.before.pinned & ~fix.after.pinned, track))
