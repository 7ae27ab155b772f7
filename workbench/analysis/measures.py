"""Takes measures of shapes. One that touches a missing or a hidden point is NaN."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.head.pose import ANGLES, Poses
from workbench.core.measure import RATIO, Measure
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import lengths, to_complex
from workbench.io.files import bundled_folder
from workbench.io.heads import head_of, poses_of
from workbench.io.measures import load_measures
from workbench.io.schemes import load_scheme

if TYPE_CHECKING:
    from workbench.analysis.specimens import Specimens

SIZE, ASYMMETRY = "centroid_size", "asymmetry"
FRONTAL = "frontal_"  # before a measure's name: as seen from the front
MOST_TURN_UNDONE = 60  # degrees; beyond that a frontal view is the standard head's, not the face's
NOTES = {
    SIZE: "The root of the summed squared distances of the points from their centre.",
    ASYMMETRY: "The Procrustes distance to the mirror image, with twins exchanged.",
    "yaw": "The head's turn to the side; positive when the nose points to the image's right.",
    "pitch": "The head's nod; positive when the nose points up.",
    "roll": "The head's lean; positive when it is clockwise in the image.",
}
RESERVED = ("image", "face", "unit", "frame", "time", "track", "status", "subject", SIZE, ASYMMETRY)


@cache
def _bundled() -> list[tuple[Scheme, dict[str, Measure]]]:
    paths = sorted((bundled_folder("resources") / "measures").glob("*.toml"))
    schemes = {path: load_scheme(path.stem) for path in paths}
    return [(scheme, load_measures(path, scheme.names)) for path, scheme in schemes.items()]


def measures_of(scheme: Scheme) -> Mapping[str, Measure]:
    """Its own, or else the usual ones of a bundled scheme with these points."""
    if scheme.measures is not None:
        return scheme.measures
    is_face = scheme.face and scheme.has_anchors
    return next((own for known, own in _bundled() if is_face and scheme.has_points_of(known)), {})


def check_name(name: str) -> None:
    if not name.strip() or name.strip().lower() in RESERVED:
        raise WorkbenchError(f"a measure cannot be named {name!r}: the table has such a column")


def places_of(places: Sequence[tuple[int, ...]], points: Floats) -> Floats:
    """(..., n, 2) points to a measure's (..., m, 2) places."""
    return np.stack([points[..., list(place), :].mean(axis=-2) for place in places], -2)


def centroid_sizes(points: Floats) -> Floats:
    """The root of the summed squared distances of (..., n, 2) points from their centre."""
    return _norms(_centred(points))


def _centred(points: Floats) -> np.ndarray:
    """As complex numbers, which NumPy sums several times faster than pairs."""
    shapes = to_complex(points)
    return np.asarray(shapes - shapes.mean(axis=-1, keepdims=True))


def _norms(shapes: np.ndarray) -> Floats:
    return np.asarray(np.sqrt(np.vecdot(shapes, shapes).real))


def asymmetries(points: Floats, twins: tuple[int, ...]) -> Floats:
    """The Procrustes distance from each shape to its relabelled mirror image, both of size 1."""
    shapes = _centred(points)
    mirrored = shapes.take(twins, axis=-1).conj()
    turn = np.exp(1j * np.angle(np.vecdot(mirrored, shapes)))
    return _divided(_norms(mirrored * turn[..., None] - shapes), _norms(shapes))


def _divided(above: Floats, below: Floats) -> Floats:
    return np.asarray(above / np.where(below == 0, np.nan, below))


def take(measures: Mapping[str, Measure], name: str, points: Floats) -> Floats:
    """Of (..., n, 2) points, in their unit; an angle in degrees, from 0 to 180."""
    measure = measures[name]
    if measure.kind == RATIO:
        return _divided(*(take(measures, term, points) for term in measure.terms))
    places = places_of(measure.places, points)
    corners = to_complex(places - places[..., 1:2, :])
    if measure.kind == "angle":
        turn = corners[..., 0] * corners[..., 2].conj()
        return np.where(turn == 0, np.nan, np.abs(np.angle(turn, deg=True)))
    if measure.kind == "area":
        return np.asarray(np.abs(np.vecdot(corners, np.roll(corners, 1, axis=-1)).imag) / 2)
    return np.asarray(lengths(np.diff(places, axis=-2)).sum(axis=-1))


def columns_of(scheme: Scheme, measures: Mapping[str, Measure]) -> dict[str, str]:
    """The names of a measure table's values, in their order, each with its definition.

    A user's measure keeps its name, even that of an angle of the pose.
    """
    notes = {SIZE: NOTES[SIZE]} | {name: each.note for name, each in measures.items()}
    notes |= {ASYMMETRY: NOTES[ASYMMETRY]} if scheme.mirror else {}
    if head := head_of(scheme):
        posed = {name: NOTES[name] for name in ANGLES}
        for name in measures:
            if head.on_face[_points_of(measures, name)].all():
                posed[FRONTAL + name] = f"As seen from the front. {notes[name]}".strip()
        if len(_paired(scheme, head.on_face)[0]) > 2:
            posed[FRONTAL + ASYMMETRY] = (
                f"As seen from the front, and without the outline. {NOTES[ASYMMETRY]}"
            )
        notes |= {name: note for name, note in posed.items() if name not in notes}
    return notes


def take_all(
    scheme: Scheme,
    measures: Mapping[str, Measure],
    points: Floats,
    hidden: Mask | None = None,
    *,
    names: Collection[str] | None = None,
    poses: Poses | None = None,
) -> dict[str, Floats]:
    """The `columns_of` (..., n, 2) points with y down, or only those among `names`.

    `hidden` are the (..., n) points that the labels mark so. Those that the head's turn hides are
    added. `poses` spares the fit, where it has been made of these points.
    """
    each_face, points = points.shape[:-2], points.reshape(-1, *points.shape[-2:])
    poses = poses or poses_of(scheme, points)
    unseen = np.zeros(points.shape[:2], bool) if hidden is None else hidden.reshape(-1, scheme.size)
    unseen = unseen | poses.hidden if poses else unseen

    def of_view(name: str, view: Floats, usable: Mask) -> Floats:
        if name == ASYMMETRY:
            used, twins = _paired(scheme, usable)
            values = asymmetries(view.take(used, axis=1), twins)
        else:
            used, values = _points_of(measures, name), take(measures, name, view)
        return np.where(unseen[:, used].any(axis=1), np.nan, values)

    def column(name: str) -> Floats:
        if name == SIZE:
            return centroid_sizes(points)
        if name in measures or name == ASYMMETRY:
            return of_view(name, points, np.ones(scheme.size, bool))
        assert poses
        if name in ANGLES:
            return poses.angles[:, ANGLES.index(name)]
        values = of_view(name.removeprefix(FRONTAL), poses.frontal, poses.head.on_face)
        return np.where(poses.turns <= MOST_TURN_UNDONE, values, np.nan)

    wanted = (name for name in columns_of(scheme, measures) if names is None or name in names)
    return {name: column(name).reshape(each_face) for name in wanted}


def _points_of(measures: Mapping[str, Measure], name: str) -> list[int]:
    return [index for term in measures[name].terms or (name,) for index in measures[term].points]


def _paired(scheme: Scheme, usable: Mask) -> tuple[list[int], tuple[int, ...]]:
    """The points that are usable on both sides, and their twins as numbered among them."""
    mirror = scheme.mirror or ()
    kept = [index for index, twin in enumerate(mirror) if usable[index] and usable[twin]]
    numbers = {index: number for number, index in enumerate(kept)}
    return kept, tuple(numbers[mirror[index]] for index in kept)


def measure_table(
    specimens: "Specimens", measures: Mapping[str, Measure] | None = None
) -> dict[str, Floats]:
    """By name, a value for each specimen, in the unit of its entry in `specimens.scales`."""
    measures = measures_of(specimens.scheme) if measures is None else measures
    for name in measures:
        check_name(name)
    poses = specimens.poses and specimens.poses.scaled(specimens.per_pixel)
    points = poses.points if poses else specimens.scaled_points
    return take_all(specimens.scheme, measures, points, specimens.hidden, poses=poses)


def measure_remarks(specimens: "Specimens") -> list[str]:
    hidden = specimens.hidden | specimens.poses.hidden if specimens.poses else specimens.hidden
    remarks = specimens.scale_remarks()
    if hidden.any():
        remarks.append(
            "Measures are empty where a point is hidden, by the labels or by the head's turn, in: "
            f"{specimens.named(np.asarray(hidden.any(axis=1)))}."
        )
    return remarks


def unit_of(measures: Mapping[str, Measure], name: str, unit: str) -> str:
    name = name if name in measures else name.removeprefix(FRONTAL)
    kinds = {ASYMMETRY: RATIO, **dict.fromkeys(ANGLES, "angle")}
    kind = measures[name].kind if name in measures else kinds.get(name, "distance")
    return {"angle": "°", "area": f"{unit}²", RATIO: ""}.get(kind, unit)
