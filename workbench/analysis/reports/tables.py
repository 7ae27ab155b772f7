"""Tidy tables with one row a specimen."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from workbench.analysis.specimens import Specimens
from workbench.core.arrays import Array
from workbench.io.clips.names import file_of
from workbench.io.files import make_folder
from workbench.io.formats.conventions import is_without_photo
from workbench.io.formats.photos import relative_name
from workbench.io.formats.tables.table import MOMENT, moment_cells
from workbench.io.text import csv_lines, guarded, guarded_path, write_text

Columns = Mapping[str, Sequence[Any] | Array]
# Only such cells go through the CSV writer, which is slow for millions of plain numbers.
_SPECIAL = re.compile(r'[",\r\n]')


def _cells(column: Sequence[Any] | Array) -> Iterable[str]:
    if isinstance(column, np.ndarray) and column.dtype.kind == "f":
        return ("%.10g," * len(column) % tuple(column.tolist())).replace("nan", "").split(",")[:-1]
    texts = [guarded(cell) if isinstance(cell, str) else str(cell) for cell in column]
    quoted = {text: next(csv_lines([[text]]))[:-1] for text in set(texts) if _SPECIAL.search(text)}
    return map(quoted.get, texts, texts)


def write_table(path: Path, columns: Columns) -> None:
    make_folder(path.parent)
    rows = zip(*map(_cells, columns.values()), strict=True)
    write_text(path, [*csv_lines([map(guarded, columns)]), *(",".join(row) + "\n" for row in rows)])


def image_cell(image: Path, table: Path) -> str:
    """A photo, or a frame's clip, as seen from the table."""
    return _file_cell(file_of(image), table)


@lru_cache(maxsize=1)  # for the frames of a clip
def _file_cell(file: Path, table: Path) -> str:
    return guarded_path(relative_name(file, table))


def write_specimen_table(path: Path, specimens: Specimens, first: Columns, last: Columns) -> None:
    write_table(path, _specimen_columns(path, specimens, first, last))


def _specimen_columns(path: Path, specimens: Specimens, first: Columns, last: Columns) -> Columns:
    """Which specimen it is, then `first`; what else is known of it follows `last`."""
    pairs, table = zip(specimens.places, specimens.faces, strict=True), path.absolute()
    columns: dict[str, Any] = {
        "image": [
            face.extras.get("id", place.path.name)
            if is_without_photo(face)
            else image_cell(place.path, table)
            for place, face in pairs
        ],
    }
    if any(face.moment for face in specimens.faces):
        cells = zip(*(moment_cells(face.moment) for face in specimens.faces), strict=True)
        columns |= dict(zip(MOMENT, cells, strict=True))
        columns["track"] = [face.track for face in specimens.faces]  # `_cells` guards it
    columns |= first
    known: dict[str, Any] = {"face": [place.number for place in specimens.places], **last}
    known["checked"] = ["no" if each else "yes" for each in specimens.unchecked]
    extras = {key for face in specimens.faces for key in face.extras}
    for name in specimens.column_names:
        is_wanted = name in extras or name not in ("folder", *columns)
        if is_wanted and any(values := specimens.column(name)):
            is_taken = name in extras and (name in known or name in columns)
            known.setdefault(f"extra:{name}" if is_taken else name, values)
    return columns | {name: known[name] for name in known if name not in columns}


def write_measures(path: Path, specimens: Specimens, values: Columns) -> None:
    write_table(path, measure_columns(path, specimens, values))


def measure_columns(path: Path, specimens: Specimens, values: Columns) -> Columns:
    faces, units = [place.number for place in specimens.places], [s.unit for s in specimens.scales]
    return _specimen_columns(path, specimens, {"face": faces, "unit": units, **values}, {})
