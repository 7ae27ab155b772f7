"""How a plot tells groups apart. The window and the report use the same colours and symbols."""

from dataclasses import dataclass

import numpy as np

from workbench.analysis.groups import Group
from workbench.core.arrays import Ints
from workbench.evaluation.gallery import SERIES

MOST_SERIES, LONGEST_NAME = 12, 40
*COLOURS, GREY = SERIES


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    rows: Ints
    colour: str
    symbol: int  # from 0 to 3, so that a plot can be read in grey too
    group: Group | None = None  # if it is of one, with a name


def series_of(groups: list[Group]) -> list[Series]:
    """The largest groups have one each. The rest share grey, and so do those without a value."""
    named = [group for group in groups if group.name]
    if not named:
        return [Series("all", groups[0].rows, COLOURS[0], 0)]
    largest = set(sorted(named, key=lambda group: -len(group.rows))[:MOST_SERIES])
    series = [
        Series(_short(group.name), group.rows, COLOURS[number % len(COLOURS)], number % 4, group)
        for number, group in enumerate(each for each in named if each in largest)
    ]
    if rest := [group.rows for group in groups if group not in largest]:
        name = "all others" if len(named) > MOST_SERIES else "no value"
        series.append(Series(name, np.concatenate(rest), GREY, 0))
    return series


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[:LONGEST_NAME]}…"
