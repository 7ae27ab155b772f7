"""Formats that know only photos get a clip's frames as pictures."""

from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from PIL import Image as Pillow

from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet
from workbench.io.clips.names import frame_number, is_clip
from workbench.io.errors import OnError, RequestError
from workbench.io.files import atomic_write, make_folder
from workbench.io.formats.layouts import unique_places
from workbench.io.images import read_image


def png_bytes(photo: Path) -> bytes:
    Pillow.fromarray(read_image(photo)).save(encoded := BytesIO(), "PNG")
    return encoded.getvalue()


def every_nth_frame(labels: LabelSet, step: int) -> LabelSet:
    images = (each for each in labels.images if (frame_number(each.path) or 0) % step == 0)
    return replace(labels, images=tuple(images))


def with_frames_as_pictures(
    labels: LabelSet, folder: Path, on_error: OnError, progress: Callable[[float], None]
) -> LabelSet:
    """Writes those that have a face into the folder, and names those pictures in their place."""
    wanted = [
        each.path for each in labels.images if each.faces and frame_number(each.path) is not None
    ]
    places, images = unique_places({path: folder / path.name for path in wanted}), []
    for done, image in enumerate(labels.images):
        if (place := places.get(image.path)) is None:
            is_of_clip = is_clip(image.path) or frame_number(image.path) is not None
            images += [] if is_of_clip else [image]
            continue
        progress(done / len(labels.images))
        try:
            is_there = place.exists()
            is_same = is_there and read_image(place).tobytes() == read_image(image.path).tobytes()
            encoded = b"" if is_there else png_bytes(image.path)
        except WorkbenchError as error:
            on_error(error)
            continue
        if is_there and not is_same:
            raise RequestError(
                f"{place}: is another picture than that frame; export to another folder"
            )
        if not is_there:
            make_folder(folder)
            with atomic_write(place) as file:
                file.write(encoded)
        images.append(LabelledImage(place, tuple(replace(f, moment=None) for f in image.faces)))
    return replace(labels, images=tuple(images))
