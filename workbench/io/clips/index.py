"""Which frames a clip has, when each is shown, and how to know one after a seek."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

import av
import numpy as np
from av import VideoFrame, VideoStream
from av.container import InputContainer

from workbench.core.arrays import Floats, Ints
from workbench.io.clips.decoding import frames, opened, packets, shown_size
from workbench.io.errors import FileError
from workbench.io.limits import MAX_FRAMES

T = TypeVar("T")
# Each packet of these is one frame, so they can be counted without being decoded.
_ONE_TO_ONE = ("h264", "hevc", "vp9", "av1", "libdav1d")
_TOO_LONG = f"has more frames than the limit of {MAX_FRAMES:,}"
SHORTFALL = 0.3  # seconds that a whole clip may lack of its stated length


@dataclass(frozen=True, eq=False)
class FrameIndex:
    stamps: Ints  # (k,) ascending, in the stream's time base
    times: Floats  # (k,) seconds from the first frame
    keys: Ints  # the frames that decoding can start from; 0 is one
    # Where stamps may mislead: key frames by stamp and checksum. The others are counted from them.
    prints: dict[tuple[int | None, int], int] | None
    size: tuple[int, int]  # before rotation
    is_turned: bool  # by a quarter
    is_cut_short: bool

    def number_of(self, frame: VideoFrame, last: int | None) -> int | None:
        """`last` is that of the frame decoded before it: -1 at the start, None after a seek."""
        if self.prints is not None:
            return self.prints.get(_print_of(frame)) if last is None else last + 1
        number = int(np.searchsorted(self.stamps, frame.pts or 0))
        is_listed = number < len(self.stamps) and self.stamps[number] == frame.pts
        return number if is_listed and (last is not None or number in self.keys) else None


def _print_of(frame: VideoFrame) -> tuple[int | None, int]:
    return frame.pts, zlib.crc32(frame.to_ndarray(format="gray").tobytes())


def _limited(items: Iterable[T], path: Path) -> list[T]:
    if len(taken := list(islice(items, MAX_FRAMES + 1))) > MAX_FRAMES:
        raise FileError(path, _TOO_LONG)
    return taken


def _stated_end(clip: InputContainer, stream: VideoStream) -> float:
    """In seconds; 0 if the file does not tell. The sound may go on for longer."""
    base = float(stream.time_base or 0)
    if clip.format.name == "avi":
        return stream.frames * base
    if stream.duration:
        return (stream.duration + (stream.start_time or 0)) * base
    try:
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
    except (KeyError, ValueError):
        return (clip.duration or 0) / av.time_base * (len(clip.streams) == 1)
    return 3600 * hours + 60 * minutes + seconds


def read_index(path: Path) -> FrameIndex:
    with opened(path) as (clip, stream):
        if stream.frames > MAX_FRAMES:
            raise FileError(path, _TOO_LONG)
        base, rate = float(stream.time_base or 1), float(stream.average_rate or 25)
        rows = _limited(
            (
                (
                    p.pts,
                    p.is_keyframe,
                    p.is_discard,
                    p.is_corrupt,
                    (p.pts or p.dts or 0) + (p.duration or 0),
                )
                for p in packets(clip, stream)
            ),
            path,
        )
        lack = _stated_end(clip, stream) - base * max((row[-1] for row in rows), default=0)
        is_cut_short = lack > max(SHORTFALL, 3 / rate) or any(row[3] for row in rows)
        codec = stream.codec_context.codec
        is_plain = codec.intra_only or (codec.name in _ONE_TO_ONE and clip.format.name != "avi")
        listed = [(stamp, is_key) for stamp, is_key, is_discarded, *_ in rows if not is_discarded]
    with opened(path) as (clip, stream):
        decoded, size = frames(clip, stream), shown_size(stream)
        if (first := next(decoded, None)) is None:
            raise FileError(path, "has no frame that can be decoded")
        known = {stamp for stamp, _ in listed if stamp is not None}
        prints: dict[tuple[int | None, int], int] | None = None
        if (
            is_plain
            and not is_cut_short
            and len(known) == len(listed)
            and min(known, default=None) == first.pts
        ):
            listed.sort()
            keys = [number for number, (_, is_key) in enumerate(listed) if is_key]
            stamps = sorted(known)
        else:
            seen = _limited(((f.pts, f.key_frame and _print_of(f)) for f in decoded), path)
            prints = {mark: number for number, (_, mark) in enumerate(seen, 1) if mark}
            given = [first.pts, *(stamp for stamp, _ in seen)]
            stamps, keys = sorted({each for each in given if each is not None}), [*prints.values()]
            if len(stamps) < len(given):  # An AVI may have only a rate.
                stamps = [round(number / rate / base) for number in range(len(given))]
    return FrameIndex(
        np.array(stamps),
        (np.array(stamps) - stamps[0]) * base,
        np.unique([0, *keys]),
        prints,
        size,
        bool(round(first.rotation / 90) % 2),
        is_cut_short,
    )
