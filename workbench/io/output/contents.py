"""What a file that is in the way says of itself."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelSet, Source, Status
from workbench.io.clips.names import has_clip_suffix
from workbench.io.folders import has_media_suffix
from workbench.io.images import is_image
from workbench.io.pictures import maker_of


class Points(Enum):
    """Whose points a file holds."""

    NONE = auto()
    MODEL = auto()
    UNTOLD = auto()
    PERSON = auto()


def is_media(path: Path) -> bool:
    return has_media_suffix(path) or is_image(path)


def media_maker(path: Path) -> str:
    """The mark that our own pictures and clips carry."""
    if (maker := maker_of(path)) or not has_clip_suffix(path):
        return maker
    from workbench.io.clips.decoding import opened

    with suppress(WorkbenchError), opened(path) as (clip, _):
        return clip.metadata.get("comment", "")
    return ""


def points_of(face: Face) -> Points:
    is_imported = (face.sources == Source.IMPORT).any()
    has_own_points = face.pinned.any() or (face.sources == Source.PERSON).any()
    is_worked_on = face.status is Status.EDITED and not is_imported
    if face.status is Status.APPROVED or has_own_points or is_worked_on:
        return Points.PERSON
    return Points.UNTOLD if is_imported else Points.MODEL


def points_in(path: Path) -> Points:
    status = path.stat()
    return _points_as_of(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=16)  # a large table is asked about before the work, and again after it
def _points_as_of(path: Path, modified: int, size: int) -> Points:
    from workbench.io.formats import format_of
    from workbench.io.formats.base import Holds

    try:
        format = format_of(path)
    except WorkbenchError:
        return Points.NONE
    if Holds.PROGRESS not in format.holds or (labels := _read([path])) is None:
        return Points.UNTOLD
    found = {points_of(face) for _, face in labels.faces()}
    return next((each for each in (Points.PERSON, Points.UNTOLD) if each in found), Points.MODEL)


def labelled_in(files: Collection[Path]) -> Iterator[tuple[Path, Path]]:
    """Each photo that one of these files has points on, after that file."""
    from workbench.io.formats import format_of, is_label_file
    from workbench.io.formats.plain.yolo import CONFIG_SUFFIXES

    data_sets = defaultdict(list)
    for file in sorted(filter(is_label_file, files)):
        with suppress(WorkbenchError):
            if file.suffix.lower() not in CONFIG_SUFFIXES:
                format = format_of(file)
                data_sets[format.name if format.per_image else file].append(file)
    for group in data_sets.values():
        by_stem, labels = {file.stem: file for file in group}, _read(group)
        for photo, _ in labels.faces() if labels else ():
            yield by_stem.get(photo.stem, group[0]), photo


def _read(files: list[Path]) -> LabelSet | None:
    from workbench.io.formats import Convention, read_labels

    with suppress(WorkbenchError):
        return read_labels(files, convention=Convention(), on_error=lambda _: None)
    return None
