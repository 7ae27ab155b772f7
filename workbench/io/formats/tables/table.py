"""The native table: one row a face. It holds all that a project does."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.labels import Face, LabelSet, Moment, Source, Status
from workbench.core.scale import SCALE_KEYS
from workbench.core.scheme import Scheme
from workbench.io.clips.names import file_of, frame_number, frame_path, is_clip
from workbench.io.folders import has_media_suffix
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.conventions import WITHOUT_PHOTO
from workbench.io.formats.photos import relative_name
from workbench.io.formats.tables.columns import column_key, has_points, point_columns
from workbench.io.formats.tables.spreadsheet import Row, Sheet, open_sheet
from workbench.io.limits import MAX_FRAMES
from workbench.io.project.records import ImageFile, Place, ProjectImage
from workbench.io.project.relink import Problem, examine
from workbench.io.schemes import scheme_from_text, scheme_to_text
from workbench.io.text import csv_lines, guarded, guarded_path, quoted, unguarded

_ANCHORS = ("left_anchor_x", "left_anchor_y", "right_anchor_x", "right_anchor_y")
_STATES = ("face", "confidence", "subject", "status", "sources", "hidden", "pinned", *_ANCHORS)
MOMENT = ("frame", "time", "track")
_STATUSES = tuple(Status)
_DELETED = "deleted_faces"
MOST_OTHER_COLUMNS = 40
_EXTRA = "extra:"
_RESERVED = (*SCALE_KEYS, *WITHOUT_PHOTO)
_SOURCE_LETTERS = b"MIP"
_TO_LETTERS = bytes.maketrans(bytes(Source), _SOURCE_LETTERS)
_FROM_LETTERS = bytes.maketrans(_SOURCE_LETTERS, bytes(Source))
_PHOTO_HASH = "changed_from"
# Titles of the column that names the photos, where its cells do not give it away.
_PHOTO_TITLES = ("filename", "file", "imagename", "imageid", "img", "photo", "picture", "path")
_SPECIMEN_TITLES = ("input", "specimen", "id", "name", "")


def read(path: Path, job: Import) -> LabelSet:
    images: dict[Path, ProjectImage] = {}
    faces: dict[Path, list[Face]] = defaultdict(list)
    stated = None
    with open_sheet(path, has_points) as sheet:
        columns = point_columns(sheet.titles)
        extra_titles = [title for title in sheet.titles if title.lower().startswith(_EXTRA)]
        extras = _other_columns(sheet, columns.places, job)
        extras |= {title[len(_EXTRA) :].lower(): title for title in extra_titles}
        for photo, row in _photo_rows(sheet, columns.places, path, job):
            moment = _moment(row, photo)
            photo = frame_path(photo, moment.frame) if moment and is_clip(photo) else photo
            image = images.setdefault(photo, ProjectImage(photo, ()))
            if row[_DELETED]:
                image = images[photo] = replace(image, deleted=row.parsed(_DELETED, _places))
            if row[_PHOTO_HASH]:
                file = ImageFile(str(file_of(photo)), row[_PHOTO_HASH].removeprefix("sha256:"))
                has_changed = examine(file) is Problem.CHANGED
                images[photo] = replace(image, file=file, photo_changed=has_changed)
            points = row.points(columns.places)
            has_failed = row["success"] == "0"  # OpenFace then writes zeros
            if row["status"] or row[_ANCHORS[0]] or not (has_failed or np.isnan(points).all()):
                # A photo may be named like a clip, and once it is missing nothing tells.
                if is_clip(photo) and (photo.exists() or "frame" in sheet.columns):
                    raise ValueError(
                        f"{photo.name} is a clip, and the column frame does not say where"
                    )
                faces[photo].append(_face(row, points, extras, moment, sheet.line))
            stated = stated or scheme_from_text(row["scheme"])
        if stated is None or stated.size != len(columns.names):
            stated = values.unnamed_scheme(columns.names)
    return LabelSet(stated, tuple(replace(images[at], faces=tuple(faces[at])) for at in images))


def render(labels: LabelSet, path: Path) -> Iterator[str]:
    return csv_lines(_rows(labels, path))


def _other_columns(sheet: Sheet, points: list[int], job: Import) -> dict[str, str]:
    """Another program's table may have hundreds, which are no one's way to group faces."""
    ours = {
        *map(column_key, (*_STATES, _DELETED, _PHOTO_HASH)),
        *MOMENT * ("frame" in sheet.columns),
        "image",
        "uncertainty",
        "scheme",
        "",
    }
    titles = (title for at, title in enumerate(sheet.titles) if at not in points)
    others = [t for t in titles if column_key(t) not in ours and not t.lower().startswith(_EXTRA)]
    is_wanted = job.keeps_columns and len(others) <= MOST_OTHER_COLUMNS
    # A plain "scale" may be a rating, or the size of a box. Only `extra:scale` scales a face.
    keys = (key + "_column" * (key in _RESERVED) for key in map(str.lower, others))
    return dict(zip(keys, others, strict=True)) if is_wanted else {}


def _photo_rows(
    sheet: Sheet, points: list[int], path: Path, job: Import
) -> Iterator[tuple[Path, Row]]:
    rows = iter(sheet)
    # Only another program's table has to be looked into, for the column that names the photos.
    first = [] if "image" in sheet.columns else [(sheet.line, row) for row in islice(rows, 3)]
    column = _photo_column(sheet, points, [row for _, row in first])
    is_openface = "confidence" in sheet.columns
    if column is None and not (is_openface or job.photos.exists(job.photos.beside(path))):
        raise ValueError("no column names the photos; title it image")
    for sheet.line, row in chain(first, ((sheet.line, row) for row in rows)):
        if column is None:  # as in OpenFace's tables, which have their photo's name
            if row["frame"] not in ("", "0", "1"):
                raise ValueError(
                    "the rows are frames of a video, and no column names their pictures"
                )
            if not row.is_aside(""):
                yield job.photos.beside(path), row
            continue
        name = row[column]
        photo = job.photos.named(name, path) if name else None
        if photo and not (has_media_suffix(photo) or job.photos.exists(photo)):
            with_suffix = job.photos.called(name, path)
            photo = with_suffix if job.photos.exists(with_suffix) else photo
        if row.is_aside(name) and not (photo and (row["status"] or job.photos.exists(photo))):
            if name and row.filled > 1:
                job.on_note(
                    f"{path}, line {sheet.line}: {quoted(name)} is taken for a row of totals."
                )
        elif photo is None:
            raise ValueError("the image cell is empty")
        else:
            yield photo, row


def _photo_column(sheet: Sheet, points: list[int], rows: list[Row]) -> int | None:
    if list(map(column_key, sheet.titles)).count("image") > 1:
        raise ValueError("two columns are named image")
    others = sorted(set(range(len(sheet.titles))) - set(points))
    by_content = (at for at in others if any(has_media_suffix(Path(row[at])) for row in rows))
    titles = _PHOTO_TITLES + _SPECIMEN_TITLES
    by_title = (sheet.columns[key] for key in titles if key in sheet.columns)
    return sheet.columns.get("image", next(chain(by_content, by_title), None))


def _moment(row: Row, photo: Path) -> Moment | None:
    """Other programs number photos as frames too, but give them no track."""
    if not (row["frame"] and (is_clip(photo) or row["track"])):
        return None
    frame, time = row.parsed("frame", values.number), row.parsed("time", values.number)
    if not (frame.is_integer() and 0 <= frame < MAX_FRAMES):
        raise ValueError(
            f"a frame is a whole number from 0 to {MAX_FRAMES - 1:,}, not {quoted(row['frame'])}"
        )
    track = re.sub(r"^(\d+)[.,]0$", r"\1", unguarded(row["track"]))  # as pandas writes a number
    return Moment(int(frame), None if math.isnan(time) else time, track)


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
        extras={key: _extra(key, row[title]) for key, title in extras.items() if row[title]},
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


def _extra(key: str, cell: str) -> str:
    return cell.replace(",", ".") if key == "scale" else unguarded(cell)


def _rows(labels: LabelSet, path: Path) -> Iterator[list[str]]:
    extras = sorted({key for _, face in labels.faces() for key in face.extras})
    titles = [f"{axis}{index}" for index in range(labels.scheme.size) for axis in "xy"]
    titles += [*_STATES, "uncertainty", *(_EXTRA + key for key in extras)]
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
