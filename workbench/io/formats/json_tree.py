"""JSON whose objects can tell the line that they start on."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.io.limits import QUOTED_TEXT, check_nesting
from workbench.io.text import fault, quoted, read_text

T = TypeVar("T")
_KINDS: dict[type, str] = {list: "a list", str: "text"}


class JsonFaultError(Exception):
    def __init__(self, place: int, cause: object) -> None:
        super().__init__(cause)
        self.place = place


class JsonObject:
    __slots__ = ("_place", "fields")

    def __init__(self, fields: dict[str, Any], place: int) -> None:
        self.fields = fields
        self._place = place  # among the objects, in the order of their closing braces

    def get(self, key: str, kind: type[T], default: T | None = None) -> T:
        """Required unless there is a default."""
        value = self.fields.get(key)
        if value is None and default is not None:
            return default
        if not isinstance(value, kind):
            cause = "is missing" if value is None else f"must be {_KINDS.get(kind, 'an object')}"
            raise JsonFaultError(self._place, f"{quoted(key)} {cause}")
        return value

    def objects(self, key: str, *, required: bool = True) -> list["JsonObject"]:
        items = self.get(key, list, None if required else [])
        if not all(isinstance(item, JsonObject) for item in items):
            raise JsonFaultError(self._place, f"{quoted(key)} must be a list of objects")
        return items

    def word(self, key: str) -> str:
        """A name or an id, which may be written as a number; empty where there is none."""
        value = self.fields.get(key)
        if isinstance(value, list | JsonObject):
            raise JsonFaultError(self._place, f"{quoted(key)} must be text or a number")
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return "" if value is None else str(value).strip()

    def rows(self, key: str, width: int, *, required: bool = True) -> Floats:
        """(n, width), from a flat list or a list of rows; null is NaN."""
        items = self.get(key, list, None if required else [])
        try:
            numbers = np.array(items, dtype=np.float64)
            if numbers.shape[1:] not in ((), (width,)):
                raise ValueError
            return numbers.reshape(-1, width)
        except (ValueError, TypeError, OverflowError):
            cause = f"{quoted(key)} must hold numbers in groups of {width}"
            raise JsonFaultError(self._place, cause) from None

    def edges(self, key: str) -> list[list[int]]:
        pairs = self.rows(key, 2, required=False)
        if not (np.isfinite(pairs).all() and (pairs == np.round(pairs)).all()):
            raise JsonFaultError(self._place, f"{quoted(key)} must hold whole numbers")
        return [[int(start), int(end)] for start, end in pairs]

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """A ValueError in the body is told with this object's line."""
        try:
            yield
        except ValueError as error:
            raise JsonFaultError(self._place, error) from error


@contextmanager
def open_json(path: Path) -> Iterator[JsonObject]:
    text = read_text(path)
    check_nesting(text, path)
    places = count()
    try:
        root = json.loads(text, object_hook=lambda fields: JsonObject(fields, next(places)))
    except json.JSONDecodeError as error:
        raise fault(path, error.lineno, f"not valid JSON: {error.msg}") from error
    except ValueError as error:
        raise WorkbenchError(f"{path}: holds a number that is too long") from error
    if not isinstance(root, JsonObject):
        raise fault(path, 1, "expected a JSON object in braces")
    try:
        with root.blamed():
            yield root
    except JsonFaultError as error:
        raise fault(path, _line_of(text, error.place), error) from error


def _line_of(text: str, place: int) -> int:
    openings, closed = [], count()
    for token in re.finditer(QUOTED_TEXT + "|[{}]", text):
        if token[0] == "{":
            openings.append(token.start())
        elif token[0] == "}":
            start = openings.pop()
            if next(closed) == place:
                break
    return text.count("\n", 0, start) + 1
