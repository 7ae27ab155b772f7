"""JSON files, and checked access to their fields. A wrong field raises ValueError."""

import json
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from workbench.core.arrays import Floats
from workbench.io.errors import FileError, ForeignFileError
from workbench.io.limits import check_nesting
from workbench.io.text import quoted, read_text

T = TypeVar("T")
JsonObject = dict[str, Any]

_KINDS: dict[type, str] = {list: "a list", str: "text", dict: "an object"}


def read_json(path: Path, *required: str) -> JsonObject:
    """A file without the `required` fields is of another format."""
    text = read_text(path)
    check_nesting(text, path)
    try:
        root = json.loads(text)
    except json.JSONDecodeError as error:
        raise FileError(path, f"not valid JSON: {error.msg}", f"line {error.lineno}") from error
    except ValueError as error:
        raise FileError(path, "holds a number that is too long") from error
    if not isinstance(root, dict) or not root.keys() >= set(required):
        raise ForeignFileError
    return root


def field(owner: JsonObject, key: str, kind: type[T], default: T | None = None) -> T:
    """Required unless there is a default."""
    value = default if owner.get(key) is None else owner[key]
    if not isinstance(value, kind):
        cause = "is missing" if value is None else f"must be {_KINDS[kind]}"
        raise ValueError(f"{quoted(key)} {cause}")
    return value


def objects(owner: JsonObject, key: str) -> list[JsonObject]:
    items = field(owner, key, list, [])
    if not all(isinstance(item, dict) for item in items):
        raise ValueError(f"{quoted(key)} must be a list of objects")
    return items


def word(owner: JsonObject, key: str) -> str:
    """A name or an id, which may be written as a number; empty where there is none."""
    value = owner.get(key)
    if isinstance(value, list | dict):
        raise ValueError(f"{quoted(key)} must be text or a number")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()


def rows(owner: JsonObject, key: str, width: int) -> Floats:
    """(n, width), from a flat list or a list of rows; null is NaN."""
    items = field(owner, key, list, [])
    try:
        numbers = np.array(items, dtype=np.float64)
        if numbers.shape[1:] not in ((), (width,)):
            raise ValueError
        return numbers.reshape(-1, width)
    except (ValueError, TypeError, OverflowError):
        raise ValueError(f"{quoted(key)} must hold numbers in groups of {width}") from None


def edges(owner: JsonObject, key: str) -> list[list[int]]:
    pairs = rows(owner, key, 2)
    if not (np.isfinite(pairs).all() and (pairs == np.round(pairs)).all()):
        raise ValueError(f"{quoted(key)} must hold whole numbers")
    return [[int(start), int(end)] for start, end in pairs]
