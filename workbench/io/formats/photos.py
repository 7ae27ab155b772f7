"""From the name in a label file to the photo that it means, and back."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import TypeVar, cast

from workbench.io.clips.names import CLIP_SUFFIXES, has_clip_suffix, is_clip
from workbench.io.folders import (
    IMAGE_SUFFIXES,
    absolute,
    has_image_suffix,
    has_media_suffix,
    name_key,
    route_to,
)
from workbench.io.images import is_image

T = TypeVar("T")
_LONGEST_PATH = 4096
_SECOND_FACE = re.compile(r"_\d+$")


def relative_name(photo: Path, label_file: Path) -> str:
    """`label_file` is absolute."""
    folder = os.path.dirname(photo.absolute())  # noqa: PTH120
    return route_to(folder, os.path.dirname(label_file)) + photo.name  # noqa: PTH120


class PhotoFinder:
    """Serves one reading, and lists each folder once. A photo that is absent keeps its name."""

    def __init__(self, photo_folder: Path | None = None) -> None:
        self._photo_folder = photo_folder
        self._folder = cache(self._find_folder)
        self._listing = cache(_files_by_name)
        self._claims: dict[Path, Path] = {}
        self._answers: dict[tuple[object, Path], object] = {}

    def named(self, name: str, label_file: Path, also_in: Iterable[Path] = ()) -> Path:
        """Either slash will do, and any letter case if it fits only one file; or no suffix."""
        if "\0" in name:
            raise ValueError("the image's name holds a NUL character")
        if len(name) > _LONGEST_PATH:
            raise ValueError("the image's name is too long for a path")
        home = self._photo_folder or label_file.parent
        if "\\" in name and os.path.isfile(home / name):  # noqa: PTH113
            return absolute(home / name)
        route, slash, last = name.replace("\\", "/").rpartition("/")
        stated = self._folder(home, route + slash) / last
        found = self._spelt(stated)
        if found is not None:
            return found
        foreign = PureWindowsPath(name)
        # A path from another machine is tried from ever shorter ends.
        starts = range(len(foreign.parts)) if foreign.drive or self._photo_folder else [0]
        for folder in (home, *also_in):
            for start in starts:
                found = self._spelt(self._folder(folder, *foreign.parts[start:-1]) / last)
                if found is not None and self._claims.setdefault(found, stated) == stated:
                    return found
        return stated

    def called(self, stem: str, label_file: Path, also_in: Iterable[Path] = ()) -> Path:
        """For a name that may lack its suffix."""
        home = self._photo_folder or label_file.parent
        *route, last = stem.replace("\0", "").split("/")
        found = (self.with_stem(self._folder(each, *route), last) for each in (home, *also_in))
        full_name = stem if has_image_suffix(Path(stem)) else f"{stem}.jpg"
        return next(filter(None, found), None) or self.named(full_name, label_file)

    def beside(self, label_file: Path, also_in: Sequence[Path] = ()) -> Path:
        """`name.pts`, `name.jpg.pts` and `name_2.pts` all belong to `name.jpg`."""
        own = self.called(label_file.stem, label_file, also_in)
        if self._existing(own):
            return own
        first = self.called(_SECOND_FACE.sub("", label_file.stem), label_file, also_in)
        return first if self._existing(first) else own

    def named_or_beside(self, name: str, label_file: Path) -> Path:
        """For a label file of one photo, whose stated name goes stale when both are renamed."""
        if not name:
            return self.beside(label_file)
        stated = self.named(name, label_file)
        if stated.stem == label_file.stem and self._existing(stated):
            return stated
        twin = self.with_stem(self._photo_folder or label_file.parent, label_file.stem)
        return twin or stated

    def with_stem(self, folder: Path, stem: str) -> Path | None:
        """The photo whose name, with or without its suffix, is `stem`."""
        files = self._listing(folder).get(name_key(stem), [])
        photos = [file for file in files if has_image_suffix(file)]
        photos = photos or [file for file in files if file.is_file() and is_image(file)]
        return min(photos, key=lambda photo: _preference(photo, stem), default=None)

    def clip_called(self, name: str, label_file: Path) -> Path:
        """For a name that may lack its suffix. A clip that is absent is taken for an MP4."""
        home = self._photo_folder or label_file.parent
        # OpenFace puts a copy with the points drawn in beside its table, in `processed`.
        routes = ("..", ".") if home.name == "processed" else (".", "videos", "..", "../videos")
        for route in routes:
            files = self._listing(self._folder(home, route)).get(name_key(name), [])
            if clips := [file for file in files if is_clip(file)]:
                return min(clips, key=lambda clip: CLIP_SUFFIXES.index(clip.suffix.lower()))
        return self.named(name if has_clip_suffix(Path(name)) else f"{name}.mp4", label_file)

    def exists(self, photo: Path) -> bool:
        return self._existing(photo) is not None

    def once(self, look_up: Callable[[Path], T], folder: Path) -> T:
        """For what all the label files of a folder share."""
        if (look_up, folder) not in self._answers:
            self._answers[look_up, folder] = look_up(folder)
        return cast(T, self._answers[look_up, folder])

    def _spelt(self, path: Path) -> Path | None:
        found = self._existing(path)
        if found is None and not has_media_suffix(path):
            return self.with_stem(path.parent, path.name)
        return found

    def _existing(self, path: Path) -> Path | None:
        """As its folder spells it. A disk that ignores case would answer to any spelling."""
        key = name_key(path.name)
        files = self._listing(path.parent).get(key, [])
        twins = [file for file in files if name_key(file.name) == key]
        if len(twins) == 1:
            return twins[0]
        return path if os.path.exists(path) else None  # noqa: PTH110 (Path raises on a long name)

    def _find_folder(self, home: Path, *route: str) -> Path:
        """Without links, and in the letter case that it has on disk."""
        folder = Path(os.path.realpath(home.joinpath(*route)))
        found = Path(folder.anchor)
        for name in folder.parts[1:]:
            if (twin := self._existing(found / name)) is None:
                return folder
            found = twin
        return Path(os.path.realpath(found))


def _files_by_name(folder: Path) -> dict[str, list[Path]]:
    """Each under the key of its name, and of its stem."""
    listing: dict[str, list[Path]] = {}
    with suppress(OSError):
        for file in Path(os.path.realpath(folder)).iterdir():
            for key in {name_key(file.name), name_key(file.stem)}:
                listing.setdefault(key, []).append(file)
    return listing


def _preference(photo: Path, stem: str) -> tuple[bool, bool, int]:
    suffix = photo.suffix.lower()
    rank = IMAGE_SUFFIXES.index(suffix) if suffix in IMAGE_SUFFIXES else 0
    return photo.name != stem, photo.stem != stem, rank
