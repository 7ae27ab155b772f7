"""Text files, with errors that name the file and the line."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from workbench.core.errors import WorkbenchError
from workbench.io.files import atomic_write
from workbench.io.limits import MAX_LABEL_BYTES, check_file_size


def fault(path: Path, line: int, cause: object) -> WorkbenchError:
    return WorkbenchError(f"{path}, line {line}: {cause}")


def quoted(value: object) -> str:
    """A piece of a file, short enough for a message."""
    text = str(value)
    return repr(text if len(text) <= 40 else f"{text[:40]}…")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def open_text(path: Path, limit: int = MAX_LABEL_BYTES) -> Iterator[TextIO]:
    try:
        check_file_size(path, limit)
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError as error:
        with path.open("rb") as raw:
            line = next(
                number
                for number, data in enumerate(raw, 1)
                if data.decode(errors="ignore").encode() != data
            )
        raise fault(path, line, "this is not UTF-8 text; save the file as UTF-8") from error
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be read: {error.strerror or error}") from error


def read_text(path: Path, limit: int = MAX_LABEL_BYTES) -> str:
    with open_text(path, limit) as file:
        return file.read()


def write_text(path: Path, pieces: Iterable[str]) -> None:
    with atomic_write(path) as file:
        try:
            file.writelines(piece.encode() for piece in pieces)
        except UnicodeEncodeError as error:
            raise WorkbenchError(f"{path}: a name is not valid Unicode; rename it") from error
