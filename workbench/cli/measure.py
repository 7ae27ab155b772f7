"""`workbench measure`: distances, angles, areas and ratios, one row a face."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import (
    CheckedOption,
    Faults,
    ForceOption,
    LabelsArgument,
    SchemeOption,
    SheetOption,
    checked_output,
    label_files_in,
    note,
    read_for_analysis,
    wrong_call,
)
from workbench.core.errors import WorkbenchError
from workbench.core.measure import Measure
from workbench.core.scheme import Scheme
from workbench.io.measures import load_measures
from workbench.io.text import blamed, counted

MeasuresOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A [measures] table, in place of the scheme's.")
]


def measures_named(file: Path | None, scheme: Scheme) -> dict[str, Measure] | None:
    from workbench.analysis.measures import check_name

    if file is None:
        return None
    try:
        with blamed(file):
            for name in (measures := load_measures(file, scheme.names)):
                check_name(name)
    except WorkbenchError as error:
        wrong_call(str(error))
    return measures


def measure(
    labels: LabelsArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.csv", help="The table.")],
    measures: MeasuresOption = None,
    scheme: SchemeOption = None,
    checked_only: CheckedOption = False,
    sheet: SheetOption = None,
    force: ForceOption = False,
) -> None:
    """Take the scheme's measures of every face."""
    from workbench.analysis import Specimens, measure_table
    from workbench.analysis.measures import measure_remarks
    from workbench.analysis.reports.tables import write_measures

    if output.suffix.lower() != ".csv":
        wrong_call(f"{output}: the measures are a table, whose name ends in .csv")
    faults = Faults()
    result = checked_output([output], force, faults, label_files_in(labels, sheet))
    given = read_for_analysis(labels, faults, scheme, checked_only, sheet=sheet)
    wanted = measures_named(measures, given.scheme)
    with blamed(labels):
        specimens = Specimens.of(given)
        values = measure_table(specimens, wanted)
    with result.writing():
        write_measures(output, specimens, values)
    for remark in measure_remarks(specimens):
        note(remark)
    typer.echo(f"Wrote {output}: {counted(len(values), 'measure')}. {specimens.census()}")
    faults.exit_if_any()
