"""When each frame is shown, from stamps that may be missing, repeated or out of order."""

from collections.abc import Sequence

import numpy as np
from av import VideoStream
from av.container import InputContainer

from workbench.core.arrays import Floats, Ints

RATE = 25  # frames a second, where a file states none
# Recordings in these are joined end to end, each with its own clock.
_JOINABLE = ("mpeg", "mpegts")


def rate_of(stream: VideoStream) -> float:
    return float(stream.average_rate or stream.guessed_rate or RATE)


def stamps_and_times(
    given: Sequence[int | None], clip: InputContainer, stream: VideoStream
) -> tuple[Ints, Floats]:
    """For the frames in the order shown: in the time base, and in seconds from the first."""
    base, numbers = float(stream.time_base or 1), np.arange(len(given))
    period = 1 / rate_of(stream) / base
    stamped = [number for number, stamp in enumerate(given) if stamp is not None]
    known = np.array([given[number] for number in stamped], np.int64)
    if len(np.unique(known)) < min(len(given), 2):  # An AVI may have only a rate.
        return np.rint(numbers * period).astype(np.int64), numbers * period * base
    if clip.format.name not in _JOINABLE:
        known.sort()  # Some are stamped in the order of decoding.
    # A frame without a stamp lies evenly between its neighbours, or goes on at the clip's rate.
    beyond = numbers - numbers.clip(stamped[0], stamped[-1])
    ticks = np.interp(numbers, stamped, known - known[0]) + beyond * period
    steps = np.diff(ticks, prepend=ticks[0])
    times = np.where(steps < 0, period, steps).cumsum() * base
    return known[0] + np.rint(ticks).astype(np.int64), times
