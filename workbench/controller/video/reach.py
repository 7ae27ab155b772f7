"""How far a frame's corrections were carried, and taking part of that back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from workbench.controller.project.history import UndoEntry
from workbench.controller.session import Session
from workbench.io.project.layout import same_labels
from workbench.io.project.records import ImageLabels
from workbench.video.carrying import taken_back


@dataclass(frozen=True)
class Reach:
    origin: int  # the corrected frame
    first: int
    last: int


def reach_here(session: Session, track: str) -> Reach | None:
    """Of the current frame's corrections, or else of the latest that was carried into it."""
    reel, image, frame = session.cursor.reel, session.cursor.image, session.cursor.frame
    if reel is None or image is None or frame is None:
        return None
    steps = [step for step in _carried(session) if image in step.changes]
    origins = sorted((step.origin for step in reversed(steps)), key=lambda each: each != image)
    for origin in dict.fromkeys(origins):
        frames = [n for n in map(reel.frame_of, _unmended(session, origin, track)) if n is not None]
        if frames and (at := reel.frame_of(origin)) is not None:
            reach = Reach(at, min(at, *frames), max(at, *frames))
            if reach.first <= frame <= reach.last:
                return reach
    return None


def shorten(session: Session, track: str, reach: Reach) -> int:
    """The frames outside it become what they were before its origin was corrected. How many?"""
    if (reel := session.cursor.reel) is None:
        return 0
    session.document.settle()
    kept = range(reach.first, reach.last + 1)
    unmended = _unmended(session, reel.image(reach.origin), track)
    outside = {i: labels for i, labels in unmended.items() if reel.frame_of(i) not in kept}
    return len(outside) * session.document.edit("Shorten a correction", outside)


def _carried(session: Session) -> Iterator[UndoEntry]:
    """The undo history is what knows the frames as they were."""
    steps = session.document.history.done
    return (step for step in steps if step.face is not None and len(step.changes) > 1)


def _unmended(session: Session, origin: int, track: str) -> dict[int, ImageLabels]:
    """The frames that still hold something of the corrections of that image, without it."""
    steps, storage = [s for s in _carried(session) if s.origin == origin], session.document.storage
    changed: dict[int, ImageLabels] = {}
    with storage.store.snapshot():
        for image in {image for step in steps for image in step.changes} - {origin}:
            if stored := storage.labels(image):
                labels = _without(steps, image, stored, track)
                changed |= {} if same_labels(labels, stored) else {image: labels}
    return changed


def _without(steps: Sequence[UndoEntry], image: int, now: ImageLabels, track: str) -> ImageLabels:
    faces = now.faces
    for change in (step.changes.get(image) for step in reversed(steps)):
        if change and change.before and change.after:
            for before, mended in zip(change.before.faces, change.after.faces, strict=True):
                faces = tuple(
                    taken_back(face, before, mended) if face.track == track else face
                    for face in faces
                )
    return replace(now, faces=faces)
