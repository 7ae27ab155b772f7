"""The native table: one row a face. It holds all that a project does."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.labels import Face, LabelSet, Source, Status
from workbench.core.scheme import Scheme
from workbench.io.formats import values
from workbench.io.formats.photos import PhotoFinder, relative_name
from workbench.io.formats.scheme_text import scheme_from_text, scheme_to_text
from workbench.io.formats.spreadsheet import Row, open_sheet
from workbench.io.project.records import Place, ProjectImage, deleted_places
from workbench.io.text import quoted, write_text

_ANCHORS = ("left_anchor_x", "left_anchor_y", "right_anchor_x", "right_anchor_y")
_STATES = ("face", "confidence", "subject", "status", "sources", "hidden", "pinned", *_ANCHORS)
_STATUSES = tuple(Status)
_DELETED = "deleted_faces"
_EXTRA = "extra:"
_SOURCE_LETTERS = b"MIP"
_TO_LETTERS = bytes.maketrans(bytes(Source), _SOURCE_LETTERS)
_FROM_LETTERS = bytes.maketrans(_SOURCE_LETTERS, bytes(Source))
# A spreadsheet runs a cell that starts like this as a formula.
_FORMULA = re.compile(r"'*[-=+@\s]")


def read(path: Path, photos: PhotoFinder) -> LabelSet:
    faces: dict[Path, list[Face]] = {}
    deleted: dict[Path, tuple[Place, ...]] = {}
    stated = None
    with open_sheet(path, "image") as sheet:
        extras = {
            title[len(_EXTRA) :].lower(): title
            for title in sheet.titles
            if title.lower().startswith(_EXTRA)
        }
        for row in sheet:
            if not row["image"]:
                raise ValueError("the image cell is empty")
            photo = photos.named(row["image"], path)
            own = faces.setdefault(photo, [])
            if row[_DELETED]:
                deleted[photo] = row.parsed(_DELETED, _places)
            points = row.points()
            if row["status"] or row[_ANCHORS[0]] or not np.isnan(points).all():
                own.append(_face(row, points, extras))
            stated = stated or scheme_from_text(row["scheme"])
    if stated is None or stated.size != sheet.point_count:
        stated = values.unnamed_scheme(sheet.point_count)
    images = (
        ProjectImage(photo, tuple(own), deleted.get(photo, ())) for photo, own in faces.items()
    )
    return LabelSet(stated, tuple(images))


def write(labels: LabelSet, path: Path) -> None:
    write_text(path, _lines(labels, path))


def _face(row: Row, points: Floats, extras: Mapping[str, str]) -> Face:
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
        subject=unicodedata.normalize("NFC", _unguarded(row["subject"])),
        extras={key: _extra(key, row[title]) for key, title in extras.items() if row[title]},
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
    return cell.replace(",", ".") if key == "scale" else _unguarded(cell)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _lines(labels: LabelSet, path: Path) -> Iterator[str]:
    extras = sorted({key for _, face in labels.faces() for key in face.extras})
    titles = [f"{axis}{index}" for index in range(labels.scheme.size) for axis in "xy"]
    titles += [*_STATES, "uncertainty", *(text_cell(_EXTRA + key) for key in extras)]
    yield ",".join(["image", *titles, _DELETED, "scheme"]) + "\n"
    scheme = _scheme_cell(labels.scheme)
    for image in labels.images:
        name = relative_name(image.path, path)
        # Unlike an apostrophe, "./" leaves the path true for every other program.
        name = text_cell(f"./{name}" if _FORMULA.match(name) else name)
        rows = [_cells(face, place, extras) for place, face in enumerate(image.faces)]
        places = deleted_places(image)
        deleted = _joined(np.array(places), " ") if places else ""
        for cells in rows or [[""] * len(titles)]:
            yield ",".join([name, *cells, deleted, scheme]) + "\n"
            deleted = scheme = ""


def _scheme_cell(scheme: Scheme) -> str:
    bare = Scheme(scheme.name, Scheme.numbered(scheme.size))
    return "" if scheme == bare else text_cell(scheme_to_text(scheme))


def _cells(face: Face, place: int, extras: list[str]) -> list[str]:
    letters = face.sources.astype(np.uint8).tobytes().translate(_TO_LETTERS).decode()
    return [
        *([_joined(face.points, ",").replace("nan", "")] if len(face.points) else []),
        str(place),
        "" if face.confidence is None else f"{face.confidence:.6f}",
        text_cell(face.subject),
        face.status,
        letters if len(set(letters)) > 1 else letters[:1],
        " ".join(map(str, face.hidden.nonzero()[0])),
        " ".join(map(str, face.pinned.nonzero()[0])),
        ",,," if face.anchors is None else _joined(face.anchors, ",").replace("nan", ""),
        "" if face.uncertainty is None else _joined(face.uncertainty, " "),
        *(text_cell(face.extras.get(key, "")) for key in extras),
    ]


def _joined(numbers: Floats, separator: str) -> str:
    """14 digits hold every rounded coordinate, and are written much faster than by `repr`."""
    flat = values.rounded(numbers).ravel().tolist()
    return separator.join(["%.14g"] * len(flat)) % tuple(flat)


def text_cell(text: str) -> str:
    if _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text
