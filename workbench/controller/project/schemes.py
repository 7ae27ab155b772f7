"""When labels and models go together, and changing a scheme under existing labels."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.batch import faces
from workbench.controller.project.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, Status
from workbench.core.measure import measures_among
from workbench.core.scheme import Scheme
from workbench.io.heads import head_of, head_places
from workbench.io.project.records import ImageLabels, Setup


def change_scheme(
    document: Document,
    scheme: Scheme,
    origins: Sequence[int | None] | None = None,
    key: object = None,
) -> None:
    """One undo step. `origins[i]` is the number that point i had before, or None if it is new.

    Without `origins`, points are matched by name. A model stays in use unless points were added,
    removed or reordered. A scheme without measures takes over those of the points that stay.
    They also keep their places on the head.
    """
    from workbench.analysis.measures import measures_of

    old = document.scheme
    if origins is None:
        origins = [old.names.index(name) if name in old.names else None for name in scheme.names]
    if len(origins) != scheme.size or not set(origins) <= {None, *range(old.size)}:
        raise WorkbenchError("each point of the new scheme is one of the old scheme, or new")
    if scheme.measures is None and not measures_of(scheme):
        scheme = replace(scheme, measures=measures_among(measures_of(old), origins) or None)
    if scheme.face and (old.head or not head_of(scheme)):
        scheme = replace(scheme, head=head_places(old, origins))
    setup = replace(document.setup, scheme=scheme)
    renumbers = list(origins) != list(range(old.size))
    old_groups = tuple(tuple(origins[index] for index in group) for group in scheme.anchors)
    moves_anchors = old.has_anchors and scheme.has_anchors and old_groups != old.anchors

    def convert(face: Face) -> Face:
        new = face.renumbered(origins)
        # Anchors that a person or a detector set stand for the old groups of points.
        return replace(new, anchors=None) if moves_anchors and not faces.is_blank(face) else new

    labels = {}
    if renumbers or moves_anchors:
        setup = without_models(setup)
        for image, _, stored in document.records():
            labels[image] = replace(stored, faces=tuple(map(convert, stored.faces)))
    document.edit("Change the scheme", labels, setup=setup, key=key, renumbers=bool(labels))


def without_models(setup: Setup) -> Setup:
    outdated = tuple(dict.fromkeys(setup.outdated + setup.models))
    return replace(setup, model=None, models=(), outdated=outdated)


class SchemeMismatchError(WorkbenchError):
    """To go on would destroy labels. `Projects.branch` starts a project that has room for both."""


def labels_for_other_scheme(document: Document, scheme: Scheme) -> dict[int, ImageLabels]:
    """Each image's faces reduced to their anchors, provided that this loses nobody's work."""
    old, labels = document.scheme, {}
    for image, _, stored in document.records():
        kept = []
        for face in stored.faces:
            keeps_anchors = old.face and scheme.face
            is_work = face.status is Status.APPROVED or faces.held_points(face).any()
            is_found = old.face and faces.is_automatic(face)
            if is_work or face.hidden.any() or not (keeps_anchors or is_found):
                raise SchemeMismatchError(
                    f"This project's labels have the {old.size} points of {old.name!r}, which are"
                    f" not the {scheme.size} points of {scheme.name!r}."
                )
            if keeps_anchors:
                blank = faces.blank_face(scheme, faces.known_anchors(face, old))
                kept.append(
                    replace(blank, subject=face.subject, extras=face.extras, moment=face.moment)
                )
        labels[image] = replace(stored, faces=tuple(kept), searched=stored.searched and scheme.face)
    return labels
