"""Tables of points as spreadsheets save them: any separator, decimal commas, titles, gaps."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from workbench.core.arrays import Floats
from workbench.io.errors import FileError, ForeignFileError
from workbench.io.folders import has_image_suffix
from workbench.io.formats import values
from workbench.io.formats.tables.columns import column_key
from workbench.io.limits import MAX_COORDINATE, MAX_SCHEME_BYTES, MAX_TABLE_BYTES
from workbench.io.text import lines_of, quoted, read_text

T = TypeVar("T")

SEPARATORS = ",;\t|"
HEADER_WITHIN = 100
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?P<mark>[,.])\d{3}(?!(?P=mark))[.,]\d+")
_SUMMARY = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"-?[1-9]\d?[,.]\d{3}")
# One cell may hold a scheme.
csv.field_size_limit(max(csv.field_size_limit(), MAX_SCHEME_BYTES))

IsHeader = Callable[[list[str]], object]


@contextmanager
def open_sheet(path: Path, is_header: IsHeader) -> Iterator["Sheet"]:
    """A ValueError in the body gets the file's name and the line that was last read."""
    sheet = Sheet(read_text(path, MAX_TABLE_BYTES))
    try:
        if not sheet.find_header(is_header):
            raise ForeignFileError
        yield sheet
    except (ValueError, csv.Error) as error:
        raise FileError(path, error, f"line {sheet.line}") from error


def has_header(head: str, is_header: IsHeader) -> bool:
    try:
        return Sheet(head).find_header(is_header)
    except (ValueError, csv.Error):
        return False


class Sheet:
    def __init__(self, text: str) -> None:
        self._lines = self._counted(text)
        self._at_end = False
        self.line = 0
        self.separator = ","
        self.titles: list[str] = []
        self.columns: dict[str, int] = {}

    def find_header(self, is_header: IsHeader) -> bool:
        for line in islice(self._lines, HEADER_WITHIN):
            for separator in sorted(SEPARATORS, key=line.count, reverse=True):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                if len(cells) > 1 and is_header(cells):
                    self.separator, self.titles = separator, [title.strip() for title in cells]
                    self.columns = {column_key(title): at for at, title in enumerate(cells)}
                    return True
        return False

    def __iter__(self) -> Iterator["Row"]:
        """Without empty rows and repeats of the header."""
        for cells in csv.reader(self._lines, delimiter=self.separator, skipinitialspace=True):
            if self._at_end:
                raise ValueError("a quotation mark above this line is never closed")
            filled = len(cells)
            while filled and not cells[filled - 1].strip():
                filled -= 1
            if filled > len(self.titles):
                hint = "; are there decimal commas?" if self.separator == "," else ""
                raise ValueError(f"{filled} cells under {len(self.titles)} columns{hint}")
            if filled and any(a.strip() != b for a, b in zip(cells, self.titles, strict=False)):
                yield Row(self, cells, filled)

    def _counted(self, text: str) -> Iterator[str]:
        for self.line, line in enumerate(lines_of(text), 1):
            if len(line) >= 2 * MAX_SCHEME_BYTES:
                raise ValueError("the line is too long for a table of points")
            yield line
        self._at_end = True


class Row:
    def __init__(self, sheet: Sheet, cells: list[str], filled: int) -> None:
        self._sheet = sheet
        self.cells = cells
        self.filled = filled  # up to the last cell that holds something

    def __getitem__(self, column: str | int) -> str:
        """By title or by place. Empty where the table has no such column."""
        if isinstance(column, str):
            column = self._sheet.columns.get(column_key(column), len(self.cells))
        return self.cells[column].strip() if column < len(self.cells) else ""

    def has(self, title: str) -> bool:
        return column_key(title) in self._sheet.columns

    def parsed(self, title: str, parse: Callable[..., T], *arguments: object) -> T:
        """`parse(cell, *arguments)`. A fault names the column, which may be the user's own."""
        try:
            return parse(self[title], *arguments)
        except ValueError as error:
            place = self._sheet.columns.get(column_key(title))
            title = title if place is None else self._sheet.titles[place]
            hint = f"if the column {title} means something else, rename it"
            raise ValueError(f"{error}; {hint}") from error

    def numbers(self, columns: Sequence[str | int]) -> Floats:
        return self._as_numbers([self[column] for column in columns])

    def points(self, places: Sequence[int]) -> Floats:
        """From the places of x0, y0, x1, …"""
        if len(self.cells) <= max(places, default=0):
            raise ValueError(
                f"the row ends after {len(self.cells)} of {len(self._sheet.titles)} cells"
            )
        points = self._as_numbers([self.cells[place] for place in places])
        absent = np.isnan(points)
        for index in np.flatnonzero(absent[::2] != absent[1::2]):
            raise ValueError(f"point {index} has only one of x and y")
        return points.reshape(-1, 2)

    def is_aside(self, name: str) -> bool:
        """Whether it looks like units, a total or a footnote. `name` is in its photo's cell."""
        if self.filled == 1 and " " in self[0]:
            return not has_image_suffix(Path(self[0]))
        return bool(_SUMMARY.fullmatch(name)) if name else not re.search(r"\d", "".join(self.cells))

    def _as_numbers(self, cells: list[str]) -> Floats:
        try:
            numbers = np.array([cell or "nan" for cell in cells], dtype=np.float64)
        except ValueError:
            return self._as_numbers_with_care(cells)
        doubtful = self._sheet.separator == ";" or (np.abs(numbers) > MAX_COORDINATE).any()
        return self._as_numbers_with_care(cells) if doubtful else numbers

    def _as_numbers_with_care(self, cells: list[str]) -> Floats:
        words = [ungrouped(cell.strip()) for cell in cells]
        numbers = np.array([values.number(word) for word in words])
        marked = [word for word in words if "," in word or "." in word]
        with_comma = sum("," in word for word in marked)
        unsure = [word for word in marked if may_be_thousands(word)]
        # Where commas separate cells, points are decimal; where semicolons do, commas are.
        foreign = "." if self._sheet.separator == ";" else ","
        only_unsure = len(unsure) == len(marked) < np.isfinite(numbers).sum()
        if 0 < with_comma < len(marked) or only_unsure:
            for word in unsure:
                if foreign in word:
                    raise ValueError(
                        f"{quoted(word)} may have decimals or thousands; "
                        "save the table without thousands separators"
                    )
        return numbers


def may_be_thousands(word: str) -> bool:
    return bool(_MAYBE_THOUSANDS.fullmatch(word))


def ungrouped(word: str) -> str:
    """`1,234.5`, `1.234,5` and `1 234` leave no doubt."""
    word = re.sub(r"(?<=\d)['’\s](?=\d{3}\b)", "", word)
    grouped = _GROUPED.fullmatch(word)
    return word.replace(grouped["mark"], "", 1) if grouped else word
