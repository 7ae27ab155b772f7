"""`workbench draw`: a copy of a clip with its points drawn on it."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import (
    Faults,
    ForceOption,
    LabelsArgument,
    SheetOption,
    checked_output,
    label_files_in,
    note,
    progress_bar,
    read_input,
)
from workbench.io.text import counted


def draw(
    labels: LabelsArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT.mp4", help="The new clip.")
    ],
    sheet: SheetOption = None,
    force: ForceOption = False,
) -> None:
    """Draw the points on a copy of their clip."""
    from workbench.video.drawing import MAKER, reel_of, write_clip_with_points

    given = read_input(labels, faults := Faults(), sheet)
    reel = reel_of(given)
    inputs = [*label_files_in(labels, sheet), *(file.path for file in reel.files)]
    with (
        checked_output([output], force, faults, inputs, MAKER).writing(),
        progress_bar() as progress,
    ):
        count = write_clip_with_points(reel, given, output, partial(progress, "Drawing"))
    if fits := sum(not (face.is_truth or face.missing.all()) for _, face in given.faces()):
        note(f"unchecked fits among those drawn: {fits:,}")
    typer.echo(f"Wrote {output}: {counted(count, 'frame')}.")
    faults.exit_if_any()
