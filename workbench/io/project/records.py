"""What a project holds, as immutable values."""

import os
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from workbench.core.columns import inheriting
from workbench.core.labels import Face, LabelledImage, Status
from workbench.core.scale import Scale, with_scale
from workbench.core.scheme import Scheme
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.io.clips.names import (
    CLIP_SUFFIXES,
    clip_path,
    file_of,
    frame_number,
    frame_path,
    is_clip,
)
from workbench.io.files import content_hash
from workbench.io.project.clips import can_be_opened, frames_in
from workbench.io.text import counted

SUFFIX = ".lmproj"
_PROGRESS = tuple(Status)
# A clip is one image of the project, and its frames are images whose ids follow from the clip's.
FRAME_BITS = 32
FIRST_FRAME = 1 << FRAME_BITS

# Two points (x, y, x, y) that span a face: where it is, and how large.
Place = tuple[float, float, float, float]


def frame_ids(clip: int) -> range:
    return range(clip << FRAME_BITS, (clip + 1) << FRAME_BITS)


def is_frame(image: int) -> bool:
    return image >= FIRST_FRAME


def image_id(row: int, path: Path) -> int:
    """Of the photo or the frame at `path`, whose file is listed under `row`."""
    return row if (frame := frame_number(path)) is None else frame_ids(row)[frame]


def listed_id(image: int) -> int:
    """The id under which a photo is listed, or a frame's clip."""
    return image >> FRAME_BITS or image


@dataclass(frozen=True, slots=True)
class ImageFile:
    """Where a photo is, and what it held when it was first read."""

    location: str  # absolute; text, since 50,000 Path objects are slow to make
    hash: str = ""  # empty until the file has been read
    size: int = 0
    modified: int = 0  # nanoseconds

    @staticmethod
    def identify(path: Path | str) -> "ImageFile":
        """With its hash, if the file can be read. A clip that is refused is not read through."""
        if (unread := ImageFile(str(path))).is_clip and not can_be_opened(unread.path):
            return unread
        try:
            status = os.stat(path)  # noqa: PTH116
            digest = content_hash(Path(path))
            return ImageFile(str(path), digest, status.st_size, status.st_mtime_ns)
        except OSError:
            return unread

    @property
    def path(self) -> Path:
        return Path(self.location)

    @property
    def is_clip(self) -> bool:
        # The text first, which spares a Path for each photo.
        return self.location.lower().endswith(CLIP_SUFFIXES) and is_clip(self.path)

    def ids_of_frames(self, row: int) -> range:
        """Of those that the clip listed under `row` has now. It may have been trimmed."""
        return frame_ids(row)[: len(frames_in(self.path))]

    def path_of(self, image: int) -> Path:
        """Its own, or that of one of its frames."""
        if not is_frame(image):
            return self.path
        return frame_path(clip_path(self.location), image % FIRST_FRAME)


@dataclass(frozen=True, eq=False, slots=True)
class ImageLabels:
    faces: tuple[Face, ...] = ()
    searched: bool = False  # nothing looks for faces here again unasked
    deleted: tuple[Place, ...] = ()  # nothing automatic brings these faces back
    scale: Scale | None = None  # of the photo, for faces that have none of their own
    columns: Mapping[str, str] = field(default_factory=dict)  # the user's, likewise

    def scale_of(self, face: Face | None) -> Scale | None:
        return (face and Scale.of(face)) or self.scale


Record = tuple[int, ImageFile, ImageLabels]  # an image's id first; a frame has its clip's file


@dataclass(frozen=True, eq=False, slots=True)
class ProjectImage(LabelledImage):
    """An image of a label set, with what a project knows of it beside its faces."""

    deleted: tuple[Place, ...] = ()
    file: ImageFile | None = None  # as it was when it was labelled
    photo_changed: bool = False  # since then
    searched: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def of(image: LabelledImage) -> "ProjectImage":
        return image if isinstance(image, ProjectImage) else ProjectImage(image.path, image.faces)

    @property
    def labels(self) -> ImageLabels:
        return ImageLabels(self.faces, self.searched, self.deleted, columns=self.columns)


def project_images(
    records: Iterable[Record], changed: Container[int] = ()
) -> Iterator[ProjectImage]:
    """Frames come after their clip, and have its scale. `changed` are files that have.

    Frames that a clip has lost are left out. They stay stored, for it may get them back.
    """
    scale, existing = None, range(0)
    columns: Mapping[str, str] = {}
    for image, file, labels in records:
        if is_frame(image) and listed_id(existing.start) != listed_id(image):
            existing = file.ids_of_frames(listed_id(image))
        if is_frame(image) and image not in existing:
            continue
        scale = scale if is_frame(image) else labels.scale
        faces = labels.faces
        if not is_frame(image):
            columns = labels.columns
        if columns:
            faces = tuple(inheriting(face, columns) for face in faces)
        if scale:
            faces = tuple(face if Scale.of(face) else with_scale(face, scale) for face in faces)
        has_changed = listed_id(image) in changed
        known = labels.deleted, file, has_changed, labels.searched, labels.columns
        yield ProjectImage(file.path_of(image), faces, *known)


def lost_frames_note(row: int, file: ImageFile, stored: Iterable[int]) -> str | None:
    """Of the ids of a clip's `stored` frames, those that lie past its end."""
    existing = file.ids_of_frames(row)
    if not (lost := sum(image not in existing for image in stored)):
        return None
    return (
        f"{file.path.name} now ends at frame {len(existing) - 1:,}. The project keeps the labels "
        f"of {counted(lost, 'later frame')}, but neither shows nor exports them."
    )


def records_of(
    images: Iterable[LabelledImage], known: Mapping[Path, int] | None = None, last: int = 0
) -> Iterator[Record]:
    """Files that have no `known` id get those after `last`. A new clip comes before its frames."""
    ids, given = dict(known or {}), {each.path: ProjectImage.of(each) for each in images}
    for path, image in given.items():
        source = file_of(path)
        file = image.file or ImageFile(str(source))
        if source not in ids:
            ids[source] = last = last + 1
            if source not in given:
                yield last, file, ImageLabels()
        yield image_id(ids[source], path), file, image.labels


@dataclass(frozen=True, slots=True)
class ImageEntry:
    """What lists need to know of an image, without its points."""

    file: ImageFile
    statuses: tuple[Status, ...]  # of each face
    confidence: float | None  # of the least confident face
    searched: bool
    # Of a clip, whose `statuses` then has each kind once: its frames' faces, and its tracked
    # frames.
    counts: Counter[Status] | None = None
    tracked: int = 0

    @staticmethod
    def of_clip(file: ImageFile, counts: Counter[Status], tracked: int) -> "ImageEntry":
        return ImageEntry(file, tuple(+counts), None, tracked > 0, +counts, tracked)

    def with_frames(self, changes: Iterable["Change"]) -> "ImageEntry":
        counts, tracked = Counter(self.counts), self.tracked
        for change in changes:
            for labels, sign in ((change.before, -1), (change.after, 1)):
                for face in labels.faces if labels else ():
                    counts[face.status] += sign
                tracked += sign * bool(labels and labels.searched)
        return ImageEntry.of_clip(self.file, counts, tracked)

    @property
    def approved(self) -> int:
        """How many faces are."""
        return self.counts[Status.APPROVED] if self.counts else self.statuses.count(Status.APPROVED)

    @staticmethod
    def of(file: ImageFile, labels: ImageLabels) -> "ImageEntry":
        known = [face.confidence for face in labels.faces if face.confidence is not None]
        statuses = tuple(face.status for face in labels.faces)
        return ImageEntry(file, statuses, min(known, default=None), labels.searched)

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def status(self) -> Status:
        """That of the least advanced face."""
        return min(self.statuses, key=_PROGRESS.index, default=Status.UNFITTED)


@dataclass(frozen=True, eq=False, slots=True)
class Change:
    """One image before and after an edit; None where it is not in the project."""

    file: ImageFile
    before: ImageLabels | None
    after: ImageLabels | None


class Tags(NamedTuple):
    """What commands on a whole track change. Unlike its points, these are quick to store."""

    track: str
    status: Status


class Retag(NamedTuple):
    """One face's tags before and after an edit."""

    image: int
    position: int  # among the image's faces
    before: Tags
    after: Tags

    def inverse(self) -> "Retag":
        return Retag(self.image, self.position, self.after, self.before)


def tags_of(labels: ImageLabels) -> list[Tags]:
    return [Tags(face.track, face.status) for face in labels.faces]


@dataclass(frozen=True)
class Setup:
    """A project's scheme and how it fits. A model is a bundled name or an absolute path."""

    scheme: Scheme
    model: str | None = None
    method: str = DEFAULT_METHOD
    settings: FitSettings = field(default_factory=FitSettings)
    models: tuple[str, ...] = ()  # all that the project has used with these points, oldest first
    outdated: tuple[str, ...] = ()  # those used before points were added or removed
    sequences: tuple[tuple[int, ...], ...] = ()  # photos that are frames, by id and in order
    responses: str | None = None  # the absolute path of a folder of another network's maps
