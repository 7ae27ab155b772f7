"""`workbench draw`: a copy of a clip with its points drawn on it."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import (
    Faults,
    ForceOption,
    LabelsArgument,
    progress_bar,
    read_input,
    require_writable,
    wrong_call,
)
from workbench.io.errors import OutputExistsError
from workbench.io.text import counted


def draw(
    labels: LabelsArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT.mp4", help="The new clip.")
    ],
    force: ForceOption = False,
) -> None:
    """Draw the points on a copy of their clip."""
    from workbench.video.drawing import reel_of, write_clip_with_points

    require_writable(output)
    given = read_input(labels, faults := Faults())
    try:
        with progress_bar() as progress:
            count = write_clip_with_points(
                reel_of(given), given, output, force, partial(progress, "Drawing")
            )
    except OutputExistsError as error:
        wrong_call(f"{error}; add --force to replace")
    typer.echo(f"Wrote {output}: {counted(count, 'frame')}.")
    faults.exit_if_any()
