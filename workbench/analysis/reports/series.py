"""A time series as two tables, and as figures and a page for each track."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from workbench.analysis.reports.series_figure import series_svg
from workbench.analysis.reports.series_page import series_page
from workbench.analysis.reports.tables import Columns, image_cell, measure_columns, write_table
from workbench.analysis.series.chart import groups_of, title_of, usual_groups
from workbench.analysis.series.summary import remarks_on
from workbench.analysis.series.track import Track
from workbench.analysis.series.tracks import TimeSeries
from workbench.core.arrays import Ints
from workbench.core.columns import columns_of
from workbench.core.errors import WorkbenchError
from workbench.core.labels import track_title
from workbench.core.marks import MARK_KEYS
from workbench.io.clips.names import frame_number
from workbench.io.files import atomic_write, portable_name
from workbench.io.formats.conventions import CARRIED_KEYS
from workbench.io.formats.tables.table import MOMENT
from workbench.io.output import Output
from workbench.io.text import listed

KIND = "time series"
TABLES = ("series.csv", "blinks.csv")
FEWEST_DRAWN = 10  # frames of a track
MANY_TRACKS = 20  # of one clip; past this, each has rows only from its first frame to its last


def write_series(
    series: TimeSeries,
    folder: Path,
    plotted: Sequence[str] = (),
    progress: Callable[[float], None] = lambda share: None,
) -> list[Path]:
    """Writes `TABLES` and the figures, with those of the `plotted` measures. Returns the pages."""
    names = [*series.values, *series.tracks[0].movements]
    figures, pages = _figures(names, plotted), []
    if output := Output.current():  # The pages of tracks that were renamed or joined since.
        output.stale.update(output.manifest.untouched(KIND))
    write_table(folder / TABLES[0], _series_columns(series, folder / TABLES[0]))
    write_table(folder / TABLES[1], _blink_columns(series, folder / TABLES[1]))
    for done, (track, stem) in enumerate(zip(series.tracks, _stems(series.tracks), strict=True)):
        progress(done / len(series.tracks))
        drawn = {}
        for part, own in figures.items() if _can_be_drawn(track) else ():
            svg = drawn[title_of(part).capitalize()] = series_svg(track, own)
            _write(folder / f"{stem}-{portable_name(part)}.svg", svg)
        facts, remarks = _facts(series, track), [*series.remarks, *remarks_on(track)]
        pages.append(folder / f"{stem}-report.html")
        _write(pages[-1], series_page(track, names, drawn, remarks, facts).encode(errors="replace"))
    return pages


def all_remarks(series: TimeSeries) -> list[str]:
    """Those that hold for all tracks are said once."""
    tracks: dict[str, list[str]] = {}
    for track in series.tracks:
        for remark in remarks_on(track):
            tracks.setdefault(remark, []).append(
                f"{track.timeline.title} {track_title(track.name)}"
            )
    return series.remarks + [
        remark if len(own) == len(series.tracks) else f"{listed(own)}: {remark}"
        for remark, own in tracks.items()
    ]


def _write(path: Path, data: bytes) -> None:
    with atomic_write(path) as file:
        file.write(data)


def _can_be_drawn(track: Track) -> bool:
    return track.is_one_face and len(track.frames) >= FEWEST_DRAWN


def _figures(names: Sequence[str], plotted: Sequence[str]) -> dict[str, tuple[str, ...]]:
    groups = groups_of(names)
    figures = {group: groups[group] for group in usual_groups(names)}
    for name in plotted:
        if not (found := {p: own for p, own in groups.items() if name in (p, *own)}):
            raise WorkbenchError(f"there is no measure {name!r} to plot; try {', '.join(groups)}")
        figures |= found
    return figures


def _stems(tracks: Sequence[Track]) -> Iterator[str]:
    """They differ also where letter case counts for nothing."""
    taken = set[str]()
    for track in tracks:
        clip = portable_name(track.timeline.title.rpartition(".")[0] or track.timeline.title)
        stem = portable_name(f"{clip[:60]}-{track_title(track.name)}".replace(" ", "-"))
        while stem.casefold() in taken:
            stem += "+"
        taken.add(stem.casefold())
        yield stem


def _rows(track: Track) -> Ints:
    return track.rows[0][1]


def _facts(series: TimeSeries, track: Track) -> dict[str, str]:
    """The user's own columns, as far as they are the same at both ends of the track."""
    first, last = (columns_of(series.specimens.faces[row]) for row in _rows(track)[[0, -1]])
    ours = (*CARRIED_KEYS, *MARK_KEYS)
    return {
        name: cell for name, cell in first.items() if name not in ours and last.get(name) == cell
    }


def _series_columns(series: TimeSeries, path: Path) -> Columns:
    specimens, tracks = series.specimens, series.tracks
    derived = {name: np.empty(len(specimens)) for name in tracks[0].movements}
    for track in tracks:
        for name, values in derived.items():
            values[_rows(track)] = track.curve(name)
    measured = measure_columns(path, specimens, {**series.values, **derived})
    counts, order, empty = Counter(track.timeline for track in tracks), [], list[list[str]]()
    for track in tracks:
        timeline, first = track.timeline, _rows(track)[0]
        lacking = np.setdiff1d(np.arange(len(timeline.times)), track.frames)
        if counts[timeline] > MANY_TRACKS:
            lacking = lacking[(lacking > track.frames[0]) & (lacking < track.frames[-1])]
        rows = np.append(_rows(track), len(specimens) + len(empty) + np.arange(len(lacking)))
        order += rows[np.argsort(np.append(track.frames, lacking), kind="stable")].tolist()
        is_clip = frame_number(specimens.places[first].path) is not None
        for frame in lacking.tolist():
            time = f"{timeline.times[frame]:.6f}" * timeline.is_timed
            empty.append([measured["image"][first] * is_clip, str(frame), time, track.name])
    times = list(measured["time"])
    for track in (each for each in tracks if each.timeline.is_timed):
        for row, time in zip(_rows(track).tolist(), track.times.tolist(), strict=True):
            times[row] = times[row] or f"{time:.6f}"
    known = dict(zip(("image", *MOMENT), zip(*empty, strict=True), strict=False))

    def completed(name: str, column: Any) -> Any:
        if isinstance(column, np.ndarray):
            return np.append(column, np.full(len(empty), np.nan))[order]
        cells = [*column, *known.get(name, [""] * len(empty))]
        return [cells[row] for row in order]

    return {name: completed(name, each) for name, each in {**measured, "time": times}.items()}


def _blink_columns(series: TimeSeries, path: Path) -> Columns:
    found = [
        (track, side, blink)
        for track in series.tracks
        for side, blink in sorted(
            ((side, blink) for side, own in track.blinks.items() for blink in own),
            key=lambda pair: pair[1].first,
        )
    ]
    specimens, blinks = series.specimens, [blink for _, _, blink in found]
    rows = [_rows(track)[np.searchsorted(track.frames, blink.first)] for track, _, blink in found]
    columns: dict[str, Any] = {
        "image": [image_cell(specimens.places[row].path, path.absolute()) for row in rows],
        "track": [track.name for track, _, _ in found],
        "eye": [side for _, side, _ in found],
        **{
            name: np.array([getattr(blink, name) for blink in blinks], float).round(6)
            for name in ("start", "end", "closure")
        },
        "first_frame": [blink.first for blink in blinks],
        "last_frame": [blink.last for blink in blinks],
        "added": ["yes" if blink.is_added else "no" for blink in blinks],
    }
    facts = {track: _facts(series, track) for track in series.tracks}
    for name in {name: None for own in facts.values() for name in own}:
        title = f"extra:{name}" if name in columns else name
        columns[title] = [facts[track].get(name, "") for track, _, _ in found]
    return columns
