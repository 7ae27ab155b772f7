"""Takes measures of shapes. One that touches a missing point is NaN."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from workbench.analysis.specimens import Specimens
from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.measure import RATIO, Measure
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import lengths, to_complex
from workbench.io.files import bundled_folder
from workbench.io.measures import load_measures
from workbench.io.schemes import load_scheme

SIZE, ASYMMETRY = "centroid_size", "asymmetry"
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
    centred = points - points.mean(axis=-2, keepdims=True)
    return np.asarray(np.sqrt((centred**2).sum(axis=(-2, -1))))


def asymmetries(points: Floats, twins: tuple[int, ...]) -> Floats:
    """The Procrustes distance from each shape to its relabelled mirror image, both of size 1."""
    shapes = to_complex(points - points.mean(axis=-2, keepdims=True))
    shapes = shapes * _divided(np.ones(()), centroid_sizes(points))[..., None]
    mirrored = shapes[..., list(twins)].conj()
    turn = np.exp(1j * np.angle(np.vecdot(mirrored, shapes)))
    return np.asarray(np.linalg.norm(mirrored * turn[..., None] - shapes, axis=-1))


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


def take_all(scheme: Scheme, measures: Mapping[str, Measure], points: Floats) -> dict[str, Floats]:
    values = {SIZE: centroid_sizes(points)}
    values |= {name: take(measures, name, points) for name in measures}
    return values | ({ASYMMETRY: asymmetries(points, scheme.mirror)} if scheme.mirror else {})


def measure_table(
    specimens: Specimens, measures: Mapping[str, Measure] | None = None
) -> dict[str, Floats]:
    """By name, a value for each specimen, in the unit of its entry in `specimens.scales`."""
    measures = measures_of(specimens.scheme) if measures is None else measures
    for name in measures:
        check_name(name)
    return take_all(specimens.scheme, measures, specimens.scaled_points)


def unit_of(measures: Mapping[str, Measure], name: str, unit: str) -> str:
    kind = measures[name].kind if name in measures else RATIO if name == ASYMMETRY else "distance"
    return {"angle": "°", "area": f"{unit}²", RATIO: ""}.get(kind, unit)
