"""A track in a few figures and sentences."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from workbench.analysis.series.sides import other_side, word_for
from workbench.analysis.series.track import Track
from workbench.io.text import counted

LEAST_RATE = 15  # frames a second, below which a blink can fall between two
PLAIN_TURN = 20  # degrees; a length then looks 6% shorter
ALONE_SHARE = 0.5  # of an eye's blinks: if the other joins fewer, that is worth a sentence


@dataclass(frozen=True)
class Blinking:
    """Of one eye. What cannot be told is NaN."""

    count: int
    rate: float  # a minute for which the eye is seen
    duration: float  # the median, in seconds
    closure: float  # the median
    closure_beside: float  # the median during the other eye's blinks, whether it blinks or not
    missed: int  # of the other eye's blinks, those in which this one is seen and does not blink
    added: int


def blinking(track: Track, side: str) -> Blinking:
    eye, own = track.eyes[side], track.blinks[side]
    beside = [eye.blink(each.first, each.last) for each in track.blinks[other_side(side)]]
    blinked = {frame for each in own for frame in range(each.first, each.last + 1)}
    return Blinking(
        len(own),
        60 * len(own) / eye.seconds if eye.seconds else np.nan,
        _median(each.end - each.start for each in own),
        _median(each.closure for each in own),
        _median(each.closure for each in beside),
        sum(
            each.closure >= 0 and blinked.isdisjoint(range(each.first, each.last + 1))
            for each in beside
        ),
        sum(each.is_added for each in own),
    )


def _median(values: Iterable[float]) -> float:
    known = [value for value in values if not np.isnan(value)]
    return float(np.median(known)) if known else np.nan


def is_turning(track: Track) -> bool:
    return bool((track.column(lambda each: each.turns) > PLAIN_TURN).any())


def remarks_on(track: Track) -> list[str]:
    """What a reader of its figures has to know."""
    remarks = [track.why_no_blinks] if track.why_no_blinks else []
    for side in track.eyes:
        missed, others = blinking(track, side).missed, len(track.blinks[other_side(side)])
        if missed > ALONE_SHARE * others:
            remarks.append(
                f"The {word_for(side)} eye does not close in {missed:,} of the "
                f"{word_for(other_side(side))} eye's {counted(others, 'blink')}."
            )
    rate = len(track.timeline.times) / track.timeline.edges[-1] if track.eyes else LEAST_RATE
    if round(rate) < LEAST_RATE:
        remarks.append(f"At {rate:.2g} frames a second, a blink can fall between two frames.")
    if is_turning(track):
        remarks.append(
            f"The head turns by over {PLAIN_TURN}°, which shortens lengths. "
            "The frontal measures and the movements allow for that."
        )
    if track.movements and track.is_one_face:
        if track.rest is None:
            remarks.append("No rest frame is picked, so movements are from their median place.")
        elif any(np.isnan(track.curve(name)).all() for name in track.movements):
            remarks.append(f"The rest frame, {track.rest:,}, lacks points or the track's scale.")
    return remarks


def blinks_in_brief(track: Track) -> list[str]:
    eyes = {word_for(side).capitalize(): blinking(track, side) for side in track.eyes}
    return [
        f"{word} eye: {counted(eye.count, 'blink')}, {eye.rate:.1f} a minute."
        if eye.rate >= 0
        else f"{word} eye: never in view."
        for word, eye in eyes.items()
    ]
