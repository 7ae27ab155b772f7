"""The cells of a sheet as text, before anything is known of what they mean."""

import csv
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, time
from itertools import chain
from pathlib import Path

from workbench.io.errors import FileError, unreadable
from workbench.io.limits import MAX_SHEET_BYTES, MAX_WORKBOOK_BYTES, MEGABYTE
from workbench.io.text import lines_of, read_text, unguarded

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
UNREAD_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
_SEPARATORS = ",;\t| "
_END = "\x1e"  # a last line, which an open quotation swallows


@dataclass(frozen=True)
class Table:
    rows: dict[int, list[str]]  # by the number of its line, each row that holds something
    worksheet: str = ""
    fault: str = ""


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (*WORKBOOK_SUFFIXES, *UNREAD_SUFFIXES)


def tables_in(path: Path) -> list[Table]:
    """A workbook's worksheets; or a text as each separator would have it, the likeliest first."""
    if path.suffix.lower() in UNREAD_SUFFIXES:
        raise FileError(path, "such a workbook is not read; save it as .xlsx or as CSV")
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _worksheets(path)
    text = read_text(path, MAX_SHEET_BYTES)
    separators = sorted(_SEPARATORS, key=lambda each: (each == " ", -text.count(each)))
    return [_split(text, each) for each in separators if each in text]


def _split(text: str, separator: str) -> Table:
    lines = chain(lines_of(text), [_END])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, line = dict[int, list[str]](), 1
    try:
        for cells in reader:
            if cells == [_END]:
                return Table(rows)
            if any(cells := [_tidy(cell) for cell in cells]):
                rows[line] = cells
            start, line = line, reader.line_num + 1
    except csv.Error:
        start = line
    return Table(rows, fault=f"a quotation mark in line {start} is never closed")


def _tidy(cell: str) -> str:
    return " ".join(unguarded(cell.strip("\ufeff\u200b\0")).split())


def _worksheets(path: Path) -> list[Table]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_WORKBOOK_BYTES:
                limit = MAX_WORKBOOK_BYTES // MEGABYTE
                raise FileError(path, f"unpacks to more than the limit of {limit:,} MB")
        with (
            warnings.catch_warnings(action="ignore"),  # about styles, which mean nothing here
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            tables = []
            for sheet in sorted(book.worksheets, key=lambda each: each.sheet_state != "visible"):
                sheet.reset_dimensions()  # many programs misstate them
                rows = dict(_filled(sheet.iter_rows(values_only=True)))
                tables.append(Table(rows, sheet.title))
            return tables
    except FileError:
        raise
    except OSError as error:
        raise unreadable(path, error) from error
    except Exception as error:  # The library passes on whatever its parsers raise.
        raise FileError(path, "is damaged, locked by a password, or no workbook") from error


def _filled(rows: Iterable[tuple[object, ...]]) -> Iterator[tuple[int, list[str]]]:
    for line, row in enumerate(rows, 1):
        if row.count(None) < len(row) and any(cells := list(map(_as_shown, row))):
            yield line, cells


def _as_shown(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return _tidy(str(value))
