"""A model as a tree of JSON values and named arrays."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import walk_packages
from typing import Any

import numpy as np

from workbench import core
from workbench.core.arrays import Array
from workbench.core.errors import WorkbenchError
from workbench.core.model import Model
from workbench.core.stored import KINDS

# An installed package names the modules that hold its own parts in this group of entry points.
PLUGINS = "workbench.parts"
_HALF_PEAK_EXPONENT, _BYTE_PEAK_EXPONENT = 14, 7


@cache
def known_kinds() -> Mapping[str, type]:
    for module in walk_packages(core.__path__, f"{core.__name__}."):
        import_module(module.name)
    return KINDS


def _class_of(kind: str) -> type:
    if kind not in known_kinds():
        for plugin in entry_points(group=PLUGINS):
            plugin.load()
    if kind not in KINDS:
        raise WorkbenchError(
            f"it holds a part of the kind {kind!r}: install or import the code that defines it"
        )
    return KINDS[kind]


def _exponent(array: Array) -> int:
    return int(np.frexp(np.abs(array).max(initial=0))[1])


def coarsened(array: Array) -> Array:
    """Rounded so that a file holds it in a byte a number. That does for the modes of a picture."""
    exponent = _exponent(array) - _BYTE_PEAK_EXPONENT
    whole = np.rint(np.ldexp(array, -exponent)).clip(-127, 127)
    return np.asarray(np.ldexp(whole, exponent), np.float32)


def _packed(array: Array) -> tuple[Array, dict[str, int]]:
    """Single precision is stored as half precision, scaled by a power of two into its range."""
    if array.dtype != np.float32:
        return array, {}
    is_coarse = (coarsened(array) == array).all()
    exponent = _exponent(array) - (_BYTE_PEAK_EXPONENT if is_coarse else _HALF_PEAK_EXPONENT)
    scaled = np.ldexp(array, -exponent)
    return scaled.astype(np.int8 if is_coarse else np.float16), {"exponent": exponent}


def flatten(model: Model) -> tuple[list[dict[str, Any]], dict[str, Array]]:
    """The parts, each after those that it refers to and the model last, and their arrays."""
    parts: list[dict[str, Any]] = []
    arrays: dict[str, Array] = {}
    seen: dict[int, dict[str, Any]] = {}
    kinds = {part: kind for kind, part in KINDS.items()}

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, tuple):
            return [encode(each) for each in value]
        if isinstance(value, Mapping):
            return {"named": {name: encode(each) for name, each in value.items()}}
        if value is None or isinstance(value, str | int | float):
            return value
        if id(value) not in seen:
            seen[id(value)] = store(value)
        return seen[id(value)]

    def store(value: Any) -> dict[str, Any]:
        if isinstance(value, np.ndarray):
            name = f"a{len(arrays)}"
            arrays[name], scaling = _packed(value)
            return {"array": name, **scaling}
        if type(value) not in kinds:
            raise WorkbenchError(f"{type(value).__name__} cannot be saved: mark it with `stored`")
        content = {each.name: encode(getattr(value, each.name)) for each in fields(value)}
        parts.append({"kind": kinds[type(value)], "fields": content})
        return {"part": len(parts) - 1}

    encode(model)
    return parts, arrays


def assemble(parts: list[dict[str, Any]], read_array: Callable[[str], Array]) -> Model:
    """The last part, with those that it refers to. A migration may leave others behind."""
    arrays: dict[str, Array] = {}

    def array_of(name: str, exponent: int | None) -> Array:
        if name not in arrays:
            array = read_array(name)
            if exponent is not None:
                array = array.astype(np.float32) * np.float32(2.0**exponent)
            if not np.isfinite(array).all():
                raise ValueError(f"the array {name} holds values that are not numbers")
            array.flags.writeable = False
            arrays[name] = array
        return arrays[name]

    def decode(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(decode(each) for each in value)
        if not isinstance(value, dict):
            return value
        if "named" in value:
            return {name: decode(each) for name, each in value["named"].items()}
        if "array" in value:
            return array_of(value["array"], value.get("exponent"))
        return built(value["part"])

    @cache
    def built(number: int) -> Any:
        content = {name: decode(value) for name, value in parts[number]["fields"].items()}
        return _class_of(parts[number]["kind"])(**content)

    model = built(len(parts) - 1)
    built.cache_clear()  # it and `decode` refer to each other, which would keep every array alive
    arrays.clear()
    if not isinstance(model, Model):
        raise ValueError("its last part is not a model")
    return model
