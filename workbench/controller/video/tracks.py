"""Commands on tracks and on ranges of frames. Each is one undo step."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from workbench.batch import faces
from workbench.controller.project.document import Document
from workbench.controller.session import Session
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Status
from workbench.io.project.records import ImageLabels, Retag, Tags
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
    timeless = {
        image: replace(labels, faces=tuple(replace(face, moment=None) for face in labels.faces))
        for image, labels in labels_between(session).items()
    }
    document.edit("Dissolve the sequence", timeless, setup=replace(document.setup, sequences=rest))


def _runs(session: Session, first: int, last: int | None) -> list[range]:
    session.document.settle()
    reel = session.cursor.reel
    return reel.ids(first, None if last is None else last + 1) if reel else []


def labels_between(
    session: Session, first: int = 0, last: int | None = None
) -> dict[int, ImageLabels]:
    """By image, those of the cursor's clip or sequence from one frame to another."""
    runs, storage = _runs(session, first, last), session.document.storage
    with storage.store.snapshot():
        return {image: each for ids in runs for image, each in storage.labels_among(ids).items()}


def _tags(session: Session, first: int = 0, last: int | None = None) -> dict[int, list[Tags]]:
    runs, storage = _runs(session, first, last), session.document.storage
    with storage.store.snapshot():
        return {image: each for ids in runs for image, each in storage.tags(ids).items()}


def _tracks_in(frames: Mapping[int, list[Tags]]) -> set[str]:
    return {face.track for each in frames.values() for face in each}


def _rename(
    document: Document, text: str, frames: Mapping[int, list[Tags]], names: Mapping[str, str]
) -> None:
    retags = []
    renamed = cache(lambda face: Tags(names.get(face.track, face.track), face.status))
    for image, before in frames.items():
        tracks = [renamed(face).track for face in before] if len(before) > 1 else []
        if tracks and any(tracks.count(name) > 1 for name in names.values()):
            raise WorkbenchError(
                f"Both tracks are in {document.path_of(image).name}, so they cannot be one. "
                f"Split or delete one of them there first."
            )
        for position, face in enumerate(before):
            if (after := renamed(face)) != face:
                retags.append(Retag(image, position, face, after))
    document.retag(text, retags)


def name_track(session: Session, track: str, name: str) -> None:
    frames, name = _tags(session), " ".join(name.split())
    if not name:
        raise WorkbenchError("A track needs a name.")
    if name != track and name in _tracks_in(frames):
        raise WorkbenchError(
            f"There is a track named {name!r} already. Join them to make them one."
        )
    _rename(session.document, "Name a track", frames, {track: name})
    session.cursor.track = name


def split_track(session: Session, track: str, first: int) -> None:
    """From that frame on it is a new one."""
    name = next(unused_names(_tracks_in(_tags(session))))
    _rename(session.document, "Split a track", _tags(session, first), {track: name})


def join_tracks(session: Session, track: str, into: str) -> None:
    _rename(session.document, "Join tracks", _tags(session), {track: into})
    session.cursor.track = into


def swap_tracks(session: Session, track: str, other: str, first: int, last: int | None) -> None:
    names = {track: other, other: track}
    _rename(session.document, "Swap tracks", _tags(session, first, last), names)


def delete_track(session: Session, track: str, first: int = 0, last: int | None = None) -> None:
    """No tracking brings its faces back."""
    scheme, frames, changed = session.document.scheme, labels_between(session, first, last), {}
    for image, labels in frames.items():
        rest = tuple(face for face in labels.faces if face.track != track)
        if len(rest) < len(labels.faces):
            places = (faces.place_of(face, scheme) for face in labels.faces if face.track == track)
            deleted = (*labels.deleted, *filter(None, places))
            changed[image] = replace(labels, faces=rest, deleted=deleted)
    session.document.edit("Delete a track", changed, based_on=frames)


def approve_range(session: Session, track: str, first: int, last: int) -> None:
    document, approved = session.document, Tags(track, Status.APPROVED)

    def is_due(image: int, position: int, face: Tags) -> bool:
        if face.track != track or face.status is Status.APPROVED:
            return False
        is_fitted = face.status is Status.FITTED  # and so has points, which need not be read
        return is_fitted or not document.labels(image).faces[position].missing.all()

    retags = [
        Retag(image, position, face, approved)
        for image, tags in _tags(session, first, last).items()
        for position, face in enumerate(tags)
        if is_due(image, position, face)
    ]
    document.retag("Approve frames", retags)
