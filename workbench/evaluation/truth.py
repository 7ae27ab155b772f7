"""The labelled faces that a model is measured against, as arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats, Ints, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelSet
from workbench.core.model import Model
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import completed
from workbench.evaluation.metrics import span
from workbench.io.errors import RequestError
from workbench.io.files import content_hash
from workbench.io.formats.matching import in_scheme

FEWEST_SUBJECTS = 5  # to resample; fewer give too few distinct samples for an interval
HOW_TO_APPROVE = "A fit counts once it is approved, in the window or in a table's status column."


@dataclass(frozen=True)
class FaceRef:
    path: Path
    number: int  # among the faces of its image, from 0

    @property
    def title(self) -> str:
        return f"{self.path.name}, no. {self.number + 1}" if self.number else self.path.name


@dataclass(frozen=True, eq=False)
class Truth:
    """k faces, in the order of their label set."""

    scheme: Scheme
    mean_shape: Floats  # (n, 2), the model's
    faces: tuple[FaceRef, ...]
    points: Floats  # (k, n, 2); NaN where missing
    anchors: Floats  # (k, 2, 2)
    trained: Mask  # (k,) the model was trained on this photo
    groups: Ints  # (k,) faces of one subject share a number
    left_out: tuple[tuple[FaceRef, str], ...]  # with the reason
    given: Mapping[FaceRef, Face] = field(default_factory=dict)  # those left out too


def truth_of(labels: LabelSet, model: Model) -> Truth:
    """The faces that people approved or placed, or that were imported."""
    if labels.scheme.size != model.scheme.size:
        raise RequestError(
            f"the labels have {labels.scheme.size} points a face, but the model {model.name} fits "
            f"{model.scheme.size}: choose a model of the labels' scheme, or train one"
        )
    if not labels.scheme.has_points_of(model.scheme):
        labels = in_scheme(labels, model.scheme)
    faces: dict[FaceRef, tuple[Face, Floats]] = {}
    left_out = []
    for place, face in numbered_faces(labels):
        # From the points, not the handles.
        anchors = model.scheme.anchors_of(completed(face.points, model.shape.mean))
        if face.missing.all():
            left_out.append((place, "it has no points"))
        elif not face.is_truth:
            left_out.append((place, "a model placed points and nobody approved them"))
        elif np.isnan(span(anchors)):
            left_out.append((place, "its points give no distance between the anchors"))
        else:
            faces[place] = face, anchors
    if not faces:
        example = f" ({left_out[0][0].title}: {left_out[0][1]})" if left_out else ""
        raise WorkbenchError(
            f"no {model.scheme.noun} has approved or imported labels to measure "
            f"against{example}. {HOW_TO_APPROVE}"
        )
    known, hash_of = set(model.info.image_hashes), cache(_hash_if_readable)
    return Truth(
        model.scheme,
        model.shape.mean,
        tuple(faces),
        np.array([face.points for face, _ in faces.values()]),
        np.array([anchors for _, anchors in faces.values()]),
        np.array([hash_of(place.path) in known for place in faces]),
        _groups([face.subject_in(place.path) for place, (face, _) in faces.items()]),
        tuple(left_out),
        dict(numbered_faces(labels)),
    )


def numbered_faces(labels: LabelSet) -> list[tuple[FaceRef, Face]]:
    return [
        (FaceRef(image.path, number), face)
        for image in labels.images
        for number, face in enumerate(image.faces)
    ]


def _hash_if_readable(path: Path) -> str | None:
    try:
        return content_hash(path)
    except OSError:
        return None  # reading the image will say why


def _groups(subjects: list[str]) -> Ints:
    numbers: dict[str | int, int] = {}
    groups = [numbers.setdefault(name or row, len(numbers)) for row, name in enumerate(subjects)]
    return np.array(groups) if len(numbers) >= FEWEST_SUBJECTS else np.arange(len(subjects))
