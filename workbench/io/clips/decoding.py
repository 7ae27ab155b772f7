"""Opening a video file, and nothing that it may point to; and its frames as upright pixels."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av
import numpy as np
from av import VideoFrame, VideoStream
from av.container import InputContainer

from workbench.core.arrays import Image
from workbench.core.errors import WorkbenchError
from workbench.io.errors import FileError, unreadable
from workbench.io.limits import MAX_CLIP_BYTES, MAX_FRAME_PIXELS, check_file_size

# FFmpeg goes by content, and would follow a playlist that is named as a clip.
_LOCAL_ONLY = {"format_whitelist": "mov,matroska,avi,gif", "protocol_whitelist": "none"}
_NO_CLIP = "is not an MP4, MOV, MKV, AVI, WebM or GIF clip, or was cut short before its index"


@contextmanager
def opened(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        check_file_size(path, MAX_CLIP_BYTES)
        if not path.is_file() or not path.stat().st_size:
            raise FileError(path, _NO_CLIP)
        with (
            path.open("rb") as file,
            av.open(file, "r", container_options=_LOCAL_ONLY, metadata_errors="ignore") as clip,
        ):
            stream = clip.streams.best("video")
            if not isinstance(stream, VideoStream) or stream.codec_context is None:
                raise FileError(path, "holds no video that can be decoded")
            if stream.width * stream.height > MAX_FRAME_PIXELS:
                limit = MAX_FRAME_PIXELS // 1_000_000
                raise FileError(path, f"its frames are past the limit of {limit} megapixels")
            stream.codec_context.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
            yield clip, stream
    except av.FFmpegError as error:
        raise FileError(path, _NO_CLIP) from error
    except OSError as error:
        raise unreadable(path, error) from error


def packets(clip: InputContainer, stream: VideoStream) -> Iterator["av.Packet[VideoStream]"]:
    """As far as the file can be read."""
    with suppress(av.FFmpegError):
        yield from (packet for packet in clip.demux(stream) if packet.size)


def frames(clip: InputContainer, stream: VideoStream) -> Iterator[VideoFrame]:
    """Those that can be decoded, in the order shown."""
    for packet in packets(clip, stream):
        with suppress(av.FFmpegError):
            yield from () if packet.is_corrupt else stream.decode(packet)
    with suppress(av.FFmpegError):
        yield from stream.decode(None)


def shown_size(stream: VideoStream) -> tuple[int, int]:
    """Before any rotation, with square pixels: others would distort every measure."""
    aspect = float(stream.sample_aspect_ratio or 1)
    return round(stream.width * (aspect if 0.25 <= aspect <= 4 else 1)), stream.height


def upright(frame: VideoFrame, size: tuple[int, int]) -> Image:
    pixels = frame.to_ndarray(format="rgb24", width=size[0], height=size[1])
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)), np.uint8)


def first_picture(path: Path) -> Image:
    with opened(path) as (clip, stream):
        for frame in frames(clip, stream):
            return upright(frame, shown_size(stream))
    raise WorkbenchError(f"{path}: has no frame that can be decoded")
