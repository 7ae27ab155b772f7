"""Writing pictures as a clip that every player shows in the same colours."""

from collections.abc import Iterable
from fractions import Fraction
from typing import BinaryIO

import av
import numpy as np
from PIL import Image as Pillow

from workbench.core.arrays import Floats, Image
from workbench.io.clips.timing import RATE
from workbench.io.clips.view import BT601, BT709, FULL, LIMITED
from workbench.io.pixels.placing import Size, centred, shrunk_into

TICKS = 90_000  # a second, as is usual; a high-speed clip gets 100 times as many
HIGH_SPEED = 1000  # frames a second


def encode_clip(file: BinaryIO, pictures: Iterable[Image], times: Floats, comment: str) -> None:
    """H.264 in MP4, of sRGB pictures at their times in seconds. The first sets the size."""
    rate = (len(times) - 1) / times[-1] if times[-1] else RATE
    tick = Fraction(1, TICKS * (100 if rate > HIGH_SPEED else 1))
    # The clip's length is otherwise rounded to milliseconds, which would cut off frames.
    with av.open(file, "w", "mp4", {"movie_timescale": str(tick.denominator)}) as clip:
        clip.metadata["comment"] = comment
        stated = Fraction(max(rate, 0.001)).limit_denominator(1001 if rate <= HIGH_SPEED else 1)
        stream = clip.add_stream("libx264", stated, {"crf": "18", "preset": "veryfast"})
        encoder, stamp = stream.codec_context, -1
        stream.time_base = encoder.time_base = tick
        encoder.colorspace = encoder.color_primaries = encoder.color_trc = BT709
        encoder.color_range = LIMITED
        for picture, time in zip(pictures, times, strict=True):
            rows, columns = picture.shape[:2]
            picture = np.pad(picture, ((0, rows % 2), (0, columns % 2), (0, 0)), "edge")
            if stamp < 0:
                encoder.height, encoder.width = picture.shape[:2]
            frame = _frame_of(picture, (encoder.width, encoder.height))
            stamp = max(round(time / tick), stamp + 1)  # MP4 allows no two frames at one time.
            frame.pts, frame.time_base = stamp, tick
            clip.mux(stream.encode(frame))
        clip.mux(stream.encode())


def _frame_of(picture: Image, size: Size) -> av.VideoFrame:
    if (own := (picture.shape[1], picture.shape[0])) != size:
        picture = centred(np.array(Pillow.fromarray(picture).resize(shrunk_into(own, size))), size)
    return av.VideoFrame.from_ndarray(picture, "rgb24").reformat(
        format="yuv420p",
        src_colorspace=BT601,  # RGB has none, but some PyAVs heed the result's only if it differs.
        dst_colorspace=BT709,
        src_color_range=FULL,
        dst_color_range=LIMITED,
    )
