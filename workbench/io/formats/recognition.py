"""Telling a file's format by its suffix and content."""

import re
from collections import Counter
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.io.errors import RequestError
from workbench.io.folders import has_image_suffix, walk_files
from workbench.io.formats.base import Format, Points
from workbench.io.formats.registry import FORMATS

_HEAD_BYTES = 65_536
_READABLE = [format for format in FORMATS.values() if format.read]
# Many other files end like this, so the suffix alone says nothing.
_COMMON_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".xml", ".yaml", ".yml")


def named_format(format: str | Format) -> Format:
    if isinstance(format, Format):
        return format
    if format.lower() not in FORMATS:
        raise RequestError(f"{format!r} is no format; choose from {', '.join(FORMATS)}")
    return FORMATS[format.lower()]


def is_label_file(path: Path) -> bool:
    """By suffix alone: whether a file that a person names is meant as labels, not as a photo."""
    return not path.is_dir() and bool(_with_suffix(path))


def format_of(path: Path) -> Format:
    """Of a file, or of the label files in a folder."""
    if path.is_dir():
        return _folder_format(path)
    head, by_suffix = _head(path), _with_suffix(path)
    trusted = [] if path.suffix.lower() in _COMMON_SUFFIXES else by_suffix
    for format in (*_signed(by_suffix, head), *trusted, *_signed(_READABLE, head), *by_suffix):
        return format
    raise WorkbenchError(f"{path}: is not a label file of any known format")


def find_label_files(folder: Path) -> dict[str, list[Path]]:
    """By format name, with subfolders. Projects are opened, not found."""
    found: dict[str, list[Path]] = {}
    for path in walk_files(folder):
        formats = [] if has_image_suffix(path) or not path.is_file() else _with_suffix(path)
        if formats and path.suffix.lower() in _COMMON_SUFFIXES:
            try:
                formats = _signed(formats, _head(path))
            except WorkbenchError:
                continue
        if formats and formats[0].name != "project":
            found.setdefault(formats[0].name, []).append(path)
    return found


def files_of(format: Format, folder: Path) -> list[Path]:
    """Also those that are named after a photo but are too damaged to be recognised."""
    found = find_label_files(folder)
    own = set(found.pop(format.name, []))
    foreign = {path for paths in found.values() for path in paths}
    files = [path for path in walk_files(folder) if path not in foreign]
    stems = {path.stem for path in files if has_image_suffix(path) and format.per_image}
    return [
        path
        for path in files
        if path in own or (path.suffix.lower() == format.suffixes[0] and path.stem in stems)
    ]


def _folder_format(folder: Path) -> Format:
    """Files beside each image come before a table that may have been exported from them."""
    found = find_label_files(folder)
    if not found:
        raise WorkbenchError(f"{folder}: holds no label files")
    ranks = {
        name: (FORMATS[name].points is not Points.ANCHORS_ONLY, FORMATS[name].per_image)
        for name in found
    }
    best = max(ranks, key=ranks.__getitem__)
    if Counter(ranks.values())[ranks[best]] > 1:
        raise RequestError(
            f"{folder}: holds labels in several formats ({', '.join(found)}); "
            "name one file or choose the format"
        )
    return FORMATS[best]


def _with_suffix(path: Path) -> list[Format]:
    return [format for format in _READABLE if path.suffix.lower() in format.suffixes]


def _signed(formats: list[Format], head: str) -> list[Format]:
    return [format for format in formats if re.search(format.signature, head, re.I | re.M)]


def _head(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(_HEAD_BYTES)
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be read: {error.strerror or error}") from error
