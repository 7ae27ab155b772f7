"""Which of a project's photos are the frames of a sequence."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from workbench.io.folders import natural_key
from workbench.io.project.records import ImageFile, Record, is_frame

Sequences = tuple[tuple[int, ...], ...]


def numbered_runs(files: Mapping[int, ImageFile]) -> Sequences:
    """Photos of one folder whose names differ only in their last number, in its order."""
    runs = defaultdict(list)
    for row, file in files.items():
        if not file.is_clip and (parts := re.fullmatch(r"(.*?)\d+(\D*)", file.path.stem)):
            runs[file.path.parent, parts[1].casefold(), parts[2].casefold()].append(row)
    ordered = (
        sorted(rows, key=lambda row: natural_key(files[row].path.stem)) for rows in runs.values()
    )
    return tuple(tuple(rows) for rows in ordered if len(rows) > 1)


def with_sequences(known: Sequences, new: Sequence[tuple[int, ...]]) -> Sequences:
    """A photo is in one sequence at most."""
    taken = {row for rows in new for row in rows}
    return (*(rows for rows in known if taken.isdisjoint(rows)), *new)


def tracked_sequences(records: Sequence[Record]) -> Sequences:
    """The numbered photos whose faces say that they are those frames."""
    frames = {
        row: face.moment.frame
        for row, _, labels in records
        for face in labels.faces
        if face.moment and not is_frame(row)
    }
    runs = numbered_runs({row: file for row, file, _ in records}) if frames else ()
    return tuple(
        rows
        for rows in runs
        if frames.keys() & rows and all(frames.get(row, at) == at for at, row in enumerate(rows))
    )
