"""Opening a video file, and nothing that it may point to; its packets and its frames."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import av
from av import VideoFrame, VideoStream
from av.container import InputContainer

from workbench.io.clips.names import CLIP_KINDS
from workbench.io.clips.sources import READ_BYTES, source_of
from workbench.io.errors import FileError, unreadable
from workbench.io.limits import MAX_CLIP_BYTES, MAX_FRAME_PIXELS, check_file_size

_DEMUXERS = "mov,matroska,avi,gif,mpeg,mpegts,mpegvideo,asf,flv,ogg,mxf,dv,yuv4mpegpipe"
_OPTIONS: dict[str, Any] = {
    # FFmpeg goes by content, and would follow a playlist that is named as a clip.
    "container_options": {"format_whitelist": _DEMUXERS, "protocol_whitelist": "none"},
    "buffer_size": READ_BYTES,
}
if int(av.__version__.partition(".")[0]) < 19:  # which puts up with any metadata unasked
    _OPTIONS["metadata_errors"] = "ignore"
_NO_CLIP = f"is not an {CLIP_KINDS} clip, or was cut short before its index"


@contextmanager
def opened(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        check_file_size(path, MAX_CLIP_BYTES)
        if not path.is_file() or not path.stat().st_size:
            raise FileError(path, _NO_CLIP)
        with av.open(source_of(path), "r", **_OPTIONS) as clip:
            stream = clip.streams.best("video")
            if not isinstance(stream, VideoStream) or stream.codec_context is None:
                raise FileError(path, "holds no video that can be decoded")
            if stream.codec_context.width * stream.codec_context.height > MAX_FRAME_PIXELS:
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


def is_broken(packet: "av.Packet[VideoStream]", clip: InputContainer) -> bool:
    """A transport stream also marks the whole packet before a join."""
    return packet.is_corrupt and clip.format.name != "mpegts"


def frames(clip: InputContainer, stream: VideoStream) -> Iterator[VideoFrame]:
    """Those that can be decoded, in the order shown."""
    for packet in packets(clip, stream):
        with suppress(av.FFmpegError):
            yield from () if is_broken(packet, clip) else stream.decode(packet)
    with suppress(av.FFmpegError):
        yield from stream.decode(None)
