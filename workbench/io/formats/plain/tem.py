"""Psychomorph and WebMorph `.tem`: one face a file, with its lines."""

from pathlib import Path

from workbench.core.labels import LabelledImage, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.plain.lines import Lines, open_lines, pair_lines, text_of, words_of

# WebMorph's template starts with a line from each pupil to itself, and its masks count the lines.
_WEBMORPH_POINTS, _PUPIL_MARKS = 189, ((0, 0), (1, 1))
_END_MARK = "ÿ"  # the byte with which Psychomorph ends a file


def read(path: Path, job: Import) -> LabelSet:
    with open_lines(path) as lines:
        count = values.whole_number(lines.take("the count of points"))
        face = values.imported_face(lines.pairs(count))
        line_count = words_of(next(lines, "").rstrip(_END_MARK) or "0")
        if len(line_count) > 1:
            raise ValueError(f"expected the count of lines after the {count} points")
        drawn = [_contour(lines, count) for _ in range(values.whole_number(line_count[0]))]
    # A "line" of one point only marks it.
    contours = [line for line in drawn if len(set(line)) > 1]
    scheme = values.unnamed_scheme(count, values.numbered_contours(contours))
    return values.label_set(scheme, {job.photos.beside(path): [face] if count else []})


def render(image: LabelledImage, scheme: Scheme, path: Path) -> str:
    (face,) = image.faces
    lines = list(scheme.contours.values())
    if scheme.size == _WEBMORPH_POINTS:
        lines[:0] = [mark for mark in _PUPIL_MARKS if not any(mark[0] in line for line in lines)]
    rows = [str(scheme.size), *pair_lines(face.points, "\t"), str(len(lines))]
    for line in lines:
        rows += ["0", str(len(line)), " ".join(map(str, line))]
    return text_of(rows)


def _contour(lines: Lines, point_count: int) -> tuple[int, ...]:
    closed = values.whole_number(lines.take("a line's flag"))
    length = values.whole_number(lines.take("a line's length"))
    words = words_of(lines.take("a line's points")) if length else []
    indices = tuple(map(values.whole_number, words))
    if len(indices) != length:
        raise ValueError(f"a line of length {length} lists {len(indices)} points")
    if max(indices, default=-1) >= point_count:
        raise ValueError(f"a line names point {max(indices)} of only {point_count}")
    return indices + indices[:1] if closed and indices[:1] != indices[-1:] else indices
