"""One track as a page to print and file."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from html import escape

import numpy as np

from workbench.analysis.measures import FRONTAL
from workbench.analysis.reports import markup
from workbench.analysis.series.chart import title_of
from workbench.analysis.series.sides import LEFT, RIGHT, SIDES, paired, word_for
from workbench.analysis.series.summary import blinking, is_turning
from workbench.analysis.series.track import Track
from workbench.core.labels import track_title
from workbench.evaluation.report.page import page
from workbench.io.text import counted

SIDES_NOTE = "Right and left are the person's own, unless the camera mirrored the picture."
BLINKS_NOTE = (
    "Closure is the share by which the eye's opening falls, as the points show it. A blink lasts "
    "while the eye is more than halfway to its deepest closure. The rate is over the time for "
    "which the eye is seen."
)
RANGES_NOTE = (
    "Brow raise and mouth excursion are measured against the inner corners of the eyes, from rest. "
    "One wrong frame can set a least or greatest value, so compare them with the curves."
)


def series_page(
    track: Track,
    names: Sequence[str],
    figures: Mapping[str, bytes],
    remarks: Sequence[str],
    facts: Mapping[str, str],
) -> str:
    """`figures` are SVG, by title. `facts` are the user's own columns."""
    body = markup.tiles(_key_figures(track))
    body += markup.article("Recording", markup.table((), _recording(track, facts)), SIDES_NOTE)
    if track.eyes:
        titles: Sequence[str] = ("", "Right eye", "Left eye", "Left over right")
        body += markup.article("Blinks", markup.table(titles, _blinks(track)), BLINKS_NOTE)
    shown = (name for name in names if is_turning(track) or not name.startswith(FRONTAL))
    groups = paired([*track.movements, *shown]) if track.is_one_face else {}
    if pairs := [_pair(track, part, own) for part, own in groups.items() if len(own) == 2]:
        titles = ("", "Right", "Range", "Left", "Range", "Left over right")
        body += markup.article("Each side", markup.table(titles, pairs), RANGES_NOTE)
    for title, svg in figures.items():
        source = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
        body += markup.article(title, f'<img alt="{escape(title)} over time" src="{source}">')
    if others := [_single(track, own[0]) for own in groups.values() if len(own) == 1]:
        titles = ("", "Median", "Least to greatest", "Range")
        body += markup.article("Other measures", markup.table(titles, others))
    return page("Time series", f"{track.timeline.title}: {track_title(track.name)}", remarks, body)


def _number(value: float, decimals: int) -> str:
    return "–" if np.isnan(value) else f"{round(value, decimals) + 0:,.{decimals}f}"


def _ratio(left: float, right: float) -> str:
    return _number(left / right if right else np.nan, 2)


def _key_figures(track: Track) -> dict[str, str]:
    rates = {
        f"Blinks a minute, {word_for(side)}": _number(blinking(track, side).rate, 1)
        for side in track.eyes
    }
    checked = track.column(lambda each: each.checked).sum()
    return rates | {"Frames a person checked": f"{checked:,} of {len(track.frames):,}"}


def _recording(track: Track, facts: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    timeline = track.timeline

    def at(frame: int) -> str:
        return f"frame {frame:,}" + f" ({timeline.times[frame]:.2f} s)" * timeline.is_timed

    yield from facts.items()
    length = f", {timeline.edges[-1]:,.1f} s" * timeline.is_timed
    yield "Length", counted(len(timeline.times), "frame") + length
    seen = counted(len(track.frames), "frame")
    yield "Seen in", f"{seen}, from {at(track.frames[0])} to {at(track.frames[-1])}"
    yield "Corrected by a person", counted(int(track.column(lambda r: r.corrected).sum()), "frame")
    if track.movements:
        yield "Rest", "the median place" if track.rest is None else at(track.rest)


def _blinks(track: Track) -> Iterator[Sequence[str]]:
    right, left = blinking(track, RIGHT), blinking(track, LEFT)
    for title, name, factor, decimals in (
        ("Blinks", "count", 1, 0),
        ("Blinks a minute", "rate", 1, 1),
        ("Median duration (ms)", "duration", 1000, 0),
        ("Median closure (%)", "closure", 100, 0),
        ("Median closure while the other eye blinks (%)", "closure_beside", 100, 0),
    ):
        one, other = (factor * getattr(each, name) for each in (right, left))
        yield title, _number(one, decimals), _number(other, decimals), _ratio(other, one)
    yield (
        "The other eye's blinks that it does not join",
        f"{right.missed:,}",
        f"{left.missed:,}",
        "",
    )
    yield "Added by a person", f"{right.added:,}", f"{left.added:,}", ""


def _extent(track: Track, name: str) -> tuple[float, float, float]:
    """The least value, the median and the greatest."""
    known = (values := track.curve(name))[~np.isnan(values)]
    least, median, greatest = np.quantile(known, [0, 0.5, 1]) if len(known) else [np.nan] * 3
    return float(least), float(median), float(greatest)


def _decimals(*values: float) -> int:
    """For three digits of the largest."""
    largest = max((abs(value) for value in values if abs(value) > 1e-9), default=1)
    return int(np.clip(2 - np.floor(np.log10(largest)), 0, 6))


def _titled(track: Track, title: str, name: str) -> str:
    return title_of(title) + (f" ({unit})" if (unit := track.unit_of(name)) else "")


def _span(least: float, greatest: float, decimals: int) -> list[str]:
    ends = "–" if np.isnan(least) else " to ".join(_number(x, decimals) for x in (least, greatest))
    return [ends, _number(greatest - least, decimals)]


def _pair(track: Track, part: str, names: Sequence[str]) -> list[str]:
    ends = {side: _extent(track, name)[::2] for side, name in zip(SIDES, names, strict=True)}
    decimals = _decimals(*ends[RIGHT], *ends[LEFT])
    cells = [cell for least, greatest in ends.values() for cell in _span(least, greatest, decimals)]
    right, left = (greatest - least for least, greatest in ends.values())
    return [_titled(track, part, names[0]), *cells, _ratio(left, right)]


def _single(track: Track, name: str) -> list[str]:
    least, median, greatest = _extent(track, name)
    decimals = _decimals(least, greatest)
    return [
        _titled(track, name, name),
        _number(median, decimals),
        *_span(least, greatest, decimals),
    ]
