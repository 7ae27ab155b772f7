"""Labels that count the frames of a clip, whichever program wrote them."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet, Moment
from workbench.io.clips.names import frame_number, frame_path, is_clip
from workbench.io.errors import FileError
from workbench.io.formats.base import Import
from workbench.io.formats.conventions import moved
from workbench.io.limits import MAX_FRAMES
from workbench.io.text import counted

# The track of a program that follows one face.
ONLY_TRACK = "0"
# What SLEAP and DeepLabCut put around a clip's name, to name their table of it.
_AROUND_THE_NAME = re.compile(
    r"^.*\.\d{3}_(?=.*\.analysis$)|(\.(predictions|slp|sleap|analysis))+$|(?<=.)(DLC|DeepCut)_.*$"
)


def clip_of_table(table: Path, job: Import) -> Path:
    """The clip that a table is named after. It need not exist."""
    return job.photos.clip_called(_AROUND_THE_NAME.sub("", table.stem), table)


def foreign_frame(clip: Path, frame: int, job: Import) -> Path:
    """The path of a frame, counted from 0, on which another program has placed points."""
    if not 0 <= frame < MAX_FRAMES:
        raise ValueError(f"a clip has no frame {frame:,}")
    job.foreign_clips.add(clip)
    return frame_path(clip, frame)


def on_their_clips(labels: LabelSet, source: Path, job: Import) -> LabelSet:
    """Frames get their clip's own times, and other programs' points go where we show the picture.

    Those programs count the stored pixels, which need not be square. A clip is opened only for
    their labels, or for a time that is lacking.
    """
    look_up, images, past_the_end = cache(_times_and_stretch), [], dict[Path, int]()
    for image in labels.images:
        # A photo may be named like a clip, and once it is missing nothing tells.
        if image.faces and is_clip(image.path) and image.path.exists():
            cause = f"{image.path.name} is a clip, and no frame of it is named"
            job.on_error(FileError(source, cause))
            continue
        frame = frame_number(image.path) if image.faces else None
        clip = image.path.parent if frame is not None else None
        is_foreign = clip in job.foreign_clips
        if frame is None or clip is None or (not is_foreign and _is_timed(image)):
            images.append(image)
            continue
        known = look_up(clip)
        if known and frame >= len(known[0]):
            past_the_end[clip] = len(known[0])
            continue
        faces = []
        for face in image.faces:
            moment = face.moment or Moment(frame)
            if known:
                moment = replace(moment, time=round(float(known[0][frame]), 6))
                face = _stretched(face, known[1]) if is_foreign else face
            faces.append(replace(face, moment=moment))
        images.append(replace(image, faces=tuple(faces)))
    for clip, count in past_the_end.items():
        cause = f"{clip.name} has only {counted(count, 'frame')}; labels of later ones are left out"
        job.on_error(FileError(source, cause))
    return LabelSet(labels.scheme, tuple(images))


def _is_timed(image: LabelledImage) -> bool:
    return all(face.moment and face.moment.time is not None for face in image.faces)


def _times_and_stretch(path: Path) -> tuple[Floats, tuple[float, float]] | None:
    """None for a clip that cannot be read; its labels are kept as they are."""
    from workbench.io.clips.clip import open_clip

    try:
        clip = open_clip(path)
    except WorkbenchError:
        return None
    return clip.times, clip.stretch


def _stretched(face: Face, stretch: tuple[float, float]) -> Face:
    """About the picture's corner, which lies half a pixel from the first pixel's centre."""
    if stretch == (1, 1):
        return face
    return moved(face, np.column_stack([np.diag(stretch), np.subtract(stretch, 1) / 2]))
