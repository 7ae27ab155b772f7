"""What this program has written into a folder, so that it can tell those files from people's."""

import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.io.clips.names import file_of
from workbench.io.files import content_hash
from workbench.io.folders import route_to
from workbench.io.text import write_text

NAME = ".landmark-export"


class Entry(NamedTuple):
    """0.2.0 stored the first three, and so did not tell whose points a file holds."""

    kind: str  # the format of its export, or the maker of its pictures
    hash: str
    original: str  # of a photo's copy, from the folder
    source: str = ""  # the labels that it is an export of, from the folder
    placed: int = 1  # how many of its faces have points that no model placed
    faults: str = ""  # a hash of what failed in its run


class Manifest:
    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / NAME
        self._entries: dict[str, Entry] = {}
        # Without it nothing is known to be ours, and so nothing is lost.
        with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
            stored = {name: Entry(*e) for name, e in json.loads(self._path.read_bytes()).items()}
            types = tuple(Entry.__annotations__.values())
            self._entries = {n: e for n, e in stored.items() if tuple(map(type, e)) == types}

    def name_of(self, path: Path) -> str:
        return route_to(str(path.parent), str(self._folder)) + path.name

    def entry(self, path: Path) -> Entry | None:
        return self._entries.get(self.name_of(path))

    def is_untouched(self, path: Path) -> bool:
        """Whether it is as we wrote it; and, if it is a photo's copy, not the only one."""
        with suppress(OSError, ValueError):
            if (entry := self.entry(path)) and not entry.original:
                return entry.hash == content_hash(path)
            if entry and not file_of(original := self._folder / entry.original).samefile(path):
                return entry.hash == content_hash(path) + content_hash(original)
        return False

    def untouched(self, kind: str, photos: Collection[Path] = ()) -> list[Path]:
        """Without copies if one of `photos` lies in the folder: the labels then live on those."""
        with_copies = not any(photo.is_relative_to(self._folder) for photo in photos)
        paths = (
            self._folder / name
            for name, entry in self._entries.items()
            if entry.kind == kind and (with_copies or not entry.original)
        )
        return [
            path
            for path in paths
            if self.is_untouched(path) and path.resolve().is_relative_to(self._folder)
        ]

    def add(self, entries: Mapping[Path, Entry]) -> None:
        """The result stands even if this fails: the next run then keeps it as a person's."""
        self._entries |= {self.name_of(path): entry for path, entry in entries.items()}
        there = {n: e for n, e in self._entries.items() if os.path.lexists(self._folder / n)}
        with suppress(WorkbenchError):
            write_text(self._path, [json.dumps(there)])
