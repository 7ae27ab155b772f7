"""Giving photos and faces their scale, each as one undo step."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace

from workbench.analysis.known_distance import scaled_by
from workbench.batch.faces import with_face
from workbench.controller.project.document import Document
from workbench.controller.session import Session
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, track_title
from workbench.core.scale import PIXELS, UNSTATED, Scale, with_scale
from workbench.io.project.records import ImageLabels, is_frame, listed_id
from workbench.io.text import counted


@dataclass(frozen=True)
class Scope:
    """Photos and clips; and where it is of one subject, whether an image's nth face is theirs."""

    rows: Collection[int]
    is_theirs: Callable[[int, int, Face], bool] | None = None


def photo_scopes(session: Session) -> dict[Scope, str]:
    """With their titles, the narrowest first."""
    every, several = tuple(session.document.entries), tuple(session.listing.several())
    reel = session.cursor.reel
    scopes = {reel.rows: "This clip" if reel.is_clip else "This sequence"} if reel else {}
    scopes.setdefault(tuple(filter(None, [session.cursor.row])), "This photo")
    scopes |= {several: f"The {len(several):,} selected photos"} if several else {}
    scopes.setdefault(every, f"All {len(every):,} photos")
    return {Scope(rows): title for rows, title in scopes.items()}


def face_scopes(session: Session) -> dict[Scope, str]:
    """A known distance is one person's, so the current face's person comes first."""
    cursor, scheme, scopes = session.cursor, session.document.scheme, {}
    face, here = cursor.face, (cursor.image, cursor.face_index)
    if cursor.reel and (track := face.track if face else cursor.track):
        on_track = Scope(cursor.reel.rows, lambda image, number, each: each.track == track)
        scopes[on_track] = f"This track ({track_title(track)})"
    else:
        alone = Scope((cursor.row or 0,), lambda image, number, each: (image, number) == here)
        scopes[alone] = scheme.worded("This $face")
    if subject := face and face.subject:
        rows = tuple(session.document.entries)
        theirs = Scope(rows, lambda image, number, each: each.subject == subject)
        scopes[theirs] = f"The subject {subject}, in all photos"
    for scope, title in photo_scopes(session).items():
        scopes[scope] = f"Every {scheme.noun} in {title[0].lower()}{title[1:]}"
    return scopes


def typed_length(length: str, unit: str) -> Scale:
    """As the scale of a line that is one pixel long. A unit typed with the length comes first."""
    if re.search(r"/|\bper\b|[dp]pi\b", length + " " + unit, re.IGNORECASE):
        raise WorkbenchError("Type the whole length, such as 63 mm, and not that of a pixel.")
    return typed_scale(length, unit, "63 or 63 mm")


def typed_scale(length: str, unit: str, examples: str = "0.125, 8 px/mm or 300 dpi") -> Scale:
    """The length of one pixel, or so many pixels to a unit."""
    if ambiguous := re.match(r"[1-9]\d{0,2},\d{3}(?!\d)", length := length.strip()):
        whole, decimal = ambiguous[0].replace(",", ""), ambiguous[0].replace(",", ".")
        raise WorkbenchError(f"{ambiguous[0]} could be {whole} or {decimal}: type one of those.")
    if not (scale := Scale.read(length, unit)):
        raise WorkbenchError(f"The length is a number above 0, such as {examples}.")
    if scale.unit in (PIXELS, UNSTATED) or not scale.unit[0].isalpha():
        raise WorkbenchError("Name the length's unit, such as mm.")
    return scale


def scale_photos(document: Document, images: Collection[int], scale: Scale | None) -> None:
    """It holds for their faces, those to come too. None takes every scale away."""
    changed = {
        image: replace(
            labels,
            scale=None if is_frame(image) else scale,
            faces=tuple(with_scale(f, None) for f in labels.faces),
        )
        for image, labels in document.labels_within(images).items()
    }
    document.edit("Set the scale" if scale else "Remove the scale", changed)


def scale_faces(document: Document, scope: Scope, span: str, length: Scale) -> list[str]:
    """Each face gets the scale at which its span has that length. Returns what was not scaled."""
    scheme = document.scheme
    done = _change(document, "Set the scale", scope, lambda f: scaled_by(f, scheme, span, length))
    if scope.is_theirs and not done:
        raise WorkbenchError(scheme.worded("There is no $face here to scale."))
    empty = 0 if scope.is_theirs else len(set(scope.rows) - {row for row, _ in done})
    counts = ((sum(not is_changed for _, is_changed in done), scheme.noun), (empty, "photo"))
    return [counted(count, noun) for count, noun in counts if count]


def remove_scale(document: Document, scope: Scope) -> None:
    if scope.is_theirs:
        _change(
            document, "Remove the scale", scope, lambda faces: (with_scale(f, None) for f in faces)
        )
    else:
        scale_photos(document, scope.rows, None)


def _change(
    document: Document, text: str, scope: Scope, change: Callable[[list[Face]], Iterable[Face]]
) -> list[tuple[int, bool]]:
    """For each face in the scope, its row and whether `change` took it."""
    stored = document.labels_within(scope.rows)
    theirs = {
        (image, number): face
        for image, labels in stored.items()
        for number, face in enumerate(labels.faces)
        if not scope.is_theirs or scope.is_theirs(image, number, face)
    }
    changed, done = dict[int, ImageLabels](), []
    for (image, number), face in zip(theirs, change(list(theirs.values())), strict=True):
        changed[image] = with_face(changed.get(image, stored[image]), number, face)
        done.append((listed_id(image), face is not theirs[image, number]))
    document.edit(text, changed)
    return done
