"""Putting several drafts in place as one step."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from workbench.io.errors import unwritable
from workbench.io.folders import has_media_suffix


def exchange(
    drafts: Mapping[Path, Path], old: Collection[Path], kept: Collection[Path]
) -> dict[Path, Path]:
    """The `old` files give way to the drafts. Returns the new names of those that are `kept`.

    A failure undoes it all. Points leave first and come last, so that even a kill cannot leave
    them beside other pictures than their own.
    """
    if len(drafts) == 1 and not kept and drafts.keys() >= set(old):
        old = ()  # one rename does it
    aside = {path: _spare_name(path) for path in sorted(old, key=has_media_suffix)}
    arriving = sorted(drafts, key=has_media_suffix, reverse=True)
    moves = [(path, path, spare) for path, spare in aside.items()]
    moves += [(path, drafts[path], path) for path in arriving]
    for done, (path, source, target) in enumerate(moves):
        try:
            source.replace(target)
        except BaseException as error:
            # The only draft may have replaced its file; nothing would be left if it went back.
            for _, was, now in reversed(moves[: done + 1] if len(moves) > 1 else []):
                if not os.path.lexists(was):
                    with suppress(OSError):
                        now.replace(was)
            if isinstance(error, OSError):
                raise unwritable(path, error) from error
            raise
    for path in aside.keys() - kept:
        with suppress(OSError):
            aside.pop(path).unlink()
    return aside


def _spare_name(path: Path) -> Path:
    """With a suffix that no reader of a folder takes for labels or a photo."""
    endings = chain([".bak"], (f".{number}.bak" for number in count(2)))
    names = (path.with_name(path.name + ending) for ending in endings)
    return next(name for name in names if not os.path.lexists(name))
