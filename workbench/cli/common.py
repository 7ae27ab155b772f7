"""What the commands share: messages, exit statuses, checks of the call and progress bars."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from workbench.core.errors import WorkbenchError
from workbench.io.clips.names import file_of

if TYPE_CHECKING:
    from workbench.core.labels import LabelSet
    from workbench.core.model import Model
    from workbench.core.scheme import Scheme
    from workbench.io.output import Output

SOME_INPUT_FAILED = 1
WRONG_CALL = 2

LabelsArgument = Annotated[
    Path,
    typer.Argument(
        metavar="LABELS", exists=True, help="A label file, a project or a labelled folder."
    ),
]
SchemeOption = Annotated[
    str | None, typer.Option(metavar="NAME|FILE", help="The scheme that the points belong to.")
]
SheetOption = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        exists=True,
        dir_okay=False,
        help="A table of your own columns, with one that names the photo or the ID.",
    ),
]

FolderOption = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", file_okay=False, help="Where to write.")
]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace what it wrote before, never a person's points.")
]
CheckedOption = Annotated[
    bool, typer.Option("--checked-only", help="Leave out fits that nobody has approved.")
]
AnyTurnOption = Annotated[
    bool, typer.Option("--any-turn", help="Look for a taught object at any turn.")
]
QuickOption = Annotated[
    bool, typer.Option("--quick", help="Stop after the small network: faster, and less exact.")
]
ResponsesOption = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        exists=True,
        file_okay=False,
        help="Another network's heat maps, NAME.npz for each photo, in place of the model's own.",
    ),
]
MirroredOption = Annotated[bool, typer.Option("--mirrored", help="Look for its mirror images too.")]


class MissingPoints(StrEnum):
    ESTIMATE = "estimate"
    OMIT = "omit"


MissingOption = Annotated[
    MissingPoints,
    typer.Option(case_sensitive=False, help="Estimate missing points, or omit their specimens."),
]


class Faults:
    """Tells of bad input as it is met, and remembers that there was some."""

    def __init__(self) -> None:
        self.messages: list[str] = []

    def __call__(self, fault: WorkbenchError | str) -> None:
        self.messages.append(str(fault))
        warn(f"Error: {fault}")

    def exit_if_any(self) -> None:
        if self.messages:
            raise typer.Exit(SOME_INPUT_FAILED)


def warn(message: str) -> None:
    typer.echo(message, err=True)


def note(message: str) -> None:
    warn(f"Note: {message}")


def wrong_call(message: str) -> NoReturn:
    warn(f"Error: {message}")
    raise typer.Exit(WRONG_CALL)


def model_named(name_or_path: str) -> "Model":
    from workbench.io.models.files import load_model

    try:
        return load_model(name_or_path)
    except WorkbenchError as error:
        wrong_call(str(error))


def scheme_named(name_or_path: str | None) -> "Scheme | None":
    from workbench.io.schemes import load_scheme

    try:
        return load_scheme(name_or_path) if name_or_path else None
    except WorkbenchError as error:
        wrong_call(str(error))


def checked_output(
    files: list[Path], force: bool, faults: Faults, inputs: Iterable[Path], kind: str = ""
) -> "Output":
    """For files of one folder. What would be refused is refused now, before the work."""
    from workbench.io.output import Output

    output = Output(files[0].parent, force, list(inputs), kind, faults.messages, note)
    output.check(files)
    return output


def label_files_in(path: Path, sheet: Path | None = None) -> list[Path]:
    """The file itself, or all label files and projects of a folder; and the sheet."""
    from workbench.io.formats import folder_contents

    sheets = [sheet] if sheet else []
    if not path.is_dir():
        return [path, *sheets]
    contents = folder_contents(path)
    return [*chain(*contents.labels.values()), *contents.projects, *sheets]


def read_input(path: Path, faults: Faults, sheet: Path | None = None, **options: Any) -> "LabelSet":
    """With all that a person should hear of it. `options` are those of `read_labels`."""
    from workbench.io.formats import read_labels

    labels = read_labels(path, on_error=faults, on_note=note, **options)
    note_changed_photos(labels)
    return with_sheet(labels, sheet)


def with_sheet(labels: "LabelSet", sheet: Path | None, is_first: bool = True) -> "LabelSet":
    """A sheet is about the first labels of a command. Any further take from it what fits them."""
    if sheet is None:
        return labels
    from workbench.io.sheets.joining import join_sheet
    from workbench.io.sheets.reading import NoPartnerError

    try:
        return join_sheet(labels, sheet, note) if is_first else join_sheet(labels, sheet)
    except WorkbenchError as error:
        if is_first or not isinstance(error, NoPartnerError):
            wrong_call(str(error))
    return labels


def note_changed_photos(labels: "LabelSet") -> None:
    from workbench.io.project.records import ProjectImage

    images = map(ProjectImage.of, labels.images)
    for path in {file_of(each.path): None for each in images if each.photo_changed and each.faces}:
        note(f"{path} has changed since it was labelled; its points may not fit")


def read_for_analysis(
    path: Path,
    faults: Faults,
    scheme: str | None,
    checked_only: bool,
    shapes_only: bool = True,
    sheet: Path | None = None,
) -> "LabelSet":
    wanted = scheme_named(scheme)
    labels = read_input(path, faults, sheet, scheme=wanted, shapes_only=shapes_only)
    if not checked_only:
        return labels
    # Blanked, not dropped, so that each face keeps its number in its photo.
    kept = labels.with_faces(lambda f: f if f.is_truth else replace(f, points=f.points * math.nan))
    count = sum(not (face.is_truth or face.missing.all()) for _, face in labels.faces())
    note(f"unchecked fits left out: {count:,}")
    return kept


def progress_bars() -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
    )


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Gives a function to call with what is being done, and the share of the job from 0 to 1."""
    with progress_bars() as bars:
        bar = bars.add_task("", total=1, visible=False)
        yield lambda what, share: bars.update(bar, description=what, completed=share, visible=True)
        bars.update(bar, completed=1)
