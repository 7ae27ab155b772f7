"""DeepLabCut's table: a row a photo, under three header rows, or four for several animals."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from workbench.core.labels import Face, LabelSet, Moment
from workbench.io.formats import values
from workbench.io.formats.base import Export, Import, Plan
from workbench.io.formats.footage import ONLY_TRACK, clip_of_table, foreign_frame
from workbench.io.formats.layouts import photo_copies, unique_places
from workbench.io.formats.matching import united
from workbench.io.formats.photos import relative_name
from workbench.io.formats.tables.spreadsheet import Row, Sheet, open_sheet
from workbench.io.text import csv_lines, guarded, guarded_path, unguarded, write_text

_FOLDER, _PREFIX = "labeled-data", "CollectedData_"
# The individual that stands for the points of no animal.
_NO_ANIMAL = "single"
# Its predictions for a clip have the frame's number, from 0, in place of a photo.
_FRAME = re.compile(r"[0-9]+([.,]0+)?")


@dataclass
class _Animal:
    parts: list[str] = field(default_factory=list)
    places: list[int] = field(default_factory=list)  # of x0, y0, x1, …
    likelihoods: list[int] = field(default_factory=list)  # which only predictions have

    def face_in(self, row: Row) -> Face:
        face, scores = values.imported_face(row.points(self.places)), row.numbers(self.likelihoods)
        scores = scores[~np.isnan(scores)]
        return values.predicted(face, float(scores.mean())) if scores.size else face


def is_header(cells: list[str]) -> bool:
    return cells[0].strip().lower() == "scorer"


def read(path: Path, job: Import) -> LabelSet:
    with open_sheet(path, is_header) as sheet:
        rows, faces = iter(sheet), defaultdict[str, dict[Path, list[Face]]](dict)
        animals, clip = _animals(sheet, rows), clip_of_table(path, job)
        first = min(min(animal.places) for animal in animals.values())
        if len(animals) > 1 and _NO_ANIMAL in animals:
            del animals[_NO_ANIMAL]
            job.on_note(f"{path}: the body parts that belong to no animal are passed over.")
        for row in rows:
            name = "/".join(filter(None, map(row.__getitem__, range(first))))
            if row.is_aside(name):
                continue
            if not name:
                raise ValueError("the row names no photo")
            frame = values.whole_number(name) if _FRAME.fullmatch(name) else None
            photo = _photo(name, path, job) if frame is None else foreign_frame(clip, frame, job)
            for track, animal in animals.items():
                face = animal.face_in(row)
                if frame is not None:
                    face = replace(face, moment=Moment(frame, track=track or ONLY_TRACK))
                faces[track].setdefault(photo, []).extend([] if face.missing.all() else [face])
        schemes = {track: values.unnamed_scheme(animal.parts) for track, animal in animals.items()}
        return united([values.label_set(schemes[track], faces[track]) for track in animals])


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


def _animals(sheet: Sheet, rows: Iterator[Row]) -> dict[str, _Animal]:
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
        if key[2] == "z":
            raise ValueError(values.THREE_DIMENSIONS)
        if key[2] in ("x", "y", "likelihood") and places.setdefault(key, place) != place:
            raise ValueError(f"two columns hold the {key[2]} of {key[1]}")
    animals: dict[str, _Animal] = defaultdict(_Animal)
    for name, part in dict.fromkeys(key[:2] for key in places):
        if not {(name, part, "x"), (name, part, "y")} <= places.keys():
            raise ValueError(f"{part} has only one of x and y")
        animals[name].parts.append(part)
        animals[name].places += [places[name, part, axis] for axis in "xy"]
        if (name, part, "likelihood") in places:
            animals[name].likelihoods.append(places[name, part, "likelihood"])
    if not animals:
        raise ValueError("the row coords names no x and y")
    return animals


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
