"""A frame has a path below its clip, so that whatever takes a photo takes a frame."""

import os
import re
from functools import cache, lru_cache
from pathlib import Path

CLIP_KINDS = "MP4, MOV, MKV, WebM, AVI, GIF, MPEG, MTS, WMV, FLV, Ogg, MXF or DV"
CLIP_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".f4v", ".mkv", ".webm", ".avi", ".divx"),
    *(".gif", ".mpg", ".mpeg", ".mpe", ".m1v", ".m2v", ".vob", ".mod", ".mts", ".m2ts", ".m2t"),
    *(".ts", ".tod", ".wmv", ".asf", ".flv", ".ogv", ".mxf", ".dv", ".y4m"),
    # These are not read. They are known as clips so that none is passed over in silence.
    *(".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg", ".ivf", ".nut", ".rm"),
    *(".rmvb", ".cine", ".r3d", ".braw"),
)
_ASF_START = bytes.fromhex("3026b275")
_NUMBER = re.compile(r"_(\d{6})\.png$")


def has_clip_suffix(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix in CLIP_SUFFIXES and not (suffix == ".asf" and _holds_labels(path))


def _holds_labels(path: Path) -> bool:
    """IMM's label files share their suffix with Windows Media."""
    try:
        with path.open("rb") as file:
            return file.read(len(_ASF_START)) != _ASF_START
    except OSError:
        return False


def is_clip(path: Path) -> bool:
    """By its suffix, unless it holds a photo: those are read whatever their name."""
    return has_clip_suffix(path) and not _holds_a_photo(path)


@cache
def _holds_a_photo(path: Path) -> bool:
    from workbench.io.images import is_image

    return is_image(path)


def frame_path(clip: Path, frame: int) -> Path:
    """No such file exists."""
    return clip / f"{clip.stem}_{frame:06}.png"


def frame_number(path: Path) -> int | None:
    """None for any path but a frame's."""
    return _clip_and_frame(path)[1]


def file_of(path: Path) -> Path:
    """The photo itself, or the clip of a frame."""
    return _clip_and_frame(path)[0]


def _clip_and_frame(path: Path) -> tuple[Path, int | None]:
    folder, _, name = str(path).rpartition(os.sep)
    match = _NUMBER.search(name)
    is_frame = match and folder.lower().endswith(CLIP_SUFFIXES) and not clip_path(folder).is_dir()
    return (clip_path(folder), int(match[1])) if match and is_frame else (path, None)


@lru_cache(maxsize=64)
def clip_path(location: str) -> Path:
    """One object for all its frames, since making and hashing a Path for each is slow."""
    return Path(location)
