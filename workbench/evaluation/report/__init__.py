"""An evaluation as files: one self-contained page, and the numbers as tables."""

from collections.abc import Sequence
from pathlib import Path

from workbench.evaluation.report.page import report_page
from workbench.evaluation.report.tables import csv_text, face_rows, point_rows, summary_rows
from workbench.evaluation.runner import Evaluation
from workbench.evaluation.summary import Section
from workbench.io.files import atomic_write, make_folder

REPORT_FILES = ("report.html", "summary.csv", "faces.csv", "points.csv")


def write_report(evaluation: Evaluation, sections: Sequence[Section], folder: Path) -> Path:
    """Writes `REPORT_FILES` into the folder, and returns the path of the page."""
    make_folder(folder)
    texts = (
        report_page(evaluation, sections),
        csv_text(summary_rows(sections)),
        csv_text(face_rows(evaluation)),
        csv_text(point_rows(sections)),
    )
    for name, text in zip(REPORT_FILES, texts, strict=True):
        with atomic_write(folder / name) as file:
            file.write(text.encode(errors="replace"))
    return folder / REPORT_FILES[0]
