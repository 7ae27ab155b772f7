"""The rules for changing one face: what a model may move, and what an edit records."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.fitting.fit import Fit
from workbench.core.labels import Face, Moment, Source, Status
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import lengths, radius
from workbench.io.project.records import ImageLabels, Place


def blank_face(scheme: Scheme, anchors: Floats | None = None) -> Face:
    face = Face.of(np.full((scheme.size, 2), np.nan), Source.MODEL, Status.UNFITTED)
    return replace(face, anchors=anchors)


def is_blank(face: Face) -> bool:
    """Nothing is known of it but, perhaps, its anchors."""
    return face.status is Status.UNFITTED and bool(face.missing.all())


def held_points(face: Face) -> Mask:
    """Those that a person or an import placed or marked as missing, and carried pins."""
    return np.asarray((face.pinned | (face.sources != Source.MODEL)) & (not is_blank(face)))


def free_points(face: Face) -> Mask:
    """Those that a model may place. To approve a face is to vouch for all its points."""
    return ~held_points(face) & (face.status is not Status.APPROVED)


def is_automatic(face: Face) -> bool:
    """A model made all of it, and could make it again."""
    return face.status in (Status.UNFITTED, Status.FITTED) and not held_points(face).any()


def is_bare_fit(face: Face) -> bool:
    """Fitted, and not touched since."""
    return face.status is Status.FITTED and is_automatic(face)


def pins_of(face: Face) -> dict[int, tuple[float, float]]:
    """None where no point may follow them: the fit then shows what the model alone would say."""
    if not free_points(face).any():
        return {}
    indices = np.flatnonzero(held_points(face) & ~face.missing)
    return {int(i): (float(face.points[i, 0]), float(face.points[i, 1])) for i in indices}


def with_fit(face: Face, fit: Fit, free: Mask | None = None) -> Face:
    """The face with its free points where the fit has them."""
    free = free_points(face) if free is None else free
    if not free.any():
        return face
    earlier = np.zeros(len(free)) if face.uncertainty is None else face.uncertainty
    return replace(
        face,
        anchors=fit.anchors if face.anchors is not None and is_bare_fit(face) else face.anchors,
        points=np.where(free[:, None], fit.points, face.points),
        sources=np.where(free, np.uint8(Source.MODEL), face.sources),
        status=Status.FITTED if face.status is Status.UNFITTED else face.status,
        confidence=fit.confidence,
        uncertainty=np.where(free, fit.uncertainty, earlier),
    )


def edited(face: Face) -> Face:
    """A correction leaves an approved face approved, and so safe from every refit."""
    if is_blank(face):
        face = replace(face, sources=np.zeros_like(face.sources))
    return face if face.status is Status.APPROVED else replace(face, status=Status.EDITED)


def placed(face: Face, indices: Sequence[int], points: Floats, scheme: Scheme) -> Face:
    """A person puts these points there, which pins them."""
    face, chosen = edited(face), mask_of(face, indices)
    moved = face.points.copy()
    moved[list(indices)] = points
    face = replace(
        face,
        points=moved,
        sources=np.where(chosen, np.uint8(Source.PERSON), face.sources),
        pinned=np.where(chosen, ~np.isnan(moved[:, 0]), face.pinned),
        hidden=face.hidden & ~np.isnan(moved[:, 0]),
        uncertainty=None if face.uncertainty is None else np.where(chosen, 0, face.uncertainty),
    )
    return _with_anchors_following(face, indices, scheme)


def _with_anchors_following(face: Face, indices: Sequence[int], scheme: Scheme) -> Face:
    """An anchor whose points are all held is their centre, and moves with them."""
    if face.anchors is None:
        return face
    anchors, is_firm = face.anchors.copy(), held_points(face) & ~face.missing
    for side, group in enumerate(map(list, scheme.anchors)):
        if set(group) & set(indices) and is_firm[group].all():
            anchors[side] = face.points[group].mean(axis=0)
    return replace(face, anchors=anchors)


def released(face: Face, indices: Sequence[int]) -> Face:
    """A person hands these points back to the model."""
    face, chosen = edited(face), mask_of(face, indices)
    sources = np.where(chosen, np.uint8(Source.MODEL), face.sources)
    return replace(face, sources=sources, pinned=face.pinned & ~chosen)


def with_hidden(face: Face, indices: Sequence[int], hidden: bool) -> Face:
    chosen = mask_of(face, indices) & ~face.missing
    return replace(edited(face), hidden=np.where(chosen, hidden, face.hidden))


def with_face(labels: ImageLabels, index: int, face: Face) -> ImageLabels:
    """In place of the face at `index`, or after the last."""
    return replace(labels, faces=(*labels.faces[:index], face, *labels.faces[index + 1 :]))


def awaits_tracking(labels: ImageLabels) -> bool:
    """Whether tracking has something to add to this frame."""
    return not labels.searched or any(is_blank(face) or not face.track for face in labels.faces)


def at_moment(labels: ImageLabels, moment: Moment | None) -> ImageLabels:
    """Faces that are new to a frame learn which it is."""
    timed = (
        face if face.moment or not moment else replace(face, moment=moment) for face in labels.faces
    )
    return replace(labels, faces=tuple(timed))


def mask_of(face: Face, indices: Sequence[int]) -> Mask:
    mask = np.zeros(len(face.points), bool)
    mask[list(indices)] = True
    return mask


def known_anchors(face: Face, scheme: Scheme) -> Floats | None:
    anchors = face.anchors_in(scheme)
    return anchors if np.isfinite(anchors).all() else None


def place_of(face: Face, scheme: Scheme) -> Place | None:
    span = known_anchors(face, scheme)
    if span is None:
        points = face.points[~face.missing]
        if not len(points):
            return None
        span = np.array([points.min(axis=0), points.max(axis=0)])
    elif not face.missing.any() and lengths(span[1] - span[0]) < (least := radius(face.points) / 2):
        span = span.mean(axis=0) + least * np.array([[-1, 0], [1, 0]])  # a profile's eyes coincide
    (left_x, left_y), (right_x, right_y) = span.tolist()
    return left_x, left_y, right_x, right_y


def nearest_place(place: Place | None, others: Sequence[Place | None]) -> int | None:
    """Which of the others is the same face, if any: its centre lies within half a span."""
    if place is None:
        return None
    gaps = {index: _gap(place, other) for index, other in enumerate(others) if other is not None}
    return min((index for index in gaps if gaps[index] < 0.5), key=gaps.__getitem__, default=None)


def _gap(one: Place, other: Place) -> float:
    a, b, c, d = (complex(*xy) for xy in (one[:2], one[2:], other[:2], other[2:]))
    return abs(a + b - c - d) / 2 / max(abs(a - b), abs(c - d), 1.0)
