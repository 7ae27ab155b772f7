"""Which photos or faces a cell of a sheet names."""

import re
import unicodedata
from collections import defaultdict
from enum import IntEnum
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from workbench.core.labels import LabelSet
from workbench.io.clips.names import file_of
from workbench.io.folders import has_media_suffix


class Target(NamedTuple):
    """One face of an image; or without a number, a photo or clip with all its faces."""

    path: Path
    number: int | None = None


class By(IntEnum):
    """What a column's cells are taken for, the surest last."""

    SUBJECT = 0
    ID = 1
    NAME = 2


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _loose(text: str) -> str:
    """A spreadsheet turns 007 into 7, and some programs 7 into 7.0."""
    number = re.fullmatch(r"0*(\d+)([.,]0+)?", text := _folded(text))
    return number[1] if number else text


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if has_media_suffix(Path(name)) else name


class Partners:
    def __init__(self, labels: LabelSet) -> None:
        self.files = list(dict.fromkeys(file_of(image.path) for image in labels.images))
        self._known: dict[By, dict[str, list[tuple[str, Target]]]] = {
            by: defaultdict(list) for by in By
        }
        for file in self.files:
            self._known[By.NAME][_loose(_stem(file.name))].append((file.name, Target(file)))
        for image in labels.images:
            for number, face in enumerate(image.faces):
                for by, text in ((By.ID, face.extras.get("id")), (By.SUBJECT, face.subject)):
                    if text:
                        self._known[by][_loose(text)].append((text, Target(image.path, number)))

    def knows(self, cell: str, by: By) -> bool:
        return bool(self._known[by] and self._near(cell, by))

    def of(self, cell: str, by: By) -> list[Target]:
        """Those that it fits best. By name, more than one means that the cell does not tell."""
        near = self._near(cell, by)
        if len(near) < 2:
            return [target for _, target in near]
        grade = _fit_of_path if by is By.NAME else _fit_of_text
        fits = [grade(cell, text, target.path) for text, target in near]
        best = max(fits)
        return [target for (_, target), fit in zip(near, fits, strict=True) if fit == best]

    def _near(self, cell: str, by: By) -> list[tuple[str, Target]]:
        name = _stem(re.split(r"[/\\]", cell)[-1]) if by is By.NAME else cell
        return self._known[by].get(_loose(name), [])


def _fit_of_text(cell: str, text: str, path: Path) -> tuple[int, ...]:
    return _folded(cell) == _folded(text), cell == text


def _fit_of_path(cell: str, name: str, path: Path) -> tuple[int, ...]:
    """How many of its folders agree, and then how closely its name does."""
    stated = PureWindowsPath(cell)
    folders = zip(reversed(stated.parts[:-1]), reversed(path.parts[:-1]), strict=False)
    agreeing = [_folded(one) == _folded(other) for one, other in folders]
    return (
        [*agreeing, False].index(False),
        *_fit_of_text(stated.name, name, path),
        *_fit_of_text(_stem(stated.name), _stem(name), path),
    )
