"""The tables of a project file, and values to rows and back. docs/projects.md describes them."""

import json
import math
import os
import sqlite3
import zlib
from collections.abc import Sequence
from dataclasses import astuple
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.face_arrays import FaceArrays
from workbench.core.labels import Face, Moment, Source, Status
from workbench.core.scale import Scale
from workbench.core.scheme import Scheme
from workbench.core.settings import FitSettings
from workbench.io.folders import route_to
from workbench.io.project.records import FRAME_BITS, ImageFile, ImageLabels, Setup
from workbench.io.schemes import scheme_to_dict
from workbench.io.versions import Migrations


class RelativePaths:
    """Runs for each of 100,000 images, so it works on text and remembers each folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._relative_folder = cache(self._make_relative)
        self._absolute_folder = cache(self._make_absolute)

    def relative(self, location: str) -> str:
        folder, name = os.path.split(location)
        return self._relative_folder(folder) + name

    def absolute(self, text: str) -> str:
        """Spelt as `io.folders.absolute` spells it."""
        folder, slash, name = text.rpartition("/")
        return self._absolute_folder(folder + slash) + name

    def _make_relative(self, folder: str) -> str:
        return route_to(os.path.realpath(folder), str(self.folder))

    def _make_absolute(self, folder: str) -> str:
        return os.path.realpath(self.folder / folder).rstrip(os.sep) + os.sep


APPLICATION_ID = int.from_bytes(b"LMWB")


def _to_format_2(db: sqlite3.Connection) -> sqlite3.Connection:
    db.execute("ALTER TABLE images ADD COLUMN scale TEXT NOT NULL DEFAULT ''")
    for column in ("frame INTEGER", "time REAL", "track TEXT NOT NULL DEFAULT ''"):
        db.execute(f"ALTER TABLE faces ADD COLUMN {column}")
    db.execute(
        "CREATE TABLE frames "
        "(id INTEGER PRIMARY KEY, searched INTEGER NOT NULL, deleted TEXT NOT NULL)"
    )
    return db


def _to_format_3(db: sqlite3.Connection) -> sqlite3.Connection:
    db.execute("ALTER TABLE images ADD COLUMN columns TEXT NOT NULL DEFAULT ''")
    return db


# They run in one transaction, so a failure leaves the file as it was.
MIGRATIONS: Migrations[sqlite3.Connection] = (_to_format_2, _to_format_3)
# Of format 1: a new file goes through the migrations too.
TABLES = f"""
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE properties (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE images (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL, hash TEXT NOT NULL, size INTEGER NOT NULL, modified INTEGER NOT NULL,
    searched INTEGER NOT NULL, deleted TEXT NOT NULL
);
CREATE TABLE faces (
    image INTEGER NOT NULL, position INTEGER NOT NULL,
    status TEXT NOT NULL, confidence REAL, subject TEXT NOT NULL, extras TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    states BLOB NOT NULL, points BLOB NOT NULL, anchors BLOB NOT NULL, uncertainty BLOB NOT NULL,
    PRIMARY KEY (image, position)
);
"""
SEARCH_COLUMNS = "searched, deleted, scale, columns"
FACE_COLUMNS = (
    "status, confidence, subject, extras, checksum, states, points, anchors, uncertainty,"
    " frame, time, track"
)
# Faces without a photo or frame, frames without a clip, and photos that cannot be looked up.
STRAYS = f"""
SELECT 1 FROM (
    SELECT image AS wanted FROM faces UNION ALL SELECT id + 0 FROM images
    UNION ALL SELECT DISTINCT id >> {FRAME_BITS} FROM frames
)
WHERE NOT EXISTS (SELECT 1 FROM images WHERE id = wanted)
AND NOT EXISTS (SELECT 1 FROM frames WHERE id = wanted)
"""

Row = tuple[Any, ...]

_SOURCE_BITS, _HIDDEN, _PINNED = 3, 4, 8
_NO_SOURCE = max(Source) + 1
_MOMENT_TYPES = (int | None, float | None, str)
_SOURCES = bytes(state & _SOURCE_BITS for state in range(256))


def face_row(face: Face) -> Row:
    states = (face.sources | face.hidden * _HIDDEN | face.pinned * _PINNED).astype(np.uint8)
    blobs = (states.tobytes(), *map(_packed, (face.points, face.anchors, face.uncertainty)))
    confidence = math.nan if face.confidence is None else float(face.confidence)
    return (
        face.status.value,
        None if math.isnan(confidence) else confidence,
        face.subject,
        json.dumps(dict(face.extras)) if face.extras else "",
        zlib.crc32(b"".join(blobs)),
        *blobs,
        *(
            (moment.frame, moment.time, moment.track)
            if (moment := face.moment)
            else (None, None, "")
        ),
    )


def check_face_row(row: Row, point_count: int) -> None:
    """SQLite checks its own structure, but not the bytes that it holds."""
    _, confidence, subject, extras, checksum, states, points, anchors, uncertainty = row[:9]
    if not (
        zlib.crc32(states + points + anchors + uncertainty) == checksum
        and len(states) == point_count
        and len(points) == 16 * point_count
        and len(anchors) in (0, 32)
        and len(uncertainty) in (0, 8 * point_count)
        and _NO_SOURCE not in states.translate(_SOURCES)
        and isinstance(confidence, float | None)
        and isinstance(subject, str)
        and all(map(isinstance, row[9:], _MOMENT_TYPES))
        and (not extras or isinstance(json.loads(extras), dict))
    ):
        raise ValueError("a face's points do not match their checksum or the scheme")


def face_from(row: Row) -> Face:
    status, confidence, subject, extras, _, states, points, anchors, uncertainty = row[:9]
    bits = np.frombuffer(states, np.uint8)
    return Face(
        points=_unpacked(points).reshape(-1, 2),
        hidden=(bits & _HIDDEN) > 0,
        sources=bits & np.uint8(_SOURCE_BITS),
        pinned=(bits & _PINNED) > 0,
        status=Status(status),
        anchors=_unpacked(anchors).reshape(2, 2) if anchors else None,
        confidence=confidence,
        uncertainty=_unpacked(uncertainty) if uncertainty else None,
        subject=subject,
        extras=json.loads(extras) if extras else {},
        moment=None if row[9] is None else Moment(*row[9:]),
    )


def face_arrays_from(rows: Sequence[Row]) -> FaceArrays:
    status, confidence, _, extras, _, states, points, *_, tracks = zip(*rows, strict=True)
    bits = np.frombuffer(b"".join(states), np.uint8).reshape(len(rows), -1)
    return FaceArrays(
        points=_unpacked(b"".join(points)).reshape(*bits.shape, 2),
        hidden=(bits & _HIDDEN) > 0,
        sources=bits & np.uint8(_SOURCE_BITS),
        pinned=(bits & _PINNED) > 0,
        approved=np.array(status) == Status.APPROVED.value,
        confidence=np.array(confidence, float),
        tracks=tracks,
        extras=[json.loads(text) if text else {} for text in extras],
    )


def _packed(values: Floats | None) -> bytes:
    return b"" if values is None else np.asarray(values, "<f8").tobytes()


def _unpacked(blob: bytes) -> Floats:
    return np.frombuffer(blob, "<f8").astype(np.float64)


def search_row(labels: ImageLabels) -> Row:
    deleted = json.dumps(labels.deleted) if labels.deleted else ""
    scale = json.dumps(astuple(labels.scale)) if labels.scale else ""
    columns = json.dumps(dict(labels.columns)) if labels.columns else ""
    return int(labels.searched), deleted, scale, columns


def labels_from(row: Sequence[Any], faces: tuple[Face, ...]) -> ImageLabels:
    searched, deleted, scale, columns = row
    per_pixel, unit = json.loads(scale) if scale else (0, "")
    places = json.loads(deleted) if deleted else ()
    spans = tuple((float(a), float(b), float(c), float(d)) for a, b, c, d in places)
    known = Scale(float(per_pixel), str(unit)) if scale else None
    own = {name: str(value) for name, value in dict(json.loads(columns)).items()} if columns else {}
    return ImageLabels(faces, bool(searched), spans, known, own)


def same_face(one: Face, other: Face) -> bool:
    return one is other or face_row(one) == face_row(other)


def same_labels(one: ImageLabels | None, other: ImageLabels | None) -> bool:
    if one is None or other is None or one is other:
        return one is other
    return (
        (one.searched, one.deleted, one.scale) == (other.searched, other.deleted, other.scale)
        and one.columns == other.columns
        and len(one.faces) == len(other.faces)
        and all(map(same_face, one.faces, other.faces))
    )


def file_row(file: ImageFile, paths: RelativePaths) -> Row:
    # A file name need not be valid text.
    path = paths.relative(file.location).encode(errors="surrogateescape")
    return path, file.hash, file.size, file.modified


def file_from(row: Sequence[Any], paths: RelativePaths) -> ImageFile:
    path, digest, size, modified = row
    location = paths.absolute(path.decode(errors="surrogateescape"))
    return ImageFile(location, str(digest), int(size), int(modified))


def setup_properties(setup: Setup, paths: RelativePaths) -> dict[str, Any]:
    def reference(model: str) -> dict[str, str]:
        return {"path": paths.relative(model)} if Path(model).is_absolute() else {"name": model}

    settings = setup.settings
    return {
        "scheme": scheme_to_dict(setup.scheme),
        "fitting": {
            "model": setup.model and reference(setup.model),
            "method": setup.method,
            "settings": {
                "kernel_width": settings.kernel_width,
                "fusion": settings.fusion,
                "shape_limit": settings.shape_limit,
                "iterations": settings.iterations,
                "skip": sorted(settings.skip),
                "any_turn": settings.any_turn,
                "mirrored": settings.mirrored,
                "smooth": settings.smooth,
                "quick": settings.quick,
            },
            "models": [reference(model) for model in setup.models],
            "outdated": [reference(model) for model in setup.outdated],
            "sequences": setup.sequences,
            "responses": setup.responses and paths.relative(setup.responses),
        },
    }


def setup_from(scheme: Scheme, fitting: dict[str, Any], paths: RelativePaths) -> Setup:
    def model(reference: dict[str, str]) -> str:
        return paths.absolute(reference["path"]) if "path" in reference else str(reference["name"])

    settings = fitting["settings"]
    return Setup(
        scheme,
        model(fitting["model"]) if fitting["model"] else None,
        str(fitting["method"]),
        FitSettings(
            kernel_width=settings["kernel_width"],
            fusion=settings["fusion"],
            shape_limit=settings["shape_limit"],
            iterations=settings["iterations"],
            skip=frozenset(settings["skip"]),
            any_turn=bool(settings.get("any_turn")),
            mirrored=bool(settings.get("mirrored")),
            smooth=bool(settings.get("smooth", True)),
            quick=bool(settings.get("quick")),
        ),
        tuple(map(model, fitting["models"])),
        tuple(map(model, fitting["outdated"])),
        tuple(tuple(map(int, each)) for each in fitting.get("sequences", ())),
        paths.absolute(fitting["responses"]) if fitting.get("responses") else None,
    )
