"""`workbench check`: rank labelled faces by how likely they are wrong."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.common import SOME_INPUT_FAILED, progress_bars, refuse_existing, warn, wrong_call
from workbench.core.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.evaluation.mistakes.finder import Review

FEWEST_SHOWN = 10


def check(
    labels: Annotated[
        Path, typer.Argument(exists=True, help="A label file, a project or a labelled folder.")
    ],
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE|none", help="Default: a bundled model, for faces."),
    ] = None,
    scheme: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Where the labels do not tell.")
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(min=1, help="Faces to list. Default: every likely mistake, and at least 10."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="CSV", help="Write the ranking of every face."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing output.")] = False,
) -> None:
    """List likely labelling mistakes, the most suspect face first."""
    from workbench.evaluation.mistakes.finder import find_mistakes
    from workbench.evaluation.model_choice import bundled_model_for
    from workbench.io.formats import read_labels
    from workbench.io.formats.matching import in_scheme
    from workbench.io.models import load_model

    if output:
        if output.suffix.lower() != ".csv" or (output.exists() and output.samefile(labels)):
            wrong_call(f"{output}: the ranking needs a .csv file of its own")
        refuse_existing(output, force)
    bad_files: list[WorkbenchError] = []
    faces = read_labels(labels, scheme=scheme, on_error=bad_files.append)
    if model is None:
        fitter = bundled_model_for(faces.scheme) if faces.scheme.face else None
    else:
        fitter = None if model == "none" else load_model(model)
        if fitter and not scheme and fitter.scheme.size == faces.scheme.size:
            faces = in_scheme(faces, fitter.scheme)
    with progress_bars() as bars:
        bar = bars.add_task("Checking", total=1)
        review = find_mistakes(
            faces, fitter, lambda what, share: bars.update(bar, description=what, completed=share)
        )
        bars.update(bar, completed=1)
    _print_ranking(review, top or max(review.likely_count, FEWEST_SHOWN))
    for problem in (*bad_files, *review.unreadable):
        warn(str(problem))
    if output:
        _write_ranking(review, output)
    if bad_files or review.unreadable:
        raise typer.Exit(SOME_INPUT_FAILED)


def _print_ranking(review: "Review", count: int) -> None:
    from workbench.evaluation.wording import review_headline

    typer.echo(review_headline(review))
    shown = review.findings[:count]
    width = max(len(finding.face.title) for finding in shown)
    typer.echo(f"\nRank  Score  {'Face':{width}}  Why")
    for rank, finding in enumerate(shown, 1):
        typer.echo(
            f"{rank:4}  {finding.score:5.1f}  {finding.face.title:{width}}  {finding.verdict}"
        )


def _write_ranking(review: "Review", path: Path) -> None:
    from workbench.evaluation.report.tables import csv_text
    from workbench.io.text import write_text

    header = "rank", "image", "face", "score", "likely", "kind", "why"
    rows = (
        (
            *(rank, str(finding.face.path), finding.face.number, finding.score),
            *("yes" if finding.likely else "no", finding.reasons[0].kind, finding.text),
        )
        for rank, finding in enumerate(review.findings, 1)
    )
    write_text(path, [csv_text([header, *rows])])
