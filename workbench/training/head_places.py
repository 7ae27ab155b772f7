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

MOST_FACES = 8


def lacks_places(scheme: Scheme) -> bool:
    head = head_of(scheme)
    return head is None or bool(np.isnan(head.places).any())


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
    turns = fit_poses(
        head, np.reshape([each for _, each in pairs], (-1, base.scheme.size, 2))
    ).turns
    most_frontal = np.argsort(turns)[: (np.isfinite(turns).sum() + 1) // 2]
    if not len(most_frontal):
        return scheme
    places = np.array([head.places_of(*pairs[row]) for row in most_frontal])
    if scheme.mirror:
        places = np.concatenate([places, places[:, list(scheme.mirror)] * [-1, 1]])
    is_seen, usual = ~np.isnan(places).all(axis=(0, 2)), np.full((scheme.size, 2), np.nan)
    usual[is_seen] = np.nanmedian(places[:, is_seen], axis=0)
    return replace(scheme, head=stored_places(usual))


def _is_same_face(own: Floats, found: Floats) -> bool:
    return bool(lengths(np.nanmedian(own, axis=0) - found.mean(axis=0)) < radius(found))
