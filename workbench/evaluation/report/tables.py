"""An evaluation's numbers as CSV."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple

import numpy as np

from workbench.core.columns import NO_COLUMNS, columns_of
from workbench.core.labels import Face
from workbench.evaluation.runner import Evaluation
from workbench.evaluation.summary import BY_ANCHORS, Section, face_errors
from workbench.evaluation.truth import FaceRef
from workbench.io.clips.names import file_of, frame_number
from workbench.io.formats.tables.extras import EXTRA_PREFIX
from workbench.io.text import csv_lines, guarded

Row = Sequence[str | float]


def csv_text(rows: Iterable[Row]) -> str:
    return "".join(csv_lines(map(_cell, row) for row in rows))


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return guarded(value)
    return "" if np.isnan(value) else f"{value:.4f}".rstrip("0").rstrip(".")


def face_columns(faces: Iterable[FaceRef]) -> tuple[Row, Callable[[FaceRef], Row]]:
    """The titles of the columns that say which face it is, and what gives a face's cells."""
    if all(frame_number(face.path) is None for face in faces):
        return ("image", "face"), lambda face: (str(face.path), face.number)

    def cells(face: FaceRef) -> Row:
        frame = frame_number(face.path)
        return str(file_of(face.path)), "" if frame is None else frame, face.number

    return ("image", "frame", "face"), cells


def own_columns(faces: Mapping[FaceRef, Face], taken: Row) -> tuple[Row, Callable[[FaceRef], Row]]:
    """The titles of the user's columns, which follow those `taken`, and a face's cells."""
    known = {place: columns_of(face) for place, face in faces.items()}
    names = sorted({name for cells in known.values() for name in cells} - set(NO_COLUMNS))
    titles = [EXTRA_PREFIX * (name in taken) + name for name in names]
    return titles, lambda face: [known[face].get(name, "") for name in names]


def _group(trained: bool) -> str:
    return "trained" if trained else "unseen"


def summary_rows(sections: Sequence[Section]) -> Iterator[Row]:
    yield "group", "method", "measure", "unit", "value", "low", "high"
    for section in sections:
        for summary in section.summaries:
            start = _group(section.trained), summary.run.trial.method
            for measure, statistic in summary.measures.items():
                yield *start, measure.name, measure.unit, *astuple(statistic)
            for title, error in summary.stage_errors.items():
                yield *start, f"After {title}", BY_ANCHORS, error, np.nan, np.nan


def face_rows(evaluation: Evaluation) -> Iterator[Row]:
    truth = evaluation.truth
    errors = [face_errors(run) for run in evaluation.runs]
    titles = [f"{measure.name} ({measure.unit})".lower() for measure in errors[0]]
    naming, name = face_columns([*truth.faces, *(face for face, _ in truth.left_out)])
    first = (*naming, "group", "method", "found", "confidence", *titles, "note")
    own_titles, own = own_columns(truth.given, first)
    yield *first, *own_titles
    for run, columns in zip(evaluation.runs, errors, strict=True):
        found = run.found
        for row, face in enumerate(truth.faces):
            yield (
                *(*name(face), _group(truth.trained[row]), run.trial.method),
                *("yes" if found[row] else "no", run.confidence[row]),
                *(column[row] for column in columns.values()),
                run.misses.get(row, ""),
                *own(face),
            )
    for face, reason in truth.left_out:
        yield *name(face), "left out", *[""] * (3 + len(titles)), reason, *own(face)


def point_rows(sections: Sequence[Section]) -> Iterator[Row]:
    yield "group", "method", "point", "name", f"mean error ({BY_ANCHORS})"
    for section in sections:
        for summary in section.summaries:
            run = summary.run
            for index, error in enumerate(summary.point_errors):
                name = run.truth.scheme.names[index]
                yield _group(section.trained), run.trial.method, index, name, error
