"""TPS, as tpsDig writes it. The points of a record's curves follow its landmarks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.formats import values
from workbench.io.formats.lines import Lines, open_lines, pair_lines, text_of
from workbench.io.formats.photos import PhotoFinder, relative_name
from workbench.io.text import quoted, write_text

_EXTRAS = ("id", "scale", "comment", "variables")


@dataclass
class _Record:
    line: int
    parts: list[Floats]  # the landmarks, then each curve
    fields: dict[str, str] = field(default_factory=dict)


def read(path: Path, photos: PhotoFinder) -> LabelSet:
    faces: dict[Path, list[Face]] = {}
    layout: list[int] = []
    with open_lines(path) as lines:
        for record in list(_records(lines)):
            lines.number = record.line
            own = faces.setdefault(_photo(record, path, photos), [])
            lengths = [len(part) for part in record.parts]
            if not any(lengths):
                continue
            layout = layout or lengths
            if lengths != layout:
                counts = [" + ".join(map(str, each)) for each in (lengths, layout)]
                raise ValueError(f"this record has {counts[0]} points, and the first {counts[1]}")
            own.append(_face(record))
        if not faces:
            raise ValueError("there is no LM= record")
    ends = np.cumsum(layout)
    curves = {f"curve_{n}": tuple(range(ends[n - 1], ends[n])) for n in range(1, len(layout))}
    return values.label_set(values.unnamed_scheme(sum(layout), curves), faces)


def write(labels: LabelSet, path: Path) -> None:
    starts = _curve_starts(labels.scheme)
    write_text(path, (_record_text(photo, face, starts, path) for photo, face in labels.faces()))


def _records(lines: Lines) -> Iterator[_Record]:
    record = None
    for line in lines:
        key, equals, value = (piece.strip() for piece in line.partition("="))
        key = key.lower()
        if key == "lm3":
            raise ValueError("these are 3-D landmarks")
        if key == "lm":
            yield from [record] if record else []
            record = _Record(lines.number, [lines.pairs(values.whole_number(value))])
        elif not equals or record is None:
            raise ValueError(f"expected LM= or another keyword, not {quoted(line)}")
        elif key == "points":
            record.parts.append(lines.pairs(values.whole_number(value)))
        elif key in record.fields and key in ("image", "id", "scale"):
            raise ValueError(f"a second {key.upper()}= in one record")
        elif key == "scale":
            record.fields[key] = "" if math.isnan(values.number(value)) else value.replace(",", ".")
        else:
            record.fields[key] = value
    yield from [record] if record else []


def _photo(record: _Record, path: Path, photos: PhotoFinder) -> Path:
    if record.fields.get("image"):
        return photos.named(record.fields["image"].strip('"'), path, [path.parent / "images"])
    photo = photos.called(record.fields.get("id") or path.stem, path)
    if not photo.is_file():
        raise ValueError("this record has no IMAGE=, so its photo is unknown")
    return photo


def _face(record: _Record) -> Face:
    points = np.concatenate(record.parts)
    points[(points == -1).all(axis=1)] = np.nan
    extras = {key: record.fields[key] for key in _EXTRAS if record.fields.get(key)}
    return replace(values.imported_face(points), extras=extras)


def _curve_starts(scheme: Scheme) -> list[int]:
    """Contours are written as curves where they still are as `read` made them."""
    curves = [line for name, line in scheme.contours.items() if line and name.startswith("curve_")]
    indices = [index for line in curves for index in line]
    in_place = indices == list(range(scheme.size - len(indices), scheme.size))
    return [line[0] for line in curves] if in_place else []


def _record_text(photo: Path, face: Face, curve_starts: list[int], path: Path) -> str:
    landmarks, *curves = np.split(np.nan_to_num(face.points, nan=-1), curve_starts)
    rows = [f"LM={len(landmarks)}", *pair_lines(landmarks)]
    rows += [f"CURVES={len(curves)}"] if curves else []
    for curve in curves:
        rows += [f"POINTS={len(curve)}", *pair_lines(curve)]
    name = relative_name(photo, path)
    if "\n" in name or "\r" in name:
        raise WorkbenchError(f"{path}: cannot hold the line break in the name {name!r}")
    extras = {"id": photo.stem, **face.extras}
    rows.append(f"IMAGE={name}")
    rows += [
        f"{key.upper()}={' '.join(extras[key].splitlines())}" for key in _EXTRAS if key in extras
    ]
    return text_of(rows)
