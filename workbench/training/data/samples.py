"""Labelled faces made ready for training: gaps filled, photos cut down, folds assigned."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats, Ints, Mask
from workbench.core.cache import Cache
from workbench.core.errors import WorkbenchError
from workbench.core.features import MAX_FRAME_SIDE, Frame
from workbench.core.labels import LabelSet
from workbench.core.pyramid import Pyramid
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity, carried, lie_on_other_side, radius
from workbench.io.errors import OnError, stop
from workbench.io.files import content_hash
from workbench.io.images import read_image
from workbench.training.data.gaps import fill_gaps
from workbench.training.data.screening import usable_faces

FOLDS = 5
NEVER_HELD_OUT = -1  # the fold of faces that a network has learned from
# Photos that name no subject may well be of one person, as the frames of a clip are.
UNNAMED_PERSON = 0.1
# Each fold is a training run of its own, and with so few faces people wait for the result.
FEW_FACES, FOLDS_OF_FEW = 15, 3
# With this many points and faces, fewer views give the same error in two thirds of the time.
DENSE_POINTS, DENSE_FACES = 150, range(8, FEW_FACES + 1)
# Covariances grow with the square of the points, and their solves with the cube.
MOST_POINTS = 600
EYE_SPAN = 64.0
# Root mean square radius, in frame pixels, of a face with its anchors on the eyes.
FACE_RADIUS = (32.0, 90.0)
OBJECT_RADIUS = 80.0
MARGIN = 14
_UNIT = np.array([[0.0, 0.0], [1.0, 0.0]])


@dataclass(frozen=True)
class Pose:
    """How a face lay in its photo."""

    radius: float  # of its points, in pixels
    share: float  # the same over the photo's mean side
    mirrored: bool  # it was a mirror image of most others; the sample no longer is


@dataclass(frozen=True, eq=False)
class Sample:
    pyramid: Pyramid  # the part of the photo around the face
    points: Floats  # (n, 2) in that part, with missing points estimated
    known: Mask  # (n,) labelled
    visible: Mask  # (n,) labelled and not hidden
    fold: int
    pose: Pose


@dataclass(frozen=True, eq=False)
class TrainingSet:
    scheme: Scheme
    frame: Frame
    samples: tuple[Sample, ...]
    image_hashes: tuple[str, ...]
    people: float  # how many the faces are likely to be of

    @property
    def needs_few_views(self) -> bool:
        return self.scheme.size >= DENSE_POINTS and len(self.samples) in DENSE_FACES

    def shapes(self, without_fold: int | None = None) -> Floats:
        """(k, n, 2) true points in the frame, mirror images included."""
        used = np.array([each.fold != without_fold for each in self.samples])
        return self._shapes[:, used].reshape(-1, self.scheme.size, 2)

    @cached_property
    def _shapes(self) -> Floats:
        sides = [np.array([each.points for each in self.samples])]
        if self.scheme.mirror is not None:
            sides.append(sides[0][:, list(self.scheme.mirror)] * [-1, 1])
        return np.array([_on_anchors(side, self.scheme, self.frame.anchors) for side in sides])


def _on_anchors(points: Floats, scheme: Scheme, anchors: Floats) -> Floats:
    return carried(points, scheme.anchors_of(points), anchors)


def choose_frame(points: Floats, scheme: Scheme) -> Frame:
    """The smallest frame that holds nearly all of the (k, n, 2) shapes, with a margin."""
    shapes = _on_anchors(points, scheme, _UNIT)
    size = radius(np.median(shapes, axis=0))
    if scheme.face:
        span = float(np.clip(EYE_SPAN, FACE_RADIUS[0] / size, FACE_RADIUS[1] / size))
    else:
        span = OBJECT_RADIUS / size
    low = np.percentile(shapes.min(axis=1), 4, axis=0, method="nearest") * span - MARGIN
    high = np.percentile(shapes.max(axis=1), 96, axis=0, method="nearest") * span + MARGIN
    if len(shapes) < 30:  # a few faces do not show how far others reach
        low, high = low - MARGIN, high + MARGIN
    columns, rows = np.clip(np.ceil((high - low) / 8) * 8, 64, MAX_FRAME_SIDE).astype(int).tolist()
    left, top = ((low + high - [columns, rows]) / 2).round().tolist()
    return Frame(columns, rows, (-left, -top), span)


def assign_folds(subjects: list[str], rng: np.random.Generator) -> Ints:
    """A fold for each face, such that a subject is in one fold only."""
    names, subject_of = np.unique(subjects, return_inverse=True)
    folds = FOLDS_OF_FEW if len(subjects) <= FEW_FACES else FOLDS
    if len(names) == 1:
        return np.asarray(rng.permutation(len(subjects)) % folds)
    return np.asarray((rng.permutation(len(names)) % folds)[subject_of])


def _cut_out(
    photo: Pyramid, points: Floats, to_image: Similarity, frame: Frame
) -> tuple[Pyramid, Floats]:
    """Whole pixels of the level that a fit would read, so that training sees the same sharpness.

    A mirror image is turned over.
    """
    index = photo.level_for(to_image.scale)
    pixels, shrink = photo.level(index), 0.5**index
    middle = to_image(np.array([frame.columns, frame.rows]) / 2) * shrink
    reach = 0.75 * max(frame.columns, frame.rows) * to_image.scale * shrink
    last = np.array(pixels.shape[1::-1]) - 1
    left, top = np.clip(middle - reach, 0, last).astype(int)
    right, bottom = np.clip(middle + reach, 0, last).astype(int) + 1
    part, points = pixels[top:bottom, left:right], points * shrink + (shrink - 1) / 2 - [left, top]
    if to_image.mirrored:
        part, points = part[:, ::-1], points * [-1, 1] + [part.shape[1] - 1, 0]
    return Pyramid(part.copy()), points


def load_training_set(
    labels: LabelSet,
    rng: np.random.Generator,
    progress: Callable[[float], None],
    on_error: OnError = stop,
    is_held_out: Callable[[str], bool] | None = None,
) -> TrainingSet:
    """A face that cannot be used is reported to `on_error`, and left out if that returns.

    `is_held_out` chooses the subjects of a single fold, in place of several at random.
    """
    scheme = labels.scheme
    if not scheme.has_anchors:
        raise WorkbenchError(
            f"the scheme {scheme.name!r} does not say which points are the anchors: "
            "give a scheme that does"
        )
    if scheme.size > MOST_POINTS:
        raise WorkbenchError(f"training takes at most {MOST_POINTS} points, not {scheme.size}")
    placed = [(path, face) for path, face in labels.faces() if (~face.missing).sum() >= 2]
    if not placed:
        raise WorkbenchError(scheme.worded("there is no labelled $face to train on"))
    if not (faces := list(usable_faces(placed, scheme, on_error))):
        raise WorkbenchError(scheme.worded("none of the labelled $faces can be trained on"))
    if all((face.hidden | face.missing).all() for _, face in faces):
        raise WorkbenchError("every point is marked as hidden, so the photos have nothing to teach")
    points = np.array([face.points for _, face in faces])
    mirrored = lie_on_other_side(points) & scheme.is_handed
    flips = np.where(mirrored[:, None, None], [-1, 1], 1)
    points = fill_gaps(points * flips, scheme)
    frame, points = choose_frame(points, scheme), points * flips
    anchors = scheme.anchors_of(points)
    used, parts = [], []
    hashes: dict[Path, str] = {}
    photos = Cache[Path, Pyramid]()
    for index, (path, face) in enumerate(faces):
        progress(index / len(faces))
        try:
            photo = photos.get(path) or photos.put(path, Pyramid(read_image(path)))
        except WorkbenchError as error:
            on_error(error)
            continue
        hashes[path] = hashes.get(path) or content_hash(path)
        to_image = Similarity.between(frame.anchors, anchors[index], None, bool(mirrored[index]))
        parts.append(_cut_out(photo, points[index], to_image, frame))
        size, side = radius(points[index]), np.sqrt(np.prod(photo.image.shape[:2]))
        pose = Pose(size, float(size / side), to_image.mirrored)
        used.append((face, face.subject_in(path) or hashes[path], pose))
    if not used:
        raise WorkbenchError(scheme.worded("none of the labelled $faces can be trained on"))
    subjects = [subject for _, subject, _ in used]
    folds = assign_folds(subjects, rng)
    if is_held_out:
        folds = np.where([is_held_out(each) for each in subjects], 0, NEVER_HELD_OUT)
    named = set(subjects) - set(hashes.values())
    people = len(named) + UNNAMED_PERSON * len(set(subjects) - named)
    samples = tuple(
        Sample(*part, ~face.missing, ~face.missing & ~face.hidden, int(fold), pose)
        for part, (face, _, pose), fold in zip(parts, used, folds, strict=True)
    )
    return TrainingSet(scheme, frame, samples, tuple(sorted(set(hashes.values()))), people)
