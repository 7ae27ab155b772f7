"""A result that is about to be written, and the rules for the files that are in its way."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from workbench.io.errors import OnNote, OutputExistsError, RequestError, ignore, unwritable
from workbench.io.files import DEVICE_NAME, abandoned_drafts, content_hash, holding_drafts
from workbench.io.folders import absolute, has_media_suffix
from workbench.io.output.contents import Points, is_media, labelled_in, media_maker, points_in
from workbench.io.output.exchange import exchange
from workbench.io.output.manifest import Entry, Manifest
from workbench.io.project.records import SUFFIX as PROJECT_SUFFIX
from workbench.io.text import listed

HAS_DEVICE_NAMES = os.name == "nt"
_NOT_OURS = "as it may hold a person's work"
_NOT_WHOLE = "as some input has failed"
LONGEST_NAME = 255
_current: ContextVar["Output | None"] = ContextVar("output", default=None)


@dataclass(eq=False)
class Output:
    """All that is written within `writing()` takes its place at the end, or none of it does.

    With `replace`, a file in the way goes only if we wrote it, nobody has changed it, and it can
    be made again. An input, a photo, a clip, or a file that says it holds a person's points, is
    refused. Any other is kept as `NAME.bak`.
    """

    folder: Path
    replace: bool = False
    inputs: Collection[Path] = ()  # a folder stands for people's label files in it
    kind: str = ""  # the mark in its pictures or clips, or else its format of labels
    faults: Collection[str] = ()  # what input has failed; it may grow until the end
    on_note: OnNote = ignore
    # Of an export of labels: where they are from, and how many faces there are no mere fits.
    source: Path | None = None
    placed: int = 0
    stale: set[Path] = field(default_factory=set)  # files of an earlier result, which go
    copies: dict[Path, Path] = field(default_factory=dict)  # the photo that each is a copy of

    def __post_init__(self) -> None:
        self.folder = Path(os.path.realpath(self.folder))

    @staticmethod
    def current() -> "Output | None":
        """The one that this thread is writing."""
        return _current.get()

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest(self.folder)

    def check(self, paths: Iterable[Path]) -> None:
        """Refuse now, rather than after the work, what must not or cannot be written."""
        self._judge(list(paths), self._reason_to_keep)

    def check_places(self, paths: Iterable[Path]) -> None:
        """As much of `check` as does not depend on what will be written there."""
        self._judge(list(paths), lambda _: "")

    @contextmanager
    def writing(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            with holding_drafts() as drafts:
                yield
                entries = {path: self._entry(path, draft) for path, draft in drafts.items()}
                self._put_in_place(drafts, entries)
        except OSError as error:
            raise unwritable(self.folder, error) from error
        finally:
            _current.reset(token)
        # Read again, since another program may have written here meanwhile.
        Manifest(self.folder).add(entries)
        for draft in abandoned_drafts(entries):
            with suppress(OSError):
                draft.unlink()

    def _put_in_place(self, drafts: dict[Path, Path], entries: dict[Path, Entry]) -> None:
        old = self._judge(list(drafts), self._reason_to_keep)
        lost = {p for p in old if p not in entries or entries[p].hash != content_hash(p)}
        reasons = {path: reason for path, reason in old.items() if reason and path in lost}
        pictures = {p for p in lost if has_media_suffix(p) and not self._is_spare_copy(p)}
        for file, picture in labelled_in(self._files_near(pictures, old.keys() - reasons)):
            if picture in pictures:
                if file not in reasons:
                    raise RequestError(
                        f"{file} has points on {picture.name}, which would change; "
                        "move it away, or name another folder"
                    )
                reasons[picture] = reasons[file]
        kept = exchange(drafts, old, reasons)
        for reason in sorted(set(reasons.values())):
            names = [kept[path].name for path in kept if reasons[path] == reason]
            self.on_note(f"What was there is kept beside the new, {reason}: {listed(names)}.")

    @staticmethod
    def _files_near(pictures: set[Path], going: set[Path]) -> set[Path]:
        folders = {picture.parent for picture in pictures}
        return {file for folder in folders for file in folder.glob("[!.]*")} - going

    def _judge(self, paths: list[Path], reason_to_keep: Callable[[Path], str]) -> dict[Path, str]:
        """The files that are in the way, each with the reason to keep it, if there is one."""
        old, path = {}, self.folder
        try:
            for folder in {each.absolute().parent for each in paths} or [self.folder]:
                _require_writable(path := folder)
            for path in (*paths, *sorted(self.stale)):
                if HAS_DEVICE_NAMES and DEVICE_NAME.match(path.name):
                    raise RequestError(f"{path}: Windows keeps this name for a device")
                if len(path.name) > LONGEST_NAME:
                    raise RequestError(f"{path}: cannot be written, as its name is too long")
                if path.is_dir():
                    raise RequestError(f"{path}: is a folder; name a file")
                if path.exists():
                    if _identity(path) in self._input_files:
                        raise _is_photo(path) if is_media(path) else _is_input(path)
                    old[absolute(path)] = reason_to_keep(absolute(path))
                    path.open("r+b").close()  # fails if it is write-protected, or open elsewhere
        except OSError as error:
            raise RequestError(str(unwritable(path, error))) from error
        if old and not self.replace:
            others = f" and {len(old) - 1:,} more exist" if len(old) > 1 else " exists"
            raise OutputExistsError(f"{next(iter(old))}{others}")
        return old

    def _reason_to_keep(self, path: Path) -> str:
        """Empty if it may go. Raises if it has to stay as it is."""
        if self._is_spare_copy(path):
            return ""
        entry, is_untouched = self.manifest.entry(path), self.manifest.is_untouched(path)
        if is_media(path):
            # Pictures of 0.2.0, and those that were moved, have only their mark.
            if not (self.kind and media_maker(path) == self.kind and (is_untouched or not entry)):
                raise _is_photo(path)
        elif not (entry and is_untouched and self._supersedes(entry)):
            points = points_in(path)
            # A person's points make way only for a person's, and a project may be open.
            if points is Points.PERSON and (
                not self.placed or path.suffix.lower() == PROJECT_SUFFIX
            ):
                raise RequestError(
                    f"{path} holds points that a person placed or approved, which are never "
                    "replaced; name another output"
                )
            if points is Points.UNTOLD and any(map(path.is_relative_to, self._input_folders)):
                raise _is_input(path)
            return _NOT_OURS
        return _NOT_WHOLE if self.faults and not (entry and entry.faults == self._faults) else ""

    def _is_spare_copy(self, path: Path) -> bool:
        entry = self.manifest.entry(path) if path in self.stale else None
        return bool(entry and entry.original and self.manifest.is_untouched(path))

    def _supersedes(self, entry: Entry) -> bool:
        """People's points in an export live on in its source, unless that has shrunk."""
        is_from_source = entry.source and entry.source == self._source_name
        return not entry.placed or bool(is_from_source and entry.placed <= self.placed)

    def _entry(self, path: Path, draft: Path) -> Entry:
        digest, original = content_hash(draft), ""
        if photo := self.copies.get(path):
            digest, original = digest + content_hash(photo), self.manifest.name_of(photo)
        return Entry(self.kind, digest, original, self._source_name, self.placed, self._faults)

    @property
    def _faults(self) -> str:
        return _digest(frozenset(self.faults))

    @cached_property
    def _source_name(self) -> str:
        return self.manifest.name_of(absolute(self.source)) if self.source else ""

    @cached_property
    def _input_files(self) -> set[tuple[int, int]]:
        return {_identity(path) for path in self.inputs if os.path.isfile(path)}  # noqa: PTH113

    @cached_property
    def _input_folders(self) -> list[Path]:
        return [absolute(path) for path in self.inputs if os.path.isdir(path)]  # noqa: PTH112


@lru_cache(maxsize=1)
def _digest(faults: frozenset[str]) -> str:
    text = "\n".join(sorted(faults))
    return text and hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _is_photo(path: Path) -> RequestError:
    return RequestError(f"{path}: is a photo or clip, and those are never replaced")


def _is_input(path: Path) -> RequestError:
    return RequestError(f"{path} is also the input, which is never replaced; name another output")


def _require_writable(folder: Path) -> None:
    """Folders that are lacking can be made when it is written."""
    nearest = next((place for place in (folder, *folder.parents) if place.exists()), folder)
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise RequestError(f"{folder}: cannot be written, as {nearest} is no folder to write in")
