"""Formats that know only photos get a clip's frames as pictures."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path

from PIL import Image as Pillow
from PIL.PngImagePlugin import PngInfo

from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet
from workbench.io.clips.names import frame_number, is_clip
from workbench.io.errors import OnError
from workbench.io.formats.layouts import unique_places
from workbench.io.images import image_size, read_image
from workbench.io.pictures import FRAME


def png_bytes(photo: Path) -> bytes:
    info = PngInfo()
    if frame_number(photo) is not None:
        info.add_text("Software", FRAME)
    Pillow.fromarray(read_image(photo)).save(encoded := BytesIO(), "PNG", pnginfo=info)
    return encoded.getvalue()


def every_nth_frame(labels: LabelSet, step: int) -> LabelSet:
    images = (each for each in labels.images if (frame_number(each.path) or 0) % step == 0)
    return replace(labels, images=tuple(images))


def without_bare_frames(labels: LabelSet) -> LabelSet:
    """Nor the clips themselves: only a frame with a face is worth a picture."""
    images = (
        each
        for each in labels.images
        if each.faces or not (is_clip(each.path) or frame_number(each.path) is not None)
    )
    return replace(labels, images=tuple(images))


def with_frames_as_pictures(
    labels: LabelSet, folder: Path, on_error: OnError
) -> tuple[LabelSet, dict[Path, Path]]:
    """Each frame gives way to a picture in the folder; also, for each picture, its frame."""
    if all(frame_number(each.path) is None for each in labels.images):
        return labels, {}
    photos_first = sorted(labels.images, key=lambda each: frame_number(each.path) is not None)
    places = unique_places({each.path: folder / each.path.name for each in photos_first})
    images, frames = [], {}
    for image in labels.images:
        if frame_number(image.path) is None:
            images.append(image)
            continue
        try:
            image_size(image.path)
        except WorkbenchError as error:
            on_error(error)
            continue
        frames[place := places[image.path]] = image.path
        images.append(LabelledImage(place, tuple(replace(f, moment=None) for f in image.faces)))
    return replace(labels, images=tuple(images)), frames
