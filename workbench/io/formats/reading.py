"""Reading labels of any format, from a file or a folder."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.clips.names import file_of
from workbench.io.errors import ForeignFileError, OnError, OnNote, RequestError, ignore, stop
from workbench.io.folders import absolute, find_images, natural_key
from workbench.io.formats.base import Format, Import, Points
from workbench.io.formats.conventions import Convention, is_without_photo, translated
from workbench.io.formats.footage import on_their_clips
from workbench.io.formats.matching import in_likely_scheme, in_scheme, united
from workbench.io.formats.misplaced import find_misplacement
from workbench.io.formats.photos import PhotoFinder
from workbench.io.formats.plain.yolo import CONFIG_SUFFIXES
from workbench.io.formats.recognition import (
    file_format,
    folder_contents,
    named_format,
    unknown_format,
)
from workbench.io.formats.registry import FORMATS
from workbench.io.schemes import load_scheme
from workbench.io.text import blamed, counted, listed


def read_labels(
    path: str | os.PathLike[str] | Sequence[Path],
    format: str | Format | None = None,
    scheme: Scheme | str | os.PathLike[str] | None = None,
    *,
    convention: Convention | None = None,
    photo_folder: Path | None = None,
    shapes_only: bool = False,
    on_error: OnError = stop,
    on_note: OnNote = ignore,
    progress: Callable[[float], None] = lambda share: None,
) -> LabelSet:
    """Read a label file, several of one format, or a folder of images with their label files.

    With `scheme` the points come in its order, or the file is refused. `convention` replaces the
    format's usual one; without it, a file whose points cannot lie as usual is refused.
    `photo_folder` is where the photos are, if not where the file says. With `shapes_only`, a y that
    points up needs no photo. A table's other columns, such as `sex`, are among the faces' extras.
    `on_error` hears of each file or record that is bad, and of each photo that is needed and
    absent; if it returns, the rest is read.
    """
    given = [path] if isinstance(path, str | os.PathLike) else path
    data_sets = {_data_set(absolute(each)) for each in given}
    sources = sorted(data_sets, key=lambda each: natural_key(str(each)))
    source = sources[0]
    chosen = format_of(absolute(given[0])) if format is None else named_format(format)
    wanted = scheme if scheme is None or isinstance(scheme, Scheme) else load_scheme(scheme)
    job = Import(
        PhotoFinder(photo_folder and absolute(photo_folder)), on_error, _once_each(on_note)
    )
    if len(sources) > 1 or source.is_dir():
        raw = _read_several(sources, chosen, job, progress)
    else:
        raw = _read_file(source, chosen, job)
    coordinates = convention or chosen.convention
    labels = translated(raw, coordinates, source, on_error, shapes_only=shapes_only)
    is_project = chosen.name == "project"
    if not is_project:
        labels = on_their_clips(labels, source, job)
        if misplaced := find_misplacement(raw, labels, coordinates, source, job.foreign_clips):
            if misplaced.is_general and convention is None:
                raise WorkbenchError(misplaced.message)
            on_note(misplaced.message)
    _mention_absent_photos(labels, source, job)
    if wanted is None:
        return labels if is_project else in_likely_scheme(labels, source, chosen.points)
    try:
        return in_scheme(labels, wanted, chosen.points)
    except WorkbenchError as error:
        raise RequestError(f"{source}: {error}") from error


def format_of(path: Path) -> Format:
    """Of a file; or of a folder, the one format that labels every photo that any there does."""
    if not path.is_dir():
        return file_format(path)
    contents = folder_contents(path)
    formats = [FORMATS[name] for name in contents.labels]
    formats = [each for each in formats if each.points is not Points.ANCHORS_ONLY] or formats
    if not formats:
        hint = f"; name the project {listed(contents.projects)}" if contents.projects else ""
        raise WorkbenchError(f"{path}: holds no label files{hint}")
    if len(formats) > 1:
        photos = {each.name: _labelled_photos(contents.files_of(each), each) for each in formats}
        formats = [each for each in formats if photos[each.name] == set().union(*photos.values())]
        # Files beside each photo come before a table that may have been exported from them.
        formats = [each for each in formats if each.per_image] or formats
    if len(formats) != 1:
        kinds = (
            f"{name}: {listed([file.name for file in files], 2)}"
            for name, files in contents.labels.items()
        )
        raise RequestError(
            f"{path}: holds labels in several formats ({'; '.join(kinds)}); "
            "name one file or choose the format"
        )
    return formats[0]


def source_files(path: Path, format: Format) -> list[Path]:
    """The label files that reading `path` opens."""
    source = _data_set(absolute(path))
    return [absolute(path), *(folder_contents(source).files_of(format) if source.is_dir() else [])]


def _once_each(on_note: OnNote) -> OnNote:
    """The files of a folder often have the same to say."""
    said = set[str]()

    def say(note: str) -> None:
        if note not in said:
            said.add(note)
            on_note(note)

    return say


def _mention_absent_photos(labels: LabelSet, source: Path, job: Import) -> None:
    labelled = (each for each in labels.images if each.faces)
    files = {file_of(each.path): None for each in labelled if not is_without_photo(each.faces[0])}
    if absent := [file.name for file in files if not job.photos.exists(file)]:
        job.on_note(
            f"{source}: labels {counted(len(absent), 'file')} that cannot be found:"
            f" {listed(absent)}. The labels are kept."
        )


def _data_set(path: Path) -> Path:
    """YOLO's settings stand for their folder."""
    return path.parent if path.suffix.lower() in CONFIG_SUFFIXES else path


def _labelled_photos(files: list[Path], format: Format) -> set[Path]:
    job, photos = Import(PhotoFinder(), lambda error: None, ignore), set[Path]()
    for file in files:
        with suppress(WorkbenchError):
            photos.update(photo for photo, _ in _read_file(file, format, job).faces())
    return photos


def _read_file(file: Path, format: Format, job: Import) -> LabelSet:
    if format.read is None:
        raise RequestError(f"{format.name} can be written, but not read")
    try:
        return format.read(file, job)
    except ForeignFileError:
        raise unknown_format(file) from None


def _read_several(
    paths: list[Path], format: Format, job: Import, progress: Callable[[float], None]
) -> LabelSet:
    files = []
    for path in paths:
        files += _files_in(path, format, job) if path.is_dir() else [path]
    parts = {}
    for done, file in enumerate(files):
        progress(done / len(files))
        try:
            parts[file] = _read_file(file, format, job)
        except WorkbenchError as error:
            job.on_error(error)
    if not parts:
        raise WorkbenchError(f"{paths[0]}: no {format.title} file could be read")
    if format.points is not Points.BY_NAME:
        parts = _of_the_usual_size(parts, job.on_error)
    if not format.per_image:
        _refuse_overlap(parts)
        # The lines of several files give no order.
        parts = {
            f: part.with_faces(lambda face: replace(face, line=0)) for f, part in parts.items()
        }
    with blamed(paths[0]):
        labels = united(list(parts.values()), format.points)
    photos = find_images(path for path in paths if path.is_dir())
    images = {photo: LabelledImage(photo, ()) for photo in photos}
    images.update((image.path, image) for image in labels.images)
    return LabelSet(labels.scheme, tuple(images.values()))


def _files_in(folder: Path, format: Format, job: Import) -> list[Path]:
    contents = folder_contents(folder)
    others = [files for name, files in contents.labels.items() if name != format.name]
    for files in filter(None, [*others, contents.projects]):
        names = listed([file.relative_to(folder) for file in files])
        job.on_note(f"{folder}: only its {format.name} files are read, not {names}.")
    return contents.files_of(format)


def _of_the_usual_size(parts: dict[Path, LabelSet], on_error: OnError) -> dict[Path, LabelSet]:
    sizes = Counter(part.scheme.size for part in parts.values() if part.scheme.size)
    usual = max(sizes, key=sizes.__getitem__, default=0)
    kept = {}
    for file, part in parts.items():
        if part.scheme.size in (0, usual):
            kept[file] = part
        else:
            cause = f"has {part.scheme.size} points, where the other files have {usual}"
            on_error(WorkbenchError(f"{file}: {cause}"))
    return kept


def _refuse_overlap(parts: dict[Path, LabelSet]) -> None:
    owners: dict[Path, Path] = {}
    for file, part in parts.items():
        for photo, _ in part.faces():
            if owners.setdefault(photo, file) != file:
                raise RequestError(f"{owners[photo]} and {file} both label {photo.name}; name one")
