"""A face's scale from a distance on it whose true length is known."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from workbench.analysis.measures import measures_of, take
from workbench.core.arrays import Floats
from workbench.core.head.pose import Poses
from workbench.core.labels import Face
from workbench.core.measure import Measure
from workbench.core.scale import KNOWN_DISTANCE, PIXELS, Scale, usual_unit, with_scale
from workbench.core.scheme import Scheme
from workbench.io.heads import poses_of
from workbench.io.renamed_measures import NEW_NAMES

ANCHORS, BETWEEN = "anchors", " to "
_NO_TURN = 1e-3  # so that a frontal face's distance reads exactly as it was typed


def span_named(scheme: Scheme, name: str) -> Measure | None:
    """One of the scheme's distances, its `ANCHORS`, or two points' names with `BETWEEN`.

    Stored faces may name a distance as it was called before it was renamed.
    """
    measures = measures_of(scheme)
    measure = measures.get(name) or measures.get(NEW_NAMES.get(name, name))
    if measure and measure.kind == "distance":
        return measure
    if name == ANCHORS and scheme.has_anchors:
        return Measure("distance", scheme.anchors)
    for first, start in enumerate(scheme.names):
        if name.startswith(start) and (end := name.removeprefix(start + BETWEEN)) in scheme.names:
            return Measure("distance", ((first,), (scheme.names.index(end),)))
    return None


def scaled_by(faces: Sequence[Face], scheme: Scheme, span: str, length: Scale) -> list[Face]:
    """`length` is the span's, as the scale of one pixel. A face that lacks the span stays."""
    source = {KNOWN_DISTANCE: f"{span} = {length.per_pixel:.9g}"}
    pixels = _pixels(scheme, span, *_posed(faces, scheme)).tolist()
    return [
        _with(face, length.enlarged(each), source) if each > 0 else face
        for face, each in zip(faces, pixels, strict=True)
    ]


def rescaled(faces: Sequence[Face], scheme: Scheme) -> list[Face]:
    """So that each known distance keeps its length, wherever the points now lie."""
    rows = [row for row, face in enumerate(faces) if KNOWN_DISTANCE in face.extras]
    known, result = [faces[row] for row in rows], list(faces)
    extras = [face.extras for face in known]
    for at, scale in known_scales(extras, scheme, *_posed(known, scheme)).items():
        source = {KNOWN_DISTANCE: known[at].extras[KNOWN_DISTANCE]}
        result[rows[at]] = _with(known[at], scale, source)
    return result


def scales_of(
    extras: Sequence[Mapping[str, str]], scheme: Scheme, points: Floats, poses: Poses | None
) -> list[Scale]:
    """Of faces with these extras, in one unit as far as they convert; else a pixel."""
    known, read = known_scales(extras, scheme, points, poses), cache(Scale.read)
    stated = [
        known.get(row) or read(each.get("scale", ""), each.get("unit", ""))
        for row, each in enumerate(extras)
    ]
    unit, pixel = usual_unit(stated), Scale(1.0, PIXELS)
    return [scale.into(unit) if scale else pixel for scale in stated]


def known_scales(
    extras: Sequence[Mapping[str, str]], scheme: Scheme, points: Floats, poses: Poses | None
) -> dict[int, Scale]:
    """By row, the scale of each face that has a known distance. `points` and `poses` are theirs."""
    pixels = cache(lambda span: _pixels(scheme, span, points, poses).tolist())
    scales = {}
    for row, own in enumerate(extras):
        if KNOWN_DISTANCE not in own:
            continue
        span, _, length = own[KNOWN_DISTANCE].rpartition(" = ")
        stated = Scale.read(own.get("scale", ""), own.get("unit", ""))
        with suppress(ValueError):
            if stated and 0 < float(length) < math.inf and pixels(span)[row] > 0:
                scales[row] = Scale(float(length), stated.unit).enlarged(pixels(span)[row])
    return scales


def _with(face: Face, scale: Scale, source: Mapping[str, str]) -> Face:
    face = with_scale(face, scale)
    return replace(face, extras={**face.extras, **source})


def _posed(faces: Sequence[Face], scheme: Scheme) -> tuple[Floats, Poses | None]:
    points = np.array([face.points for face in faces]).reshape(len(faces), scheme.size, 2)
    return points, poses_of(scheme, points) if faces else None


def _pixels(scheme: Scheme, span: str, points: Floats, poses: Poses | None) -> Floats:
    """(k,) the span's lengths, as seen from the front where the pose tells."""
    if (measure := span_named(scheme, span)) is None:
        return np.full(len(points), np.nan)
    seen = take({span: measure}, span, points)
    frontal = take({span: measure}, span, poses.frontal) if poses else seen
    return np.where(np.isnan(frontal) | np.isclose(frontal, seen, _NO_TURN), seen, frontal)
