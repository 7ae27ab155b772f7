"""`workbench analyse`: Procrustes alignment, principal components, and a test."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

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
    wrong_call,
)
from workbench.io.text import blamed, listed

if TYPE_CHECKING:
    from workbench.analysis import Anova, Specimens

MOST_MAGNIFIED = 1000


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
    test: Annotated[
        str | None,
        typer.Option(metavar="TERMS", help='A Procrustes ANOVA, such as "size + species * site".'),
    ] = None,
    permutations: Annotated[
        int, typer.Option(metavar="N", min=19, max=999_999, help="Of the test.")
    ] = 999,
    groups: Annotated[
        str,
        typer.Option(
            metavar="COLUMN,COLUMN", help="Colour and average by these. Default: the test's."
        ),
    ] = "",
    magnify: Annotated[
        float | None,
        typer.Option(metavar="TIMES", help="Of the grids. Default: enough to see them bend."),
    ] = None,
    for_r: Annotated[
        bool, typer.Option("--for-r", help="Also write files and a script for geomorph, in DIR/R.")
    ] = False,
    missing: MissingOption = MissingPoints.ESTIMATE,
    checked_only: CheckedOption = False,
    sheet: SheetOption = None,
    force: ForceOption = False,
) -> None:
    """Align the shapes, find how they vary, and test what they vary with."""
    from workbench.analysis import Specimens, analyse_shapes, procrustes_anova
    from workbench.analysis.colouring import MOST_SERIES
    from workbench.analysis.reports.for_r import R_FILES, write_for_r
    from workbench.analysis.reports.shapes import ANOVA_FILE, SHAPE_FILES, ShapeReport

    if magnify is not None and not 0 < magnify <= MOST_MAGNIFIED:
        wrong_call(f"--magnify is a number above 0, up to {MOST_MAGNIFIED:,}")
    names = [
        *SHAPE_FILES,
        *[ANOVA_FILE] * (test is not None),
        *(f"R/{n}" for n in R_FILES if for_r),
    ]
    files, faults = [output / name for name in names], Faults()
    result = checked_output(files, force, faults, label_files_in(labels, sheet))
    given = read_for_analysis(labels, faults, scheme, checked_only, sheet=sheet)
    with blamed(labels):
        analysis = analyse_shapes(
            Specimens.of(given), slide.value if slide else None, missing.value
        )
    columns, anova = _columns(groups, analysis.specimens), None
    if test is not None:
        anova = procrustes_anova(analysis, test, permutations)
        columns = columns or anova.grouping(MOST_SERIES)
    with result.writing():
        page = ShapeReport(analysis, anova, columns, magnify).write(output)
        if for_r:
            write_for_r(analysis, anova, output / "R")
    shares = ", ".join(f"{percent:.1f}%" for percent in analysis.percents[:3])
    lines = [*analysis.remarks, f"The first components hold {shares} of the variance."]
    lines += ["", *_table(anova), "", *anova.remarks] if anova else []
    typer.echo("\n".join([*lines, f"Wrote {page}, its tables and its figures"]))
    faults.exit_if_any()


def _columns(typed: str, specimens: "Specimens") -> list[str]:
    filled = [name for name in specimens.column_names if any(specimens.column(name))]
    words = [typed] if typed.lower() in filled else typed.split(",")
    columns = [" ".join(word.lower().split()) for word in words if word.strip()]
    for name in columns:
        if name not in filled:
            wrong_call(f"there is no column {name!r} to group by, only {listed(filled, 20)}")
    return columns


def _table(anova: "Anova") -> list[str]:
    from workbench.analysis.anova.wording import ANOVA_TITLES, anova_cells

    rows = [ANOVA_TITLES, *map(anova_cells, anova.rows)]
    first, *widths = (max(map(len, column)) + 2 for column in zip(*rows, strict=True))
    return [
        (term.ljust(first) + "".join(map(str.rjust, cells, widths))).rstrip()
        for term, *cells in rows
    ]
