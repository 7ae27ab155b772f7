"""Errors that callers tell apart from a bad file."""

from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeAlias

from workbench.core.errors import WorkbenchError


class FileError(WorkbenchError):
    """A fault whose message names its file already."""

    def __init__(self, path: Path, cause: object, place: str = "") -> None:
        super().__init__(f"{path}, {place}: {cause}" if place else f"{path}: {cause}")

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return WorkbenchError, (str(self),)


class ForeignFileError(Exception):
    """A reader's way to say that the file only looks like one of its format."""


class RequestError(WorkbenchError):
    """What was asked for is at fault, not a file: a command ends with status 2."""


class OutputExistsError(RequestError):
    """The same call succeeds once replacing is allowed."""


# Is told of one bad file among many. The work goes on if it returns.
OnError: TypeAlias = Callable[[WorkbenchError], None]


# Is told what a person should know of a result that is none the less right.
OnNote: TypeAlias = Callable[[str], None]


def unreadable(path: Path, error: OSError) -> FileError:
    return FileError(path, f"cannot be read: {cause_of(error)}")


def unwritable(path: Path, error: OSError) -> FileError:
    return FileError(path, f"cannot be written: {cause_of(error)}")


def cause_of(error: OSError) -> str:
    """Windows denies access to a file that is open elsewhere, and does not say why."""
    cause = str(error.strerror or error)
    if isinstance(error, PermissionError):
        return f"{cause.rstrip('.')}. If it is open in another program, close it there"
    return cause


def ignore(note: str) -> None:
    pass


def stop(error: WorkbenchError) -> NoReturn:
    raise error
