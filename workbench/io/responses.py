"""A folder of another network's response maps, with an `.npz` file for each photo."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from workbench.core.errors import WorkbenchError
from workbench.core.pyramid import Pyramid
from workbench.core.response_maps import (
    ResponseMaps,
    check_names,
    check_shape,
    check_transform_shape,
)
from workbench.io.arrays import read_array
from workbench.io.clips.names import file_of
from workbench.io.errors import FileError, unreadable

SUFFIX = ".npz"


def read_responses(path: Path, count: int) -> ResponseMaps:
    """For `count` points. Nothing is read whose shape would be refused."""
    try:
        with ZipFile(path) as archive:
            check_names(names := [name.removesuffix(".npy") for name in archive.namelist()])
            values = read_array(archive, "values", partial(check_shape, count=count))
            check = partial(check_transform_shape, values=values.shape)
            to_image = read_array(archive, "to_image", check) if "to_image" in names else None
    except WorkbenchError as error:
        raise FileError(path, error) from error
    except OSError as error:
        raise unreadable(path, error) from error
    except Exception as error:  # damage can surface as almost any error of zip or NumPy
        raise FileError(path, f"damaged, or not written by numpy.savez ({error})") from error
    try:
        return ResponseMaps(values, to_image)
    except WorkbenchError as error:
        raise FileError(path, error) from error


@dataclass(frozen=True)
class ResponseFolder:
    path: Path
    # By the name that they share, the photos or clips that could be taken for each other.
    namesakes: Mapping[str, list[Path]] = field(default_factory=dict)

    @staticmethod
    def of(path: Path, photos: Iterable[Path | str]) -> "ResponseFolder":
        """For these photos, clips and frames."""
        by_stem = defaultdict(set)
        for photo in (each if isinstance(each, str) else str(file_of(each)) for each in photos):
            by_stem[os.path.splitext(os.path.basename(photo))[0]].add(photo)  # noqa: PTH119, PTH122
        shared = {stem: sorted(map(Path, own)) for stem, own in by_stem.items() if len(own) > 1}
        return ResponseFolder(path.absolute(), shared)

    def maps_of(self, photo: Pyramid, count: int) -> ResponseMaps:
        """They stay with the photo until their file changes."""
        assert photo.path is not None
        file = self.file_for(photo.path)
        try:
            status = file.stat()
        except OSError as error:
            raise unreadable(file, error) from error
        key = (file, count, status.st_mtime_ns, status.st_size)
        return photo.reading(key, partial(read_responses, file, count))

    def file_for(self, photo: Path) -> Path:
        if (file := self._found(photo)) is None:
            raise WorkbenchError(
                f"{self.path / (photo.stem + SUFFIX)}: there is no such file of response maps"
            )
        own = file_of(photo)
        for other in self.namesakes.get(own.stem, ()):
            twin = other if own == photo else other / photo.name
            if other != own and self._may_own(twin, file) and self._found(twin) == file:
                raise FileError(
                    file,
                    f"could belong to {own} or to {other}; name it with the photo's suffix, "
                    "or put it in a subfolder that is named as the photo's is",
                )
        return file

    def _may_own(self, photo: Path, file: Path) -> bool:
        """Spares asking the disk about each of many namesakes that lie in folders of their own."""
        folders = file.parts[len(self.path.parts) : -1]
        return not folders or file_of(photo).parts[-1 - len(folders) : -1] == folders

    def _found(self, photo: Path) -> Path | None:
        """The file that repeats most of the photo's path. A frame counts as its clip's sibling."""
        folders = file_of(photo).absolute().parts[1:-1]
        for first in range(len(folders) + 1):
            for name in (photo.name, photo.stem):
                file = self.path.joinpath(*folders[first:], name + SUFFIX)
                if os.path.isfile(file):  # noqa: PTH113 (it takes a name that is too long)
                    return file
        return None
