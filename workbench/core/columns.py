"""A user's own columns, such as `sex`. A face carries them among its extras."""

from collections.abc import Mapping
from dataclasses import replace

from workbench.core.labels import Face
from workbench.core.marks import MARK_KEYS
from workbench.core.scale import SCALE_KEYS, with_scale

SUBJECT = "subject"
# Among the extras of a specimen that has no photo, and so no height to turn its y by.
WITHOUT_PHOTO = {"photo": "none"}
# The extras that a table of results tells in its own way.
NO_COLUMNS = (*SCALE_KEYS, *WITHOUT_PHOTO, *MARK_KEYS)


def columns_of(face: Face) -> dict[str, str]:
    """Its extras, and its subject if it has one."""
    return ({SUBJECT: face.subject} if face.subject else {}) | dict(face.extras)


def with_columns(face: Face, cells: Mapping[str, str]) -> Face:
    """An empty value takes the face's own away. A scale replaces all that is said of the old."""
    if not cells:
        return face
    face = with_scale(face, None) if "scale" in cells else face
    extras = {**face.extras, **cells}
    kept = {name: value for name, value in extras.items() if cells.get(name) != ""}
    if SUBJECT in cells:
        kept.pop(SUBJECT, None)
    return replace(face, subject=cells.get(SUBJECT, face.subject), extras=kept)


def inheriting(face: Face, columns: Mapping[str, str]) -> Face:
    """With the columns of its photo or clip, where it has no value of its own."""
    own = columns_of(face) if columns else {}
    return with_columns(face, {name: value for name, value in columns.items() if name not in own})
