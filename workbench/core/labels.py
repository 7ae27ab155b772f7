"""Labelled faces, as every format, the project and training exchange them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.core.arrays import Floats, Mask
from workbench.core.scheme import Scheme


class Source(IntEnum):
    """Who placed a point, or marked it as missing."""

    MODEL = 0
    IMPORT = 1
    PERSON = 2


class Status(StrEnum):
    """How far the work on a face has come."""

    UNFITTED = "unfitted"
    FITTED = "fitted"
    EDITED = "edited"
    APPROVED = "approved"


@dataclass(frozen=True, slots=True)
class Moment:
    """When a face is seen, in a clip or a sequence of photos, and whose it is."""

    frame: int  # from 0, in the order shown
    time: float | None = None  # seconds from the first frame
    track: str = ""  # a number, until someone names it; empty until the face is tracked


@dataclass(frozen=True, eq=False, slots=True)
class Face:
    """One object's n points in one image. Change it with `dataclasses.replace`, never in place.

    `points` is (n, 2): each (x, y) in pixels, with y down and NaN where a point is missing.
    """

    points: Floats  # (n, 2); NaN where a point is missing
    hidden: Mask  # (n,); placed, but not to be seen in the image
    sources: NDArray[np.uint8]  # (n,) of Source
    pinned: Mask  # (n,)
    status: Status
    anchors: Floats | None = None  # (2, 2); None: the centres of the scheme's anchor groups
    confidence: float | None = None
    uncertainty: Floats | None = None  # (n,) pixels
    subject: str = ""
    # What a format carries beside the points, such as a TPS record's "scale" and "id".
    extras: Mapping[str, str] = field(default_factory=dict)
    moment: Moment | None = None
    line: int = 0  # of the file that it was read from, where one photo's faces may lie apart

    @staticmethod
    def of(points: ArrayLike, source: Source, status: Status) -> "Face":
        """A face whose points all have one source, none of them hidden or pinned."""
        xy = np.array(points, dtype=np.float64).reshape(-1, 2)
        count = len(xy)
        sources = np.full(count, source, np.uint8)
        return Face(xy, np.zeros(count, bool), sources, np.zeros(count, bool), status)

    @property
    def missing(self) -> Mask:
        return np.asarray(np.isnan(self.points).any(axis=1))

    @property
    def has_points(self) -> bool:
        """The first point usually tells, which is quicker for an hour of frames."""
        first = self.points.item(0) if self.points.size else math.nan
        return not (math.isnan(first) and self.missing.all())

    @property
    def track(self) -> str:
        return self.moment.track if self.moment else ""

    def subject_in(self, image: Path) -> str:
        """Without a subject of its own, a track's frames are one person."""
        return self.subject or (self.track and f"{image.parent}: {self.track}")

    def on_track(self, track: str) -> "Face":
        assert self.moment
        return replace(self, moment=replace(self.moment, track=track))

    @property
    def is_truth(self) -> bool:
        """Approved, or placed wholly by people and imports: fit to measure a model against."""
        placed = self.sources[~self.missing]
        if placed.size == 0:
            return False
        return self.status is Status.APPROVED or bool((placed != Source.MODEL).all())

    def renumbered(self, origins: Sequence[int | None], source: Source = Source.MODEL) -> "Face":
        """Point i becomes what point `origins[i]` was; None adds one, missing from `source`."""
        rows = [len(self.points) if origin is None else origin for origin in origins]
        return replace(
            self,
            points=np.vstack([self.points, [np.nan, np.nan]])[rows],
            hidden=np.append(self.hidden, False)[rows],
            sources=np.append(self.sources, np.uint8(source))[rows],
            pinned=np.append(self.pinned, False)[rows],
            uncertainty=None if self.uncertainty is None else np.append(self.uncertainty, 0)[rows],
        )

    def anchors_in(self, scheme: Scheme) -> Floats:
        """(2, 2), NaN where the face does not tell."""
        return scheme.anchors_of(self.points) if self.anchors is None else self.anchors


@dataclass(frozen=True, eq=False, slots=True)
class LabelledImage:
    """A photo, or a frame of a clip, with its faces."""

    path: Path  # absolute; the file need not exist
    faces: tuple[Face, ...]


@dataclass(frozen=True, eq=False)
class LabelSet:
    """Photos with their labelled faces, all in one scheme. `read_labels` gives one."""

    scheme: Scheme
    images: tuple[LabelledImage, ...]

    def faces(self) -> Iterator[tuple[Path, Face]]:
        return ((image.path, face) for image in self.images for face in image.faces)

    @property
    def face_count(self) -> int:
        return sum(len(image.faces) for image in self.images)

    def with_faces(self, change: Callable[[Face], Face]) -> "LabelSet":
        images = (replace(each, faces=tuple(map(change, each.faces))) for each in self.images)
        return LabelSet(self.scheme, tuple(images))

    def only(self, wanted: Callable[[Face], object], *, keep_empty: bool = False) -> "LabelSet":
        """The wanted faces, without the images that then have none."""
        images = (replace(each, faces=tuple(filter(wanted, each.faces))) for each in self.images)
        return LabelSet(self.scheme, tuple(each for each in images if each.faces or keep_empty))


def track_title(name: str) -> str:
    return f"Track {name}" if name.isdecimal() else name or "Untracked"
