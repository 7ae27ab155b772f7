"""Weighs the evidence of shapes and photos, and ranks the faces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.labels import Face, LabelSet, Status
from workbench.core.model import Model
from workbench.core.scheme import Scheme
from workbench.core.settings import FitSettings
from workbench.core.shape.geometry import lengths
from workbench.evaluation.metrics import known_mean
from workbench.evaluation.mistakes import alignment, reasons
from workbench.evaluation.mistakes.diagnosis import Diagnosis, diagnose
from workbench.evaluation.mistakes.photos import PhotoEvidence, examine_photos
from workbench.evaluation.mistakes.reasons import MOSTLY, Reason
from workbench.evaluation.mistakes.references import OwnModel, ReferenceModel, borrow
from workbench.evaluation.runner import Progress
from workbench.evaluation.truth import FaceRef, numbered_faces

# Each score is scaled to be 1 where a mistake becomes likely.
CERTAIN = 10.0
ODD_SHAPE = 2.0  # times the strength that is usual in the set
USUAL_STRENGTH = 3.5  # at least; so much is chance among a few dozen points
USUAL_DISTANCE = 0.035  # at least, from labels to a fit, in the frame
UNSURE = 0.75  # of the way from the model's usual confidence to none


@dataclass(frozen=True)
class Finding:
    face: FaceRef
    reasons: tuple[Reason, ...]  # the likely ones, strongest first; else the least unlikely

    @property
    def score(self) -> float:
        return self.reasons[0].score

    @property
    def likely(self) -> bool:
        return self.score >= 1

    @property
    def text(self) -> str:
        return "; ".join(reason.text for reason in self.reasons)

    @property
    def verdict(self) -> str:
        return self.text if self.likely else "probably right"


@dataclass(frozen=True)
class Review:
    findings: tuple[Finding, ...]  # one for each face checked, the most suspect first
    model_name: str  # of the model that was consulted, if any
    unchecked: int  # faces with too few points, or that only a model has touched
    unreadable: tuple[str, ...]  # a message for each image that could not be read
    noun: str = "face"

    @property
    def likely_count(self) -> int:
        return sum(finding.likely for finding in self.findings)


def find_mistakes(
    labels: LabelSet, model: Model | None, progress: Progress = lambda what, share: None
) -> Review:
    """A model of another scheme helps only where both are of faces."""
    scheme, everyone = labels.scheme, numbered_faces(labels)
    # A model's fits are smoother than any person's labels, which would all look odd among them.
    labelled = [pair for pair in everyone if pair[1].status in (Status.EDITED, Status.APPROVED)]
    usable = alignment.alignable(labelled or everyone)
    faces, points = [place for place, _ in usable], np.array([face.points for _, face in usable])
    progress("Comparing the shapes", 0)
    own = model if model is not None and scheme.has_points_of(model.scheme) else None
    shape = alignment.normalised(own.shape.mean) if own else alignment.typical_shape(points)
    reflected = alignment.find_reflected(points, shape)
    points = alignment.unreflected(points, reflected, scheme)
    poses = alignment.poses_of(points, shape)
    aligned = poses.inverse(points)
    diagnoses = diagnose(aligned, np.broadcast_to(shape, aligned.shape), shape, scheme)

    # The photos are asked about the mended labels, so that one slip does not spoil the fit.
    mended = poses(np.array([diagnosis.mended for diagnosis in diagnoses]))
    reference: ReferenceModel | None = OwnModel(own) if own else None
    if model and not own and model.scheme.face and scheme.face:
        reference = borrow(model, faces, mended, shape)
    on_photo = ~reflected | (scheme.mirror is not None)
    photos = examine_photos(faces, mended, poses, on_photo, reference, progress)

    shape_scores = _shape_scores(diagnoses)
    if reference:
        shape_scores = _second_opinion(shape_scores, aligned, photos.fitted, shape, scheme)
    if own and own.allows_mirror_images(FitSettings()):
        reflected = np.zeros_like(reflected)
    findings = _findings(
        usable, scheme, reflected, diagnoses, shape_scores, photos, mended - points
    )
    name = reference.model.name if reference else ""
    return Review(findings, name, len(everyone) - len(usable), photos.unreadable, scheme.noun)


def _shape_scores(diagnoses: Sequence[Diagnosis]) -> Floats:
    strengths = np.array([diagnosis.strength for diagnosis in diagnoses])
    usual = max(_usual(strengths, 1.5 * USUAL_STRENGTH), USUAL_STRENGTH)
    return np.asarray(strengths / (ODD_SHAPE * usual))


def _second_opinion(
    scores: Floats, aligned: Floats, fitted: Floats, shape: Floats, scheme: Scheme
) -> Floats:
    """An odd shape that the model also sees in the photo is an odd face, and no mistake."""
    seen = ~np.isnan(fitted).any(axis=(1, 2))
    scores = scores.copy()
    if seen.any():
        against_fit = _shape_scores(diagnose(aligned[seen], fitted[seen], shape, scheme))
        scores[seen] = np.sqrt(scores[seen] * against_fit)
    return scores


def _photo_scores(photos: PhotoEvidence) -> Floats:
    """The two strongest of three doubts: a hard photo often raises one, and seldom two."""
    unlike = 1 - photos.likeness
    # The more alike a set's photos are, and the better they are fitted, the less is excused.
    unlike_limit = np.clip(5 * _usual(np.abs(unlike), 0.1), 0.35, 0.7)
    distance_limit = 2.3 * max(_usual(photos.distance, USUAL_DISTANCE), USUAL_DISTANCE)
    unsure = 1 - photos.confidence / max(_usual(photos.confidence, 1), 0.01)
    far = photos.distance / distance_limit
    doubts = np.clip([unlike / unlike_limit, far, unsure / UNSURE], 0, 3)
    scores = np.nan_to_num(known_mean(-np.sort(-doubts, axis=0)[:2], axis=0))
    return np.where(photos.outside > MOSTLY, CERTAIN, scores)


def _usual(values: Floats, expected: float) -> float:
    """The median. Two made-up faces keep a mistake from setting it in a set of one or two."""
    return float(np.nanmedian([*values, expected, expected]))


def _findings(
    faces: Sequence[tuple[FaceRef, Face]],
    scheme: Scheme,
    reflected: Mask,
    diagnoses: Sequence[Diagnosis],
    shape_scores: Floats,
    photos: PhotoEvidence,
    moves: Floats,
) -> tuple[Finding, ...]:
    findings, photo_scores = [], _photo_scores(photos)
    for row, ((place, face), diagnosis) in enumerate(zip(faces, diagnoses, strict=True)):
        pixels = float(np.nan_to_num(lengths(moves[row, diagnosis.indices[0]])))
        found = [
            reasons.shape_reason(diagnosis, scheme, float(shape_scores[row]), pixels),
            reasons.photo_reason(float(photo_scores[row]), float(photos.outside[row])),
            *([reasons.reflection_reason(scheme, CERTAIN)] if reflected[row] else []),
            *reasons.doubt_reason(face),
        ]
        first, *others = sorted(found, key=lambda reason: -reason.score)
        findings.append(Finding(place, (first, *(other for other in others if other.score >= 1))))
    return tuple(sorted(findings, key=lambda finding: -finding.score))
