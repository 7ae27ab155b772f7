"""Finding the photos in folders, in the order that people expect."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp"),
    *(".pgm", ".ppm", ".pnm", ".heic", ".heif", ".hif"),
)


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts `img2` before `IMG10`."""
    pieces = re.split(r"(\d{1,30})", name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name


def absolute(path: str | os.PathLike[str]) -> Path:
    """The one spelling of a path. A linked file keeps its own name, which its labels share."""
    given = Path(path)
    if given.is_dir():
        return given.resolve()
    return Path(os.path.realpath(given.parent), given.name)


def has_image_suffix(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def walk_files(folder: Path) -> Iterator[Path]:
    """A folder's files, then its subfolders', without hidden ones and `._` companions."""
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = _visible(folders)
        yield from (real / name for name in _visible(files))


def find_images(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Absolute paths, each once. A path that is no folder is kept, so that its fault is told."""
    found: list[Path] = []
    for path in map(absolute, paths):
        found += filter(_looks_like_image, walk_files(path)) if path.is_dir() else [path]
    return list(dict.fromkeys(found))


def _looks_like_image(path: Path) -> bool:
    if has_image_suffix(path):
        return True
    from workbench.io.images import is_image

    return path.is_file() and is_image(path)


def _visible(names: list[str]) -> list[str]:
    shown = (name for name in names if not name.startswith(".") and name != "__MACOSX")
    return sorted(shown, key=natural_key)
