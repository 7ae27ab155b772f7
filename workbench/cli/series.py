"""`workbench series`: measures over time, blinks, figures and a report for each track."""

import gc
from typing import Annotated

import typer

from workbench.cli.common import (
    CheckedOption,
    Faults,
    FolderOption,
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
from workbench.cli.measure import MeasuresOption, measures_named
from workbench.io.clips.names import is_clip
from workbench.io.text import blamed, counted, listed


def series(
    labels: LabelsArgument,
    output: FolderOption,
    rest: Annotated[
        int | None,
        typer.Option(min=0, metavar="FRAME", help="The rest frame, in place of the marked one."),
    ] = None,
    plot: Annotated[
        list[str] | None,
        typer.Option(metavar="MEASURE", help="Draw this one too. May be given several times."),
    ] = None,
    rate: Annotated[
        float | None, typer.Option(metavar="N", help="Frames a second, of numbered photos.")
    ] = None,
    measures: MeasuresOption = None,
    scheme: SchemeOption = None,
    checked_only: CheckedOption = False,
    sheet: SheetOption = None,
    force: ForceOption = False,
) -> None:
    """Write measures over time, blinks, figures and a report for each track."""
    from workbench.analysis.reports.series import KIND, TABLES, all_remarks, write_series
    from workbench.analysis.series.tracks import time_series

    if is_clip(labels):
        wrong_call(f"{labels}: is a clip; track it first: workbench fit {labels} -o work.lmproj")
    if rate is not None and not 0.001 <= rate <= 1_000_000:
        wrong_call("--rate is the frames a second, from 0.001 to 1,000,000")
    files, faults = [output / name for name in TABLES], Faults()
    result = checked_output(files, force, faults, label_files_in(labels, sheet), KIND)
    gc.disable()  # An hour of frames is a million objects, none of them garbage.
    try:
        given = read_for_analysis(labels, faults, scheme, checked_only, sheet=sheet)
    finally:
        gc.enable()
    wanted = measures_named(measures, given.scheme)
    with blamed(labels):
        found = time_series(given, wanted, rest=rest, rate=rate)
    with result.writing():
        pages = write_series(found, output, plot or ())
    for remark in all_remarks(found):
        note(remark)
    blinks = sum(len(own) for track in found.tracks for own in track.blinks.values())
    typer.echo(
        f"Wrote the tables, figures and reports to {output}: {counted(len(pages), 'track')}, with "
        f"{counted(blinks, 'blink')}, counting each eye. Open {listed([p.name for p in pages], 2)}."
    )
    faults.exit_if_any()
