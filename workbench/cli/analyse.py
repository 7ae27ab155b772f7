"""`workbench analyse`: Procrustes alignment and principal components."""

from enum import StrEnum
from typing import Annotated

import typer

from workbench.cli.common import (
    CheckedOption,
    Faults,
    FolderOption,
    ForceOption,
    LabelsArgument,
    MissingOption,
    MissingPoints,
    SchemeOption,
    SheetOption,
    checked_output,
    label_files_in,
    read_for_analysis,
)
from workbench.io.text import blamed


class Slide(StrEnum):
    BENDING = "bending"
    PROCRUSTES = "procrustes"


def analyse(
    labels: LabelsArgument,
    output: FolderOption,
    scheme: SchemeOption = None,
    slide: Annotated[
        Slide | None,
        typer.Option(case_sensitive=False, help="Slide semilandmarks, to the least of this."),
    ] = None,
    missing: MissingOption = MissingPoints.ESTIMATE,
    checked_only: CheckedOption = False,
    sheet: SheetOption = None,
    force: ForceOption = False,
) -> None:
    """Align the shapes, and find how they vary."""
    from workbench.analysis import Specimens, analyse_shapes
    from workbench.analysis.reports.shapes import SHAPE_FILES, write_shape_report

    files, faults = [output / name for name in SHAPE_FILES], Faults()
    result = checked_output(files, force, faults, label_files_in(labels, sheet))
    given = read_for_analysis(labels, faults, scheme, checked_only, sheet=sheet)
    with blamed(labels):
        analysis = analyse_shapes(
            Specimens.of(given), slide.value if slide else None, missing.value
        )
    with result.writing():
        page = write_shape_report(analysis, output)
    shares = ", ".join(f"{percent:.1f}%" for percent in analysis.percents[:3])
    lines = [*analysis.remarks, f"The first components hold {shares} of the variance."]
    typer.echo("\n".join([*lines, f"Wrote {page} and its tables"]))
    faults.exit_if_any()
