"""NTSYS: a matrix with a row a specimen, or a row a point of one specimen. Read only."""

import re
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from workbench.core.labels import Face, LabelSet
from workbench.io.formats import specimens, values
from workbench.io.formats.base import Import
from workbench.io.formats.plain.lines import open_lines, words_of
from workbench.io.text import blamed, quoted

# Comments, and then the line that describes a rectangular matrix.
SIGNATURE = r"""\A\s*(?:["'].*\n\s*)*+1[ \t]+\d+[LBE][ \t]+\d+L?[ \t]+[01]\b"""
_HEADER = re.compile(
    r"1\s+(?P<rows>\d+)(?P<labels>[LBE]?)\s+(?P<columns>\d+)(?P<titles>L?)"
    r"(?:\s+(?P<gaps>[01])(?:\s+(?P<gap>[-+.\d]\S*))?)?"
    r"(?:\s+DIM\s*=\s*(?P<dimensions>\d+)(?:\s+(?P<late_gap>[-+.\d]\S*))?)?"
)


@dataclass(frozen=True)
class _Matrix:
    rows: int
    columns: int
    labels: str  # of the rows: L in a list before them, B at each one's beginning, E at its end
    has_titles: bool
    gap: float  # stands for a missing value
    dimensions: int | None

    @property
    def word_count(self) -> int:
        return self.rows * (self.columns + bool(self.labels)) + self.columns * self.has_titles


def read(path: Path, job: Import) -> LabelSet:
    with open_lines(path) as lines:
        content = (line for line in lines if line[0] not in "\"'")
        matrix = _matrix(next(content, ""))
        text = [words_of(line) for line in content]
    with blamed(path):
        _refuse_depth(matrix, [len(words) for words in text], path, job)
        names, rows = _rows(matrix, [word for words in text for word in words])
        if matrix.columns == 2:
            scheme = values.unnamed_scheme(names or matrix.rows)
            names, rows = [], [[word for row in rows for word in row]]
        else:
            scheme = values.unnamed_scheme(matrix.columns // 2)
        faces: dict[Path, list[Face]] = {}
        for number, row in enumerate(rows, 1):
            name = names[number - 1] if names else path.stem + f"_{number}" * (len(rows) > 1)
            with blamed(path, name):
                points = np.array([values.number(word) for word in row]).reshape(-1, 2)
            points[(points == matrix.gap).any(axis=1)] = np.nan
            face = replace(values.imported_face(points), extras={"id": name}, line=number)
            faces.setdefault(specimens.photo_of(name, path, job), []).append(face)
    labels = values.label_set(scheme, faces)
    lacks_photos = specimens.lack_photos(faces, job)
    return specimens.without_photos(labels, path, job) if lacks_photos else labels


def _matrix(line: str) -> _Matrix:
    if not (header := _HEADER.fullmatch(line.upper())):
        raise ValueError(f"expected a matrix's line, such as 1 30L 24 0 DIM=2, not {quoted(line)}")
    rows, columns = values.whole_number(header["rows"]), values.whole_number(header["columns"])
    if not rows or not columns:
        raise ValueError("the matrix is empty")
    gap = header["gaps"] == "1" and (header["gap"] or header["late_gap"])
    dimensions = values.whole_number(header["dimensions"]) if header["dimensions"] else None
    return _Matrix(
        rows,
        columns,
        header["labels"],
        bool(header["titles"]),
        values.number(gap or ""),
        dimensions,
    )


def _refuse_depth(matrix: _Matrix, line_lengths: list[int], path: Path, job: Import) -> None:
    """Where DIM is not stated, a line that holds one point tells."""
    dimensions = matrix.dimensions
    if dimensions is None:
        # A row's first point may share its line with the label.
        told = [
            count
            for count in (2, 3)
            if matrix.columns % count == 0
            and line_lengths.count(count) >= matrix.rows * max(matrix.columns // count - 1, 1)
        ]
        if not told and matrix.columns % 6 == 0:
            job.on_note(f"{path}: states no DIM, and its numbers are taken for pairs of x and y.")
        dimensions = told[0] if told else 3 if matrix.columns % 6 == 3 else 2
    if dimensions == 3:
        raise ValueError(values.THREE_DIMENSIONS)
    if dimensions != 2 or matrix.columns % 2:
        raise ValueError(f"its {matrix.columns} columns are no pairs of x and y")


def _rows(matrix: _Matrix, words: list[str]) -> tuple[list[str], list[list[str]]]:
    """The labels, if there are any, and each row's numbers."""
    if len(words) != matrix.word_count:
        raise ValueError(
            f"holds {len(words):,} labels and numbers, where its first line calls for"
            f" {matrix.word_count:,}; a label may hold no space"
        )
    rest = iter(words)
    names = list(islice(rest, matrix.rows * (matrix.labels == "L")))
    rest = islice(rest, matrix.columns * matrix.has_titles, None)
    width = matrix.columns + (matrix.labels in ("B", "E"))
    rows = [list(islice(rest, width)) for _ in range(matrix.rows)]
    if width > matrix.columns:
        names = [row.pop(0 if matrix.labels == "B" else -1) for row in rows]
    return names, rows
