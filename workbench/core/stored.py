"""The kinds of part that a model file may hold. Each says so itself, with `stored`."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

KINDS: dict[str, type] = {}


def stored(kind: str) -> Callable[[type[T]], type[T]]:
    """Let a dataclass be saved in a model file, as this kind of part and with all its fields.

    Fields hold numbers, text, arrays, other stored parts, and tuples and tables of those. Files
    keep the kind and the fields' names, so to change one takes a migration.
    """

    def register(part: type[T]) -> type[T]:
        if (other := KINDS.get(kind, part)).__module__ != part.__module__:
            raise ValueError(f"{kind!r} is already a kind of part, in {other.__module__}")
        KINDS[kind] = part
        return part

    return register
