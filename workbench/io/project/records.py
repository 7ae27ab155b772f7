"""What a project holds, as immutable values."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from workbench.core.labels import Face, LabelledImage, Status
from workbench.core.scale import Scale, with_scale
from workbench.core.scheme import Scheme
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.io.files import content_hash

SUFFIX = ".lmproj"
_PROGRESS = tuple(Status)

# Two points (x, y, x, y) that span a face: where it is, and how large.
Place = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class ImageFile:
    """Where a photo is, and what it held when it was first read."""

    location: str  # absolute; text, since 50,000 Path objects are slow to make
    hash: str = ""  # empty until the file has been read
    size: int = 0
    modified: int = 0  # nanoseconds

    @staticmethod
    def identify(path: Path | str) -> "ImageFile":
        """With its hash, if the file can be read."""
        try:
            status = os.stat(path)  # noqa: PTH116
            digest = content_hash(Path(path))
            return ImageFile(str(path), digest, status.st_size, status.st_mtime_ns)
        except OSError:
            return ImageFile(str(path))

    @property
    def path(self) -> Path:
        return Path(self.location)


@dataclass(frozen=True, eq=False, slots=True)
class ImageLabels:
    faces: tuple[Face, ...] = ()
    searched: bool = False  # nothing looks for faces here again unasked
    deleted: tuple[Place, ...] = ()  # nothing automatic brings these faces back
    scale: Scale | None = None  # of the photo, for faces that have none of their own

    def scale_of(self, face: Face | None) -> Scale | None:
        return (face and Scale.of(face)) or self.scale


@dataclass(frozen=True, eq=False, slots=True)
class ProjectImage(LabelledImage):
    """An image of a label set, with what a project knows of it beside its faces."""

    deleted: tuple[Place, ...] = ()
    file: ImageFile | None = None  # as it was when it was labelled
    photo_changed: bool = False  # since then
    searched: bool = False

    @staticmethod
    def of(image: LabelledImage) -> "ProjectImage":
        return image if isinstance(image, ProjectImage) else ProjectImage(image.path, image.faces)

    @staticmethod
    def stored(file: ImageFile, labels: ImageLabels, has_changed: bool = False) -> "ProjectImage":
        faces = labels.faces
        if labels.scale:
            faces = tuple(with_scale(face, labels.scale_of(face)) for face in faces)
        return ProjectImage(file.path, faces, labels.deleted, file, has_changed, labels.searched)

    @property
    def labels(self) -> ImageLabels:
        return ImageLabels(self.faces, self.searched, self.deleted)


@dataclass(frozen=True, slots=True)
class ImageEntry:
    """What lists need to know of an image, without its points."""

    file: ImageFile
    statuses: tuple[Status, ...]  # of each face
    confidence: float | None  # of the least confident face
    searched: bool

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


@dataclass(frozen=True)
class Setup:
    """A project's scheme and how it fits. A model is a bundled name or an absolute path."""

    scheme: Scheme
    model: str | None = None
    method: str = DEFAULT_METHOD
    settings: FitSettings = field(default_factory=FitSettings)
    models: tuple[str, ...] = ()  # all that the project has used with these points, oldest first
    outdated: tuple[str, ...] = ()  # those used before points were added or removed
