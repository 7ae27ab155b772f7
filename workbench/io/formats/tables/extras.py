"""A table's other columns, such as `sex`, which each face carries among its extras."""

import re
from collections.abc import Container, Iterable
from pathlib import Path

from workbench.core.columns import WITHOUT_PHOTO
from workbench.core.scale import SCALE_KEYS
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.conventions import CARRIED_KEYS
from workbench.io.formats.tables.columns import column_key
from workbench.io.formats.tables.spreadsheet import Row, Sheet
from workbench.io.formats.tables.tools import NO_TOOL, Tool
from workbench.io.text import listed, unguarded

# Another program's table may have many hundreds, which would be stored with each frame.
MOST_COLUMNS = 100
EXTRA_PREFIX = "extra:"


def extra_columns(
    sheet: Sheet, places: Iterable[int], path: Path, job: Import, tool: Tool = NO_TOOL
) -> dict[str, int]:
    """Of the columns at `places`, those that are kept, by their keys among the extras."""
    titles = {place: unguarded(sheet.titles[place]) for place in places if sheet.titles[place]}
    kept = {at: title for at, title in titles.items() if title.lower().startswith(EXTRA_PREFIX)}
    others = [place for place in titles if place not in kept]
    if len(others) > MOST_COLUMNS:
        others = [place for place in others if not tool.wrote(titles[place])][:MOST_COLUMNS]
    kept |= {place: titles[place] for place in others}
    if left := [title for place, title in titles.items() if place not in kept]:
        job.on_note(f"Of over {MOST_COLUMNS} other columns, these are left out: {listed(left)}.")
    columns: dict[str, int] = {}
    for place, title in kept.items():
        key = _key(title.lower())
        columns[f"{key}_{place + 1}" if key in columns else key] = place
        if title.lower() == "scale":
            job.on_note(
                f"{path}: the column {title} scales nothing, and is kept as {key}. If it gives the"
                f" length of a pixel, such as 0.125 mm, title it {EXTRA_PREFIX}scale."
            )
    return columns


def extras_of(row: Row, columns: dict[str, int]) -> dict[str, str]:
    extras = {key: unguarded(cell) for key, place in columns.items() if (cell := row[place])}
    if "scale" in extras:
        extras |= values.scale_extras(extras.pop("scale"), extras.pop("unit", ""))
    return extras


def title_of(key: str, taken: Container[str]) -> str:
    """A user's column keeps its title, unless that would be read as one of the `taken`."""
    plain = column_key(key)
    is_ours = key in CARRIED_KEYS or plain in taken or re.fullmatch(r"([xyz]\d+)?", plain)
    return EXTRA_PREFIX + key if is_ours or key.startswith(EXTRA_PREFIX) else key


def column_named(title: str) -> str:
    """The key of a column that a user adds. Our tables have a `status` and a `track` of theirs."""
    key = _key(" ".join(title.lower().split()))
    return key + "_column" * (key in ("status", "track", *WITHOUT_PHOTO))


def _key(title: str) -> str:
    """A plain "scale" may be a rating, or a ruler's length. Only `extra:scale` scales a face."""
    if title.startswith(EXTRA_PREFIX):
        return title.removeprefix(EXTRA_PREFIX).strip()
    return title + "_column" * (title in (*SCALE_KEYS, *WITHOUT_PHOTO))
