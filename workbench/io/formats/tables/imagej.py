"""A table with a row a point, as ImageJ measures a multi-point selection. Read only."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from workbench.core.labels import LabelSet
from workbench.io.clips.names import is_clip
from workbench.io.errors import FileError
from workbench.io.formats import values
from workbench.io.formats.base import Import, Points
from workbench.io.formats.matching import united
from workbench.io.formats.tables.columns import column_key, paired_names
from workbench.io.formats.tables.extras import extra_columns, extras_of
from workbench.io.formats.tables.naming import NamedRows
from workbench.io.formats.tables.spreadsheet import Row, Sheet, open_sheet
from workbench.io.text import counted, quoted, unguarded

_POINT_TITLES = ("point", "landmark", "lm", "keypoint", "bodypart", "node")
# ImageJ's centre of mass, bounding box and Feret diameter are no further points.
_MEASURED_PAIRS = {"m", "b", "feret"}
_MEASURED = re.compile(
    r"[xyz]m?|b[xy]|(min)?feret.*|area|%area|mean|stddev|mode|min|max|median|perim|width|height"
    r"|major|minor|angle|circ|(raw)?intden|skew|kurt|ar|round|solidity|ch|slice|frame|counter|count"
)
_PLANES = ("slice", "frame")


def is_header(titles: list[str]) -> bool:
    keys = list(map(column_key, titles))
    if not ({"x", "y"} <= set(keys) or {"xm", "ym", ""} <= set(keys)):
        return False
    names_points = len(keys) > 3 and not set(keys).isdisjoint(_POINT_TITLES)
    is_imagej = not keys[0] or "label" in keys or all(map(_MEASURED.fullmatch, filter(None, keys)))
    return (names_points or is_imagej) and paired_names(titles) <= _MEASURED_PAIRS


def read(path: Path, job: Import) -> LabelSet:
    with open_sheet(path, is_header) as sheet:
        point = next((sheet.columns[key] for key in _POINT_TITLES if key in sheet.columns), None)
        free = [
            place
            for place, key in enumerate(map(column_key, sheet.titles))
            if key and place != point and not _MEASURED.fullmatch(key)
        ]
        rows = NamedRows(sheet, free, path, job, may_be_unnamed=True)
        extras = extra_columns(sheet, (at for at in free if at != rows.column), path, job)
        readings: dict[Path, _Specimen] = {}
        for photo, row in rows:
            if is_clip(photo):
                raise ValueError(
                    "the frames of a clip are read only from a table with a row a face"
                )
            if photo not in readings:
                readings[photo] = _Specimen(sheet, row, extras_of(row, extras))
            readings[photo].add(row, point, extras_of(row, extras))
        if not readings:
            raise ValueError("there is no row of a point")
        sizes = Counter(len(each.points) for each in readings.values())
        usual, parts = max(sizes, key=sizes.__getitem__), []
        for photo, specimen in readings.items():
            if point is None and len(specimen.points) != usual:
                count = counted(len(specimen.points), "point")
                cause = f"{photo.name} has {count}, where the others have {usual}"
                job.on_error(FileError(path, cause, f"line {specimen.line}"))
            else:
                parts.append(specimen.on(photo))
        return rows.completed(united(parts, Points.BY_NAME))


class _Specimen:
    def __init__(self, sheet: Sheet, first: Row, extras: dict[str, str]) -> None:
        self.line, self.points = sheet.line, dict[str, list[float]]()
        self._first, self._extras = first, extras
        # A centre of mass is counted from the pixel's corner.
        self._origin = 0.0 if "x" in sheet.columns else 0.5
        self._places = [sheet.columns[axis + "m" * bool(self._origin)] for axis in "xy"]

    def add(self, row: Row, point: int | None, extras: dict[str, str]) -> None:
        if abs(values.number(row["z"])) > 0:
            raise ValueError(values.THREE_DIMENSIONS)
        if any(row[plane] != self._first[plane] for plane in _PLANES):
            raise ValueError("the points lie on several slices or frames; save each as a photo")
        name = str(len(self.points)) if point is None else unguarded(row[point])
        if not name or name in self.points:
            raise ValueError(f"each point of a photo needs a name of its own, not {quoted(name)}")
        self.points[name] = (row.points(self._places)[0] - self._origin).tolist()
        # What differs between its points says nothing of the specimen.
        self._extras = dict(item for item in self._extras.items() if item in extras.items())

    def on(self, photo: Path) -> LabelSet:
        face = values.imported_face(list(self.points.values()))
        face = replace(face, extras=self._extras, line=self.line)
        scheme = values.unnamed_scheme(list(self.points))
        return values.label_set(scheme, {photo: [] if face.missing.all() else [face]})
