"""Text files, with errors that name the file and the place in it."""

import csv
import io
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from workbench.core.errors import WorkbenchError
from workbench.core.words import plural
from workbench.io.errors import FileError, unreadable
from workbench.io.files import atomic_write
from workbench.io.limits import MAX_LABEL_BYTES, check_file_size

# A spreadsheet runs a cell that starts like this as a formula.
_FORMULA = re.compile(r"'*[-=+@\s]")
_NEGATIVE = re.compile(r"-\d+([.,]\d+)?([eE][-+]?\d+)?")


@contextmanager
def blamed(path: Path, place: str = "") -> Iterator[None]:
    """A ValueError in the body is told with the file, and the place in it."""
    try:
        yield
    except FileError:
        raise
    except ValueError as error:
        raise FileError(path, error, place) from error


def quoted(value: object) -> str:
    """A piece of a file, short enough for a message."""
    text = str(value)
    return repr(text if len(text) <= 40 else f"{text[:40]}…")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def count_note(sentence: str, count: int, noun: str) -> list[str]:
    """The sentence with how many it concerns; nothing where that is none."""
    return [f"{sentence} ({counted(count, noun)})."] if count else []


def listed(names: Sequence[object], most: int = 4) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + more


def decoded(data: bytes) -> str:
    """Empty if the bytes are no text."""
    # Shown one character, the library takes the first encoding that fits. Shown more, it finds
    # Cyrillic among numbers so odd that it prefers Windows-1252 to valid UTF-8.
    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(data, 1, 1, 1e9, encodings, preemptive_behaviour=False)
    return str(matches.best() or "")


def read_text(path: Path, limit: int = MAX_LABEL_BYTES) -> str:
    try:
        check_file_size(path, limit)
        return decoded(path.read_bytes())
    except OSError as error:
        raise unreadable(path, error) from error


def lines_of(text: str) -> Iterator[str]:
    """With their ends. One by one, since a table may be a gigabyte."""
    return (line[0] for line in re.finditer(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++", text))


def write_text(path: Path, pieces: Iterable[str]) -> None:
    with atomic_write(path) as file:
        try:
            file.writelines(piece.encode() for piece in pieces)
        except UnicodeEncodeError as error:
            raise WorkbenchError(f"{path}: a name is not valid Unicode; rename it") from error


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    writer = csv.writer(line := io.StringIO())
    for row in rows:
        line.seek(0)
        line.truncate()
        writer.writerow(row)
        yield line.getvalue()[:-2] + "\n"


def guarded(text: str) -> str:
    """As a cell that no spreadsheet runs. A negative number stays one."""
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE.fullmatch(text) else text


def guarded_path(path: str) -> str:
    """Unlike an apostrophe, "./" leaves the path true for every other program."""
    return f"./{path}" if _FORMULA.match(path) else path


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_toml(path: Path, limit: int) -> dict[str, Any]:
    with blamed(path):
        try:
            return tomllib.loads(read_text(path, limit))
        except RecursionError as error:
            raise FileError(path, "is nested too deeply") from error
