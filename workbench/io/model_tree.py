"""A model as a tree of JSON values and named arrays.

The names of the kinds and of their fields are the file format. A new field needs a default; any
other change needs a new format version and a migration.
"""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from workbench.core.aam import Aam, AamScale
from workbench.core.appearance import Appearance, Mesh, Texture, Warp
from workbench.core.arrays import Array
from workbench.core.asm import Align, Asm
from workbench.core.experts import FilterExperts, SvmExperts
from workbench.core.features import Frame
from workbench.core.fusion import Fusion
from workbench.core.hough import ClmLevel, HoughLevel, Search, Voters
from workbench.core.judge import Judge, Witness
from workbench.core.locator import Locator
from workbench.core.model import Model
from workbench.core.model_info import ModelInfo
from workbench.core.pipeline import Link, Method
from workbench.core.profiles import ProfileModel, ProfileReader
from workbench.core.regression import Descriptors, Regression
from workbench.core.scheme import Scheme
from workbench.core.shape_model import ShapeModel
from workbench.core.spread import Spread
from workbench.core.transfer import BaseVote, Carrier
from workbench.core.voting import AnchorVotes

KINDS: dict[str, type] = {
    "aam": Aam,
    "aam_scale": AamScale,
    "align": Align,
    "anchor_votes": AnchorVotes,
    "appearance": Appearance,
    "asm": Asm,
    "base_vote": BaseVote,
    "carrier": Carrier,
    "clm": ClmLevel,
    "descriptors": Descriptors,
    "filter_experts": FilterExperts,
    "frame": Frame,
    "fusion": Fusion,
    "hough": HoughLevel,
    "info": ModelInfo,
    "judge": Judge,
    "link": Link,
    "locator": Locator,
    "mesh": Mesh,
    "method": Method,
    "model": Model,
    "profile_model": ProfileModel,
    "profile_reader": ProfileReader,
    "regression": Regression,
    "scheme": Scheme,
    "search": Search,
    "shape_model": ShapeModel,
    "spread": Spread,
    "svm_experts": SvmExperts,
    "texture": Texture,
    "voters": Voters,
    "warp": Warp,
    "witness": Witness,
}
_NAMES = {kind: name for name, kind in KINDS.items()}
_HALF_PEAK_EXPONENT = 14


def _packed(array: Array) -> tuple[Array, dict[str, int]]:
    """Single precision is stored as half precision, scaled by a power of two into its range."""
    if array.dtype != np.float32:
        return array, {}
    exponent = int(np.frexp(np.abs(array).max(initial=0))[1]) - _HALF_PEAK_EXPONENT
    return np.ldexp(array, -exponent).astype(np.float16), {"exponent": exponent}


def flatten(model: Model) -> tuple[list[dict[str, Any]], dict[str, Array]]:
    """The parts, each after those that it refers to and the model last, and their arrays."""
    parts: list[dict[str, Any]] = []
    arrays: dict[str, Array] = {}
    seen: dict[int, dict[str, Any]] = {}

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
        content = {field.name: encode(getattr(value, field.name)) for field in fields(value)}
        parts.append({"kind": _NAMES[type(value)], "fields": content})
        return {"part": len(parts) - 1}

    encode(model)
    return parts, arrays


def assemble(parts: list[dict[str, Any]], read_array: Callable[[str], Array]) -> Model:
    built: list[Any] = []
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
        return built[value["part"]]

    for part in parts:
        content = {name: decode(value) for name, value in part["fields"].items()}
        built.append(KINDS[part["kind"]](**content))
    if not isinstance(model := built[-1], Model):
        raise ValueError("its last part is not a model")
    return model
