"""Telling a file's format by its suffix and content."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.io.errors import RequestError, unreadable
from workbench.io.folders import has_image_suffix, natural_key, walk_files
from workbench.io.formats.base import Format
from workbench.io.formats.plain.yolo import CONFIG_SUFFIXES
from workbench.io.formats.registry import FORMATS

_HEAD_BYTES = 65_536
_READABLE = [format for format in FORMATS.values() if format.read]
# Many other files end like this, so the suffix alone says nothing.
_COMMON_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".xml", *CONFIG_SUFFIXES)


def named_format(format: str | Format) -> Format:
    if isinstance(format, Format):
        return format
    if format.lower() not in FORMATS:
        raise RequestError(f"{format!r} is no format; choose from {', '.join(FORMATS)}")
    return FORMATS[format.lower()]


def is_label_file(path: Path) -> bool:
    """By suffix alone: whether a file that a person names is meant as labels, not as a photo."""
    return not path.is_dir() and bool(_with_suffix(path))


def file_format(path: Path) -> Format:
    head, by_suffix = _head(path), _with_suffix(path)
    trusted = [] if path.suffix.lower() in _COMMON_SUFFIXES else by_suffix
    # A text file may hold any format, but JSON or XML is never a table.
    is_tree = head.lstrip()[:1] in ("{", "[", "<") or path.suffix.lower() in CONFIG_SUFFIXES
    others = [format for format in _READABLE if not (is_tree and ".csv" in format.suffixes)]
    for format in chain(_signed(by_suffix, head), trusted, _signed(others, head)):
        return format
    raise unknown_format(path)


def unknown_format(path: Path) -> WorkbenchError:
    message = f"{path}: not a known format; these are {', '.join(each.name for each in _READABLE)}"
    if path.suffix.lower() in FORMATS["csv"].suffixes:
        message += ". A table needs a header row that names the columns image, x0, y0, x1, y1, …"
    if path.suffix.lower() in (*FORMATS["csv"].suffixes, ".xlsx"):
        message += " (a specimen sheet, which has no points, is joined to labels with --sheet)"
    return WorkbenchError(message)


@dataclass
class FolderContents:
    """With subfolders."""

    labels: dict[str, list[Path]] = field(default_factory=dict)  # by the name of their format
    projects: list[Path] = field(default_factory=list)
    unknown: list[Path] = field(default_factory=list)  # of no format, but with a format's suffix
    photo_stems: set[str] = field(default_factory=set)

    def files_of(self, format: Format) -> list[Path]:
        """Also those that are named after a photo but are too damaged to be recognised."""
        damaged = (
            path
            for path in self.unknown
            if format.per_image
            and path.suffix.lower() == format.suffixes[0]
            and path.stem in self.photo_stems
        )
        files = [*self.labels.get(format.name, []), *damaged]
        return sorted(files, key=lambda path: (len(path.parts), natural_key(str(path))))


def folder_contents(folder: Path) -> FolderContents:
    contents = FolderContents()
    for path in walk_files(folder):
        if has_image_suffix(path):
            contents.photo_stems.add(path.stem)
        elif (formats := _with_suffix(path)) and path.is_file():
            if path.suffix.lower() in _COMMON_SUFFIXES:
                with suppress(WorkbenchError):  # Reading it will say why it cannot be read.
                    formats = list(_signed(formats, _head(path)))
            if not formats:
                contents.unknown.append(path)
            elif formats[0].name == "project":
                contents.projects.append(path)
            elif path.suffix.lower() not in CONFIG_SUFFIXES:
                contents.labels.setdefault(formats[0].name, []).append(path)
    return contents


def _with_suffix(path: Path) -> list[Format]:
    return [format for format in _READABLE if path.suffix.lower() in format.suffixes]


def _signed(formats: list[Format], head: str) -> Iterator[Format]:
    """The native table takes nearly any header, so it is asked last."""
    in_order = sorted(formats, key=lambda format: format.name == "csv")
    return (format for format in in_order if format.signature and format.signature(head))


def _head(path: Path) -> str:
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise unreadable(path, error) from error
    # Signatures are ASCII, and a head may end in the middle of any other character.
    return head.replace(b"\0", b"").decode("ascii", "ignore")
