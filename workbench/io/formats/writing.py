"""Writing labels in any format: checked first, atomic, and never over a photo."""

import filecmp
import os
import re
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet, Status
from workbench.io.errors import OnError, OutputExistsError, RequestError, stop
from workbench.io.files import atomic_write
from workbench.io.folders import absolute, has_image_suffix
from workbench.io.formats.base import DEFAULT_CROP_SIDE, Export, Format, Holds, Plan
from workbench.io.formats.conventions import Convention, translated
from workbench.io.formats.crops import is_crop
from workbench.io.formats.losses import losses
from workbench.io.formats.photos import relative_name
from workbench.io.formats.recognition import named_format
from workbench.io.formats.registry import FORMATS
from workbench.io.images import is_image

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
    on_error: OnError = stop,
    progress: Callable[[float], None] = lambda share: None,
) -> list[str]:
    """Returns what the format could not hold, a sentence each.

    For a format with a file an image, `path` is a folder; photos from outside it are copied in,
    since such files find their photo by lying beside it. Existing label files raise
    OutputExistsError without `replace`. `on_error` hears of each photo that is needed and cannot
    be read; if it returns, the rest is written. `progress` hears the share of files done.
    """
    target = absolute(path)
    chosen = output_format(target, format)
    assert chosen.plan is not None
    coordinates = convention or chosen.convention
    if chosen.name in ("crops", "project") and coordinates != Convention():
        raise RequestError(f"the coordinates of {chosen.name} cannot be switched")
    held = _held_part(labels, chosen)
    if not chosen.per_image and chosen.name != "project":
        held = _nameable_part(held, target, on_error)
    if coordinates != Convention():
        held = translated(held, coordinates.from_ours, target, on_error)
    if not held.images and Holds.PROGRESS not in chosen.holds:
        raise WorkbenchError(f"{target}: there is no face to write")
    try:
        plan = chosen.plan(held, Export(target, copy_photos, crop_side, on_error))
        _check(plan, labels, replace)
        _carry_out(plan, progress)
    except OSError as error:
        raise WorkbenchError(f"{target}: cannot be written: {error.strerror or error}") from error
    return export_notes(labels, chosen, coordinates)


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


def export_notes(
    labels: LabelSet, format: Format, convention: Convention | None = None
) -> list[str]:
    """What `write_labels` would return, without writing."""
    notes = losses(labels, format, convention or format.convention)
    return notes + (format.caveats(labels) if format.caveats else [])


def approved_faces(labels: LabelSet) -> LabelSet:
    images = (
        LabelledImage(image.path, tuple(f for f in image.faces if f.status is Status.APPROVED))
        for image in labels.images
    )
    return LabelSet(labels.scheme, tuple(image for image in images if image.faces))


def _held_part(labels: LabelSet, format: Format) -> LabelSet:
    if Holds.ANCHORS | Holds.EMPTY_IMAGES in format.holds:
        return labels
    images = [
        LabelledImage(image.path, tuple(face for face in image.faces if not face.missing.all()))
        for image in labels.images
    ]
    keep_empty = Holds.EMPTY_IMAGES in format.holds
    return LabelSet(labels.scheme, tuple(image for image in images if image.faces or keep_empty))


def _nameable_part(labels: LabelSet, file: Path, on_error: OnError) -> LabelSet:
    """A file's name may be any bytes, but a label file holds only text."""
    images = []
    for image in labels.images:
        if _NOT_TEXT.search(str(image.path)) and _NOT_TEXT.search(relative_name(image.path, file)):
            on_error(WorkbenchError(f"{str(image.path)!r} is not valid Unicode; rename it"))
        else:
            images.append(image)
    return LabelSet(labels.scheme, tuple(images))


def _check(plan: Plan, labels: LabelSet, replace: bool) -> None:
    photos = {image.path for image in labels.images}
    existing = [path for path in (*plan.files, *plan.stale) if path.exists()]
    for path in existing:
        if path.is_dir():
            raise RequestError(f"{path}: is a folder; name a file")
        if path in photos or ((has_image_suffix(path) or is_image(path)) and not is_crop(path)):
            raise RequestError(f"{path}: is a photo, and photos are never replaced")
    for place, photo in plan.copies.items():
        if place.exists() and not filecmp.cmp(place, photo, shallow=False):
            raise RequestError(f"{place}: is another photo than {photo}; export to another folder")
    if existing and not replace:
        others = f" and {len(existing) - 1} more exist" if len(existing) > 1 else " exists"
        raise OutputExistsError(f"{existing[0]}{others}")


def _carry_out(plan: Plan, progress: Callable[[float], None]) -> None:
    copies = {new: partial(_copy, photo) for new, photo in plan.copies.items() if not new.exists()}
    steps: dict[Path, Callable[[Path], None]] = {**copies, **plan.files}
    for folder in {path.parent for path in steps}:
        folder.mkdir(parents=True, exist_ok=True)
    for done, (path, write) in enumerate(steps.items()):
        progress(done / len(steps))
        write(path)
    for path in plan.stale:
        path.unlink()


def _copy(photo: Path, place: Path) -> None:
    with photo.open("rb") as source, atomic_write(place) as copy:
        shutil.copyfileobj(source, copy)
