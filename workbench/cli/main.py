"""The `workbench` command: one module a subcommand, and the window where none is named."""

import sys
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer

from workbench import __version__
from workbench.cli.common import SOME_INPUT_FAILED, WRONG_CALL, warn
from workbench.cli.patterns import with_patterns_expanded
from workbench.core.errors import WorkbenchError
from workbench.io.errors import OutputExistsError, RequestError

# By each command, the module of `cli` that holds a function of its name.
COMMANDS = {
    **{name: name for name in ("window", "fit", "train", "evaluate", "convert", "check")},
    **{name: name for name in ("measure", "series", "analyse", "compare", "draw")},
    **dict.fromkeys(("align", "average", "morph", "transform", "symmetrise"), "pictures"),
}
_OWN_OPTIONS = ("--help", "-h", "--version")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"Landmark Workbench {__version__}")
        raise typer.Exit


def _workbench(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Fit, inspect, correct and teach landmarks.

    Without a command, `workbench [PATH...]` opens the window on images, folders, label files or a
    project.
    """


def build_app(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    app.callback()(_workbench)
    for name in commands:
        app.command(name)(getattr(import_module(f"workbench.cli.{COMMANDS[name]}"), name))
    return app


def _misspelt_command(word: str) -> str | None:
    close = get_close_matches(word.lower(), COMMANDS, n=1) if word.isalpha() else []
    return close[0] if close and not Path(word).exists() else None


def main(arguments: Sequence[str] | None = None) -> None:
    """Always ends in SystemExit: 0 done, 1 some input failed, 2 wrong call."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):  # A file's name may hold what its encoding lacks.
            stream.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0] not in (*COMMANDS, *_OWN_OPTIONS):
        if words and (meant := _misspelt_command(words[0])):
            warn(f"Error: {words[0]!r} is neither a command nor a file; did you mean {meant!r}?")
            sys.exit(WRONG_CALL)
        words.insert(0, "window")
    # Loading only the command that runs keeps the start quick.
    app = build_app(COMMANDS if words[0] in _OWN_OPTIONS else words[:1])
    try:
        app(with_patterns_expanded(words, app), prog_name="workbench")
    except WorkbenchError as error:
        warn(f"Error: {error}{'; add --force to replace' * isinstance(error, OutputExistsError)}")
        sys.exit(WRONG_CALL if isinstance(error, RequestError) else SOME_INPUT_FAILED)
