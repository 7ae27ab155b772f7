"""`workbench check`: rank labelled faces by how likely they are wrong."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import (
    Faults,
    ForceOption,
    LabelsArgument,
    SchemeOption,
    SheetOption,
    checked_output,
    label_files_in,
    model_named,
    progress_bar,
    read_input,
    scheme_named,
    wrong_call,
)
from workbench.core.labels import LabelSet
from workbench.evaluation.mistakes.finder import Review, find_mistakes
from workbench.evaluation.truth import numbered_faces
from workbench.evaluation.wording import review_headline
from workbench.io.files import make_folder
from workbench.io.formats.matching import in_scheme
from workbench.io.models.files import bundled_model_for
from workbench.io.text import write_text

FEWEST_SHOWN = 10


def check(
    labels: LabelsArgument,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE|none", help="Default: a bundled model, for faces."),
    ] = None,
    scheme: SchemeOption = None,
    top: Annotated[
        int | None,
        typer.Option(min=1, help="Faces to list. Default: every likely mistake, and at least 10."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="CSV", help="Write the ranking of every face."),
    ] = None,
    sheet: SheetOption = None,
    force: ForceOption = False,
) -> None:
    """List likely labelling mistakes, the most suspect face first."""
    faults = Faults()
    if output:
        if output.suffix.lower() != ".csv":
            wrong_call(f"{output}: the ranking is a table, whose name ends in .csv")
        result = checked_output([output], force, faults, label_files_in(labels, sheet))
    faces = read_input(labels, faults, sheet, scheme=scheme_named(scheme), shapes_only=True)
    if model is None:
        reference = bundled_model_for(faces.scheme) if faces.scheme.face else None
    else:
        reference = None if model.lower() == "none" else model_named(model)
        if reference and not scheme and reference.scheme.size == faces.scheme.size:
            faces = in_scheme(faces, reference.scheme)
    with progress_bar() as progress:
        review = find_mistakes(faces, reference, progress)
    _print_ranking(review, top or max(review.likely_count, FEWEST_SHOWN))
    for problem in review.unreadable:
        faults(problem)
    if output:
        with result.writing():
            _write_ranking(review, faces, output)
    faults.exit_if_any()


def _print_ranking(review: Review, count: int) -> None:
    typer.echo(review_headline(review))
    shown = review.findings[:count]
    width = max(len(finding.face.title) for finding in shown)
    typer.echo(f"\nRank  Score  {'Face':{width}}  Why")
    for rank, finding in enumerate(shown, 1):
        title = finding.face.title
        typer.echo(f"{rank:4}  {finding.score:5.1f}  {title:{width}}  {finding.verdict}")


def _write_ranking(review: Review, labels: LabelSet, path: Path) -> None:
    from workbench.evaluation.report.tables import Row, csv_text, face_columns, own_columns

    naming, name = face_columns([finding.face for finding in review.findings])
    first = ("rank", *naming, "score", "likely", "kind", "why")
    own_titles, own = own_columns(dict(numbered_faces(labels)), first)
    rows: list[Row] = [(*first, *own_titles)]
    for rank, finding in enumerate(review.findings, 1):
        face, kind = finding.face, finding.reasons[0].kind
        likely = "yes" if finding.likely else "no"
        rows.append((rank, *name(face), finding.score, likely, kind, finding.text, *own(face)))
    make_folder(path.parent)
    write_text(path, [csv_text(rows)])
