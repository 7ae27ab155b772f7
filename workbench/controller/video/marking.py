"""Adding and deleting blinks, and picking the rest frame. Each is one undo step."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from workbench.analysis.series.track import Track
from workbench.controller.session import Session
from workbench.core.columns import with_columns
from workbench.core.errors import WorkbenchError
from workbench.core.marks import BLINK, NO, REST, START, YES

Span = tuple[int, int]  # the first frame and the last


def add_blink(session: Session, track: Track, sides: Sequence[str], span: Span | int) -> None:
    """In place of those that it touches. A single frame stands for each eye's dip around it."""
    if track.why_no_blinks:
        raise WorkbenchError(track.why_no_blinks)
    cells = defaultdict[int, dict[str, str]](dict)
    for side in sides:
        first, last = track.eyes[side].dip_at(span) if isinstance(span, int) else span
        if not (frames := _frames_of(track, first, last)):
            raise WorkbenchError("The face is not seen there, so no blink can be added.")
        for frame in _frames_of_blinks(track, side, first, last):
            cells[frame][BLINK[side]] = NO
        for frame in frames:
            cells[frame][BLINK[side]] = START if frame == frames[0] else YES
    _mark(session, "Add a blink", track, cells)


def delete_blinks(session: Session, track: Track, sides: Sequence[str], span: Span | int) -> None:
    """All that touch it. They are not found again, whatever is refitted."""
    first, last = (span, span) if isinstance(span, int) else span
    cells = defaultdict[int, dict[str, str]](dict)
    for side in sides:
        for frame in _frames_of_blinks(track, side, first, last):
            cells[frame][BLINK[side]] = NO
    if not cells:
        raise WorkbenchError("There is no blink here. Click one, or Shift+drag over several.")
    _mark(session, "Delete a blink", track, cells)


def pick_rest(session: Session, track: Track, frame: int | None) -> None:
    """None takes the track's rest frame away."""
    cells = {marked: {REST: ""} for marked in track.marks(REST)}
    if frame is not None:
        if frame not in track.frames:
            raise WorkbenchError("The face is not seen in this frame, so it cannot be at rest.")
        cells[frame] = {REST: YES}
    _mark(session, "Pick the rest frame", track, cells)


def _frames_of(track: Track, first: int, last: int) -> list[int]:
    return list(track.frames[slice(*track.frames.searchsorted([first, last + 1]))].tolist())


def _frames_of_blinks(track: Track, side: str, first: int, last: int) -> list[int]:
    touched = (blink for blink in track.blinks.get(side, ()) if blink.overlaps(first, last))
    return [frame for blink in touched for frame in _frames_of(track, blink.first, blink.last)]


def _mark(
    session: Session, text: str, track: Track, cells: Mapping[int, Mapping[str, str]]
) -> None:
    if (reel := session.cursor.reel) is None:
        return
    session.document.settle()
    changed = {}
    for frame, own in cells.items():
        labels = session.document.labels(image := reel.image(frame))
        faces = (with_columns(f, own) if f.track == track.name else f for f in labels.faces)
        changed[image] = replace(labels, faces=tuple(faces))
    session.document.edit(text, changed)
