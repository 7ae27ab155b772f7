"""Bringing labels from a file into the open project."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.batch import faces
from workbench.batch.compatibility import with_bundled_model
from workbench.controller.project.document import Document
from workbench.controller.project.schemes import labels_for_other_scheme, without_models
from workbench.core.columns import inheriting
from workbench.core.labels import Face, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.clips.names import file_of
from workbench.io.formats.conventions import CARRIED_KEYS
from workbench.io.project.layout import same_face
from workbench.io.project.records import ImageLabels, ProjectImage, image_id


@dataclass
class ImportCounts:
    files_added: frozenset[Path] = frozenset()
    faces_added: int = 0
    faces_replaced: int = 0
    faces_given_columns: int = 0  # whose points are kept
    # Faces that the file has too, and that hold someone's work or were deleted here.
    conflicts: int = 0


def import_labels(
    document: Document, labels: LabelSet, replace_work: bool = False, dry_run: bool = False
) -> ImportCounts:
    """One undo step. Conflicting faces stay as they are, unless `replace_work`.

    Labels of another scheme bring their scheme along, or raise SchemeMismatchError if that would
    lose work. With `dry_run` nothing changes, and the counts say what would.
    """
    document.refresh()
    setup, changed = document.setup, {}
    offered = _in_scheme(labels, document.scheme)
    if renumbers := offered is None:
        changed = labels_for_other_scheme(document, labels.scheme)
        setup = with_bundled_model(replace(without_models(setup), scheme=labels.scheme))
    counts, ids = ImportCounts(), document.ids_by_path()
    by_path: dict[Path, list[Face]] = {}
    for labelled in (offered or labels).images:
        by_path.setdefault(labelled.path, []).extend(labelled.faces)
    added, known = [], {image.path: ProjectImage.of(image) for image in labels.images}
    with document.storage.store.snapshot():
        for path, new in by_path.items():
            if (image := ids.get(file_of(path))) is None:
                added.append(replace(known[path], faces=tuple(new)))
                counts.faces_added += len(new)
            else:
                image = image_id(image, path)
                stored = changed.get(image) or document.storage.labels(image) or ImageLabels()
                changed[image] = _merged(stored, new, setup.scheme, replace_work, counts)
    counts.files_added = frozenset(file_of(each.path) for each in added)
    if not dry_run:
        document.edit("Import labels", changed, setup=setup, added=added, renumbers=renumbers)
    return counts


def _in_scheme(labels: LabelSet, scheme: Scheme) -> LabelSet | None:
    """The labels with the project's points, or None if theirs are others."""
    theirs = labels.scheme
    if theirs.has_points_of(scheme):
        return labels
    if set(theirs.names) <= set(scheme.names) and theirs.names != Scheme.numbered(theirs.size):
        origins = [theirs.names.index(n) if n in theirs.names else None for n in scheme.names]
    elif all(faces.is_blank(face) for _, face in labels.faces()):  # anchors only
        origins = [None] * scheme.size
    else:
        return None
    return LabelSet(scheme, labels.with_faces(lambda face: face.renumbered(origins)).images)


def _new_columns(old: Face, new: Face) -> dict[str, str]:
    """The user's own, such as `sex`. They take nothing from the work on a face."""
    known = {*old.extras, *CARRIED_KEYS}
    return {key: value for key, value in new.extras.items() if key not in known}


def _merged(
    stored: ImageLabels,
    offered: Sequence[Face],
    scheme: Scheme,
    replace_work: bool,
    counts: ImportCounts,
) -> ImageLabels:
    result = list(stored.faces)
    places = [faces.place_of(face, scheme) for face in stored.faces]
    for face in offered:
        if any(same_face(face, inheriting(other, stored.columns)) for other in stored.faces):
            continue
        place = faces.place_of(face, scheme)
        match = faces.nearest_place(place, places)
        old = None if match is None else stored.faces[match]
        was_deleted = old is None and faces.nearest_place(place, stored.deleted) is not None
        if was_deleted or (old and not faces.is_automatic(old)):
            counts.conflicts += 1
            if not replace_work:
                if match is not None and (columns := _new_columns(result[match], face)):
                    result[match] = replace(
                        result[match], extras={**result[match].extras, **columns}
                    )
                    counts.faces_given_columns += 1
                continue
        if match is None or old is None:
            result.append(face)
            counts.faces_added += 1
        else:
            result[match] = replace(
                face,
                subject=face.subject or old.subject,
                extras={**old.extras, **face.extras},
                moment=face.moment if face.track else old.moment or face.moment,
            )
            places[match] = None
            counts.faces_replaced += 1
    return replace(stored, faces=tuple(result))
