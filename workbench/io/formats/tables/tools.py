"""Programs that write their predictions as a table with a row a face, and how those differ."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.io.formats.tables.columns import column_key


@dataclass(frozen=True)
class Tool:
    """Columns are given by their `column_key`."""

    name: str
    marks: tuple[set[str], ...]  # a table that has all the columns of one set is this tool's
    results: str  # a pattern for the columns that it writes beside the points
    score: str = "confidence"
    frame: str = "frame"
    first_frame: int = 0
    time: str = "time"
    track: str = "track"
    follows_one: bool = False  # where it has no column of tracks
    success: str = ""  # is 0 where it found nothing, and wrote zeros or an earlier face
    lists_labels: bool = False  # too: rows that a person placed, which have no score

    def wrote(self, title: str) -> bool:
        return bool(re.fullmatch(self.results, column_key(title)))


TOOLS = (
    Tool(
        "OpenFace",
        (
            {"confidence", "success"},
            {"timestamp", "faceid"},
            {"confidence", "posetx"},
            {"confidence", "gaze0x"},
            {"confidence", "au01r"},
        ),
        r"(gaze|pose|eyelmk).*|[xyzp]\d+|p(scale|[rt][xyz])|au\d+[rc]",
        first_frame=1,
        time="timestamp",
        track="faceid",
        follows_one=True,
        success="success",
    ),
    Tool(
        "py-feat",
        ({"facerectx"}, {"facescore"}, {"approxtime"}),
        r"facerect.*|au\d+|identity\d+|pitch|roll|yaw|[xyz]|frame(height|width)|approxtime"
        r"|anger|disgust|fear|happiness|sadness|surprise|neutral",
        score="facescore",
        track="identity",
    ),
    Tool(
        "SLEAP",
        ({"frameidx"}, {"instancescore"}),
        r".*score",
        score="instancescore",
        frame="frameidx",
        lists_labels=True,
    ),
    Tool("ml-morph", ({"boxid", "boxtop"},), r"box.*"),
)
# Our own table, and any that a person made.
NO_TOOL = Tool("", (), "")


def tool_of(titles: Sequence[str]) -> Tool:
    keys, spellings = set(map(column_key, titles)), set(map(str.lower, titles))
    if "sources" in keys:  # The table says itself who placed its points.
        return NO_TOOL
    # Of a photo, OpenFace may write no more than columns that we have too, but for their spelling.
    if {"confidence", "x_0"} <= spellings and spellings & {"face", "frame"}:
        return TOOLS[0]
    return next((tool for tool in TOOLS if any(mark <= keys for mark in tool.marks)), NO_TOOL)
