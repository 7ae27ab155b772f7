"""`*.jpg` on the command line: the shells of Windows leave it to the program."""

import glob
import os
from itertools import pairwise

import typer

from workbench.io.folders import natural_key


def with_patterns_expanded(words: list[str], app: typer.Typer) -> list[str]:
    """`words` start with the command. An option's value is no pattern, nor is a file's own name."""
    command = typer.main.get_group(app).commands.get(words[0])
    with_value = {
        name
        for each in (command.params if command else ())
        if isinstance(each, typer.core.TyperOption) and not each.is_flag
        for name in each.opts
    }
    expanded = words[:1]
    for before, word in pairwise(words):
        expanded += [word] if before in with_value or word.startswith("-") else _matches(word)
    return expanded


def _matches(word: str) -> list[str]:
    if os.path.lexists(word):
        return [word]
    # Only * and ? are wildcards on Windows, where brackets are common in names.
    found = glob.glob(word.replace("[", "[[]"), recursive=True)  # noqa: PTH207
    return sorted(found, key=natural_key) or [word]
