"""What our exports have put into a folder, so that a later one removes that and nothing else."""

import json
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.io.clips.names import file_of
from workbench.io.files import content_hash
from workbench.io.formats.photos import relative_name
from workbench.io.images import is_image
from workbench.io.text import write_text

NAME = ".landmark-export"


class _Entry(NamedTuple):
    format: str
    hash: str
    original: str  # of a photo's copy, from the folder


class Manifest:
    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / NAME
        self._entries: dict[str, _Entry] = {}
        # Without it nothing is known to be ours, and so nothing is removed.
        with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
            stored = json.loads(self._path.read_bytes())
            self._entries = {name: _Entry(*map(str, entry)) for name, entry in stored.items()}

    def removable(self, format: str, photos: Collection[Path]) -> list[Path]:
        """Files of this format that are as we wrote them, and copies of photos that still exist.

        No copy goes if one of `photos` lies in the folder: the labels then live on the copies.
        """
        may_drop_copies = not any(photo.is_relative_to(self._folder) for photo in photos)
        files = []
        for name, entry in self._entries.items():
            path, original = self._folder / name, self._folder / entry.original
            with suppress(OSError, ValueError):
                is_ours = entry.format == format and path.resolve().is_relative_to(self._folder)
                if entry.original:
                    is_ours = is_ours and may_drop_copies and not file_of(original).samefile(path)
                    is_ours = is_ours and entry.hash == content_hash(path) + content_hash(original)
                elif is_ours:
                    is_ours = entry.hash == content_hash(path) and not is_image(path)
                files += [path] if is_ours else []
        return files

    def add(self, format: str, path: Path, original: Path | None = None) -> None:
        digest = content_hash(path) + (content_hash(original) if original else "")
        route = relative_name(original, self._path) if original else ""
        self._entries[path.relative_to(self._folder).as_posix()] = _Entry(format, digest, route)

    def save(self) -> None:
        there = filter(lambda name: os.path.lexists(self._folder / name), self._entries)
        kept = {name: self._entries[name] for name in there}
        write_text(self._path, [json.dumps(kept)])
