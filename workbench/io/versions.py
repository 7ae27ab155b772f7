"""Bringing what an earlier version stored up to today's format, one version at a time."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from workbench.core.errors import WorkbenchError

T = TypeVar("T")
# The first takes format 1 to format 2, and so on. A released one is never changed.
Migrations = Sequence[Callable[[T], T]]


def current_version(migrations: Migrations[T]) -> int:
    return len(migrations) + 1


def migrated(stored: T, version: object, migrations: Migrations[T]) -> T:
    if not str(version).isdecimal() or (number := int(str(version))) < 1:
        raise WorkbenchError(f"{version!r} is no format version")
    if number > current_version(migrations):
        raise WorkbenchError(f"a newer version wrote it (format {number}); update the program")
    for migration in migrations[number - 1 :]:
        stored = migration(stored)
    return stored
