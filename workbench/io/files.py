"""File operations that every reader and writer shares."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from workbench.core.errors import WorkbenchError
from workbench.io.clips.names import frame_number


def content_hash(path: Path) -> str:
    """What identifies an image wherever it is moved to."""
    if (frame := frame_number(path)) is not None:
        return f"{cached_hash(path.parent)}:{frame}"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def cached_hash(path: Path) -> str:
    """As `content_hash`, but the file is read again only once it has been modified."""
    return _hash_as_of(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=1024)
def _hash_as_of(path: Path, modified: int) -> str:
    return content_hash(path)


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, sync, then rename: a failure leaves the old file as it was."""
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be written: {error.strerror or error}") from error
    finally:
        if draft.exists():
            draft.unlink()


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WorkbenchError(f"{folder}: cannot be made a folder: {error.strerror}") from error


def bundled_folder(name: str) -> Path:
    """`resources` or `sample_data`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / name if (package / name).is_dir() else package.parent / name
