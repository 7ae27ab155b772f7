"""File operations that every reader and writer shares."""

import hashlib
import os
import re
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from workbench.core.errors import WorkbenchError
from workbench.io.clips.names import frame_number, has_clip_suffix
from workbench.io.errors import unwritable
from workbench.io.folders import absolute
from workbench.io.limits import MAX_CLIP_BYTES, check_file_size

# Windows takes these for devices, whatever suffix follows.
DEVICE_NAME = re.compile(r"^(con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?=\.|$)", re.I)
_LONGEST_NAME = 120  # bytes; suffixes and numbers are added to it
_held: ContextVar[dict[Path, Path] | None] = ContextVar("held", default=None)


def content_hash(path: Path) -> str:
    """What identifies an image wherever it is moved to."""
    if (frame := frame_number(path)) is not None:
        return f"{cached_hash(path.parent)}:{frame}"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def cached_hash(path: Path) -> str:
    """As `content_hash`, but the file is read again only once it has been modified."""
    if has_clip_suffix(path):
        check_file_size(path, MAX_CLIP_BYTES)
    return _hash_as_of(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=1024)
def _hash_as_of(path: Path, modified: int) -> str:
    return content_hash(path)


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Gives a hidden name to write under, and then renames it: a failure leaves the old file.

    Within `holding_drafts`, the renaming is left to whoever holds them.
    """
    draft, held = path.with_name(f"{_draft_mark(path)}-{secrets.token_hex(6)}.part"), _held.get()
    left: Path | None = draft
    try:
        yield draft
        if held is None:
            draft.replace(path)
        else:  # An earlier draft of this file is the one that goes.
            place = absolute(path)
            left, held[place] = held.get(place), draft
    except OSError as error:
        raise unwritable(path, error) from error
    finally:
        if left and os.path.lexists(left):
            left.unlink()


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    with drafted(path) as draft, draft.open("xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def holding_drafts() -> Iterator[dict[Path, Path]]:
    """All that this thread writes stays a draft. Gives them by path, and removes those left."""
    token = _held.set(drafts := dict[Path, Path]())
    try:
        yield drafts
    finally:
        _held.reset(token)
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def as_written(path: Path) -> Path:
    """Where to read a file that this thread may have drafted."""
    return held.get(absolute(path), path) if (held := _held.get()) else path


def abandoned_drafts(paths: Collection[Path]) -> list[Path]:
    """What killed programs left when they wrote these files."""
    marks = {(path.parent, _draft_mark(path)) for path in paths}
    drafts = (
        draft for folder in {path.parent for path in paths} for draft in folder.glob(".*.part")
    )
    return [draft for draft in drafts if (draft.parent, draft.name.partition("-")[0]) in marks]


def _draft_mark(path: Path) -> str:
    return f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:12]}"


def portable_name(text: str) -> str:
    """Any text as the start of a file's name that every system allows."""
    name = re.sub(r'[\\/:*?"<>|\x00-\x1f]+', "_", text).lstrip(". ")
    name = name.encode(errors="ignore")[:_LONGEST_NAME].decode(errors="ignore").rstrip(". ")
    return DEVICE_NAME.sub(r"\1_", name) or "_"


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WorkbenchError(f"{folder}: cannot be made a folder: {error.strerror}") from error


def bundled_folder(name: str) -> Path:
    """`resources` or `sample_data`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / name if (package / name).is_dir() else package.parent / name
