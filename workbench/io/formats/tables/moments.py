"""Rows that are frames: of a clip, or of a sequence of photos."""

import math
import re
from pathlib import Path

from workbench.core.labels import Moment
from workbench.io.clips.names import frame_path, is_clip
from workbench.io.formats import values
from workbench.io.formats.base import Import
from workbench.io.formats.footage import ONLY_TRACK, foreign_frame
from workbench.io.formats.tables.spreadsheet import Row, Sheet
from workbench.io.formats.tables.tools import NO_TOOL, Tool
from workbench.io.limits import MAX_FRAMES
from workbench.io.text import quoted, unguarded


class Moments:
    """Tells the frame, time and track of each row of one table."""

    def __init__(self, sheet: Sheet, tool: Tool, job: Import) -> None:
        self._tool, self._job = tool, job
        self._is_foreign = tool is not NO_TOOL or "image" not in sheet.columns
        self._may_count_from_1 = "sources" not in sheet.columns
        self._track = ONLY_TRACK * (tool.follows_one and tool.track not in sheet.columns)
        self._first: int | None = None  # what the table calls a clip's first frame

    def place(self, row: Row, file: Path, is_named: bool) -> tuple[Path, Moment | None]:
        """Other programs number photos as frames too, but give them no track."""
        tool = self._tool
        if not row[tool.frame]:
            return file, None
        if is_clip(file):
            moment = self._moment(row)
            if self._is_foreign:
                return foreign_frame(file, moment.frame, self._job), moment
            return frame_path(file, moment.frame), moment
        if not is_named and row[tool.frame] not in ("0", "1"):
            raise ValueError("the rows are frames of a video, and no clip has the table's name")
        return file, self._moment(row) if tool is NO_TOOL and row["track"] else None

    def as_extras(self, row: Row) -> dict[str, str]:
        """Where they are no moment, these columns are the user's own."""
        tool = self._tool
        keys = (
            (tool.frame, tool.time, tool.track) if tool is NO_TOOL and row.has(tool.frame) else ()
        )
        return {key: unguarded(row[key]) for key in keys if row[key]}

    def _moment(self, row: Row) -> Moment:
        tool = self._tool
        frame, time = row.parsed(tool.frame, values.number), row.parsed(tool.time, values.number)
        if self._first is None:
            starts_at_1 = self._may_count_from_1 and frame == 1 and time == 0
            self._first = 0 if frame == 0 else 1 if starts_at_1 else tool.first_frame
        if not (frame.is_integer() and 0 <= frame - self._first < MAX_FRAMES):
            raise ValueError(
                f"a frame is a whole number from {self._first} to {MAX_FRAMES - 1 + self._first:,},"
                f" not {quoted(row[tool.frame])}"
            )
        # pandas writes a whole number as 1.0 where its column has gaps.
        track = re.sub(r"^(\d+)[.,]0$", r"\1", unguarded(row[tool.track])) or self._track
        return Moment(int(frame) - self._first, None if math.isnan(time) else time, track)
