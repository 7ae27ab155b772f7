"""Small pieces that readers and writers share. Parsers raise ValueError; callers add the line."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scale import UNSTATED, Scale
from workbench.core.scheme import MAX_POINTS, Scheme
from workbench.io.images import image_size
from workbench.io.limits import MAX_COORDINATE
from workbench.io.text import quoted

DECIMALS = 6
THREE_DIMENSIONS = "these are 3-D landmarks, and only 2-D ones are read"
_NO_VALUE = ("", "na", "n/a", "#n/a", "null", "none")


def number(word: str) -> float:
    """With a decimal point or comma; NaN for the usual ways to write "no value"."""
    if word.strip().lower() in _NO_VALUE:
        return math.nan
    try:
        value = float(word.replace(",", ".").replace("−", "-").replace("_", "?"))
    except ValueError:
        raise ValueError(f"{quoted(word)} is not a number") from None
    if abs(value) > MAX_COORDINATE:
        raise ValueError(f"{quoted(word)} is past the limit of {MAX_COORDINATE:,}")
    return value


def whole_number(word: str) -> int:
    value = number(word)
    if not value.is_integer() or value < 0:
        raise ValueError(f"{quoted(word)} is not a whole number")
    return int(value)


def point_count(count: int) -> int:
    if count > MAX_POINTS:
        raise ValueError(f"{count:,} points are more than the limit of {MAX_POINTS:,}")
    return count


def imported_face(points: ArrayLike, hidden: ArrayLike = False) -> Face:
    face = Face.of(points, Source.IMPORT, Status.EDITED)
    point_count(len(face.points))
    if (np.abs(face.points) > MAX_COORDINATE).any():
        raise ValueError(f"a coordinate is past the limit of {MAX_COORDINATE:,}")
    absent = np.isnan(face.points)
    for index in np.flatnonzero(absent[:, 0] != absent[:, 1]):
        raise ValueError(f"point {index} has only one of x and y")
    return replace(face, hidden=np.asarray(hidden, bool) & ~absent[:, 0])


def predicted(face: Face, score: float | None = None) -> Face:
    """Another program's model placed the points, and nobody has checked them."""
    return replace(
        face,
        sources=np.full_like(face.sources, Source.MODEL),
        status=Status.FITTED,
        confidence=None if score is None or math.isnan(score) else min(max(score, 0.0), 1.0),
    )


def scale_extras(text: str, unit: str = "") -> dict[str, str]:
    """A face's extras for a scale as it was typed. By 0 some programs say that there is none."""
    plain = text.strip().replace(",", ".")
    if plain.lower() in (*_NO_VALUE, "nan") or re.fullmatch(r"[0.]+([eE][-+]?\d+)?", plain):
        return {}
    if (scale := Scale.read(text, unit)) is None:
        raise ValueError(f"{quoted(text)} is not a scale, such as 0.125 or 0.125 mm")
    extras = {"scale": plain if plain.replace(".", "").isdecimal() else f"{scale.per_pixel:.15g}"}
    return extras | ({} if scale.unit == UNSTATED else {"unit": scale.unit})


def unnamed_scheme(
    names: int | Sequence[str], contours: Mapping[str, tuple[int, ...]] | None = None
) -> Scheme:
    names = Scheme.numbered(point_count(names)) if isinstance(names, int) else names
    return Scheme("", tuple(names), contours=contours or {})


def label_set(scheme: Scheme, faces: Mapping[Path, Iterable[Face]]) -> LabelSet:
    return LabelSet(scheme, tuple(LabelledImage(path, tuple(own)) for path, own in faces.items()))


def rounded(values: Floats) -> Floats:
    return np.round(values.astype(np.float64), DECIMALS) + 0.0  # adding 0 turns -0.0 into 0.0


def number_cells(numbers: Floats) -> list[str]:
    """Empty for NaN. 14 digits hold every rounded coordinate, and are quicker than `repr`."""
    flat = rounded(numbers).ravel().tolist()
    return ("%.14g," * len(flat) % tuple(flat)).replace("nan", "").split(",")[:-1]


def box_of(face: Face) -> Floats:
    """Left, top, width and height of the placed points."""
    low, high = np.nanmin(face.points, axis=0), np.nanmax(face.points, axis=0)
    return np.concatenate([low, high - low])


def known_size(photo: Path, *, at_a_glance: bool = False) -> tuple[int, int] | None:
    """For formats that state a photo's size, but do not depend on it."""
    try:
        return image_size(photo, at_a_glance=at_a_glance)
    except WorkbenchError:
        return None


def size_fields(photo: Path) -> dict[str, int]:
    size = known_size(photo)
    return {"width": size[0], "height": size[1]} if size else {}


def edges_of(scheme: Scheme) -> list[tuple[int, int]]:
    return [edge for line in scheme.contours.values() for edge in pairwise(line)]


def contours_of(edges: Iterable[Sequence[int]]) -> dict[str, tuple[int, ...]]:
    """Chain each edge to the one before it, where they meet."""
    lines: list[list[int]] = []
    for start, end in edges:
        if start == end:
            continue
        if lines and lines[-1][-1] == start and lines[-1][0] != start:
            lines[-1].append(end)
        else:
            lines.append([start, end])
    return numbered_contours(lines)


def numbered_contours(lines: Iterable[Sequence[int]]) -> dict[str, tuple[int, ...]]:
    return {f"line_{place}": tuple(line) for place, line in enumerate(lines, 1)}
