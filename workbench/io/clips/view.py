"""How a clip's frames are shown: upright, with square pixels, in sRGB, and all of one size."""

import math
from contextlib import suppress
from pathlib import Path

import numpy as np
from av import FFmpegError, VideoFrame, VideoStream

from workbench.core.arrays import Array, Image
from workbench.io.clips.decoding import frames, opened
from workbench.io.errors import FileError
from workbench.io.limits import MAX_FRAME_PIXELS
from workbench.io.pixels.colours import ColourSpace
from workbench.io.pixels.placing import Size, Turn, centred, shrunk_into

# Matrices and ranges by FFmpeg's codes. Its scaler takes the same for those that it knows.
BT709, FCC, BT601, SMPTE240, YCGCO, BT2020 = 1, 4, 5, 7, 8, 9
LIMITED, FULL = 1, 2
_MATRICES = {BT709: BT709, FCC: FCC, SMPTE240: SMPTE240, BT2020: BT2020, 10: BT2020}
_LAST_MATRIX = 10  # Later ones are ICtCp and its like.


class View:
    def __init__(self, path: Path, stream: VideoStream, first: VideoFrame) -> None:
        decoder, self._path = stream.codec_context, path
        if first.colorspace > _LAST_MATRIX:
            raise FileError(
                path, f"its colours are stored by matrix {first.colorspace}, which is not read"
            )
        self._space = ColourSpace.coded(decoder.color_primaries, decoder.color_trc)
        self._turn = _turn_of(first)
        self._first = self._frame = _squared(first, float(stream.sample_aspect_ratio or 1))
        wider = self._first[0] / first.width
        self.stretch = (1.0, wider) if self._turn.swaps else (wider, 1.0)
        self._shown = {(first.width, first.height): self._first}  # by stored size

    @property
    def size(self) -> Size:
        return self._turn.size(self._frame)

    def make_room_for(self, frame: VideoFrame, stream: VideoStream) -> None:
        """The frame that the stream gave last. One that had no room made is shrunk if need be."""
        if (stored := (frame.width, frame.height)) not in self._shown:
            aspect = stream.codec_context.sample_aspect_ratio or stream.sample_aspect_ratio
            shown = self._shown[stored] = self._to_scale(_squared(frame, float(aspect or 1)))
            both = max(shown[0], self._frame[0]), max(shown[1], self._frame[1])
            if math.prod(both) <= MAX_FRAME_PIXELS:
                self._frame = both

    def _to_scale(self, size: Size) -> Size:
        """A picture that keeps a side was cropped or turned. Any other has a new resolution."""
        is_cropped = size[0] == self._first[0] or min(size) == min(self._first)
        scale = 1 if is_cropped or size[1] == self._first[1] else min(self._first) / min(size)
        scaled = round(size[0] * scale), round(size[1] * scale)
        return self._first if math.dist(scaled, self._first) < 0.005 * max(scaled) else scaled

    def picture(self, frame: VideoFrame) -> Image:
        stored = frame.width, frame.height
        size = shrunk_into(self._shown.get(stored) or self._to_scale(stored), self._frame)
        try:
            codes = _rgb(frame, size, is_deep=not self._space.is_srgb)
        except FFmpegError as error:
            raise FileError(self._path, f"its pixels ({frame.format.name}) are not read") from error
        pixels = codes if self._space.is_srgb else self._space.to_srgb(codes)
        return self._turn.upright(centred(pixels, self._frame))


def first_picture(path: Path) -> Image:
    with opened(path) as (clip, stream):
        for frame in frames(clip, stream):
            return View(path, stream, frame).picture(frame)
    raise FileError(path, "has no frame that can be decoded")


def _squared(frame: VideoFrame, aspect: float) -> Size:
    """Its size with square pixels: others would distort every measure."""
    return round(frame.width * (aspect if 0.25 <= aspect <= 4 else 1)) or 1, frame.height


def _turn_of(frame: VideoFrame) -> Turn:
    """The display matrix takes (x, y) to (ax + cy, bx + dy)."""
    angle = math.radians(frame.rotation)
    a, b, c, d = math.cos(angle), -math.sin(angle), math.sin(angle), math.cos(angle)
    # The angle hides a mirror, but PyAV before 18 gives no side data if any is of a newer kind.
    with suppress(KeyError, ValueError):
        matrix = np.frombuffer(bytes(frame.side_data["DISPLAYMATRIX"]), np.int32).tolist()
        a, b, _, c, d = matrix[:5]
    return Turn(True, c < 0, b < 0) if abs(b) > abs(a) else Turn(False, a < 0, d < 0)


def stored_levels(frame: VideoFrame, layout: str = "gray", size: Size | None = None) -> Array:
    """With no change of matrix or range. Only so does FFmpeg scale a frame of any matrix."""
    width, height = size or (frame.width, frame.height)
    return frame.reformat(
        width,
        height,
        layout,
        src_colorspace=BT709,
        dst_colorspace=BT709,
        src_color_range=frame.color_range,
        dst_color_range=frame.color_range,
    ).to_ndarray()


def _rgb(frame: VideoFrame, size: Size, is_deep: bool) -> Array:
    if frame.colorspace == YCGCO:
        layout = "yuvj444p" if frame.format.name.startswith("yuvj") else "yuv444p"
        return _from_ycgco(stored_levels(frame, layout, size), frame.color_range == FULL)
    matrix = _MATRICES.get(frame.colorspace, BT601)
    # PyAV 14.2 to 16 heed the matrix and the range only where those of the result differ.
    return frame.reformat(
        *size,
        "gbrp16le" if is_deep else "rgb24",  # PyAV 16 garbles rgb48.
        src_colorspace=matrix,
        dst_colorspace=BT601 if matrix == BT709 else BT709,
        src_color_range=FULL if frame.color_range == FULL else LIMITED,
        dst_color_range=FULL,
    ).to_ndarray()


def _from_ycgco(planes: Array, is_full_range: bool) -> Image:
    """FFmpeg's scaler lacks this matrix."""
    luma, green, orange = planes.astype(np.float32)
    if not is_full_range:
        luma = (luma - 16) * (255 / 219)
    green, orange = ((each - 128) * (1 if is_full_range else 255 / 224) for each in (green, orange))
    rgb = np.dstack([luma - green + orange, luma + green, luma - green - orange])
    return np.asarray(np.rint(rgb).clip(0, 255), np.uint8)
