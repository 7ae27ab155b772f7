"""Writing labels in any format: checked first, atomic, and never over a photo."""

import os
import re
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelSet, Status
from workbench.io.clips.names import frame_number
from workbench.io.errors import OnError, OutputExistsError, RequestError, stop
from workbench.io.files import atomic_write
from workbench.io.folders import absolute, find_images, has_media_suffix
from workbench.io.formats.base import DEFAULT_CROP_SIDE, Export, Format, Holds, Plan
from workbench.io.formats.conventions import Convention, translated
from workbench.io.formats.losses import export_notes
from workbench.io.formats.manifest import Manifest
from workbench.io.formats.photos import relative_name
from workbench.io.formats.pictures.crops import is_crop
from workbench.io.formats.pictures.frames import (
    png_bytes,
    with_frames_as_pictures,
    without_bare_frames,
)
from workbench.io.formats.recognition import folder_contents, named_format
from workbench.io.formats.registry import FORMATS
from workbench.io.formats.tables import deeplabcut
from workbench.io.images import is_image
from workbench.io.text import listed

_NOT_TEXT = re.compile(r"[\ud800-\udfff]")


def write_labels(
    labels: LabelSet,
    path: str | os.PathLike[str],
    format: str | Format | None = None,
    *,
    replace: bool = False,
    convention: Convention | None = None,
    copy_photos: bool = True,
    crop_side: int = DEFAULT_CROP_SIDE,
    keep: Collection[Path] = (),
    is_partial: bool = False,
    shapes_only: bool = False,
    on_error: OnError = stop,
    progress: Callable[[float], None] = lambda share: None,
) -> list[str]:
    """Returns what the format could not hold, a sentence each.

    For a format with a file an image, `path` is a folder; photos from outside it are copied in,
    since such files find their photo by lying beside it. Existing label files raise
    OutputExistsError without `replace`. With it, what an earlier export wrote of other photos goes
    too, unless this one `is_partial`. The files in `keep` are never touched. `shapes_only` is as in
    `read_labels`. `on_error` hears of each photo that is needed and cannot be read; if it returns,
    the rest is written. `progress` hears the share of files done.
    """
    target = absolute(path)
    chosen = output_format(target, format)
    assert chosen.plan is not None
    coordinates = convention or chosen.convention
    if coordinates.scaled or (chosen.name in ("crops", "project") and coordinates != Convention()):
        raise RequestError(f"the coordinates of {chosen.name} cannot be switched so")
    knows_frames = Holds.PROGRESS in chosen.holds
    held = _held_part(labels if knows_frames else without_bare_frames(labels), chosen)
    if not chosen.per_image and chosen.name != "project":
        held = _nameable_part(held, target, on_error)
    held = translated(held, coordinates, target, on_error, to_file=True, shapes_only=shapes_only)
    notes, frames = export_notes(labels, chosen, coordinates), dict[Path, Path]()
    if not knows_frames:
        held, frames = with_frames_as_pictures(held, _frames_folder(target, chosen), on_error)
    if not held.images and not knows_frames:
        raise WorkbenchError(" ".join([f"{target}: there is no face to write.", *notes]))
    try:
        plan = chosen.plan(held, Export(target, copy_photos, crop_side, on_error, frames))
        plan.copies |= frames
        photos, is_folder = {image.path for image in labels.images}, target not in plan.files
        manifest = None
        if chosen.per_image and chosen.suffixes:
            manifest = Manifest(target if is_folder else target.parent)
            ours = set(manifest.removable(chosen.name, photos)) - {*plan.files, *plan.copies}
            is_whole = replace and is_folder and not is_partial
            plan.stale += sorted(ours if is_whole else ours.intersection(plan.further_faces))
        _check(plan, photos, keep, replace)
        _carry_out(plan, manifest if len(plan.files) > 1 or is_folder else None, chosen, progress)
        if manifest and not is_partial:
            notes += _leftovers(plan, chosen, target if is_folder else None)
    except OSError as error:
        raise WorkbenchError(f"{target}: cannot be written: {error.strerror or error}") from error
    return notes + plan.notes


def output_format(path: Path, format: str | Format | None = None) -> Format:
    """`format`, or the first that writes such a suffix: COCO for .json, dlib for .xml."""
    writable = [each for each in FORMATS.values() if each.plan]
    names = ", ".join(each.name for each in writable)
    if format is not None:
        chosen = named_format(format)
        if chosen.plan is None:
            raise RequestError(f"{chosen.name} can only be read; choose from {names}")
        return chosen
    for each in writable:
        if path.suffix.lower() in each.suffixes[:1]:
            return each
    raise RequestError(f"{path}: the name does not tell which format to write; choose from {names}")


def approved_faces(labels: LabelSet) -> LabelSet:
    return labels.only(lambda face: face.status is Status.APPROVED)


def _frames_folder(target: Path, format: Format) -> Path:
    if format.name == "deeplabcut" and deeplabcut.is_in_project(target):
        return target.parent
    if not format.per_image:
        return target.with_name(f"{target.stem}-frames")
    if target.suffix.lower() in format.suffixes and not target.is_dir():
        return target.parent
    return target / "images" if format.name == "yolo" else target


def _held_part(labels: LabelSet, format: Format) -> LabelSet:
    if Holds.ANCHORS | Holds.EMPTY_IMAGES in format.holds:
        return labels
    lacks = np.any if format.needs_every_point else np.all
    keep_empty = Holds.EMPTY_IMAGES in format.holds
    return labels.only(lambda face: not lacks(face.missing), keep_empty=keep_empty)


def _nameable_part(labels: LabelSet, file: Path, on_error: OnError) -> LabelSet:
    """A file's name may be any bytes, but a label file holds only text."""
    images = []
    for image in labels.images:
        if _NOT_TEXT.search(str(image.path)) and _NOT_TEXT.search(relative_name(image.path, file)):
            on_error(WorkbenchError(f"{str(image.path)!r} is not valid Unicode; rename it"))
        else:
            images.append(image)
    return LabelSet(labels.scheme, tuple(images))


def _check(plan: Plan, photos: set[Path], keep: Collection[Path], replace: bool) -> None:
    written, kept = [path for path in plan.files if path.exists()], set(map(_identity, keep))
    for path in written:
        if path.is_dir():
            raise RequestError(f"{path}: is a folder; name a file")
        if path in photos or ((has_media_suffix(path) or is_image(path)) and not is_crop(path)):
            raise RequestError(f"{path}: is a photo, and photos are never replaced")
    for path in (existing := written + plan.stale):
        if _identity(path) in kept:
            raise RequestError(
                f"{path} is also the input, which is never replaced; name another output"
            )
    for place, photo in plan.copies.items():
        if place.exists() and place.read_bytes() != _copy_bytes(photo, place):
            raise RequestError(f"{place}: is another photo than {photo}; export to another folder")
    if existing and not replace:
        others = f" and {len(existing) - 1} more exist" if len(existing) > 1 else " exists"
        raise OutputExistsError(f"{existing[0]}{others}")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _carry_out(
    plan: Plan, manifest: Manifest | None, format: Format, progress: Callable[[float], None]
) -> None:
    copies = {new: partial(_copy, photo) for new, photo in plan.copies.items() if not new.exists()}
    steps: dict[Path, Callable[[Path], None]] = {**copies, **plan.files}
    for folder in {path.parent for path in steps}:
        folder.mkdir(parents=True, exist_ok=True)
    try:
        for done, (path, write) in enumerate(steps.items()):
            progress(done / len(steps))
            write(path)
            if manifest:
                manifest.add(format.name, path, plan.copies.get(path))
        for path in plan.stale:
            path.unlink()
    finally:
        if manifest:
            manifest.save()


def _leftovers(plan: Plan, format: Format, folder: Path | None) -> list[str]:
    """What a reader would take for part of this export."""
    files = folder_contents(folder).files_of(format) if folder else plan.further_faces
    others = [path.name for path in files if path not in plan.files and path.exists()]
    note = f"Label files that this export did not write are still there: {listed(others)}."
    notes = [note] if others else []
    if folder and format.name == "yolo" and (folder / "images").is_dir():
        labels = (*files, *plan.files)
        labelled = {path.relative_to(folder).with_suffix("").parts[1:] for path in labels}
        bare = []
        for photo in find_images([folder / "images"]):
            route = Path(os.path.relpath(photo, folder / "images"))
            if labelled.isdisjoint({route.parts, route.with_suffix("").parts}):
                bare.append(photo.name)
        if bare:
            notes.append(f"Photos without a label file train as background: {listed(bare)}.")
    return notes


def _copy(photo: Path, place: Path) -> None:
    with atomic_write(place) as copy:
        copy.write(_copy_bytes(photo, place))


def _copy_bytes(photo: Path, place: Path) -> bytes:
    """A frame, or a copy whose name has become a PNG's, is made one."""
    if frame_number(photo) is None and (place.suffix != ".png" or photo.suffix == ".png"):
        return photo.read_bytes()
    return png_bytes(photo)
