"""Files that name specimens, which may have no photos at all."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from workbench.core.columns import WITHOUT_PHOTO
from workbench.core.labels import LabelledImage, LabelSet
from workbench.io.folders import has_image_suffix
from workbench.io.formats.base import Import


def photo_of(specimen: str, label_file: Path, job: Import) -> Path:
    """It need not exist."""
    return job.photos.called(specimen, label_file, [label_file.parent / "images"])


def lack_photos(photos: Iterable[Path], job: Import) -> bool:
    return not any(map(job.photos.exists, photos))


def without_photos(labels: LabelSet, label_file: Path, job: Import) -> LabelSet:
    """Each is then known by its name, and no height turns its y over."""
    job.on_note(f"{label_file}: its specimens have no photos, so y stays as it is, pointing up.")
    marked = labels.with_faces(lambda face: replace(face, extras={**face.extras, **WITHOUT_PHOTO}))
    named = dict[Path, LabelledImage]()
    for image in marked.images:
        name = image.path.with_suffix("") if has_image_suffix(image.path) else image.path
        earlier = named[name].faces if name in named else ()
        named[name] = LabelledImage(name, earlier + image.faces)
    return LabelSet(labels.scheme, tuple(named.values()))
