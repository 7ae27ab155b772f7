"""Measures as the `[measures]` table of a scheme, or of a file of their own."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.measure import PLACES, RATIO, Measure, check_ratios
from workbench.io.limits import MAX_SCHEME_BYTES
from workbench.io.text import blamed, quoted, read_toml

KINDS = (*PLACES, RATIO)


def load_measures(path: Path, names: Sequence[str]) -> dict[str, Measure]:
    """`names` are those of the points."""
    data = read_toml(path, MAX_SCHEME_BYTES)
    with blamed(path):
        table = next((data[key] for key in data if key.lower() == "measures"), None)
        if not table:
            raise ValueError("has no [measures] table with a measure in it")
        return measures_from_dict(table, names)


def measures_to_dict(measures: Mapping[str, Measure]) -> dict[str, Any]:
    def entry(measure: Measure) -> dict[str, Any]:
        places = [place[0] if len(place) == 1 else list(place) for place in measure.places]
        note = {"note": measure.note} if measure.note else {}
        return {measure.kind: places or list(measure.terms), **note}

    return {name: entry(measure) for name, measure in measures.items()}


def measures_from_dict(table: object, names: Sequence[str]) -> dict[str, Measure]:
    if not isinstance(table, Mapping):
        raise WorkbenchError("measures must be a table of named measures")
    measures = {}
    for name, entry in table.items():
        try:
            measures[name] = _measure(entry, names)
        except WorkbenchError as error:
            raise WorkbenchError(f"the measure {quoted(name)}: {error}") from error
    check_ratios(measures)
    return measures


def _measure(entry: object, names: Sequence[str]) -> Measure:
    fields = {key.lower(): v for key, v in entry.items()} if isinstance(entry, Mapping) else {}
    note = str(fields.pop("note", ""))
    if len(fields) != 1 or (kind := next(iter(fields))) not in KINDS:
        raise WorkbenchError(f"write it as {{ distance = [0, 1] }}, with one of {', '.join(KINDS)}")
    if not isinstance(parts := fields[kind], list):
        raise WorkbenchError(f"{kind} must be a list in brackets")
    if kind == RATIO:
        return Measure(kind, terms=tuple(map(str, parts)), note=note)

    def index(point: object) -> int:
        if isinstance(point, str) and point in names:
            return names.index(point)
        if type(point) is not int or not 0 <= point < len(names):
            raise WorkbenchError(f"{quoted(point)} is no point; they are 0 to {len(names) - 1}")
        return point

    places = (tuple(map(index, each if isinstance(each, list) else [each])) for each in parts)
    return Measure(kind, tuple(places), note=note)
