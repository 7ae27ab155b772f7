"""From the project to a draft of a scheme, and from the draft back into the project."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from workbench.batch import faces
from workbench.batch.compatibility import with_model
from workbench.controller.project.document import Document
from workbench.controller.project.schemes import (
    change_scheme,
    labels_for_other_scheme,
    without_models,
)
from workbench.controller.session import Session
from workbench.controller.teach.draft import DraftPoint, Placing, SchemeDraft
from workbench.controller.teach.guide import place_by_hand
from workbench.controller.teach.sketch import Sketch, example_shapes, sketch_of
from workbench.core.arrays import Floats
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import carried
from workbench.io.models.files import bundled_models
from workbench.io.schemes import load_scheme

STEP = "Change the scheme"


def empty_draft(session: Session) -> SchemeDraft:
    """A scheme of faces if one was found in this photo."""
    shows_face = session.document.scheme.face and session.cursor.face is not None
    return SchemeDraft(Scheme("my points", (), face=shows_face))


def draft_from(session: Session, source: str | Path) -> SchemeDraft:
    """From a bundled scheme's name, a scheme file, or the points of any label file."""
    if isinstance(source, str) or source.suffix.lower() == ".toml":
        return draft_of(session, load_scheme(source))
    from workbench.io.formats import read_labels

    labels = read_labels(source)
    scheme = replace(labels.scheme, name=labels.scheme.name or source.stem)
    return draft_of(session, scheme, (face.points for _, face in labels.faces()))


def draft_of(session: Session, scheme: Scheme, examples: Iterable[Floats] = ()) -> SchemeDraft:
    """`scheme` on the current photo. Points that it shares with the project keep their labels."""
    project, face = session.document.scheme, session.cursor.settled_face()
    origins = _origins(scheme, project)
    rows = [project.size if origin is None else origin for origin in origins]

    def renumbered(points: Floats) -> Floats:
        return np.asarray(np.vstack([points, [np.nan, np.nan]])[rows])

    known = renumbered((face or faces.blank_face(project)).points)
    is_known = ~np.isnan(known[:, 0])
    sketch = sketch_of(scheme, chain(map(renumbered, example_shapes(session)), examples))
    places = np.where(is_known[:, None], known, _on_the_photo(session, scheme, sketch, known))
    points = (
        DraftPoint(
            (x, y),
            Placing.LABELLED if is_known[index] else Placing.GUESSED,
            origins[index],
            scheme.mirror[index] if scheme.mirror else None,
        )
        for index, (x, y) in enumerate(places.tolist())
    )
    return SchemeDraft(replace(scheme, mirror=None, head=None), tuple(points))


def consequences(session: Session, draft: SchemeDraft) -> str:
    """What adopting the draft will do, in a few sentences."""
    size, kept = draft.outline.size, sum(origin is not None for origin in draft.origins)
    added, removed = size - kept, session.document.scheme.size - kept
    sentences = [f"{size} points."]
    if kept and (added or removed):
        sentences = [
            f"{added} added, {removed} removed from every {draft.outline.noun}; the other "
            f"labels stay."
        ]
    if any(point.placing is Placing.GUESSED for point in draft.points):
        sentences.append("Grey points are not placed on this photo yet.")
    return " ".join(sentences)


def adopt(session: Session, draft: SchemeDraft) -> None:
    """One undo step. The points that were clicked become labels of the current face.

    A scheme that keeps none of the project's points raises SchemeMismatchError if they hold work.
    """
    document, scheme, key = session.document, draft.finished(), object()
    if any(origin is not None for origin in draft.origins):
        change_scheme(document, scheme, draft.origins, key)
    else:
        _start_afresh(document, scheme, key)
    # Another window may have been in the way, and the user has then been told.
    if document.scheme.without_measures != scheme.without_measures:
        return
    clicked = [i for i, point in enumerate(draft.points) if point.placing is Placing.CLICKED]
    if clicked:
        place_by_hand(session, STEP, clicked, draft.places[clicked], key)


def adopt_in_new_project(session: Session, draft: SchemeDraft) -> None:
    """Of the same photos. The present project stays as it is."""
    session.projects.branch(draft.finished())
    adopt(session, draft)


def _start_afresh(document: Document, scheme: Scheme, key: object) -> None:
    """The faces that a model found go, and are found again: the new anchors may lie elsewhere."""
    spared = labels_for_other_scheme(document, scheme)
    labels = {image: replace(each, faces=(), searched=False) for image, each in spared.items()}
    setup = replace(without_models(document.setup), scheme=scheme)
    if scheme.name in bundled_models() and scheme == load_scheme(scheme.name):
        setup = with_model(setup, scheme.name)
    document.edit(STEP, labels, setup=setup, key=key, renumbers=True)


def _origins(scheme: Scheme, project: Scheme) -> list[int | None]:
    """Numbers alone do not make two schemes' points the same; names do."""
    if scheme.has_points_of(project):
        return list(range(scheme.size))
    is_kin = scheme.name == project.name
    numbers = {name: i for i, name in enumerate(project.names) if is_kin or not name.isdecimal()}
    return [numbers.get(name) for name in scheme.names]


def _on_the_photo(session: Session, scheme: Scheme, sketch: Sketch, known: Floats) -> Floats:
    """Laid over the known points, or else on the face's anchors, or else in the photo's middle."""
    points, has, anchors = sketch.points, ~np.isnan(known[:, 0]), session.live.anchors
    if sketch.is_lifelike and has.sum() >= 2:
        return carried(points, points[has], known[has])
    are_faces = scheme.face and scheme.has_anchors and session.document.scheme.face
    if sketch.is_lifelike and are_faces and anchors is not None:
        return carried(points, scheme.anchors_of(points), anchors)
    photo = session.photos.current
    if photo is None or not len(points):
        return points
    size, low, high = np.array(photo.image.shape[1::-1]), points.min(axis=0), points.max(axis=0)
    scale = 0.7 * (size / np.maximum(high - low, 0.1)).min()
    return np.asarray((points - (low + high) / 2) * scale + size / 2)
