"""Finding the photos and clips in folders, in the order that people expect."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from workbench.io.clips.names import has_clip_suffix

IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp"),
    *(".pgm", ".ppm", ".pnm", ".heic", ".heif", ".hif"),
)


RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef", ".mos"),
    *(".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw"),
)


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts `img2` before `IMG10`."""
    pieces = re.split(r"(\d{1,30})", name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name


def absolute(path: str | os.PathLike[str]) -> Path:
    """The one spelling of a path. A linked file keeps its own name, which its labels share."""
    given = Path(path)
    if given.is_dir():
        return _as_on_disk(given.resolve())
    return _as_on_disk(Path(os.path.realpath(given.parent), given.name))


def _as_on_disk(path: Path) -> Path:
    """A disk that ignores letter case finds a file under many names. This is its own."""
    if path == path.parent or not os.path.exists(str(path).swapcase()):  # noqa: PTH110
        return path
    folder = _as_on_disk(path.parent)
    try:
        names = _names_in(folder, folder.stat().st_mtime_ns)
    except OSError:
        names = {}
    return folder / names.get(name_key(path.name), path.name)


@lru_cache(maxsize=64)
def _names_in(folder: Path, modified: int) -> dict[str, str]:
    return {name_key(path.name): path.name for path in folder.iterdir()}


@lru_cache(maxsize=256)
def route_to(folder: str, start: str) -> str:
    """What stands before the name of a file in `folder`, seen from `start`."""
    try:
        route = os.path.relpath(folder, start)
    except ValueError:  # on another drive
        route = folder
    return "" if route == os.curdir else f"{route.replace(os.sep, '/').rstrip('/')}/"


def name_key(name: str) -> str:
    """Windows ignores letter case, and macOS stores accents as characters of their own."""
    return unicodedata.normalize("NFKC", name).casefold()


def has_image_suffix(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def has_media_suffix(path: Path) -> bool:
    """That of a photo or a clip."""
    return has_image_suffix(path) or has_clip_suffix(path)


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
        found += _photos_in(path) if path.is_dir() else [path]
    return list(dict.fromkeys(found))


def _photos_in(folder: Path) -> list[Path]:
    """A raw file is kept only where no photo was developed from it, so that its fault is told.

    Nor is a .mov beside its photo, which is the moving half of a phone's live photo; nor a frame
    that was exported from a clip that is there too.
    """
    files = list(walk_files(folder))
    if clips := {path.stem for path in files if has_clip_suffix(path)}:
        files = [path for path in files if not _is_exported_frame(path, clips)]
    stems = {name_key(str(path.with_suffix(""))) for path in files if has_image_suffix(path)}
    return [
        path
        for path in files
        if (
            name_key(str(path.with_suffix(""))) not in stems
            if has_raw_suffix(path) or path.suffix.lower() == ".mov"
            else _looks_like_image(path)
        )
    ]


def _is_exported_frame(path: Path, clips: set[str]) -> bool:
    from workbench.io.pictures import FRAME, maker_of

    return path.stem.rpartition("_")[0] in clips and maker_of(path) == FRAME


def has_raw_suffix(path: Path) -> bool:
    return path.suffix.lower() in RAW_SUFFIXES


def _looks_like_image(path: Path) -> bool:
    if has_media_suffix(path):
        return True
    from workbench.io.images import is_image

    # Cameras put a .thm beside a raw file or a clip, and a .bak is a file that was replaced.
    return path.suffix.lower() not in (".thm", ".bak") and path.is_file() and is_image(path)


def _visible(names: list[str]) -> list[str]:
    shown = (name for name in names if not name.startswith(".") and name != "__MACOSX")
    return sorted(shown, key=natural_key)
