import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated

import pytest
import typer

import workbench


def test_version(run):
    assert run("--version") == (0, f"Landmark Workbench {workbench.__version__}\n")


@pytest.mark.parametrize("command", ["fit", "train", "evaluate", "convert", "check"])
def test_help_lists_each_command_and_each_has_its_own(run, command):
    assert f"\n  {command} " in run("--help")[1]
    status, said = run(f"{command} --help")
    assert status == 0 and f"workbench {command}" in said
    assert run(command)[0] == 2


@pytest.mark.parametrize("words", [[], ["photo.jpg", "fit"], ["photos"]])
def test_anything_else_goes_to_the_window(run, monkeypatch, words):
    opened = []

    def window(paths: Annotated[list[Path] | None, typer.Argument()] = None):
        opened.append([str(path) for path in paths or []])

    monkeypatch.setitem(sys.modules, "workbench.cli.window", SimpleNamespace(window=window))
    assert run(" ".join(words))[0] == 0
    assert opened == [words]


def test_a_misspelt_command_is_a_wrong_call(run):
    status, said = run("evalute labels.csv")
    assert status == 2 and "did you mean 'evaluate'" in said
