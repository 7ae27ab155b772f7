"""`workbench evaluate`: measure a model against labels."""

from enum import StrEnum
from math import isfinite
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from workbench.cli.common import (
    AnyTurnOption,
    Faults,
    ForceOption,
    LabelsArgument,
    MirroredOption,
    QuickOption,
    ResponsesOption,
    SheetOption,
    checked_output,
    label_files_in,
    model_named,
    progress_bar,
    read_input,
    wrong_call,
)
from workbench.core.settings import DEFAULT_METHOD, METHODS, FitSettings
from workbench.evaluation import runner
from workbench.evaluation.metrics import FAILURE_ABOVE
from workbench.evaluation.summary import Section, sections_of
from workbench.evaluation.wording import READING_GUIDE, headline, interval_text, remarks, value_text
from workbench.io.models.files import bundled_model_for

WIDE_ENOUGH = 400  # columns: a table that is cut to fit the terminal loses digits


class Anchors(StrEnum):
    TRUE = "true"
    AUTO = "auto"


def evaluate(
    labels: LabelsArgument,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="Default: the bundled model of the labels' scheme."),
    ] = None,
    methods: Annotated[
        str, typer.Option(metavar="M,M", help=f"Any of {', '.join(METHODS)}; or all.")
    ] = DEFAULT_METHOD,
    anchors: Annotated[
        Anchors, typer.Option(case_sensitive=False, help="Take them from the labels, or find them.")
    ] = Anchors.TRUE,
    responses: ResponsesOption = None,
    quick: QuickOption = False,
    any_turn: AnyTurnOption = False,
    mirrored: MirroredOption = False,
    threshold: Annotated[
        float, typer.Option(help="The error above which a fit has failed, in % of anchor distance.")
    ] = FAILURE_ABOVE,
    report: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Write an HTML page and CSV tables."),
    ] = None,
    sheet: SheetOption = None,
    force: ForceOption = False,
) -> None:
    """Measure a model against approved or imported labels."""
    if not (isfinite(threshold) and threshold > 0):
        wrong_call("--threshold is a number above 0")
    faults = Faults()
    if report:
        from workbench.evaluation.report import REPORT_FILES, write_report

        files = [report / name for name in REPORT_FILES]
        result = checked_output(files, force, faults, label_files_in(labels, sheet))
    fitter = None if model is None else model_named(model)
    truth = read_input(labels, faults, sheet, scheme=fitter.scheme if fitter else None)
    fitter = fitter or bundled_model_for(truth.scheme)
    names = dict.fromkeys(name.strip().lower() for name in methods.split(",") if name.strip())
    settings = FitSettings(any_turn=any_turn, mirrored=mirrored, quick=quick)
    every = (DEFAULT_METHOD,) if responses else fitter.methods
    trials = [
        runner.Trial(name, automatic=anchors is Anchors.AUTO, settings=settings)
        for name in (every if "all" in names else names)
    ]
    with progress_bar() as progress:
        evaluation = runner.evaluate(fitter, truth, trials, progress, responses=responses)
    sections = sections_of(evaluation, threshold)
    typer.echo("\n".join([headline(evaluation), *remarks(evaluation)]))
    for section in sections:
        _print_section(section)
    typer.echo(f"\n{fitter.scheme.worded(READING_GUIDE)}")
    for problem in evaluation.unreadable:
        faults(problem)
    if report:
        with result.writing():
            page = write_report(evaluation, sections, report)
        typer.echo(f"Wrote {page} and its tables")
    faults.exit_if_any()


def _print_section(section: Section) -> None:
    table = Table(
        "", "", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    for summary in section.summaries:
        table.add_column(Text(summary.run.trial.method), justify="right", style="bold")
        table.add_column(style="dim")
    for measure in section.summaries[0].measures:
        statistics = [summary.measures[measure] for summary in section.summaries]
        cells = (text(measure, each) for each in statistics for text in (value_text, interval_text))
        table.add_row(measure.name, Text(measure.unit, "dim"), *cells)
    typer.echo(f"\n{section.title}")
    Console(width=WIDE_ENOUGH).print(table)
    for summary in section.summaries:
        if summary.stage_errors:
            stages = (f"{title} {error:.2f}" for title, error in summary.stage_errors.items())
            typer.echo(f"\n{summary.run.trial.method}, after each stage: {', '.join(stages)}")
