"""Tables of points as spreadsheets save them: any separator, decimal commas, titles, gaps."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TextIO, TypeVar

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.io.folders import has_image_suffix
from workbench.io.formats import values
from workbench.io.limits import MAX_COORDINATE, MAX_SCHEME_BYTES, MAX_TABLE_BYTES
from workbench.io.text import fault, open_text, quoted

T = TypeVar("T")

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 100
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?P<mark>[,.])\d{3}(?!(?P=mark))[.,]\d+")
_SUMMARY = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"-?[1-9]\d?[,.]\d{3}")

# One cell may hold a scheme.
csv.field_size_limit(max(csv.field_size_limit(), MAX_SCHEME_BYTES))


@contextmanager
def open_sheet(path: Path, key_column: str) -> Iterator["Sheet"]:
    """A ValueError in the body gets the file's name and the line that was last read."""
    with open_text(path, MAX_TABLE_BYTES) as file:
        sheet = Sheet(file)
        try:
            sheet.read_header(key_column)
            yield sheet
        except UnicodeDecodeError:
            raise
        except (ValueError, csv.Error) as error:
            raise fault(path, sheet.line, error) from error


class Sheet:
    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._at_end = False
        self._key_place = 0
        self.line = 0
        self.separator = ","
        self.titles: list[str] = []
        self.columns: dict[str, int] = {}
        self.point_columns: list[int] = []

    @property
    def point_count(self) -> int:
        return len(self.point_columns) // 2

    def read_header(self, key_column: str) -> None:
        for line in islice(self._lines(), _HEADER_WITHIN):
            for separator in _SEPARATORS:
                titles = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                keys = [_key(title) for title in titles]
                if key_column in keys and {"x0", "x1", "status", "leftanchorx"} & set(keys):
                    self.separator, self.titles = separator, [title.strip() for title in titles]
                    self._index(keys, key_column)
                    return
        self.line = 1
        raise WorkbenchError(f"no header row names the columns {key_column}, x0, y0, x1, y1, …")

    def __iter__(self) -> Iterator["Row"]:
        least = max(self.point_columns, default=0) + 1
        for cells in csv.reader(self._lines(), delimiter=self.separator, skipinitialspace=True):
            if self._at_end:
                raise ValueError("a quotation mark above this line is never closed")
            filled = len(cells)
            while filled and not cells[filled - 1].strip():
                filled -= 1
            if not filled or self._repeats_header(cells) or _is_remark(cells[:filled]):
                continue
            if filled > len(self.titles):
                hint = "; are there decimal commas?" if self.separator == "," else ""
                raise ValueError(f"{filled} cells under {len(self.titles)} columns{hint}")
            if len(cells) < least:
                raise ValueError(f"the row ends after {len(cells)} of {len(self.titles)} cells")
            if not self._is_units_or_total(cells):
                yield Row(self, cells)

    def _lines(self) -> Iterator[str]:
        while line := self._file.readline(2 * MAX_SCHEME_BYTES):
            self.line += 1
            if len(line) == 2 * MAX_SCHEME_BYTES:
                raise ValueError("the line is too long for a table of points")
            yield line
        self._at_end = True

    def _repeats_header(self, cells: list[str]) -> bool:
        return all(a.strip() == b for a, b in zip(cells, self.titles, strict=False))

    def _is_units_or_total(self, cells: list[str]) -> bool:
        name = "".join(cells[self._key_place : self._key_place + 1]).strip()
        if name:
            return bool(_SUMMARY.fullmatch(name))
        return not re.search(r"\d", "".join(cells))

    def _index(self, keys: list[str], key_column: str) -> None:
        self.columns = {key: place for place, key in enumerate(keys)}
        self._key_place = self.columns[key_column]
        axes = [key for key in self.columns if re.fullmatch(r"[xy]\d+", key)]
        counts = Counter(keys)
        for key in (key_column, *axes):
            if counts[key] > 1:
                raise ValueError(f"two columns are named {key}")
        first = 0 if {"x0", "y0"} & set(axes) else 1
        count = values.point_count((len(axes) + 1) // 2)
        wanted = [f"{axis}{index}" for index in range(first, first + count) for axis in "xy"]
        for key in wanted:
            if key not in self.columns:
                raise ValueError(f"the column {key} is missing")
        self.point_columns = [self.columns[key] for key in wanted]


class Row:
    def __init__(self, sheet: Sheet, cells: list[str]) -> None:
        self._sheet = sheet
        self._cells = cells

    def __getitem__(self, title: str) -> str:
        """Empty where the table has no such column."""
        place = self._sheet.columns.get(_known_key(title), len(self._cells))
        return self._cells[place].strip() if place < len(self._cells) else ""

    def parsed(self, title: str, parse: Callable[..., T], *arguments: object) -> T:
        """`parse(cell, *arguments)`. A fault names the column, which may be the user's own."""
        try:
            return parse(self[title], *arguments)
        except ValueError as error:
            hint = f"if the column {title} means something else, rename it"
            raise ValueError(f"{error}; {hint}") from error

    def numbers(self, titles: Sequence[str]) -> Floats:
        return self._as_numbers([self[title] for title in titles])

    def points(self) -> Floats:
        points = self._as_numbers([self._cells[place] for place in self._sheet.point_columns])
        absent = np.isnan(points)
        if absent.any():
            for index in np.flatnonzero(absent[::2] != absent[1::2]):
                raise ValueError(f"point {index} has only one of x and y")
        return points.reshape(-1, 2)

    def _as_numbers(self, cells: list[str]) -> Floats:
        try:
            numbers = np.array([cell or "nan" for cell in cells], dtype=np.float64)
        except ValueError:
            return self._as_numbers_with_care(cells)
        doubtful = self._sheet.separator == ";" or (np.abs(numbers) > MAX_COORDINATE).any()
        return self._as_numbers_with_care(cells) if doubtful else numbers

    def _as_numbers_with_care(self, cells: list[str]) -> Floats:
        words = [_ungrouped(cell.strip()) for cell in cells]
        numbers = np.array([values.number(word) for word in words])
        marked = [word for word in words if "," in word or "." in word]
        with_comma = sum("," in word for word in marked)
        unsure = [word for word in marked if _MAYBE_THOUSANDS.fullmatch(word)]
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


def _is_remark(cells: list[str]) -> bool:
    """Words alone in their row, such as a footnote, that name no photo."""
    text = cells[0].strip() if len(cells) == 1 else ""
    return " " in text and not has_image_suffix(Path(text))


def _ungrouped(word: str) -> str:
    """`1,234.5`, `1.234,5` and `1 234` leave no doubt."""
    word = re.sub(r"(?<=\d)['’\s](?=\d{3}\b)", "", word)
    grouped = _GROUPED.fullmatch(word)
    return word.replace(grouped["mark"], "", 1) if grouped else word


def _key(title: str) -> str:
    key = re.sub(r"[\s_\-\ufeff]|[(\[](px|pixels?)[)\]]", "", title.casefold())
    return re.sub(r"^([xy])0+(?=\d)", r"\1", key)


_known_key = cache(_key)
