"""Which photo, clip or specimen each row of a table is about."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path, PureWindowsPath

from workbench.core.labels import LabelSet
from workbench.io.folders import IMAGE_SUFFIXES, has_media_suffix
from workbench.io.formats import specimens
from workbench.io.formats.base import Import
from workbench.io.formats.footage import clip_of_table
from workbench.io.formats.tables.columns import column_key
from workbench.io.formats.tables.extras import EXTRA_PREFIX
from workbench.io.formats.tables.spreadsheet import Row, Sheet
from workbench.io.formats.tables.tools import NO_TOOL, Tool
from workbench.io.text import quoted

# Titles of the column that names the rows, where its cells do not give it away.
PHOTO_TITLES = ("filename", "file", "imagename", "imageid", "img", "photo", "picture", "path")
_CLIP_TITLES = ("video", "videopath", "videoname", "clip")
SPECIMEN_TITLES = ("input", "specimen", "id", "name")
_LOOKED_AT = 50  # rows
_LONGEST_NAME = 256
_NO_TEXT = re.compile(r"[-+−.,\d\s%]*(e[-+]?\d+)?|na|nan|n/a|#n/a|null|none", re.IGNORECASE)
_AFTER_THE_NAME = re.compile(f"({'|'.join(map(re.escape, IMAGE_SUFFIXES))}):.*", re.IGNORECASE)


def _file_name(cell: str) -> str:
    """ImageJ adds the name of the selection, after a colon."""
    return _AFTER_THE_NAME.sub(r"\1", cell)


class NamedRows:
    """The rows of a table, each with its file; without units, totals and footnotes."""

    def __init__(
        self,
        sheet: Sheet,
        free: Collection[int],
        path: Path,
        job: Import,
        tool: Tool = NO_TOOL,
        *,
        may_be_unnamed: bool = False,
    ) -> None:
        """`free` are the places of the columns that hold neither points nor states.

        A table that `may_be_unnamed` is about the photo that has its name, even if that is absent.
        """
        self._sheet, self._path, self._job, self._tool = sheet, path, job, tool
        self._has_frames = tool.frame in sheet.columns
        self._rest = ((sheet.line, row) for row in sheet)
        self._first: list[tuple[int, Row]] = []
        self._file: Path | None = None  # of all rows, where no column names it
        self.column = sheet.columns.get("image")
        self.names_specimens = False  # and not their files
        if list(map(column_key, sheet.titles)).count("image") > 1:
            raise ValueError("two columns are named image")
        if self.column is None:
            self._first = list(islice(self._rest, _LOOKED_AT))
            self._choose(free, may_be_unnamed)

    def __iter__(self) -> Iterator[tuple[Path, Row]]:
        photos, files = self._job.photos, dict[str, Path]()
        for line, row in chain(self._first, self._rest):
            self._sheet.line = line  # for a fault in a row that was read ahead
            name = "" if self.column is None else row[self.column]
            if name and name not in files:
                files[name] = self._named(name)
            file = files.get(name)
            if row.is_aside(name) and not (file and (row["status"] or photos.exists(file))):
                if name and row.filled > 1:
                    where = f"{self._path}, line {line}"
                    self._job.on_note(f"{where}: {quoted(name)} is taken for a row of totals.")
            elif self._file and self._is_total(row):
                continue
            elif found := file or self._file:
                yield found, row
            else:
                raise ValueError("the image cell is empty")

    def completed(self, labels: LabelSet) -> LabelSet:
        """What was read of these rows, marked if they are specimens without photos."""
        photos = (image.path for image in labels.images)
        if self.names_specimens and labels.images and specimens.lack_photos(photos, self._job):
            return specimens.without_photos(labels, self._path, self._job)
        return labels

    def _is_total(self, row: Row) -> bool:
        return bool(row[0]) and row.is_aside(row[0])

    def _named(self, name: str) -> Path:
        photos = self._job.photos
        if "image" not in self._sheet.columns:
            name = _file_name(name)
        if self.names_specimens and not self._has_frames:
            return specimens.photo_of(name, self._path, self._job)
        file = photos.named(name, self._path)
        if photos.exists(file):
            return file
        last = PureWindowsPath(name).name
        # A program states where the file lay when it ran.
        other = photos.named(last, self._path) if self._tool is not NO_TOOL else file
        if self._has_frames and not photos.exists(other) and "image" not in self._sheet.columns:
            other = photos.clip_called(last, self._path)
        return other if photos.exists(other) else file

    def _choose(self, free: Collection[int], may_be_unnamed: bool) -> None:
        """The surest sign first: photos' names, a title, the table's own name, any text."""
        photos = self._job.photos
        rows = [row for _, row in self._first if not row.is_aside("")]
        with_files = (
            at for at in free if any(has_media_suffix(Path(_file_name(row[at]))) for row in rows)
        )
        titles = PHOTO_TITLES + _CLIP_TITLES * self._has_frames
        self.column = next(chain(with_files, self._titled(titles)), None)
        if self.column is not None:
            return
        clip = clip_of_table(self._path, self._job)
        photo, is_tools = photos.beside(self._path), self._tool is not NO_TOOL
        if self._has_frames and (photos.exists(clip) or (is_tools and not photos.exists(photo))):
            self._file = clip
            return
        titled, texts = list(self._titled(SPECIMEN_TITLES)), self._text_columns(free, rows)
        with_photos = (at for at in (*titled, *texts) if self._names_a_photo(at, rows))
        self.column = next(chain(with_photos, titled), None)
        if self.column is None and not (is_tools or photos.exists(photo)):
            self.column = self._likeliest_names(texts, free, rows)
            if self.column is None and not may_be_unnamed:
                raise ValueError("no column names the photos; title it image")
        self.names_specimens = self.column is not None
        self._file = None if self.names_specimens else photo

    def _titled(self, titles: tuple[str, ...]) -> Iterator[int]:
        return (self._sheet.columns[key] for key in titles if key in self._sheet.columns)

    def _text_columns(self, free: Collection[int], rows: list[Row]) -> list[int]:
        return [
            place
            for place in (*free, *self._titled(("subject",)))
            if not self._sheet.titles[place].lower().startswith(EXTRA_PREFIX)
            and all(row[place] for row in rows)
            and 2 * sum(not _NO_TEXT.fullmatch(row[place]) for row in rows) > len(rows)
        ]

    def _names_a_photo(self, place: int, rows: list[Row]) -> bool:
        names = (row[place] for row in rows if 0 < len(row[place]) < _LONGEST_NAME)
        photos = (specimens.photo_of(name, self._path, self._job) for name in names)
        return not specimens.lack_photos(photos, self._job)

    def _likeliest_names(
        self, texts: list[int], free: Collection[int], rows: list[Row]
    ) -> int | None:
        """Of several columns of text, the one that tells the most rows apart."""
        if not texts:  # R and pandas leave their row names untitled.
            return next((place for place in self._titled(("",)) if place in free), None)
        column = max(texts, key=lambda place: len({row[place] for row in rows}))
        if len(texts) > 1:
            title = self._sheet.titles[column] or "without a title"
            self._job.on_note(f"{self._path}: the column {title} is taken to name the specimens.")
        return column
