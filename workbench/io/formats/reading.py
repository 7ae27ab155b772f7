"""Reading labels of any format, from a file or a folder."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.errors import OnError, RequestError, stop
from workbench.io.folders import absolute, find_images, natural_key
from workbench.io.formats.base import Format, Points
from workbench.io.formats.conventions import Convention, translated
from workbench.io.formats.matching import in_likely_scheme, in_scheme, united
from workbench.io.formats.photos import PhotoFinder
from workbench.io.formats.recognition import files_of, format_of, named_format
from workbench.io.formats.yolo import CONFIG_SUFFIXES
from workbench.io.schemes import load_scheme


def read_labels(
    path: str | os.PathLike[str] | Sequence[Path],
    format: str | Format | None = None,
    scheme: Scheme | str | os.PathLike[str] | None = None,
    *,
    convention: Convention | None = None,
    photo_folder: Path | None = None,
    on_error: OnError = stop,
) -> LabelSet:
    """Read a label file, several of one format, or a folder of images with their label files.

    With `scheme` the points come in its order, or the file is refused. `convention` replaces the
    format's usual one. `photo_folder` is where the photos are, if not where the file says.
    `on_error` hears of each file of a folder that is bad, and of each photo that is needed and
    absent; if it returns, the rest is read.
    """
    given = [path] if isinstance(path, str | os.PathLike) else path
    source, *others = sorted(set(map(absolute, given)), key=lambda each: natural_key(str(each)))
    chosen = format_of(source) if format is None else named_format(format)
    if chosen.read is None:
        raise RequestError(f"{chosen.name} can be written, but not read")
    if chosen.name == "yolo" and source.suffix.lower() in CONFIG_SUFFIXES:
        source = source.parent
    wanted = scheme if scheme is None or isinstance(scheme, Scheme) else load_scheme(scheme)
    read_file, photos = chosen.read, PhotoFinder(photo_folder and absolute(photo_folder))
    coordinates = convention or chosen.convention

    def read(file: Path) -> LabelSet:
        labels = read_file(file, photos)
        if coordinates == Convention():
            return labels
        return translated(labels, coordinates.to_ours, file, on_error)

    if others or source.is_dir():
        labels = _read_several([source, *others], chosen, read, on_error)
    else:
        labels = read(source)
    if wanted is None:
        is_project = chosen.name == "project"
        return labels if is_project else in_likely_scheme(labels, source, chosen.points)
    try:
        return in_scheme(labels, wanted, chosen.points)
    except WorkbenchError as error:
        raise RequestError(f"{source}: {error}") from error


def _read_several(
    paths: list[Path], format: Format, read: Callable[[Path], LabelSet], on_error: OnError
) -> LabelSet:
    parts = {}
    for path in paths:
        for file in files_of(format, path) if path.is_dir() else [path]:
            try:
                parts[file] = read(file)
            except WorkbenchError as error:
                on_error(error)
    if not parts:
        raise WorkbenchError(f"{paths[0]}: no {format.title} file could be read")
    if format.points is not Points.BY_NAME:
        parts = _of_the_usual_size(parts, on_error)
    if not format.per_image:
        _refuse_overlap(parts)
    try:
        labels = united(list(parts.values()), format.points)
    except ValueError as error:
        raise WorkbenchError(f"{paths[0]}: {error}") from error
    photos = find_images(path for path in paths if path.is_dir())
    images = {photo: LabelledImage(photo, ()) for photo in photos}
    images.update((image.path, image) for image in labels.images)
    return LabelSet(labels.scheme, tuple(images.values()))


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
