"""What a row of the table of formats says, and what its reader and writer are given."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from enum import Enum, Flag, auto
from pathlib import Path

from workbench.core.labels import LabelSet
from workbench.io.errors import OnError, OnNote
from workbench.io.formats.conventions import Convention
from workbench.io.formats.photos import PhotoFinder

DEFAULT_CROP_SIDE = 256


class Holds(Flag):
    """What a format stores beside the positions of the points."""

    HIDDEN = auto()
    MISSING = auto()
    PROGRESS = auto()  # status, pins and who placed each point
    ANCHORS = auto()
    CONFIDENCE = auto()  # with the points' uncertainty
    SUBJECT = auto()
    EXTRAS = auto()  # a specimen's name, scale and comment
    COLUMNS = auto()  # the user's own
    MOMENT = auto()  # frame, time and track
    EMPTY_IMAGES = auto()
    NAMES = auto()
    CONTOURS = auto()
    MIRROR = auto()
    SCHEME = auto()  # all of it, with the anchor groups and outer points


class Points(Enum):
    """How a file tells which point is which."""

    IN_ORDER = auto()
    BY_NAME = auto()  # and a missing point is left out
    ANCHORS_ONLY = auto()


@dataclass(frozen=True)
class Import:
    photos: PhotoFinder
    on_error: OnError
    on_note: OnNote
    foreign_clips: set[Path] = field(default_factory=set)  # see `footage.foreign_frame`


@dataclass(frozen=True)
class Export:
    path: Path
    copy_photos: bool
    crop_side: int
    on_error: OnError
    frames: Container[Path] = ()  # pictures that are written where they are named


@dataclass
class Plan:
    """All that an export will touch, so that it can be refused before anything is written."""

    files: dict[Path, Callable[[Path], None]] = field(default_factory=dict)
    copies: dict[Path, Path] = field(default_factory=dict)  # new place: photo
    stale: list[Path] = field(default_factory=list)  # files known to be ours, which go
    # Where further faces of these photos would be; those that an earlier export wrote go.
    further_faces: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Format:
    """Readers and writers see the file's own coordinates; `convention` translates them.

    A reader names its scheme only where the file states one; otherwise the name is "", and a known
    scheme is looked for.
    """

    name: str
    title: str
    suffixes: tuple[str, ...]
    read: Callable[[Path, Import], LabelSet] | None = None
    plan: Callable[[LabelSet, Export], Plan] | None = None
    signature: Callable[[str], object] | None = None  # tells such a file by how its text starts
    convention: Convention = field(default_factory=Convention)
    holds: Holds = field(default=Holds(0))
    points: Points = Points.IN_ORDER
    per_image: bool = False  # a data set is a folder of such files
    needs_every_point: bool = False  # its usual programs misread a missing one
    ignores_exif: bool = False  # its usual programs show a photo's pixels as they are stored
    caveats: Callable[[LabelSet], list[str]] | None = None  # losses that `holds` cannot tell
