"""Which frames a clip has, when each is shown, and how to know one after a seek."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import av
import numpy as np
from av import VideoFrame, VideoStream
from av.container import InputContainer

from workbench.core.arrays import Floats, Ints
from workbench.io.clips.decoding import frames, is_broken, opened, packets
from workbench.io.clips.timing import rate_of, stamps_and_times
from workbench.io.clips.view import View, stored_levels
from workbench.io.errors import FileError
from workbench.io.limits import MAX_FRAMES

T = TypeVar("T")
# Each packet of these is one frame, so they can be counted without being decoded.
_ONE_TO_ONE = ("h264", "hevc", "vp9", "av1", "libdav1d")
# In these containers, that is. Others may hold fields, or lack a stamp for each frame.
_WITH_STAMPS = ("mov", "matroska")
_WITH_LENGTH = (*_WITH_STAMPS, "avi", "gif")  # Others estimate it, or state that of the sound.
_TOO_LONG = f"has more frames than the limit of {MAX_FRAMES:,}"
SIZE_CHECKS = 8  # key frames that are decoded to find a change of size, where the others are not
SHORTFALL = 0.3  # seconds that a whole clip may lack of its stated length


@dataclass(frozen=True, eq=False)
class FrameIndex:
    stamps: Ints  # (k,) in the stream's time base; ascending where `prints` is None
    times: Floats  # (k,) seconds from the first frame
    keys: Ints  # the frames that decoding can start from; 0 is one
    # Where stamps may mislead: key frames by stamp and checksum. The others are counted from them.
    prints: dict[tuple[int | None, int], int] | None
    view: View
    is_cut_short: bool

    def number_of(self, frame: VideoFrame, last: int | None) -> int | None:
        """`last` is that of the frame decoded before it: -1 at the start, None after a seek."""
        if self.prints is not None:
            return self.prints.get(_print_of(frame)) if last is None else last + 1
        number = int(np.searchsorted(self.stamps, frame.pts or 0))
        is_listed = number < len(self.stamps) and self.stamps[number] == frame.pts
        return number if is_listed and (last is not None or number in self.keys) else None


def _print_of(frame: VideoFrame) -> tuple[int | None, int]:
    return frame.pts, zlib.crc32(stored_levels(frame).tobytes())


def _limited(items: Iterable[T], path: Path) -> Iterator[T]:
    for number, item in enumerate(items):
        if number == MAX_FRAMES:
            raise FileError(path, _TOO_LONG)
        yield item


def _stated_end(clip: InputContainer, stream: VideoStream) -> float:
    """In seconds; 0 if the file does not tell. The sound may go on for longer."""
    base = float(stream.time_base or 0)
    if not clip.format.name.startswith(_WITH_LENGTH):
        return 0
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
            is_corrupt |= is_broken(packet, clip)
        lack = _stated_end(clip, stream) - float(end * (stream.time_base or 1))
        is_cut_short = is_corrupt or lack > max(SHORTFALL, 3 / rate_of(stream))
        codec = stream.codec_context.codec
        is_plain = codec.intra_only or (
            codec.name in _ONE_TO_ONE and clip.format.name.startswith(_WITH_STAMPS)
        )
        is_plain &= stream.codec_context.pix_fmt != "pal8"  # A seek may pass a change of palette.
    known = {stamp: is_key for stamp, is_key in rows if stamp is not None}
    is_trusted = is_plain and not is_cut_short and len(known) == len(rows)
    return sorted(known.items()) if is_trusted else [], is_cut_short


def _some_frames(
    clip: InputContainer, stream: VideoStream, keys: list[int]
) -> Iterator[VideoFrame]:
    """From key frames all over the clip, which are given by their stamps."""
    for stamp in keys[:: -(len(keys) // SIZE_CHECKS + 1)]:
        with suppress(av.FFmpegError):
            clip.seek(stamp, stream=stream)
            yield from islice(frames(clip, stream), 1)


def read_index(path: Path) -> FrameIndex:
    listed, is_cut_short = _listing(path)
    with opened(path) as (clip, stream):
        decoded = frames(clip, stream)
        if (first := next(decoded, None)) is None:
            raise FileError(path, "has no frame that can be decoded")
        view, prints = View(path, stream, first), None
        given: list[int | None] = []
        if listed and listed[0][0] == first.pts:
            given += (stamp for stamp, _ in listed)
            keys = [number for number, (_, is_key) in enumerate(listed) if is_key]
            for frame in _some_frames(clip, stream, [listed[key][0] for key in keys if key]):
                view.make_room_for(frame, stream)
        else:
            marks = {}
            for number, frame in enumerate(_limited(chain([first], decoded), path)):
                view.make_room_for(frame, stream)
                given.append(frame.pts)
                if frame.key_frame:
                    marks[number] = _print_of(frame)
            counts = Counter(marks.values())
            prints = {mark: number for number, mark in marks.items() if counts[mark] == 1}
            keys = [*prints.values()]
        stamps, times = stamps_and_times(given, clip, stream)
    return FrameIndex(stamps, times, np.unique([0, *keys]), prints, view, is_cut_short)
