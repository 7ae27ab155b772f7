"""How well raters, or sittings, agree on the same specimens."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.analysis.frames import in_frame_of
from workbench.analysis.left_out import left_out_of
from workbench.analysis.matching import (
    lie_apart,
    onto_photos,
    same_faces,
    same_photos,
    unshared_cause,
)
from workbench.analysis.procrustes import on_one_side, superimpose
from workbench.analysis.shapes import LEAST_VARIANCE, Missing, complete_specimens
from workbench.analysis.specimens import MOST_NAMED, Specimens
from workbench.core.arrays import Floats, Ints, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scale import Scale, with_scale
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import lengths, lie_on_other_side
from workbench.core.words import plural
from workbench.evaluation.metrics import known_mean
from workbench.evaluation.truth import FaceRef
from workbench.io.clips.names import file_of
from workbench.io.formats.matching import in_scheme
from workbench.io.text import counted, listed

Ratings = dict[FaceRef, dict[int, Face]]  # for each specimen, by the rater's number


@dataclass(frozen=True)
class Anova:
    """One-way, on Procrustes coordinates."""

    among: float  # mean squares
    within: float
    freedoms: tuple[int, int]  # each times the 2n - 4 dimensions that n points leave a shape
    repeatability: float


def repeatability(aligned: Floats, specimens: Ints) -> Anova:
    """Of (m, n, 2) aligned shapes, and the (m,) specimen that each one shows.

    The share is NaN for a single specimen, and not below 0.
    """
    _, groups, counts = np.unique(specimens, return_inverse=True, return_counts=True)
    flat = aligned.reshape(-1, 2 * aligned.shape[1])
    means = np.zeros((len(counts), flat.shape[1]))
    np.add.at(means, groups, flat / counts[groups, None])
    dimensions = flat.shape[1] - 4
    freedoms = (len(counts) - 1) * dimensions, (len(flat) - len(counts)) * dimensions
    if min(freedoms) < 1:
        return Anova(np.nan, np.nan, freedoms, np.nan)
    among = float(counts @ ((means - flat.mean(axis=0)) ** 2).sum(axis=1)) / freedoms[0]
    within = float(((flat - means[groups]) ** 2).sum()) / freedoms[1]
    repeats = (len(flat) - float(counts @ counts) / len(flat)) / (len(counts) - 1)
    variance = max(among - within, 0) / repeats
    total = variance + within
    share = variance / total if total * dimensions > LEAST_VARIANCE else np.nan
    return Anova(among, within, freedoms, share)


@dataclass(frozen=True, eq=False)
class Agreement:
    """Lengths are in the files' own coordinates, which for photos are pixels."""

    raters: tuple[str, ...]
    consensus: Specimens  # k specimens that at least two raters have
    points: Floats  # (r, k, n, 2); NaN where a rater has none
    unchecked: Mask  # (r, k)
    anova: Anova
    remarks: tuple[str, ...]

    @property
    def _counts(self) -> Ints:
        return np.asarray((~np.isnan(self.points[..., :1])).sum(axis=0))

    @property
    def offsets(self) -> Floats:
        """(r, k, n, 2) from the mean of the other raters."""
        others = np.where(self._counts > 1, self._counts - 1, np.nan)
        return np.asarray(self.points - (np.nansum(self.points, axis=0) - self.points) / others)

    @property
    def scatter(self) -> Floats:
        """(k, n) the standard deviation of each point among the raters, as a distance."""
        squares = np.nansum((self.points - known_mean(self.points, axis=0)) ** 2, axis=(0, 3))
        return np.asarray(
            np.sqrt(squares / np.where(self._counts > 1, self._counts - 1, np.nan)[..., 0])
        )

    @property
    def radii(self) -> Floats:
        """(k,) root mean square distances of a specimen's points from their centre."""
        points = self.consensus.points
        away = points - known_mean(points, axis=1)[:, None]
        return np.asarray(np.sqrt(known_mean(lengths(away) ** 2, axis=1)).clip(1e-12))

    @property
    def consensus_labels(self) -> LabelSet:
        faces = defaultdict(list)
        for place, face in zip(self.consensus.places, self.consensus.faces, strict=True):
            faces[place.path].append(face)
        images = (LabelledImage(path, tuple(own)) for path, own in faces.items())
        return LabelSet(self.consensus.scheme, tuple(images))


def _ratings(raters: Mapping[str, LabelSet], scheme: Scheme) -> Ratings:
    photos: dict[Path, list[dict[int, Face]]] = {}
    for rater, (name, labels) in enumerate(raters.items()):
        try:
            labels = in_scheme(labels, scheme).only(lambda face: not face.missing.all())
        except WorkbenchError as error:
            raise WorkbenchError(f"{name}: {error}") from error
        labels = onto_photos(labels, raters.values())
        twins = same_photos((image.path for image in labels.images), photos)
        for image in labels.images:
            known = photos.setdefault(twins.get(image.path, image.path), [])
            # Without a photo, nothing says that two sittings have one frame.
            anywhere = not file_of(image.path).is_file()
            earlier = [next(iter(own.values())) for own in known]
            if anywhere and known and not (lie_apart(image.faces) and lie_apart(earlier)):
                raise WorkbenchError(
                    f"{name}: {image.path.name} names several specimens here or for another rater,"
                    " and without a photo nothing tells which is which. Give each its own ID"
                )
            pairs = same_faces(image.faces, earlier, anywhere)
            for number, face in enumerate(image.faces):
                if number in pairs:
                    known[pairs[number]][rater] = face
                else:
                    known.append({rater: face})
    return {FaceRef(path, n): each for path, own in photos.items() for n, each in enumerate(own)}


def _in_one_frame(ratings: Ratings) -> tuple[Ratings, list[str]]:
    """Without a photo each specimen takes the axes of its first rater; and what to say of that."""
    laid, titles = dict(ratings), []
    for place, own in ratings.items():
        if not file_of(place.path).is_file():
            first = next(iter(own.values()))
            laid[place] = {rater: in_frame_of(face, first) for rater, face in own.items()}
            titles += [place.title] * (laid[place] != own)
    remark = (
        "Superimposed on their first rating, as the raters' axes differ, so that scatter and bias"
        f" are of shape alone: {len(titles):,} ({listed(titles, MOST_NAMED)})."
    )
    return laid, [remark] * bool(titles)


def _consensus(faces: list[Face]) -> Face:
    """People's points, where there are any: an unchecked fit must not pass for theirs."""
    checked = [face for face in faces if face.is_truth]
    points = known_mean(np.array([face.points for face in checked or faces]), axis=0)
    how = (Source.IMPORT, Status.EDITED) if checked else (Source.MODEL, Status.FITTED)
    # Of all else, the first rater who states it is heard.
    extras = {key: value for face in faces[::-1] for key, value in face.extras.items()}
    subject = next((face.subject for face in faces if face.subject), "")
    face = replace(Face.of(points, *how), subject=subject, extras=extras, moment=faces[0].moment)
    return with_scale(face, next(filter(None, map(Scale.of, faces)), None))


def _anova(rated: Specimens, missing: Missing) -> tuple[Anova, list[str]]:
    """Of all ratings, of which those of one specimen have one place."""
    is_placed, remarks = ~np.isnan(rated.points[..., 0]).all(axis=0), []
    if not is_placed.all():
        points, kept = np.array(rated.scheme.names), np.flatnonzero(is_placed).tolist()
        remarks.append(f"Points that nobody placed do not count: {listed([*points[~is_placed]])}.")
        scheme = Scheme("", tuple(points[is_placed]), object=rated.noun, plural=plural(rated.noun))
        rated = Specimens(scheme, rated.places, tuple(f.renumbered(kept) for f in rated.faces))
    used, shapes, left_out = complete_specimens(rated, missing)
    rows = {place: row for row, place in enumerate(dict.fromkeys(used.places))}
    specimens = np.array([rows[place] for place in used.places], int)
    if len(used):
        # Where only some raters mirror a specimen, that is their disagreement.
        mirrored = ~np.isin(specimens, specimens[~lie_on_other_side(shapes)])
        shapes = superimpose(on_one_side(shapes, mirrored))[1]
        if mirrored.any():
            names = listed([*dict.fromkeys(np.array(used.titles)[mirrored])], MOST_NAMED)
            remarks.append(f"Reflected for the repeatability, as mirror images: {names}.")
    anova = repeatability(shapes, specimens)
    if np.isnan(anova.repeatability):
        cause = "the shapes are identical" if min(anova.freedoms) > 0 else "it takes two specimens"
        remarks.append(f"There is no repeatability: {cause}.")
    return anova, [*left_out, *remarks]


def compare_raters(raters: Mapping[str, LabelSet], missing: Missing = "estimate") -> Agreement:
    """`raters` are by name. `missing` concerns only the repeatability."""
    names, scheme = tuple(raters), next(iter(raters.values())).scheme
    every = _ratings(raters, scheme)
    shared = {place: own for place, own in every.items() if len(own) > 1}
    if not shared:
        cause = unshared_cause(*((i.path for i in own.images) for own in raters.values()))
        raise WorkbenchError(
            f"{listed(names)} share no photo or specimen ID, so nothing can be compared{cause}"
        )
    for rater in set(range(len(names))).difference(*shared.values()):
        raise WorkbenchError(f"{names[rater]} shares no photo or specimen ID with the others")
    shared, on_frames = _in_one_frame(shared)
    cells = [
        (rater, row, place, face)
        for row, (place, own) in enumerate(shared.items())
        for rater, face in own.items()
    ]
    by, of, places, faces = zip(*cells, strict=True)
    rated = Specimens(scheme, places, faces)
    points = np.full((len(names), len(shared), scheme.size, 2), np.nan)
    unchecked = np.zeros(points.shape[:2], bool)
    points[by, of], unchecked[by, of] = rated.points, rated.unchecked

    anova, remarks = _anova(rated, missing)
    remarks += on_frames
    remarks += [f"{name}. {each}" for name, own in raters.items() for each in left_out_of(own)]
    if alone := [place.title for place in every if place not in shared]:
        remarks.append(
            f"Left out, as only one rater has them: {len(alone):,} ({listed(alone, MOST_NAMED)})."
        )
    census = (
        f"{counted(len(shared), rated.noun)} by {len(names)} raters went in, {len(rated):,}"
        f" ratings; unchecked fits among them: {unchecked.sum():,}."
    )
    consensus = Specimens(
        scheme, tuple(shared), tuple(_consensus([*own.values()]) for own in shared.values())
    )
    return Agreement(names, consensus, points, unchecked, anova, (census, *remarks))
