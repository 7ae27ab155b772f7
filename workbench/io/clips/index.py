"""Which frames a clip has, when each is shown, and how to know one after a seek."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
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
RATE = 25  # frames a second, where a file states none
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


def _limited(items: Iterable[T], path: Path) -> Iterator[T]:
    for number, item in enumerate(items):
        if number == MAX_FRAMES:
            raise FileError(path, _TOO_LONG)
        yield item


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


def _listing(path: Path) -> tuple[list[tuple[int, bool]], bool]:
    """Each frame's stamp and whether it is a key, if packets tell; and if it is cut short."""
    with opened(path) as (clip, stream):
        if stream.frames > MAX_FRAMES:
            raise FileError(path, _TOO_LONG)
        rows, end, is_corrupt = [], 0, False
        for packet in _limited(packets(clip, stream), path):
            rows += [] if packet.is_discard else [(packet.pts, packet.is_keyframe)]
            end = max(end, (packet.pts or packet.dts or 0) + (packet.duration or 0))
            is_corrupt |= packet.is_corrupt
        lack = _stated_end(clip, stream) - float(end * (stream.time_base or 1))
        is_cut_short = is_corrupt or lack > max(SHORTFALL, 3 / float(stream.average_rate or RATE))
        codec = stream.codec_context.codec
        is_plain = codec.intra_only or (codec.name in _ONE_TO_ONE and clip.format.name != "avi")
    known = {stamp: is_key for stamp, is_key in rows if stamp is not None}
    is_trusted = is_plain and not is_cut_short and len(known) == len(rows)
    return sorted(known.items()) if is_trusted else [], is_cut_short


def read_index(path: Path) -> FrameIndex:
    listed, is_cut_short = _listing(path)
    with opened(path) as (clip, stream):
        base, rate = float(stream.time_base or 1), float(stream.average_rate or RATE)
        decoded, size = frames(clip, stream), shown_size(stream)
        if (first := next(decoded, None)) is None:
            raise FileError(path, "has no frame that can be decoded")
        if listed and listed[0][0] == first.pts:
            stamps, prints = [stamp for stamp, _ in listed], None
            keys = [number for number, (_, is_key) in enumerate(listed) if is_key]
        else:
            seen = [
                (each.pts, each.key_frame and _print_of(each)) for each in _limited(decoded, path)
            ]
            prints = {mark: number for number, (_, mark) in enumerate(seen, 1) if mark}
            given = [first.pts, *(stamp for stamp, _ in seen)]
            stamps, keys = sorted({each for each in given if each is not None}), [*prints.values()]
            if len(stamps) < len(given):  # An AVI may have only a rate.
                stamps = [round(number / rate / base) for number in range(len(given))]
    times, is_turned = (np.array(stamps) - stamps[0]) * base, bool(round(first.rotation / 90) % 2)
    return FrameIndex(
        np.array(stamps), times, np.unique([0, *keys]), prints, size, is_turned, is_cut_short
    )
