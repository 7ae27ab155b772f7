"""Scheme files (`.toml`), and the same layout as plain data for other files to embed."""

import json
import os
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.scheme import MAX_POINTS, Scheme
from workbench.io.files import bundled_folder
from workbench.io.limits import MAX_SCHEME_BYTES
from workbench.io.measures import measures_from_dict, measures_to_dict
from workbench.io.renamed_measures import with_subjects_sides
from workbench.io.text import blamed, quoted, read_toml, write_text
from workbench.io.versions import Migrations, current_version, migrated

MIGRATIONS: Migrations[Mapping[str, Any]] = (with_subjects_sides,)
_KEYS = ("version", "name", "points", "face", "anchors", "outer", "mirror", "contours")


@cache
def bundled_schemes() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _bundled_path("").parent.glob("*.toml")))


def load_scheme(name_or_path: str | os.PathLike[str]) -> Scheme:
    """A bundled scheme by name, or a scheme file."""
    if name_or_path in bundled_schemes():
        return _load_bundled(str(name_or_path))
    path = Path(name_or_path)
    if not path.exists():
        names = ", ".join(bundled_schemes())
        raise WorkbenchError(f"{path}: is neither a file nor a bundled scheme ({names})")
    data = read_toml(path, MAX_SCHEME_BYTES)
    with blamed(path):
        return scheme_from_dict({"name": path.stem, **data})


def typical_shape(name: str) -> Floats:
    """(n, 2): where the points of a bundled scheme usually lie."""
    with (bundled_folder("resources") / "sketches.toml").open("rb") as file:
        stored = tomllib.load(file)[name]
    return np.array([stored["x"], stored["y"]], float).T


def save_scheme(scheme: Scheme, path: Path) -> None:
    write_text(path, [tomli_w.dumps(scheme_to_dict(scheme))])


def scheme_to_dict(scheme: Scheme) -> dict[str, Any]:
    numbered = scheme.names == Scheme.numbered(scheme.size)
    return {
        "version": current_version(MIGRATIONS),
        "name": scheme.name,
        "points": scheme.size if numbered else list(scheme.names),
        "face": scheme.face,
        **({"object": scheme.object} if scheme.object else {}),
        **({"plural": scheme.plural} if scheme.plural else {}),
        "anchors": [list(group) for group in scheme.anchors],
        "outer": list(scheme.outer),
        **({} if scheme.mirror is None else {"mirror": list(scheme.mirror)}),
        **({} if scheme.sliding is None else {"sliding": list(scheme.sliding)}),
        **({} if scheme.head is None else {"head": list(map(list, scheme.head))}),
        "contours": {name: list(indices) for name, indices in scheme.contours.items()},
        **({} if scheme.measures is None else {"measures": measures_to_dict(scheme.measures)}),
    }


def scheme_from_dict(data: object) -> Scheme:
    """Lists of points may give a point's number or its name."""
    if not isinstance(data, Mapping):
        raise WorkbenchError("a scheme must be a table of keys and values")
    data = migrated(data, data.get("version", 1), MIGRATIONS)
    _check_keys(data)
    names = _names(data.get("points"))
    places = {name: index for index, name in enumerate(names)}
    anchors, contours = data.get("anchors", [[], []]), data.get("contours", {})
    if not isinstance(anchors, list) or len(anchors) != 2:
        raise WorkbenchError("anchors must be two lists of points, such as [[0], [1]]")
    if not isinstance(contours, Mapping):
        raise WorkbenchError("contours must be a table of named lists of points")
    if not isinstance(data.get("name", ""), str):
        raise WorkbenchError("name must be text in quotes")
    if not isinstance(data.get("face", True), bool):
        raise WorkbenchError("face must be true or false")
    left, right = (_indices(group, "each group of anchors", places) for group in anchors)
    # With a value of another kind, these keys are an author's notes.
    noun, plural, sliding, measures = (
        value if isinstance(value := data.get(key), kind) else None
        for key, kind in (
            ("object", str),
            ("plural", str),
            ("sliding", list),
            ("measures", Mapping),
        )
    )
    return Scheme(
        name=data.get("name", "scheme"),
        names=names,
        anchors=(left, right),
        outer=_indices(data.get("outer", []), "outer", places),
        mirror=_indices(data["mirror"], "mirror", places) if "mirror" in data else None,
        contours={
            name: _indices(line, f"contour {name!r}", places) for name, line in contours.items()
        },
        face=data.get("face", True),
        object=" ".join(str(noun or "").split()),
        plural=" ".join(str(plural or "").split()),
        sliding=None if sliding is None else _indices(sliding, "sliding", places),
        measures=None if measures is None else measures_from_dict(measures, names),
        head=_head_places(data.get("head")),
    )


def _bundled_path(name: str) -> Path:
    return bundled_folder("resources") / "schemes" / f"{name}.toml"


@cache
def _load_bundled(name: str) -> Scheme:
    return load_scheme(_bundled_path(name))


def _check_keys(data: Mapping[str, object]) -> None:
    # Other keys are the author's notes, but a misspelt one would drop its setting in silence.
    for key in sorted(data.keys() - {*_KEYS, "sliding", "measures"}):
        for meant in get_close_matches(key.lower(), _keys_for(data[key]), n=1, cutoff=0.75):
            raise WorkbenchError(f"unknown key {quoted(key)}; did you mean {meant!r}?")
    contours = data.get("contours")
    for key in ("points", "anchors", "mirror"):
        if isinstance(contours, Mapping) and key in contours and key not in data:
            raise WorkbenchError(f"{key} must stand above the [contours] line")


def _keys_for(value: object) -> tuple[str, ...]:
    """Notes such as `measured = "2024"` are no misspelling."""
    if isinstance(value, list) and all(type(each) is int for each in value):
        return *_KEYS, "sliding"
    if isinstance(value, Mapping) and all(isinstance(each, Mapping) for each in value.values()):
        return *_KEYS, "measures"
    return _KEYS


def _head_places(places: object) -> tuple[tuple[float, ...], ...] | None:
    """Anything but a list of lists is an author's note."""
    if not (isinstance(places, list) and places and all(isinstance(p, list) for p in places)):
        return None
    for place in places:
        is_near = all(type(each) in (int, float) and abs(each) < 1e6 for each in place)
        if len(place) not in (0, 3) or not is_near:
            raise WorkbenchError(f"head lists {quoted(place)}; a place is [x, y, z] in cm, or []")
    return tuple(tuple(map(float, place)) for place in places)


def _names(points: object) -> tuple[str, ...]:
    if type(points) is int and points >= 0:
        if points > MAX_POINTS:
            raise WorkbenchError(f"a scheme holds at most {MAX_POINTS} points, not {points}")
        return Scheme.numbered(points)
    if isinstance(points, list) and all(isinstance(name, str) for name in points):
        return tuple(points)
    raise WorkbenchError("points must be a count or a list of names")


def _indices(points: object, where: str, places: Mapping[str, int]) -> tuple[int, ...]:
    if not isinstance(points, list):
        raise WorkbenchError(f"{where} must be a list of points in brackets")
    for point in points:
        if type(point) is not int and not (isinstance(point, str) and point in places):
            raise WorkbenchError(f"{where} lists {quoted(point)}, which is no point")
    return tuple(places.get(point, point) for point in points)


def scheme_to_text(scheme: Scheme) -> str:
    """A bundled scheme's name, or JSON."""
    if is_bundled(scheme):
        return scheme.name
    return json.dumps(scheme_to_dict(scheme), separators=(",", ":"))


def scheme_from_text(text: str) -> Scheme | None:
    """None for text that we did not write."""
    if text in bundled_schemes():
        return load_scheme(text)
    if not text.startswith('{"version"'):
        return None
    try:
        return scheme_from_dict(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the scheme in the file is damaged: {error}") from error


def is_bundled(scheme: Scheme) -> bool:
    return scheme.name in bundled_schemes() and scheme == load_scheme(scheme.name)
