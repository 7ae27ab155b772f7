"""`workbench [PATH...]`"""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import SheetOption


def window(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Images, folders, label files or a project; none: the samples."),
    ] = None,
    sheet: SheetOption = None,
) -> None:
    """Open the window."""
    from workbench.ui.system_check import check_system

    check_system()
    from workbench.ui.app import run

    raise typer.Exit(run([*(paths or []), *filter(None, [sheet])]))
