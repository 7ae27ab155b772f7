"""Formats made of lines of numbers."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats
from workbench.io.errors import FileError
from workbench.io.formats import values
from workbench.io.text import lines_of, quoted, read_text


@contextmanager
def open_lines(path: Path) -> Iterator["Lines"]:
    """A ValueError in the body gets the file's name and the line that was last taken."""
    lines = Lines(read_text(path))
    try:
        yield lines
    except FileError:
        raise
    except ValueError as error:
        raise FileError(path, error, f"line {max(lines.number, 1)}") from error


class Lines(Iterator[str]):
    """Passes over empty lines and `#` comments."""

    def __init__(self, text: str) -> None:
        stripped = enumerate((line.strip().lstrip("\ufeff") for line in lines_of(text)), 1)
        self._rest = (item for item in stripped if item[1] and not item[1].startswith("#"))
        self.number = 0

    def __next__(self) -> str:
        self.number, line = next(self._rest)
        return line

    def take(self, what: str) -> str:
        line = next(self, None)
        if line is None:
            raise ValueError(f"the file ends before {what}")
        return line

    def numbers(self, what: str, count: int) -> list[float]:
        line = self.take(what)
        words = words_of(line)
        if len(words) != count:
            raise ValueError(f"expected {count} numbers for {what}, not {quoted(line)}")
        return [values.number(word) for word in words]

    def pairs(self, count: int) -> Floats:
        places = range(1, values.point_count(count) + 1)
        points = [self.numbers(f"point {place} of {count}", 2) for place in places]
        return np.array(points).reshape(-1, 2)


def words_of(line: str) -> list[str]:
    """A comma within a word is a decimal one, unless nothing else separates the numbers."""
    words = re.split(r",?[\s;]+", line.strip(" \t;,"))
    return words[0].split(",") if len(words) == 1 else words


def pair_lines(points: Floats, separator: str = " ") -> list[str]:
    """NaN is spelt as Java and Python both read it."""
    lines = (f"{x:.6f}{separator}{y:.6f}" for x, y in values.rounded(points).tolist())
    return [line.replace("nan", "NaN") for line in lines]


def text_of(lines: list[str]) -> str:
    return "\n".join(lines) + "\n"
