"""What the commands share: messages, progress bars and exit statuses."""

from pathlib import Path
from typing import NoReturn

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

SOME_INPUT_FAILED = 1
WRONG_CALL = 2


def warn(message: str) -> None:
    typer.echo(message, err=True)


def wrong_call(message: str) -> NoReturn:
    warn(f"Error: {message}")
    raise typer.Exit(WRONG_CALL)


def refuse_existing(output: Path, force: bool) -> None:
    if output.exists() and not force:
        wrong_call(f"{output} exists; add --force to replace it")


def progress_bars() -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
    )
