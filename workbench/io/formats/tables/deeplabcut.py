"""DeepLabCut's table: a row a photo, under three header rows, or four for several animals."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from workbench.core.labels import Face, LabelSet
from workbench.io.formats import values
from workbench.io.formats.base import Export, Import, Plan
from workbench.io.formats.layouts import photo_copies, unique_places
from workbench.io.formats.matching import united
from workbench.io.formats.photos import relative_name
from workbench.io.formats.tables.spreadsheet import Row, Sheet, open_sheet
from workbench.io.text import csv_lines, guarded, guarded_path, unguarded, write_text

_FOLDER, _PREFIX = "labeled-data", "CollectedData_"
# The individual that stands for the points of no animal.
_NO_ANIMAL = "single"


def is_header(cells: list[str]) -> bool:
    return cells[0].strip().lower() == "scorer"


def read(path: Path, job: Import) -> LabelSet:
    with open_sheet(path, is_header) as sheet:
        rows, animals = iter(sheet), defaultdict[str, dict[Path, list[Face]]](dict)
        columns = _columns(sheet, rows)
        first = min(min(pair) for parts in columns.values() for pair in parts.values())
        if len(columns) > 1 and _NO_ANIMAL in columns:
            del columns[_NO_ANIMAL]
            job.on_note(f"{path}: the body parts that belong to no animal are passed over.")
        for row in rows:
            name = "/".join(filter(None, map(row.__getitem__, range(first))))
            if row.is_aside(name):
                continue
            if not name or name.isdecimal():
                raise ValueError("the row names no photo; frames of a video are not read")
            photo = _photo(name, path, job)
            for animal, parts in columns.items():
                face = values.imported_face(row.points([at for xy in parts.values() for at in xy]))
                animals[animal].setdefault(photo, []).extend([] if face.missing.all() else [face])
        schemes = {animal: values.unnamed_scheme(list(parts)) for animal, parts in columns.items()}
        return united([values.label_set(schemes[animal], animals[animal]) for animal in columns])


def is_in_project(table: Path) -> bool:
    return table.parent.parent.name == _FOLDER


def plan(labels: LabelSet, export: Export) -> Plan:
    """In a project's `labeled-data/NAME/`, the table gets copies of the photos beside it."""
    folder, result = export.path.parent, Plan()
    places = {image.path: image.path for image in labels.images}
    if not is_in_project(export.path):
        result.notes.append(
            f"DeepLabCut looks for the table in a project, as {_FOLDER}/NAME/{_PREFIX}SCORER.csv."
        )
    elif export.copy_photos:
        foreign = [photo for photo in places if photo.parent.parent != folder.parent]
        places |= unique_places({photo: folder / photo.name for photo in foreign})
        result.copies = photo_copies(places, export)
    result.files[export.path] = partial(_write, labels, places)
    return result


def _columns(sheet: Sheet, rows: Iterator[Row]) -> dict[str, dict[str, tuple[int, int]]]:
    """By animal and body part, the places of x and y."""
    heads: dict[str, Row] = {}
    for row in islice(rows, 3):
        heads[row[0].lower()] = row
        if "coords" in heads:
            break
    if not {"bodyparts", "coords"} <= heads.keys():
        raise ValueError("the rows bodyparts and coords must follow the row scorer")
    places: dict[tuple[str, str, str], int] = {}
    for place in range(1, len(sheet.titles)):
        animal = heads["individuals"][place] if "individuals" in heads else ""
        key = (animal, unguarded(heads["bodyparts"][place]), heads["coords"][place].lower())
        if key[2] in ("x", "y") and places.setdefault(key, place) != place:
            raise ValueError(f"two columns hold the {key[2]} of {key[1]}")
    columns: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
    for animal, part, _ in places:
        if not {(animal, part, "x"), (animal, part, "y")} <= places.keys():
            raise ValueError(f"{part} has only one of x and y")
        columns[animal][part] = places[animal, part, "x"], places[animal, part, "y"]
    if not columns:
        raise ValueError("the row coords names no x and y")
    return columns


def _photo(name: str, path: Path, job: Import) -> Path:
    """Paths start at the project's folder. Outside a project, the photos may lie beside."""
    route = name.replace("\\", "/").split("/")
    if route[0] != _FOLDER:
        return job.photos.named(name, path)
    stated = f"../../{name}" if is_in_project(path) else name
    photos = [job.photos.named(each, path) for each in (stated, route[-1])]
    return next(filter(job.photos.exists, photos), photos[0])


def _write(labels: LabelSet, places: Mapping[Path, Path], path: Path) -> None:
    project = path.parent.parent
    homes = {place.parent.parent for place in places.values()}
    in_project = project.name == _FOLDER and homes <= {project}
    count, names = max(len(image.faces) for image in labels.images) or 1, labels.scheme.names
    scorer = path.stem.removeprefix(_PREFIX) if path.stem.startswith(_PREFIX) else "workbench"
    columns = [
        (guarded(scorer), f"individual{animal + 1}", guarded(name), axis)
        for animal in range(count)
        for name in names
        for axis in "xy"
    ]

    def rows() -> Iterator[list[str]]:
        for level, title in enumerate(("scorer", "individuals", "bodyparts", "coords")):
            if title != "individuals" or count > 1:
                yield [title, *["", ""] * in_project, *(column[level] for column in columns)]
        for image in labels.images:
            place, points = places[image.path], np.full((count, len(names), 2), np.nan)
            for animal, face in enumerate(image.faces):
                points[animal] = face.points
            route = place.parts[-3:] if in_project else [relative_name(place, path)]
            yield [*map(guarded_path, route), *values.number_cells(points)]

    write_text(path, csv_lines(rows()))
