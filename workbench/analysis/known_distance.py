"""A face's scale from a distance on it whose true length is known."""

import math
from contextlib import suppress
from dataclasses import replace

from workbench.analysis.measures import measures_of, take
from workbench.core.labels import Face
from workbench.core.measure import Measure
from workbench.core.scale import KNOWN_DISTANCE, Scale, with_scale
from workbench.core.scheme import Scheme
from workbench.io.renamed_measures import NEW_NAMES

ANCHORS, BETWEEN = "anchors", " to "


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


def scaled_by(face: Face, scheme: Scheme, span: str, length: Scale) -> Face:
    """`length` is the span's, as the scale of one pixel. Unchanged if the face lacks the span."""
    measure = span_named(scheme, span)
    if measure is None or not (pixels := float(take({"": measure}, "", face.points))) > 0:
        return face
    face = with_scale(face, length.enlarged(pixels))
    return replace(face, extras={**face.extras, KNOWN_DISTANCE: f"{span} = {length.per_pixel:.9g}"})


def rescaled(face: Face, scheme: Scheme) -> Face:
    """So that its known distance keeps its length, wherever the points now lie."""
    span, _, length = face.extras.get(KNOWN_DISTANCE, "").rpartition(" = ")
    with suppress(ValueError):
        if (scale := Scale.of(face)) and 0 < float(length) < math.inf:
            return scaled_by(face, scheme, span, Scale(float(length), scale.unit))
    return face
