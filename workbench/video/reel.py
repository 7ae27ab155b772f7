"""A clip, or photos that were declared a sequence: frames in order, as a project knows them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.labels import Moment
from workbench.io.project.records import ImageFile, frame_ids, is_frame
from workbench.io.project.sequences import Sequences

if TYPE_CHECKING:
    from workbench.io.clips.clip import Clip

SEQUENCE_RATE = 25  # frames a second at which photos are played


@dataclass(frozen=True)
class Reel:
    rows: tuple[int, ...]  # the clip's id, or those of the photos
    files: tuple[ImageFile, ...]

    @property
    def is_clip(self) -> bool:
        return self.files[0].is_clip

    @property
    def clip(self) -> "Clip":
        """The first use reads through the file."""
        from workbench.io.clips.clip import open_clip

        return open_clip(self.files[0].path)

    def count(self) -> int:
        return len(self.clip if self.is_clip else self.rows)

    def around(self, frame: int, apart: int) -> range:
        """The frames so near to that one. A clip is not opened for it, so they may pass its end."""
        end = frame + apart + 1
        return range(max(frame - apart, 0), end if self.is_clip else min(end, len(self.rows)))

    def times(self) -> Floats:
        """When each frame is shown, in seconds."""
        return self.clip.times if self.is_clip else np.arange(self.count()) / SEQUENCE_RATE

    def image(self, frame: int) -> int:
        return frame_ids(self.rows[0])[frame] if self.is_clip else self.rows[frame]

    def ids(self, first: int = 0, stop: int | None = None) -> list[range]:
        """The images of those frames, in runs."""
        if self.is_clip:
            return [frame_ids(self.rows[0])[first:stop]]
        return [range(row, row + 1) for row in self.rows[first:stop]]

    def frame_of(self, image: int) -> int | None:
        if not self.is_clip:
            return self._frames.get(image)
        ids = frame_ids(self.rows[0])
        return image - ids[0] if is_frame(image) and image in ids else None

    def file(self, frame: int) -> ImageFile:
        return self.files[0 if self.is_clip else frame]

    def path(self, frame: int) -> Path:
        return self.file(frame).path_of(self.image(frame))

    def moment(self, frame: int) -> Moment:
        """Photos have no time."""
        return Moment(frame, round(float(self.clip.times[frame]), 6) if self.is_clip else None)

    @cached_property
    def _frames(self) -> dict[int, int]:
        return {image: frame for frame, image in enumerate(self.rows)}


def reels_in(files: Mapping[int, ImageFile], sequences: Sequences) -> list[Reel]:
    """A sequence goes on without the photos that have left the project."""
    groups: list[tuple[int, ...]] = [(row,) for row, file in files.items() if file.is_clip]
    groups += (tuple(row for row in rows if row in files) for rows in sequences)
    return [Reel(rows, tuple(files[row] for row in rows)) for rows in groups if rows]


def unused_names(taken: Iterable[str]) -> Iterator[str]:
    """For new tracks."""
    numbers = (int(name) for name in taken if name.isdecimal() and len(name) < 10)
    return map(str, count(max(numbers, default=-1) + 1))
