"""What a format cannot hold of the labels at hand, in words for whoever exports them."""

from collections.abc import Callable
from contextlib import suppress

from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelSet, Source, Status
from workbench.core.scheme import Scheme
from workbench.io.formats.base import Format, Holds
from workbench.io.formats.conventions import CARRIED_KEYS, Convention
from workbench.io.formats.pictures.frames import without_bare_frames
from workbench.io.images import exif_orientation
from workbench.io.schemes import is_bundled
from workbench.io.text import count_note, counted, listed

_MOST_NAMED = 20
_UNCHECKED = "Unchecked fits are written like a person's labels, as this format cannot mark them"


def _shows_progress(face: Face) -> bool:
    imported = (face.sources == Source.IMPORT).all() and face.status is Status.EDITED
    return bool(face.pinned.any() or not imported)


_FACE_LOSSES: dict[Holds, tuple[Callable[[Face], object], str]] = {
    Holds.HIDDEN: (lambda face: face.hidden.any(), "Hidden points become visible"),
    Holds.MISSING: (
        lambda face: face.missing.any() and not face.missing.all(),
        "The format has no missing points; they are written as NaN, which not every program reads",
    ),
    Holds.PROGRESS: (_shows_progress, "Status, pins and who placed each point are not kept"),
    Holds.ANCHORS: (lambda face: face.anchors is not None, "Anchors are not kept"),
    Holds.CONFIDENCE: (
        lambda face: face.confidence is not None or face.uncertainty is not None,
        "Confidence and uncertainty are not kept",
    ),
    Holds.SUBJECT: (lambda face: face.subject, "Subjects are not kept"),
    Holds.MOMENT: (lambda face: face.moment, "Tracks and times are not kept"),
    Holds.EXTRAS: (
        lambda face: face.extras.keys() & CARRIED_KEYS,
        "Specimen names, scales and comments are not kept",
    ),
}


def export_notes(
    labels: LabelSet, format: Format, convention: Convention | None = None
) -> list[str]:
    """What `write_labels` would return, without writing."""
    notes, labels = [], without_bare_frames(labels)
    if Holds.PROGRESS not in format.holds:
        count = sum(not (face.is_truth or face.missing.all()) for _, face in labels.faces())
        notes += count_note(_UNCHECKED, count, "face")
    for feature, (applies, sentence) in _FACE_LOSSES.items():
        if feature is Holds.MISSING and format.needs_every_point:
            sentence = (
                "Faces with a missing point are left out, as this format's programs misread them"
            )
        if feature not in format.holds:
            count = sum(bool(applies(face)) for _, face in labels.faces())
            notes += count_note(sentence, count, "face")
    if Holds.COLUMNS not in format.holds:
        notes += _column_losses(labels)
    if Holds.ANCHORS not in format.holds:
        count = sum(bool(face.missing.all()) for _, face in labels.faces())
        notes += count_note("Faces without points are left out", count, "face")
    if Holds.EMPTY_IMAGES not in format.holds:
        count = sum(not image.faces for image in labels.images)
        notes += count_note("Images without a face are left out", count, "image")
    notes += _scheme_losses(labels.scheme, format.holds)
    if format.ignores_exif and not (convention or format.convention).unrotated:
        notes += _rotation_note(labels)
    return notes + (format.caveats(labels) if format.caveats else [])


def _column_losses(labels: LabelSet) -> list[str]:
    keys = {key: None for _, face in labels.faces() for key in face.extras}
    own = [key for key in keys if key not in CARRIED_KEYS]
    return [f"Your own columns are not kept: {listed(own, _MOST_NAMED)}."] if own else []


def _scheme_losses(scheme: Scheme, holds: Holds) -> list[str]:
    if Holds.SCHEME in holds or is_bundled(scheme):
        return []
    parts = {
        "point names": Holds.NAMES not in holds and scheme.names != Scheme.numbered(scheme.size),
        "contours": Holds.CONTOURS not in holds and bool(scheme.contours),
        "anchor groups": scheme.has_anchors,
        "mirror pairs": Holds.MIRROR not in holds and scheme.mirror is not None,
    }
    lost = ", ".join(part for part, is_lost in parts.items() if is_lost)
    return [f"Parts of the scheme are not kept: {lost}."] if lost else []


def _rotation_note(labels: LabelSet) -> list[str]:
    count = 0
    for image in labels.images:
        with suppress(WorkbenchError):
            count += bool(image.faces) and exif_orientation(image.path) != 1
    note = (
        f"The points fit the upright photo, but programs that read this format may ignore an EXIF "
        f"rotation ({counted(count, 'photo')}); for those, write unrotated coordinates."
    )
    return [note] if count else []
