"""Telling whether each photo is still the one that was labelled, and finding those that moved."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import chain
from pathlib import Path

from workbench.io.folders import absolute
from workbench.io.project.layout import RelativePaths
from workbench.io.project.records import ImageFile

# Up to this size in all, every photo is told by its content and not by its size and date.
ALWAYS_READ_BYTES = 300_000_000


class Problem(StrEnum):
    MISSING = "The photo is missing; its labels are kept."
    CHANGED = "The photo has changed since it was labelled."


@dataclass
class Survey:
    files: dict[int, ImageFile] = field(default_factory=dict)  # relinked, or hashed at last
    problems: dict[int, Problem] = field(default_factory=dict)


def examine(
    file: ImageFile, hash_new: bool = True, by_content: bool = False
) -> ImageFile | Problem:
    """The file as it should be recorded now. Unless `by_content`, its size and date may do."""
    try:
        status = os.stat(file.location)  # noqa: PTH116
    except (OSError, ValueError):
        return Problem.MISSING
    is_as_it_was = (status.st_size, status.st_mtime_ns) == (file.size, file.modified)
    if (is_as_it_was and not by_content) if file.hash else not hash_new:
        return file
    if file.hash and file.size and status.st_size != file.size:
        return Problem.CHANGED
    now = ImageFile.identify(file.location)
    if not now.hash:
        return file  # unreadable, which loading it reports
    return now if file.hash in ("", now.hash) else Problem.CHANGED


def survey(
    files: Mapping[int, ImageFile],
    folder: Path | None,
    first_folder: str | None = None,
    also_in: Iterable[Path] = (),
    stopped: Callable[[], bool] = lambda: False,
    hash_new: bool = True,
    doubted: Container[int] = (),
) -> Survey:
    """Examine every file, and look for the lost ones by their content.

    They are looked for as seen from `first_folder`, where the project was made; beside the other
    photos; and in and below `also_in` and the project's `folder`.
    """
    result = Survey()
    # Photos from one archive or scanner share size and date, which then tell nothing.
    stamps = Counter((file.size, file.modified) for file in files.values())
    are_few = sum(file.size for file in files.values()) <= ALWAYS_READ_BYTES
    for image, file in files.items():
        if stopped():
            return result
        by_content = are_few or image in doubted or stamps[file.size, file.modified] > 1
        found = examine(file, hash_new, by_content)
        if isinstance(found, Problem):
            result.problems[image] = found
        elif found != file:
            result.files[image] = found
    if folder and first_folder and Path(first_folder) != folder.resolve():
        _look_from_first_folder(files, result, folder, Path(first_folder))
    if any(files[image].hash for image in result.problems):
        beside = {os.path.dirname(file.location) for file in files.values()}  # noqa: PTH120
        below = [absolute(place) for place in (*also_in, folder) if place]
        candidates = chain(
            *(_files_in(Path(place), deep=False) for place in sorted(beside)),
            *(_files_in(place, deep=True) for place in below),
        )
        for image, file in match_lost(files, result.problems, candidates, stopped).items():
            result.files[image] = file
            del result.problems[image]
        _follow_folders(files, result)
    return result


def match_by_name(
    files: Mapping[int, ImageFile], blank: Iterable[int], added: Iterable[Path]
) -> dict[int, ImageFile]:
    """Images that were never read, hold nothing and are gone give way to their namesakes."""
    gone: dict[str, list[int]] = defaultdict(list)
    for image in blank:
        if not os.path.exists(files[image].location):  # noqa: PTH110
            gone[files[image].path.name].append(image)
    known = {file.location for file in files.values()}
    new = (path for path in added if gone.get(path.name) and str(path) not in known)
    return {gone[path.name].pop(0): ImageFile(str(path)) for path in new}


def match_lost(
    files: Mapping[int, ImageFile],
    lost: Iterable[int],
    candidates: Iterable[Path],
    stopped: Callable[[], bool] = lambda: False,
) -> dict[int, ImageFile]:
    """The candidates that hold what lost images held. Each serves one image at most."""
    lost = set(lost)
    wanted: dict[str, list[int]] = defaultdict(list)
    for image in sorted(lost):
        if files[image].hash:
            wanted[files[image].hash].append(image)
    if not wanted:
        return {}
    sizes = {files[image].size for image in lost}
    seen = {file.location for image, file in files.items() if image not in lost}
    matches = {}
    for path in candidates:
        if stopped() or not wanted:
            break
        if str(path) in seen or not path.is_file() or path.stat().st_size not in sizes:
            continue
        seen.add(str(path))
        file = ImageFile.identify(path)
        if owners := wanted.get(file.hash):
            # Of several copies of one photo, each goes back to the image of its own name.
            image = next((i for i in owners if files[i].path.name == path.name), owners[0])
            matches[image] = file
            owners.remove(image)
            if not owners:
                del wanted[file.hash]
    return matches


def _follow_folders(files: Mapping[int, ImageFile], result: Survey) -> None:
    """A photo that was never hashed has gone where the others of its folder went."""
    moves = set()
    for image, file in result.files.items():
        old, new = files[image].path, file.path
        while old.name == new.name and old != new and old.parent != old:
            old, new = old.parent, new.parent
        if old != new and new != file.path and not old.exists():
            moves.add((old, new))
    taken = {file.location for file in (*files.values(), *result.files.values())}
    for image in [image for image in result.problems if not files[image].hash]:
        for old, new in moves:
            if old in (path := files[image].path).parents:
                place = new / path.relative_to(old)
                if place.is_file() and str(place) not in taken:
                    result.files[image] = ImageFile(str(place))
                    result.problems.pop(image, None)


def _look_from_first_folder(
    files: Mapping[int, ImageFile], result: Survey, folder: Path, first_folder: Path
) -> None:
    here, there = RelativePaths(folder), RelativePaths(first_folder)
    for image in list(result.problems):
        location = there.absolute(here.relative(files[image].location))
        found = examine(replace(files[image], location=location))
        if isinstance(found, ImageFile):
            result.files[image] = found
            del result.problems[image]


def _files_in(place: Path, deep: bool) -> Iterator[Path]:
    if os.path.isfile(place):  # noqa: PTH113
        yield place
    for folder, subfolders, names in os.walk(place):
        subfolders[:] = sorted(name for name in subfolders if deep and not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names))
