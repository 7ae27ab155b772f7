"""Commands on tracks and on ranges of frames. Each is one undo step."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from workbench.batch import faces
from workbench.controller.project.document import Document
from workbench.controller.session import Session
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, Status
from workbench.io.project.records import ImageLabels
from workbench.io.project.sequences import numbered_runs, with_sequences
from workbench.video.reel import unused_names


def declare_sequence(session: Session) -> None:
    """Of the selected photos, or else of those numbered like the current one."""
    document, chosen = session.document, session.listing.several()
    runs = numbered_runs({row: document.file_of(row) for row in chosen or document.entries})
    if not (own := [rows for rows in runs if chosen or session.cursor.row in rows]):
        raise WorkbenchError(
            "A sequence is photos of one folder whose names differ only in a number."
        )
    setup = replace(document.setup, sequences=with_sequences(document.setup.sequences, own))
    document.edit("Make a sequence", setup=setup)


def dissolve_sequence(session: Session) -> None:
    document, row = session.document, session.cursor.row
    rest = tuple(rows for rows in document.setup.sequences if row not in rows)
    changed = _changed(_frames(session), lambda face: replace(face, moment=None))
    document.edit("Dissolve the sequence", changed, setup=replace(document.setup, sequences=rest))


def _frames(session: Session, first: int = 0, last: int | None = None) -> dict[int, ImageLabels]:
    reel = session.cursor.reel
    return _within(session, session.document.labels_within(reel.rows if reel else ()), first, last)


def _within(
    session: Session, stored: Mapping[int, ImageLabels], first: int, last: int | None = None
) -> dict[int, ImageLabels]:
    reel, span = session.cursor.reel, range(first, 2**32 if last is None else last + 1)
    return {
        image: labels
        for image, labels in stored.items()
        if reel and (frame := reel.frame_of(image)) is not None and frame in span
    }


def _changed(
    frames: Mapping[int, ImageLabels], change: Callable[[Face], Face]
) -> dict[int, ImageLabels]:
    return {
        image: replace(each, faces=tuple(map(change, each.faces))) for image, each in frames.items()
    }


def _rename(
    document: Document, text: str, frames: Mapping[int, ImageLabels], names: Mapping[str, str]
) -> None:
    changed = _changed(frames, lambda f: f.on_track(names[f.track]) if f.track in names else f)
    for image, labels in changed.items():
        if any(sum(face.track == name for face in labels.faces) > 1 for name in names.values()):
            raise WorkbenchError(
                f"Both tracks are in {document.path_of(image).name}, so they cannot be one. "
                f"Split or delete one of them there first."
            )
    document.edit(text, changed)


def name_track(session: Session, track: str, name: str) -> None:
    frames, name = _frames(session), " ".join(name.split())
    if not name:
        raise WorkbenchError("A track needs a name.")
    if name != track and any(f.track == name for each in frames.values() for f in each.faces):
        raise WorkbenchError(
            f"There is a track named {name!r} already. Join them to make them one."
        )
    _rename(session.document, "Name a track", frames, {track: name})
    session.cursor.track = name


def split_track(session: Session, track: str, first: int) -> None:
    """From that frame on it is a new one."""
    frames = _frames(session)
    name = next(unused_names(face.track for each in frames.values() for face in each.faces))
    _rename(session.document, "Split a track", _within(session, frames, first), {track: name})


def join_tracks(session: Session, track: str, into: str) -> None:
    _rename(session.document, "Join tracks", _frames(session), {track: into})
    session.cursor.track = into


def swap_tracks(session: Session, track: str, other: str, first: int, last: int | None) -> None:
    _rename(
        session.document, "Swap tracks", _frames(session, first, last), {track: other, other: track}
    )


def delete_track(session: Session, track: str, first: int = 0, last: int | None = None) -> None:
    """No tracking brings its faces back."""
    scheme, changed = session.document.scheme, {}
    for image, labels in _frames(session, first, last).items():
        places = (faces.place_of(face, scheme) for face in labels.faces if face.track == track)
        rest = tuple(face for face in labels.faces if face.track != track)
        changed[image] = replace(
            labels, faces=rest, deleted=(*labels.deleted, *filter(None, places))
        )
    session.document.edit("Delete a track", changed)


def approve_range(session: Session, track: str, first: int, last: int) -> None:
    def approved(face: Face) -> Face:
        is_due = face.track == track and not face.missing.all()
        return replace(face, status=Status.APPROVED) if is_due else face

    session.document.edit("Approve frames", _changed(_frames(session, first, last), approved))
