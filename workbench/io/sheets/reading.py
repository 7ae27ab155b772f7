"""Finding a sheet's header, and the column that names its specimens, by what the labels hold."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from workbench.io.clips.names import file_of
from workbench.io.errors import FileError
from workbench.io.folders import has_media_suffix
from workbench.io.formats.tables.columns import column_key
from workbench.io.formats.tables.extras import EXTRA_PREFIX, MOST_COLUMNS
from workbench.io.formats.tables.naming import PHOTO_TITLES, SPECIMEN_TITLES
from workbench.io.sheets.partners import By, Partners
from workbench.io.sheets.tables import Table, tables_in
from workbench.io.text import listed

_NAMING_TITLES = {"image", *PHOTO_TITLES, *SPECIMEN_TITLES, "specimenid", "video", "clip"}


class NoPartnerError(FileError):
    """No row of the sheet is about these labels."""


@dataclass(frozen=True)
class SpecimenSheet:
    titles: list[str]
    rows: dict[int, list[str]]  # by line, each as long as the titles
    key: int  # the place of the column that names them
    by: By
    worksheet: str


@dataclass(frozen=True)
class _Reading:
    table: Table
    header: int  # its line; 0 without one
    key: int
    by: By
    count: int  # of the different cells that have a partner
    has_suffixes: bool

    @property
    def title(self) -> str:
        titles = _titles(self.table, self.header) if self.header else []
        return titles[self.key] if self.key < len(titles) else ""

    @property
    def is_titled(self) -> bool:
        return _says_it_names(self.title)

    @property
    def names_photos(self) -> bool:
        is_said = self.has_suffixes or column_key(self.title) in ("image", *PHOTO_TITLES)
        return is_said and self.by is By.NAME


def read_sheet(path: Path, partners: Partners) -> SpecimenSheet:
    tables = tables_in(path)
    readings = [reading for table in tables for reading in _readings(table, partners)]
    if not readings:
        if tables and tables[0].fault:
            raise FileError(path, tables[0].fault)
        names = listed([file.name for file in partners.files], 3)
        raise NoPartnerError(path, f"no column holds the photos' names or IDs, such as {names}")
    reading = _likeliest(readings, partners, path)
    table, header = reading.table, reading.header
    if table.fault or not header:
        raise FileError(path, table.fault or "needs a first row that gives each column its title")
    titles, rows = _titles(table, header), {}
    for line, cells in table.rows.items():
        if line > header and cells != table.rows[header]:
            if any(cells[len(titles) :]) and not table.worksheet:
                cause = f"{len(cells)} cells under {len(titles)} columns; are there decimal commas?"
                raise FileError(path, cause, f"line {line}")
            rows[line] = (cells + [""] * len(titles))[: len(titles)]
    worksheet = table.worksheet if len(tables) > 1 else ""
    return SpecimenSheet(titles, rows, reading.key, reading.by, worksheet)


def _says_it_names(title: str) -> bool:
    return column_key(title.lower().removeprefix(EXTRA_PREFIX)) in _NAMING_TITLES


def _titles(table: Table, header: int) -> list[str]:
    """R's `write.table` has no title over its row names, and no separator in its place."""
    titles = table.rows[header]
    below = islice((cells for line, cells in table.rows.items() if line > header), 2)
    firsts = [cells[0] for cells in below if len(cells) == len(titles) + 1]
    return [""] * (firsts == ["1", "2"] and not table.worksheet) + titles


def _readings(table: Table, partners: Partners) -> Iterator[_Reading]:
    width = max(map(len, table.rows.values()), default=0)
    for key in range(min(width, MOST_COLUMNS)):
        column = {line: cells[key] for line, cells in table.rows.items() if key < len(cells)}
        distinct = set(column.values()) - {""}
        for by in By:
            if known := {cell for cell in distinct if partners.knows(cell, by)}:
                lines = [line for line, cell in column.items() if cell in known]
                if len(table.rows[lines[0]]) < 2:
                    continue
                header, has_suffixes = (
                    _header(table, lines[0], key),
                    has_media_suffix(Path(min(known))),
                )
                reading = _Reading(table, header, key, by, len(known), has_suffixes)
                # Ages or counts may equal some IDs by chance, but then they repeat.
                are_numbers = all(cell.isdecimal() for cell in known)
                if reading.is_titled or len(lines) == len(known) or not are_numbers:
                    yield reading


def _header(table: Table, first: int, key: int) -> int:
    """Above the `first` row with a partner may lie titles, units, and rows without a partner."""
    above = {line: cells for line, cells in table.rows.items() if line < first}
    wanted = [at for at, cell in enumerate(table.rows[first]) if cell and at not in (0, key)]
    tabular = {line: cells for line, cells in above.items() if sum(map(bool, cells)) > 1}
    named = (
        line for line, cells in tabular.items() if key < len(cells) and _says_it_names(cells[key])
    )
    whole = (
        line for line, cells in tabular.items() if all(cells[at : at + 1] > [""] for at in wanted)
    )
    fullest = max(above, key=lambda line: sum(map(bool, above[line])), default=0)
    return next(named, next(whole, fullest))


def _likeliest(readings: list[_Reading], partners: Partners, path: Path) -> _Reading:
    """Row numbers may fit as many IDs as the true column does, so a title weighs more."""
    most = max(reading.count for reading in readings)

    def rank(reading: _Reading) -> tuple[int, ...]:
        signs = reading.names_photos, reading.is_titled, bool(reading.title)
        return 2 * reading.count > most, *signs, reading.by is not By.SUBJECT, reading.count

    def files(reading: _Reading) -> list[set[Path]]:
        cells = (row[reading.key : reading.key + 1] for row in reading.table.rows.values())
        found = (partners.of("".join(cell), reading.by) for cell in cells)
        return [{file_of(target.path) for target in targets} for targets in found]

    best = max(readings, key=lambda reading: (rank(reading), reading.by))
    for other in readings:
        is_rival = other is not best and other.table is best.table and rank(other) == rank(best)
        if is_rival and files(other) != files(best):
            doubt = f"both {best.title} and {other.title} could name the specimens"
            if other.key == best.key:
                doubt = f"{best.title} could hold the photos' names or their IDs"
            raise FileError(path, f"{doubt}; keep one such column, with the photos' full names")
    return best
