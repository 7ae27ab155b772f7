"""The native table: one row a face. It holds all that a project does."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.labels import Face, LabelSet, Moment, Source, Status
from workbench.core.scheme import Scheme
from workbench.io.clips.names import file_of, frame_number, is_clip
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.photos import relative_name
from workbench.io.formats.tables.columns import (
    PointColumns,
    column_key,
    has_points,
    paired_names,
    point_columns,
)
from workbench.io.formats.tables.extras import extra_columns, extras_of, title_of
from workbench.io.formats.tables.moments import Moments
from workbench.io.formats.tables.naming import NamedRows
from workbench.io.formats.tables.spreadsheet import Row, Sheet, open_sheet
from workbench.io.formats.tables.tools import NO_TOOL, Tool, tool_of
from workbench.io.project.records import ImageFile, Place, ProjectImage
from workbench.io.project.relink import Problem, examine
from workbench.io.schemes import scheme_from_text, scheme_to_text
from workbench.io.text import csv_lines, guarded, guarded_path, quoted, unguarded

_ANCHORS = ("left_anchor_x", "left_anchor_y", "right_anchor_x", "right_anchor_y")
_STATES = ("face", "confidence", "subject", "status", "sources", "hidden", "pinned", *_ANCHORS)
MOMENT = ("frame", "time", "track")
_STATUSES = tuple(Status)
_DELETED = "deleted_faces"
_SOURCE_LETTERS = b"MIP"
_TO_LETTERS = bytes.maketrans(bytes(Source), _SOURCE_LETTERS)
_FROM_LETTERS = bytes.maketrans(_SOURCE_LETTERS, bytes(Source))
_PHOTO_HASH = "changed_from"
_OURS = {*map(column_key, ("image", *_STATES, "uncertainty", _DELETED, _PHOTO_HASH, "scheme"))}


def read(path: Path, job: Import) -> LabelSet:
    images: dict[Path, ProjectImage] = {}
    faces: dict[Path, list[Face]] = defaultdict(list)
    stated = None
    with open_sheet(path, has_points) as sheet:
        columns, tool = point_columns(sheet.titles), tool_of(sheet.titles)
        free, moments = _free_places(sheet, columns, tool), Moments(sheet, tool, job)
        rows = NamedRows(sheet, free, path, job, tool, may_be_unnamed="confidence" in sheet.columns)
        kept = (place for place in free if place != rows.column or rows.names_specimens)
        extra_places = extra_columns(sheet, kept, path, job, tool)
        for file, row in rows:
            photo, moment = moments.place(row, file, is_named=rows.column is not None)
            image = images.setdefault(photo, ProjectImage(photo, ()))
            if row[_DELETED]:
                image = images[photo] = replace(image, deleted=row.parsed(_DELETED, _places))
            if row[_PHOTO_HASH]:
                known = ImageFile(str(file), row[_PHOTO_HASH].removeprefix("sha256:"))
                has_changed = examine(known) is Problem.CHANGED
                images[photo] = replace(image, file=known, photo_changed=has_changed)
            points = _points(row, columns, tool)
            if row["status"] or row[_ANCHORS[0]] or not np.isnan(points).all():
                # A photo may be named like a clip, and once it is missing nothing tells.
                if is_clip(photo) and (photo.exists() or "frame" in sheet.columns):
                    raise ValueError(
                        f"{photo.name} is a clip, and the column frame does not say where"
                    )
                extras = extras_of(row, extra_places) | ({} if moment else moments.as_extras(row))
                faces[photo].append(
                    _as_from(tool, row, _face(row, points, extras, moment, sheet.line))
                )
            stated = stated or scheme_from_text(row["scheme"])
        if stated is None or stated.size != len(columns.names):
            stated = values.unnamed_scheme(columns.names)
    if tool is not NO_TOOL and any(not face.is_truth for own in faces.values() for face in own):
        job.on_note(f"{tool.name}'s predictions count as fits that nobody has checked.")
    labelled = tuple(replace(images[at], faces=tuple(faces[at])) for at in images)
    return rows.completed(LabelSet(stated, labelled))


def render(labels: LabelSet, path: Path) -> Iterator[str]:
    return csv_lines(_rows(labels, path))


def _free_places(sheet: Sheet, points: PointColumns, tool: Tool) -> list[int]:
    """Of the columns that mean nothing to us."""
    known = _OURS | {tool.score, tool.success} - {""}
    if tool.frame in sheet.columns:
        known |= {tool.frame, tool.time, tool.track}
    if tool.lists_labels:
        known |= {f"{name}score" for name in paired_names(sheet.titles)}
    taken = {*points.places, *points.depths}
    titles = ((at, title) for at, title in enumerate(sheet.titles) if at not in taken)
    return [place for place, title in titles if column_key(title) not in known]


def _points(row: Row, columns: PointColumns, tool: Tool) -> Floats:
    if columns.depths and np.nan_to_num(row.numbers(columns.depths)).any():
        hint = "if x and y alone are places in a photo, delete the columns of z"
        raise ValueError(f"{values.THREE_DIMENSIONS}; {hint}")
    points = row.points(columns.places)
    if tool is NO_TOOL:
        return points
    has_failed = tool.success and row.parsed(tool.success, values.number) == 0
    return np.full_like(points, np.nan) if has_failed or not points.any() else points


def _as_from(tool: Tool, row: Row, face: Face) -> Face:
    """A status that a person added to the tool's table holds."""
    if tool is NO_TOOL:
        return face
    score = row.parsed(tool.score, _confidence)
    if score is None and tool.lists_labels and row.has(tool.score):
        return face
    fit = values.predicted(face, score)
    return replace(fit, status=face.status) if row["status"] else fit


def moment_cells(moment: Moment | None) -> list[str]:
    if moment is None:
        return [""] * len(MOMENT)
    return [
        str(moment.frame),
        "" if moment.time is None else f"{moment.time:.6f}",
        guarded(moment.track),
    ]


def _face(
    row: Row, points: Floats, extras: Mapping[str, str], moment: Moment | None, line: int
) -> Face:
    count = len(points)
    anchors = row.numbers(_ANCHORS).reshape(2, 2) if any(map(row.__getitem__, _ANCHORS)) else None
    if anchors is not None and np.isnan(anchors).any():
        raise ValueError("the anchors need all four of their cells")
    return Face(
        points=points,
        hidden=row.parsed("hidden", _mask, count),
        sources=np.frombuffer(row.parsed("sources", _sources, count), np.uint8).copy(),
        pinned=row.parsed("pinned", _mask, count),
        status=row.parsed("status", _status, points),
        anchors=anchors,
        confidence=row.parsed("confidence", _confidence),
        uncertainty=row.parsed("uncertainty", _uncertainty, count),
        subject=unicodedata.normalize("NFC", unguarded(row["subject"])),
        extras=extras,
        moment=moment,
        line=line,
    )


def _status(cell: str, points: Floats) -> Status:
    if not cell:
        return Status.UNFITTED if np.isnan(points).all() else Status.EDITED
    if cell.lower() not in _STATUSES:
        raise ValueError(f"the status {quoted(cell)} is none of {', '.join(Status)}")
    return Status(cell.lower())


def _sources(cell: str, count: int) -> bytes:
    letters = (cell or "I").upper().encode()
    if len(letters) not in (1, count) or letters.strip(_SOURCE_LETTERS):
        raise ValueError(f"sources must be M, I or P, once or for each point, not {quoted(cell)}")
    return letters.translate(_FROM_LETTERS) * (count if len(letters) == 1 else 1)


def _mask(cell: str, count: int) -> Mask:
    mask = np.zeros(count, bool)
    for index in map(values.whole_number, cell.split()):
        if index >= count:
            raise ValueError(f"there is no point {index} to hide or pin")
        mask[index] = True
    return mask


def _confidence(cell: str) -> float | None:
    value = values.number(cell.removesuffix("%")) / (100 if cell.endswith("%") else 1)
    return None if math.isnan(value) else value


def _uncertainty(cell: str, count: int) -> Floats | None:
    if not cell:
        return None
    pixels = _numbers(cell)
    if len(pixels) != count:
        raise ValueError(f"uncertainty lists {len(pixels)} values for {count} points")
    return pixels


def _places(cell: str) -> tuple[Place, ...]:
    numbers = _numbers(cell)
    if len(numbers) % 4 or not np.isfinite(numbers).all():
        raise ValueError("each deleted face takes four numbers")
    return tuple((a, b, c, d) for a, b, c, d in numbers.reshape(-1, 4).tolist())


def _numbers(cell: str) -> Floats:
    return np.array(cell.replace(",", ".").split(), dtype=np.float64)


def _rows(labels: LabelSet, path: Path) -> Iterator[list[str]]:
    extras = sorted({key for _, face in labels.faces() for key in face.extras})
    titles = [f"{axis}{index}" for index in range(labels.scheme.size) for axis in "xy"]
    titles += [
        *_STATES,
        "uncertainty",
        *(guarded(title_of(key, {*_OURS, *MOMENT})) for key in extras),
    ]
    images = _with_rows(list(map(ProjectImage.of, labels.images)))
    is_timed = any(face.moment for _, face in labels.faces()) or any(
        frame_number(image.path) is not None for image in images
    )
    has_changed = any(image.photo_changed for image in images)
    yield ["image", *MOMENT * is_timed, *titles, _DELETED, *[_PHOTO_HASH] * has_changed, "scheme"]
    bare = Scheme(labels.scheme.name, Scheme.numbered(labels.scheme.size))
    scheme = "" if labels.scheme == bare else guarded(scheme_to_text(labels.scheme))
    for image in images:
        name = guarded_path(relative_name(file_of(image.path), path))
        rows = [_cells(face, place, extras) for place, face in enumerate(image.faces)]
        deleted = " ".join(values.number_cells(np.array(image.deleted)))
        earlier = f"sha256:{image.file.hash}" if image.photo_changed and image.file else ""
        frame = frame_number(image.path)
        moments = [face.moment for face in image.faces] or [None]
        for cells, moment in zip(rows or [[""] * len(titles)], moments, strict=True):
            when = moment_cells(moment or (None if frame is None else Moment(frame))) * is_timed
            yield [name, *when, *cells, deleted, *[earlier] * has_changed, scheme]
            deleted = scheme = ""


def _with_rows(images: list[ProjectImage]) -> list[ProjectImage]:
    """Not the empty frames of a clip, nor the clip itself if a frame stands for it."""
    kept = [
        each for each in images if each.faces or each.deleted or frame_number(each.path) is None
    ]
    clips = {each.path.parent for each in kept}
    return [each for each in kept if each.path not in clips]


def _cells(face: Face, place: int, extras: list[str]) -> list[str]:
    letters = face.sources.astype(np.uint8).tobytes().translate(_TO_LETTERS).decode()
    uncertainty = [] if face.uncertainty is None else values.number_cells(face.uncertainty)
    return [
        *values.number_cells(face.points),
        str(place),
        "" if face.confidence is None else f"{face.confidence:.6f}",
        guarded(face.subject),
        face.status,
        letters if len(set(letters)) > 1 else letters[:1],
        " ".join(map(str, face.hidden.nonzero()[0])),
        " ".join(map(str, face.pinned.nonzero()[0])),
        *([""] * 4 if face.anchors is None else values.number_cells(face.anchors)),
        " ".join(cell or "nan" for cell in uncertainty),
        *(guarded(face.extras.get(key, "")) for key in extras),
    ]
