"""What a project has to know of a clip's file. PyAV is slow to load, so it loads on first use."""

from functools import lru_cache
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.io.limits import MAX_FRAMES


def can_be_opened(clip: Path) -> bool:
    """By its size and its header alone, which is quick however large it is."""
    from workbench.io.clips.decoding import opened

    try:
        with opened(clip):
            return True
    except WorkbenchError:
        return False


def frames_in(clip: Path) -> range:
    """Those that it has now. One that is missing or cannot be read may have any."""
    try:
        status = clip.stat()
        return _frames_as_of(clip, status.st_size, status.st_mtime_ns)
    except (OSError, WorkbenchError):
        return range(MAX_FRAMES)


@lru_cache(maxsize=4096)
def _frames_as_of(clip: Path, size: int, modified: int) -> range:
    from workbench.io.clips.clip import open_clip

    return range(len(open_clip(clip)))
