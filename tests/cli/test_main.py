import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated

import pytest
import typer

import workbench
from workbench.cli.main import main


def run(words, capsys):
    with pytest.raises(SystemExit) as exit:
        main(words)
    return exit.value.code, "".join(capsys.readouterr())


def test_version(capsys):
    assert run(["--version"], capsys) == (0, f"Landmark Workbench {workbench.__version__}\n")


@pytest.mark.parametrize("command", ["fit", "train", "evaluate", "convert", "check"])
def test_help_lists_each_command_and_each_has_its_own(capsys, command):
    assert f"\n  {command} " in run(["--help"], capsys)[1]
    status, said = run([command, "--help"], capsys)
    assert status == 0 and f"workbench {command}" in said
    assert run([command], capsys)[0] == 2


@pytest.mark.parametrize("words", [[], ["photo.jpg", "fit"]])
def test_anything_else_goes_to_the_window(capsys, monkeypatch, words):
    opened = []

    def window(paths: Annotated[list[Path] | None, typer.Argument()] = None):
        opened.append([str(path) for path in paths or []])

    monkeypatch.setitem(sys.modules, "workbench.cli.window", SimpleNamespace(window=window))
    assert run(words, capsys)[0] == 0
    assert opened == [words]
