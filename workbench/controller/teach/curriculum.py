"""Which faces will teach the model most: those it is unsure of, and unlike those it knows."""

from collections.abc import Sequence

import numpy as np

from workbench.controller.arranging import carried
from workbench.controller.document import Document
from workbench.core.arrays import Array, Floats
from workbench.core.geometry import radius, to_complex
from workbench.core.labels import Face, Status

# After so many picks the model will have been trained again, and the order made anew.
VARIED_PICKS = 50
MOST_COMPARED = 300
KNOWN_SUBJECT = 0.5  # what another photo of the same person is worth


def most_instructive_first(document: Document, mean: Floats) -> list[int]:
    """All images: those with fits to check, then those without a fit, then the finished ones."""
    document.settle()
    taught, offered, owners = [], [], []
    for image, _, labels in document.storage.records():
        for face in labels.faces:
            if (~face.missing).sum() < 2:
                continue
            if face.is_truth:
                taught.append(face)
            else:
                offered.append(face)
                owners.append(image)
    ranked = [owners[index] for index in teaching_order(offered, taught, mean)]
    entries = document.entries
    rest = sorted(entries, key=lambda image: (entries[image].status is Status.APPROVED, image))
    return list(dict.fromkeys(ranked + rest))


def teaching_order(offered: Sequence[Face], taught: Sequence[Face], mean: Floats) -> list[int]:
    """Each pick is the face that brings the doubtful ones closest to something taught.

    Picking the very strangest faces instead teaches the model oddities and its own failures.
    """
    if not offered:
        return []
    shapes = np.array([_unit_shape(face, mean) for face in offered])
    doubts = np.array([_doubt(face) for face in offered])
    doubts = np.nan_to_num(doubts, nan=np.nanmax(doubts, initial=1e-3))
    novelty = np.ones(len(offered))
    for face in taught[:: len(taught) // MOST_COMPARED + 1]:
        novelty = np.minimum(novelty, _distances(shapes, _unit_shape(face, mean)))

    sample = np.arange(0, len(offered), len(offered) // MOST_COMPARED + 1)
    between, gaps = _distances(shapes[sample], shapes[sample].T), novelty[sample]
    subjects = np.array([face.subject for face in offered])[sample]
    known = np.isin(subjects, [face.subject for face in taught if face.subject])
    picks: list[int] = []
    for _ in range(min(VARIED_PICKS, len(sample))):
        gains = (gaps - between).clip(0) @ doubts[sample] * np.where(known, KNOWN_SUBJECT, 1)
        gains[picks] = -1
        picks.append(pick := int(gains.argmax()))
        gaps = np.minimum(gaps, between[pick])
        known |= (subjects == subjects[pick]) & bool(subjects[pick])
    rest = np.argsort(-doubts * novelty, kind="stable")
    return list(dict.fromkeys(np.append(sample[picks], rest).tolist()))


def _unit_shape(face: Face, mean: Floats) -> Array:
    """Complex, centred and of length 1. The mean shape stands in for missing points."""
    points, has = face.points, ~face.missing
    if not has.all():
        points = np.where(has[:, None], points, carried(mean, mean[has], points[has]))
    shape = to_complex(points - points.mean(axis=0))
    return shape / max(float(np.linalg.norm(shape)), 1e-9)


def _distances(shapes: Array, other: Array) -> Floats:
    """Full Procrustes distances, from 0 to 1."""
    return np.asarray(np.sqrt(np.clip(1 - np.abs(shapes @ other.conj()) ** 2, 0, 1)))


def _doubt(face: Face) -> float:
    """The error that the model expects, as a share of the face's size; NaN if it has not said."""
    if face.uncertainty is None:
        return np.nan
    return float(face.uncertainty.mean()) / max(radius(face.points[~face.missing]), 1e-9)
