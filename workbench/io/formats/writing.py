"""Writing labels in any format: planned first, and then written as one `Output`."""

import os
import re
from collections.abc import Callable, Collection
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelSet, Status
from workbench.io.clips.names import file_of, frame_number
from workbench.io.errors import OnError, RequestError, stop, unwritable
from workbench.io.files import as_written, atomic_write, make_folder
from workbench.io.folders import absolute, find_images
from workbench.io.formats.base import DEFAULT_CROP_SIDE, Export, Format, Holds, Plan
from workbench.io.formats.conventions import Convention, translated
from workbench.io.formats.losses import export_notes
from workbench.io.formats.photos import relative_name
from workbench.io.formats.pictures.frames import (
    png_bytes,
    with_frames_as_pictures,
    without_bare_frames,
)
from workbench.io.formats.recognition import folder_contents, named_format
from workbench.io.formats.registry import FORMATS
from workbench.io.formats.tables import deeplabcut
from workbench.io.heads import with_turned_away_hidden
from workbench.io.output import Output
from workbench.io.output.contents import Points, points_of
from workbench.io.pictures import CROP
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
    source: tuple[Path, LabelSet] | None = None,
    faults: Collection[str] = (),
    is_partial: bool = False,
    shapes_only: bool = False,
    on_error: OnError = stop,
    progress: Callable[[float], None] = lambda share: None,
) -> list[str]:
    """Write labels in the format that `format` names, or else the suffix of `path`.

    Returns what the format could not hold, a sentence each.

    For a format with a file an image, `path` is a folder; photos from outside it are copied in,
    since such files find their photo by lying beside it. Existing files raise OutputExistsError
    without `replace`. With it, the rules of `Output` hold, and what an earlier export wrote of
    other photos goes too, unless this one `is_partial`. The files in `keep` are never touched.
    `source` is the file that the labels are from, with all that it holds, and `faults` is what
    failed there. Within another `Output` these files are part of that one. `shapes_only` is as in
    `read_labels`. `on_error` hears of each photo that is needed and cannot be read; if it returns,
    the rest is written. `progress` hears the share of files done.
    """
    target, failed = absolute(path), list(faults)

    def fail(error: WorkbenchError) -> None:
        failed.append(str(error))
        on_error(error)

    chosen = output_format(target, format)
    assert chosen.plan is not None
    coordinates = convention or chosen.convention
    if coordinates.scaled or (chosen.name in ("crops", "project") and coordinates != Convention()):
        raise RequestError(f"the coordinates of {chosen.name} cannot be switched so")
    knows_frames = Holds.PROGRESS in chosen.holds
    held = _held_part(labels if knows_frames else without_bare_frames(labels), chosen)
    if Holds.HIDDEN in chosen.holds and chosen.name != "project":
        held = with_turned_away_hidden(held)
    if not chosen.per_image and chosen.name != "project":
        held = _nameable_part(held, target, fail)
    held = translated(held, coordinates, target, fail, to_file=True, shapes_only=shapes_only)
    notes, frames = export_notes(labels, chosen, coordinates), dict[Path, Path]()
    if not knows_frames:
        held, frames = with_frames_as_pictures(held, _frames_folder(target, chosen), fail)
    if not held.images and not knows_frames:
        raise WorkbenchError(" ".join([f"{target}: there is no face to write.", *notes]))
    try:
        plan = chosen.plan(held, Export(target, copy_photos, crop_side, fail, frames))
        plan.copies |= frames
        photos, is_folder = {image.path for image in labels.images}, target not in plan.files
        if outer := Output.current():
            output = outer
        else:
            folder, inputs = (
                target if is_folder else target.parent,
                [*keep, *set(map(file_of, photos))],
            )
            output = Output(folder, replace, inputs, chosen.name, failed, notes.append)
            if chosen.name == "crops":  # their points follow from those on the photos
                output.kind = CROP
            else:
                output.source, whole = source or (None, labels)
                output.placed = sum(points_of(f) is not Points.MODEL for _, f in whole.faces())
        output.stale.update(plan.stale)
        is_data_set = chosen.per_image and chosen.suffixes
        if is_data_set:
            ours = set(output.manifest.untouched(chosen.name, photos)) - {*plan.files, *plan.copies}
            is_whole = replace and is_folder and not is_partial
            output.stale |= ours if is_whole else ours.intersection(plan.further_faces)
        output.check(plan.files)
        with nullcontext() if outer else output.writing():
            _carry_out(plan, output, progress)
        if is_data_set and not (is_partial or outer):
            notes += _leftovers(plan, chosen, target if is_folder else None)
    except OSError as error:
        raise unwritable(target, error) from error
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


def _carry_out(plan: Plan, output: Output, progress: Callable[[float], None]) -> None:
    steps: dict[Path, Callable[[Path], None]] = {}
    for place, photo in plan.copies.items():
        if as_written(photo) != photo:  # a picture of this same output, and no one's photo
            steps[place] = partial(_copy, photo)
        elif not place.exists():
            steps[place], output.copies[place] = partial(_copy, photo), photo
        elif place.read_bytes() != _copy_bytes(photo, place):
            raise RequestError(f"{place}: is another photo than {photo}; export to another folder")
    steps |= plan.files
    for folder in {path.parent for path in steps}:
        make_folder(folder)
    for done, (path, write) in enumerate(steps.items()):
        progress(done / len(steps))
        write(path)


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
            route = Path(relative_name(photo, folder / "images" / photo.name))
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
        return as_written(photo).read_bytes()
    return png_bytes(photo)
