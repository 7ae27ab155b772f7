"""Where an export's files go: one file for all, or a file beside each photo."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from functools import partial
from itertools import count, takewhile
from pathlib import Path

from workbench.core.labels import LabelledImage, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.errors import RequestError
from workbench.io.files import as_written, portable_name
from workbench.io.folders import has_image_suffix
from workbench.io.formats.base import Export, Plan
from workbench.io.text import write_text

Planner = Callable[[LabelSet, Export], Plan]
# The text of the label file at the given path.
Render = Callable[[LabelledImage, Scheme, Path], str]


def one_file(render: Callable[[LabelSet, Path], Iterable[str]]) -> Planner:
    """`render` gives the text of the file at the given path, piece by piece."""

    def write(labels: LabelSet, path: Path) -> None:
        write_text(path, render(labels, path))

    return lambda labels, export: Plan({export.path: partial(write, labels)})


def beside_photos(render: Render, suffix: str, *, per_face: bool) -> Planner:
    """With `per_face`, the second face of `name.jpg` goes to `name_2`, and so on."""

    def plan(labels: LabelSet, export: Export) -> Plan:
        result = Plan()
        places = {image.path: image.path for image in labels.images}
        if names_a_file(export.path, suffix, len(labels.images)):
            firsts = dict.fromkeys(places, export.path)
            taken = _stems_near([export.path], [])
        else:
            places = photo_places(places, export.path, export.frames)
            firsts = label_paths(places.values(), suffix)
            taken = _stems_near(places.values(), places.values())
            result.copies = photo_copies(places, export)
        for image in labels.images:
            place = places[image.path]
            paths = _face_paths(firsts[place], place, taken)
            parts = [(face,) for face in image.faces] if per_face else [image.faces]
            for faces, path in zip(parts, paths, strict=False):
                shown = LabelledImage(place if place in result.copies else image.path, faces)
                result.files[path] = partial(_write_rendered, render, shown, labels.scheme)
            if per_face:
                result.further_faces += takewhile(Path.exists, paths)
        return result

    return plan


def _write_rendered(render: Render, image: LabelledImage, scheme: Scheme, path: Path) -> None:
    write_text(path, [render(image, scheme, path)])


def names_a_file(path: Path, suffix: str, image_count: int) -> bool:
    if path.suffix.lower() != suffix or path.is_dir():
        return False
    if image_count != 1:
        raise RequestError(
            f"{path}: a {suffix} file holds one image, and there are {image_count}; name a folder"
        )
    return True


def photo_places(
    photos: Collection[Path], folder: Path, frames: Container[Path]
) -> dict[Path, Path]:
    """Photos within `folder` stay; others get a place in it that keeps their subfolders apart."""
    if folder.is_file():
        raise RequestError(f"{folder}: is a file; name a folder")
    if all(photo.is_relative_to(folder) for photo in photos):
        return _portable({photo: photo for photo in photos}, folder, frames)
    common = common_folder([photo for photo in photos if photo not in frames], folder)
    places = {p: p if p in frames else folder / p.relative_to(common) for p in photos}
    return _portable(places, folder, frames)


def _portable(places: dict[Path, Path], folder: Path, frames: Container[Path]) -> dict[Path, Path]:
    """A specimen without a photo may have a name that no file can have, such as `con` or `a:b`."""
    renamed: dict[Path, Path] = {}
    for photo, place in places.items():
        if photo not in frames and not os.path.isfile(as_written(photo)):  # noqa: PTH113
            portable = folder.joinpath(*map(portable_name, place.relative_to(folder).parts))
            renamed |= {photo: portable} if portable != place else {}
    kept = {photo: place for photo, place in places.items() if photo not in renamed}
    unique = unique_places(kept | renamed) if renamed else {}
    return {photo: unique[photo] if photo in renamed else places[photo] for photo in places}


def common_folder(photos: Collection[Path], target: Path) -> Path:
    try:
        return Path(os.path.commonpath([photo.parent for photo in photos]))
    except ValueError as error:
        raise RequestError(f"{target}: the photos lie on several drives") from error


def unique_places(places: Mapping[Path, Path]) -> dict[Path, Path]:
    """With `-2`, `-3`, … added to a name that, less its suffix, an earlier one has."""
    reserved, taken, unique = set(map(_stem, places.values())), set[str](), {}
    for photo, place in places.items():
        if _stem(place) in taken:
            others = (place.with_stem(f"{place.stem}-{number}") for number in count(2))
            place = next(each for each in others if _stem(each) not in reserved)
            reserved.add(_stem(place))
        taken.add(_stem(place))
        unique[photo] = place
    return unique


def photo_copies(places: Mapping[Path, Path], export: Export) -> dict[Path, Path]:
    wanted = places.items() if export.copy_photos else ()
    return {
        place: photo for photo, place in wanted if place != photo and as_written(photo).is_file()
    }


def label_paths(photos: Collection[Path], suffix: str) -> dict[Path, Path]:
    """`name.pts`, or `name.png.pts` where `name.jpg` lies beside `name.png`."""
    stems = _stems_near(photos, photos)
    return {
        photo: photo.with_name((photo.name if stems[_stem(photo)] > 1 else photo.stem) + suffix)
        for photo in photos
    }


def _face_paths(first: Path, photo: Path, taken: Counter[str]) -> Iterator[Path]:
    yield first
    for face in count(2):
        path = first.with_stem(f"{first.stem}_{face}")
        # `name_2.pts` belongs to `name_2.jpg`, if there is one.
        yield first.with_stem(f"{photo.name}_{face}") if taken[_stem(path)] else path


def _stems_near(paths: Iterable[Path], planned: Iterable[Path]) -> Counter[str]:
    """Of the planned photos and of those that lie in the folders of `paths`."""
    photos = set(planned)
    for folder in {path.parent for path in paths}:
        photos.update(filter(has_image_suffix, folder.glob("*")))
    return Counter(map(_stem, photos))


def _stem(path: Path) -> str:
    return str(path.with_suffix("")).casefold()
