"""Where a scheme's points lie on the standard head, learned from a base that knows its own."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.head.pose import fit_poses
from workbench.core.labels import LabelSet
from workbench.core.model import Model
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import lengths, radius
from workbench.io.detection import find_faces
from workbench.io.heads import head_of, stored_places
from workbench.io.images import read_image

MOST_FACES = 12
MOST_TURN = 50  # degrees


def lacks_places(scheme: Scheme) -> bool:
    head = head_of(scheme)
    return head is None or bool(np.isnan(head.mean).any())


def placed_on_head(labels: LabelSet, base: Model, most: int = MOST_FACES) -> Scheme:
    """The labels' scheme with its `head`. As it was, if the base finds none of the faces."""
    scheme, head = labels.scheme, head_of(base.scheme)
    faces = [(path, face) for path, face in labels.faces() if not face.missing.all()]
    if not (scheme.face and head):
        return scheme
    pairs = []
    for path, face in faces[:: max(len(faces) // most, 1)][:most]:
        with suppress(WorkbenchError):  # Training has named the photos that cannot be read.
            fits = [fit.points for fit in find_faces(read_image(path), base)]
            pairs += [(face.points, each) for each in fits if _is_same_face(face.points, each)]
    if not pairs:
        return scheme
    own, found = (np.array(each) for each in zip(*pairs, strict=True))
    poses = fit_poses(head, found)
    if not (is_used := poses.turns < MOST_TURN).any():
        return scheme
    places = head.places_of(own[is_used], found[is_used], poses.rotations[is_used, 2])
    if scheme.mirror:
        twins = places[list(scheme.mirror)] * [-1, 1, 1]
        places = np.where(np.isnan(twins), places, (places + twins) / 2)
    return replace(scheme, head=stored_places(places))


def _is_same_face(own: Floats, found: Floats) -> bool:
    return bool(lengths(np.nanmedian(own, axis=0) - found.mean(axis=0)) < radius(found))
