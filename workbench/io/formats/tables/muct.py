"""MUCT's table, read only."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.core.labels import Face, LabelSet
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.tables.columns import point_columns
from workbench.io.formats.tables.spreadsheet import open_sheet

_PHOTO_SIZE = (480, 640)
# i, then r for a mirror image, then the subject's number
_NAME = re.compile(r"i(?P<mirror>r?)(?P<subject>\d{3})")


def is_header(titles: list[str]) -> bool:
    return {"name", "tag", "x00"} <= {title.strip().lower() for title in titles}


def read(path: Path, job: Import) -> LabelSet:
    faces: dict[Path, list[Face]] = {}
    folders = (path.parent / "jpg", path.parent.parent / "jpg", path.parent.parent)
    with open_sheet(path, is_header) as sheet:
        columns = point_columns(sheet.titles)
        for row in sheet:
            if row.is_aside(row["name"]):
                continue
            if not row["name"]:
                raise ValueError("the name cell is empty")
            name = _NAME.match(row["name"])
            photo = job.photos.called(row["name"], path, folders)
            points = row.points(columns.places)
            points[(points == 0).all(axis=1)] = np.nan
            if not (name and name["mirror"]) or photo.is_file():
                subject = name["subject"] if name else ""
                face = replace(values.imported_face(points), subject=subject)
                faces.setdefault(photo, []).append(face)
    if _is_centred(path, faces):
        faces = {photo: [_from_centre(f, photo) for f in own] for photo, own in faces.items()}
    return values.label_set(values.unnamed_scheme(columns.names), faces)


def _is_centred(path: Path, faces: dict[Path, list[Face]]) -> bool:
    """Counted from the centre, about half the coordinates are negative."""
    shares = [
        (face.points < 0).mean() for own in faces.values() for face in own if face.points.size
    ]
    return "opencv" not in path.name.lower() and sum(shares) > 0.1 * len(shares)


def _from_centre(face: Face, photo: Path) -> Face:
    size = values.known_size(photo) or _PHOTO_SIZE
    return replace(face, points=face.points * [1, -1] + np.divide(size, 2))
