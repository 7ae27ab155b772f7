"""`workbench compare`: how well raters, sittings or a model agree."""

import math
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import (
    CheckedOption,
    Faults,
    FolderOption,
    ForceOption,
    MissingOption,
    MissingPoints,
    SchemeOption,
    SheetOption,
    checked_output,
    label_files_in,
    model_named,
    progress_bar,
    read_for_analysis,
    with_sheet,
    wrong_call,
)
from workbench.io.folders import route_to


def compare(
    labels: Annotated[
        list[Path],
        typer.Argument(metavar="LABELS LABELS...", exists=True, help="One for each rater."),
    ],
    output: FolderOption,
    model: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Its fits stand as one more rater.")
    ] = None,
    scheme: SchemeOption = None,
    missing: MissingOption = MissingPoints.ESTIMATE,
    checked_only: CheckedOption = False,
    sheet: SheetOption = None,
    force: ForceOption = False,
) -> None:
    """Measure how well several labellings of the same photos agree."""
    from workbench.analysis import compare_raters
    from workbench.analysis.model_rater import rated_by
    from workbench.analysis.reports.agreement import (
        AGREEMENT_FILES,
        summary_of,
        write_agreement_report,
    )

    paths = [path.resolve() for path in labels]
    if len(paths) + bool(model) < 2:
        wrong_call("name at least two label files, or one and --model")
    if len(set(paths)) < len(paths):
        wrong_call("a file is named twice, and would agree with itself")
    inputs, faults = [file for path in paths for file in label_files_in(path, sheet)], Faults()
    result = checked_output([output / name for name in AGREEMENT_FILES], force, faults, inputs)
    fitter, are_distinct = model and model_named(model), len({p.name for p in paths}) == len(paths)
    names = [
        p.name if are_distinct else route_to(str(p.parent), str(Path.cwd())) + p.name for p in paths
    ]
    raters = {
        n: with_sheet(read_for_analysis(p, faults, scheme, checked_only), sheet, n == names[0])
        for n, p in zip(names, labels, strict=True)
    }
    if fitter:
        with progress_bar() as progress:
            raters[f"model {fitter.name}"] = rated_by(fitter, raters[names[0]], faults, progress)
    agreement = compare_raters(raters, missing.value)
    with result.writing():
        page = write_agreement_report(agreement, output)
    figures, lines = summary_of(agreement), [*agreement.remarks]
    lines.append(
        f"Scatter: {figures['scatter']:.3g}, or {figures['scatter_percent']:.1f}% of the radius."
    )
    if not math.isnan(figures["repeatability"]):
        lines.append(f"Repeatability: {figures['repeatability']:.3f}")
    typer.echo("\n".join([*lines, f"Wrote {page}, its tables and the consensus"]))
    faults.exit_if_any()
