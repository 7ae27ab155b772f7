"""TPS, as tpsDig writes it. The points of a record's curves and outlines follow its landmarks."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelSet
from workbench.core.scale import UNSTATED, Scale, usual_unit, with_scale
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity, lengths, resampled
from workbench.io.errors import FileError
from workbench.io.formats import specimens, values
from workbench.io.formats.base import Import
from workbench.io.formats.conventions import is_without_photo
from workbench.io.formats.photos import relative_name
from workbench.io.formats.plain.lines import Lines, open_lines, pair_lines, text_of, words_of
from workbench.io.limits import MAX_COORDINATE
from workbench.io.text import blamed, counted, listed, quoted

_EXTRAS = ("id", "scale", "comment", "variables")
_LANDMARKS, _CURVE, _OUTLINE = "landmarks", "curve", "outline"
_COMPARED_AT = 5  # places along two curves


@dataclass
class _Part:
    kind: str
    stated: int  # points
    pairs: list[list[float]] = field(default_factory=list)


@dataclass
class _Record:
    line: int
    parts: list[_Part]
    fields: dict[str, str] = field(default_factory=dict)

    @property
    def layout(self) -> tuple[int, int, int]:
        """How many landmarks, curves and outlines it has."""
        kinds = [part.kind for part in self.parts]
        return len(self.parts[0].pairs), kinds.count(_CURVE), kinds.count(_OUTLINE)

    @property
    def is_digitised(self) -> bool:
        """geomorph fills the specimens that are still to do with zeros."""
        return any(x or y for part in self.parts for x, y in part.pairs)


def read(path: Path, job: Import) -> LabelSet:
    with open_lines(path) as lines:
        if not (records := list(_records(lines))):
            raise ValueError("there is no LM= record")
    with blamed(path):
        photos = [
            _photo(record, number, len(records), path, job)
            for number, record in enumerate(records, 1)
        ]
        usual, whole = _usual_layout(records), []
        for record, photo in zip(records, photos, strict=True):
            if cause := _fault(record, usual):
                name = photo.name if record.fields.get("image") else photo.stem
                cause = f"the record of {name} {cause}"
                job.on_error(FileError(path, cause, f"line {record.line}"))
            elif record.is_digitised:
                whole.append((record, photo))
        if short := [photo.stem for record, photo in whole if record.layout != usual]:
            job.on_note(f"{path}: a curve is lacking in {listed(short)}; its points are missing.")
            _add_lacking_parts([record for record, _ in whole], usual)
        counts = _even_out([record for record, _ in whole], path, job)
        faces: dict[Path, list[Face]] = {photo: [] for photo in photos}
        for record, photo in whole:
            faces[photo].append(_face(record))
        contours = _contours(whole[0][0], counts) if whole else {}
        labels = values.label_set(values.unnamed_scheme(sum(counts), contours), faces)
    if any(record.fields.get("image") for record in records):
        return labels
    lacks_photos = specimens.lack_photos(photos, job)
    return specimens.without_photos(labels, path, job) if lacks_photos else labels


def render(labels: LabelSet, path: Path) -> Iterator[str]:
    parts = _traced_parts(labels.scheme)
    unit = usual_unit(Scale.of(face) for _, face in labels.faces())
    for photo, face in labels.faces():
        if (scale := Scale.of(face)) and scale.unit != unit:  # SCALE cannot tell units apart
            face = with_scale(face, scale.into(unit))
        yield _record_text(photo, face, parts, path)


def caveats(labels: LabelSet) -> list[str]:
    faces, notes = [face for _, face in labels.faces()], []
    if count := sum(bool(face.missing.any()) for face in faces):
        notes.append(
            f"Missing points are written as -1 -1 ({counted(count, 'face')}); geomorph takes them"
            " for places unless it reads the file with negNA=TRUE."
        )
    if 0 < (count := sum("scale" in face.extras for face in faces)) < len(faces):
        notes.append(
            f"Only {count:,} of the {len(faces):,} records have a scale, so their sizes cannot be"
            " compared; geomorph then applies none."
        )
    scales = [scale for face in faces if (scale := Scale.of(face))]
    usual = usual_unit(scales)
    if (units := {scale.into(usual).unit for scale in scales}) - {UNSTATED}:
        notes.append(
            f"TPS does not keep the unit of a scale, which is {' or '.join(sorted(units))}."
        )
    return notes


def _records(lines: Lines) -> Iterator[_Record]:
    record, kind = None, _CURVE
    for line in lines:
        key, equals, value = (piece.strip() for piece in line.partition("="))
        key = key.lower()
        if key == "lm3":
            raise ValueError(values.THREE_DIMENSIONS)
        if key == "lm":
            yield from [record] if record else []
            record, kind = _Record(lines.number, [_part(_LANDMARKS, value)]), _CURVE
        elif record is None or (not equals and len(words_of(line)) != 2):
            raise ValueError(f"expected two numbers, LM= or another keyword, not {quoted(line)}")
        elif not equals:
            record.parts[-1].pairs.append([values.number(word) for word in words_of(line)])
        elif key in ("curves", "outlines"):
            kind = key[:-1]
        elif key == "points":
            record.parts.append(_part(kind, value))
        elif key in record.fields and key in ("image", "id", "scale"):
            raise ValueError(f"a second {key.upper()}= in one record")
        elif key == "scale":
            record.fields |= {key: "", **values.scale_extras(value)}
        else:
            record.fields[key] = value.strip('"') if key == "image" else value
    yield from [record] if record else []


def _part(kind: str, count: str) -> _Part:
    return _Part(kind, values.point_count(values.whole_number(count)))


def _photo(record: _Record, number: int, count: int, path: Path, job: Import) -> Path:
    if name := record.fields.get("image"):
        return job.photos.named(name, path, [path.parent / "images"])
    name = record.fields.get("id") or path.stem + f"_{number}" * (count > 1)
    return specimens.photo_of(name, path, job)


def _usual_layout(records: list[_Record]) -> tuple[int, int, int]:
    """The commonest number of landmarks, with the most curves that are not just one record's."""
    layouts = Counter(record.layout for record in records if record.is_digitised)
    usual = max(layouts, key=lambda layout: (layouts[layout], layout), default=(0, 0, 0))
    shared = [each for each in layouts if each[0] == usual[0] and layouts[each] > 1]
    return max([usual, *shared], key=sum)


def _fault(record: _Record, usual: tuple[int, int, int]) -> str:
    for part in record.parts:
        if len(part.pairs) != part.stated:
            return f"has {counted(len(part.pairs), 'point')} where it states {part.stated}"
    if record.is_digitised:
        kinds = "landmark", _CURVE, _OUTLINE
        for kind, own, others in zip(kinds, record.layout, usual, strict=True):
            if own > others or (own < others and kind == "landmark"):
                return f"has {counted(own, kind)}, where the others have {others}"
    return ""


def _add_lacking_parts(records: list[_Record], usual: tuple[int, int, int]) -> None:
    """Empty ones. Which of the curves a record does have is told by where they lie."""
    from scipy.optimize import linear_sum_assignment

    complete = next(record for record in records if record.layout == usual)
    for record in (each for each in records if each.layout != usual):
        ours, theirs = _points(record.parts[0]), _points(complete.parts[0])
        shared = ~np.isnan(ours + theirs).any(axis=1)
        onto = Similarity.between(ours[shared], theirs[shared]) if shared.sum() > 1 else np.asarray
        parts = record.parts[:1]
        for kind in (_CURVE, _OUTLINE):
            own = [part for part in record.parts if part.kind == kind]
            wanted = [_resampled(p, _COMPARED_AT) for p in complete.parts if p.kind == kind]
            places = [onto(_resampled(part, _COMPARED_AT)) for part in own]
            gaps = np.array([lengths(place - line).sum() for place in places for line in wanted])
            gaps = np.nan_to_num(gaps, nan=MAX_COORDINATE).reshape(len(own), len(wanted))
            found = dict(zip(linear_sum_assignment(gaps)[1], own, strict=True))
            parts += [found.get(place, _Part(kind, 0)) for place in range(len(wanted))]
        record.parts = parts


def _even_out(records: list[_Record], path: Path, job: Import) -> list[int]:
    """Resample each part to its commonest number of points, and return those numbers."""
    counts = []
    for number, parts in enumerate(zip(*map(_in_order, records), strict=True)):
        seen = Counter(part.stated for part in parts if part.stated)
        counts.append(count := max(seen, key=lambda count: (seen[count], count), default=0))
        if len(seen) > 1:
            job.on_note(
                f"{path}: {parts[0].kind} {number} has {min(seen)} to {max(seen)} points; it is"
                f" resampled to {count}, evenly spaced, in every record."
            )
        for part in parts:
            if len(seen) > 1 or not part.stated:
                part.pairs = _resampled(part, count).tolist()
    return counts


def _in_order(record: _Record) -> list[_Part]:
    return sorted(record.parts, key=lambda part: (_LANDMARKS, _CURVE, _OUTLINE).index(part.kind))


def _resampled(part: _Part, count: int) -> Floats:
    points = _points(part)
    points = points[~np.isnan(points).any(axis=1)]
    if len(points) < 2:
        return np.full((count, 2), math.nan)
    if part.kind == _OUTLINE:
        return resampled(np.concatenate([points, points[:1]]), count + 1)[:-1]
    return resampled(points, count)


def _points(part: _Part) -> Floats:
    points = np.array(part.pairs, float).reshape(-1, 2)
    points[(points == -1).all(axis=1)] = np.nan
    return points


def _face(record: _Record) -> Face:
    extras = {key: record.fields[key] for key in (*_EXTRAS, "unit") if record.fields.get(key)}
    points = np.concatenate([_points(part) for part in _in_order(record)])
    return replace(values.imported_face(points), extras=extras, line=record.line)


def _contours(record: _Record, counts: list[int]) -> dict[str, tuple[int, ...]]:
    contours, ends, numbers = {}, np.cumsum(counts).tolist(), Counter[str]()
    for part, start, end in zip(_in_order(record)[1:], ends, ends[1:], strict=False):
        numbers[part.kind] += 1
        line = tuple(range(start, end))
        contours[f"{part.kind}_{numbers[part.kind]}"] = line + line[:1] * (part.kind == _OUTLINE)
    return contours


def _traced_parts(scheme: Scheme) -> list[tuple[str, list[int]]]:
    """Contours are written as curves and outlines where they still are as `read` made them."""
    parts = [
        (kind, list(dict.fromkeys(line)))
        for kind in (_CURVE, _OUTLINE)
        for name, line in scheme.contours.items()
        if line and name.startswith(f"{kind}_")
    ]
    indices = [index for _, line in parts for index in line]
    return parts if indices == list(range(scheme.size - len(indices), scheme.size)) else []


def _record_text(photo: Path, face: Face, parts: list[tuple[str, list[int]]], path: Path) -> str:
    points = np.nan_to_num(face.points, nan=-1)
    landmarks = points[: parts[0][1][0]] if parts else points
    rows = [f"LM={len(landmarks)}", *pair_lines(landmarks)]
    for kind, group in groupby(parts, lambda part: part[0]):
        lines = [line for _, line in group]
        rows.append(f"{kind.upper()}S={len(lines)}")
        for line in lines:
            rows += [f"POINTS={len(line)}", *pair_lines(points[line])]
    name = relative_name(photo, path)
    if "\n" in name or "\r" in name:
        raise WorkbenchError(f"{path}: cannot hold the line break in the name {name!r}")
    rows += [] if is_without_photo(face) else [f"IMAGE={name}"]
    extras = {"id": photo.name if is_without_photo(face) else photo.stem, **face.extras}
    rows += [
        f"{key.upper()}={' '.join(extras[key].splitlines())}" for key in _EXTRAS if key in extras
    ]
    return text_of(rows)
