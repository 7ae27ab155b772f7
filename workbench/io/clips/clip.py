"""A clip's frames by number. Each is the picture that reading from the start gives."""

import operator
import os
import threading
from collections.abc import Generator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from av import FFmpegError, VideoFrame

from workbench.core.arrays import Floats, Image
from workbench.core.cache import Cache
from workbench.io.clips.decoding import frames, opened
from workbench.io.clips.index import read_index
from workbench.io.errors import FileError, unreadable

# Frames that were decoded on the way are kept, or each step back would decode them all again.
KEPT_PIXELS, MOST_KEPT = 60_000_000, 128


class Clip:
    """A sequence of upright sRGB pictures. Threads may share it. It holds no file open."""

    def __init__(self, path: Path) -> None:
        self.path, self._index = path, read_index(path)
        self._lock = threading.Lock()
        width, height = self.size
        self._kept = Cache[int, VideoFrame](min(KEPT_PIXELS // (width * height), MOST_KEPT))
        self._reading: Generator[tuple[int, VideoFrame], None, None] | None = None
        self._last = -1  # the frame that `_reading` gave last

    def __len__(self) -> int:
        return len(self._index.times)

    @property
    def times(self) -> Floats:
        """Of each frame, in seconds from the first."""
        return self._index.times

    @property
    def size(self) -> tuple[int, int]:
        return self._index.view.size

    @property
    def stretch(self) -> tuple[float, float]:
        """Shown pixels for each stored one, along the upright picture's x and y."""
        return self._index.view.stretch

    @property
    def note(self) -> str | None:
        note = f"The clip is cut short; its first {len(self):,} frames are kept."
        return note if self._index.is_cut_short else None

    def __getitem__(self, number: int) -> Image:
        number = range(len(self))[operator.index(number)]
        with self._lock:
            return self._index.view.picture(self._kept.get(number) or self._decode(number))

    def _decode(self, wanted: int) -> VideoFrame:
        keys = self._index.keys[self._index.keys <= wanted].tolist()
        if keys[-1] <= self._last + 1 <= wanted and (frame := self._read_on(wanted)):
            return frame
        # A seek can land too late, or on a frame that needs earlier ones after all.
        for key in dict.fromkeys([*keys[:-3:-1], 0]):
            self._reading = self._from(key, wanted)
            if frame := self._read_on(wanted):
                return frame
        raise FileError(self.path, f"frame {wanted:,} is damaged")

    def _read_on(self, wanted: int) -> VideoFrame | None:
        is_before = False
        for number, frame in self._reading or ():
            self._last = number
            self._kept.put(number, frame)
            if number > wanted and is_before:
                raise FileError(self.path, f"frame {wanted:,} is damaged")
            if number >= wanted:
                return frame if number == wanted else None
            is_before = True
        return None

    def _from(self, key: int, wanted: int) -> Generator[tuple[int, VideoFrame], None, None]:
        index, last = self._index, None if key else -1
        with opened(self.path) as (clip, stream):
            with suppress(FFmpegError):  # Reading from the start comes there too.
                if key:
                    clip.seek(int(index.stamps[key]), stream=stream)
            for frame in frames(clip, stream):
                if (number := index.number_of(frame, last)) is not None:
                    yield (last := number), frame
                elif last is None and (frame.pts or 0) > index.stamps[wanted]:
                    return


def open_clip(path: str | os.PathLike[str]) -> Clip:
    """Open a video as a sequence of upright frames, each a (rows, columns, 3) array of uint8.

    Its `times` are (frames,) seconds from the first frame. A file that is opened again soon, and
    has not changed, gives the same object.
    """
    try:
        status = Path(path).stat()
    except OSError as error:
        raise unreadable(Path(path), error) from error
    return _clip(Path(path).absolute(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=2)
def _clip(path: Path, size: int, modified: int) -> Clip:
    return Clip(path)
