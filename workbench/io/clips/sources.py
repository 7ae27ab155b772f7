"""The bytes of a clip, as FFmpeg is given them."""

import io
import os
from pathlib import Path

from workbench.io.limits import MAX_GIF_BYTES, check_file_size

READ_BYTES = 2**18
_GIF_STARTS = (b"GIF87a", b"GIF89a")
_EXTENSION, _PICTURE, _CONTROL = b"!", b",", b"!\xf9"
_NO_DELAY = _CONTROL + b"\4\0\0\0\0\0"


class _Unheld:
    """A file that is open only during a read: Windows lets nobody move or replace an open one."""

    def __init__(self, path: Path) -> None:
        self.name, self._path, self._place = str(path), path, 0

    def read(self, size: int) -> bytes:
        with self._path.open("rb", buffering=0) as file:
            file.seek(self._place)
            data = file.read(size)
        self._place += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Gives -1, as FFmpeg expects, for a place where damage points but no file has bytes."""
        size = self._path.stat().st_size
        place = offset + (0, self._place, size)[whence]
        if not 0 <= place <= size:
            return -1
        self._place = place
        return place

    def tell(self) -> int:
        return self._place


def source_of(path: Path) -> _Unheld | io.BytesIO:
    if _Unheld(path).read(6) not in _GIF_STARTS:
        return _Unheld(path)
    check_file_size(path, MAX_GIF_BYTES)
    return io.BytesIO(_with_controls(path.read_bytes()))


def _with_controls(gif: bytes) -> bytes:
    """FFmpeg tells a GIF's frames apart by their control blocks, which need not be there."""

    def after_palette(flags: int, end: int) -> int:
        bits = int.from_bytes(gif[flags : flags + 1])
        return end + (6 << (bits & 7) if bits & 0x80 else 0)

    place, has_control = after_palette(10, 13), False
    pieces = [gif[:place]]
    while gif.startswith((_EXTENSION, _PICTURE), start := place):
        if gif.startswith(_PICTURE, start):
            pieces += [] if has_control else [_NO_DELAY]
            place, has_control = after_palette(start + 9, start + 10) + 1, False
        else:
            place, has_control = start + 2, has_control or gif.startswith(_CONTROL, start)
        while place < len(gif) and gif[place]:
            place += gif[place] + 1
        pieces.append(gif[start : (place := place + 1)])
    return b"".join([*pieces, gif[place:]])
