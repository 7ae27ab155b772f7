"""A model as a tree of JSON values and named arrays."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from workbench.core.arrays import Array
from workbench.core.features import Frame
from workbench.core.fitting.confidence import ConfidenceModel, MapQuality, QualityFeatures
from workbench.core.fitting.locator import Locator
from workbench.core.fitting.pipeline import Pipeline, WeightedStage
from workbench.core.measure import Measure
from workbench.core.model import Model, ModelInfo
from workbench.core.networks.finder import Finder
from workbench.core.networks.layers import Convolution, Merge, ResidualBlock
from workbench.core.networks.object_finder import ObjectFinder, Poses
from workbench.core.networks.response import NetworkExperts, ResponseNetwork
from workbench.core.networks.trunk import Heads, Trunk, TrunkExperts
from workbench.core.scheme import Scheme
from workbench.core.shape.covariance import ErrorCovariance
from workbench.core.shape.shape_model import ShapeModel
from workbench.core.stages.base_vote import BaseVote, SchemeMapping
from workbench.core.stages.hough.fusion import Fusion
from workbench.core.stages.hough.learned import FineLevel, WideLevel
from workbench.core.stages.hough.level import ClmLevel, HoughLevel, LocalSearch, Voters
from workbench.core.stages.hough.response import FilterExperts, SvmExperts
from workbench.core.stages.hough.voting import AnchorVotes
from workbench.core.stages.regression import Descriptors, Regression
from workbench.core.stages.two_step.aam import Aam, AamScale, Appearance, Mesh, Texture, Warp
from workbench.core.stages.two_step.asm import Align, Asm, ProfileModel, ProfileReader

# The file format: each kind of part, its class, and the names of its stored fields. Where a field
# is renamed in the code, write `stored=new` here. Any other change needs a migration.
KINDS: dict[str, tuple[type, str]] = {
    "model": (
        Model,
        "info scheme frame shape pipelines confidence appearance locator base finder anchor_error",
    ),
    "info": (
        ModelInfo,
        "name terms credits preset base seed face_count cross_validated_error image_hashes",
    ),
    "scheme": (
        Scheme,
        "name names anchors outer mirror contours face object sliding measures plural head",
    ),
    "measure": (Measure, "kind places terms note"),
    "frame": (Frame, "columns rows left_anchor span contrast_window"),
    "shape_model": (ShapeModel, "mean modes deviations residual_variance"),
    "pipeline": (Pipeline, "start start_covariance stages error_scale pin_looseness confidence"),
    "weighted_stage": (WeightedStage, "title stage trust covariance is_second_opinion"),
    "error_covariance": (ErrorCovariance, "factor independent"),
    "confidence_model": (
        ConfidenceModel,
        "quality error_weights presence_weights failure log_error_deviation",
    ),
    "quality_features": (
        QualityFeatures,
        "experts regression shape usual_responses usual_updates neighbourhoods",
    ),
    "locator": (Locator, "box_anchors frame start stages"),
    "base_vote": (BaseVote, "base base_anchors mapping"),
    "scheme_mapping": (SchemeMapping, "base_mean mean weights"),
    "regression": (Regression, "descriptors weights shape_weights offset"),
    "descriptors": (Descriptors, "step probes means modes biases cell_offsets"),
    "hough": (HoughLevel, "search voters fusion"),
    "clm": (ClmLevel, "search sharpness"),
    "local_search": (LocalSearch, "experts shape side rounds covariance_scale last_focus"),
    "voters": (Voters, "anchors points_are_placed widen"),
    "anchor_votes": (AnchorVotes, "exemplars anchors"),
    "filter_experts": (FilterExperts, "step filters biases cell_spacing"),
    "svm_experts": (SvmExperts, "step patch_side gamma support duals biases calibration"),
    "fusion": (Fusion, "weights ridge_sharpness response_sharpness"),
    "wide_level": (
        WideLevel,
        "experts votes shape rounds widen pin_reach pin_blur covariance_scale",
    ),
    "fine_level": (FineLevel, "experts regression shares search fusion widen"),
    "map_quality": (MapQuality, "experts local usual_spreads"),
    "network_experts": (NetworkExperts, "network scheme crop mean snap"),
    "response_network": (ResponseNetwork, "stem stages merges head"),
    "finder": (Finder, "layers"),
    "trunk": (Trunk, "stem stages colour_means colour_deviations"),
    "heads": (Heads, "weights biases"),
    "trunk_experts": (TrunkExperts, "step trunk heads crop snap twins"),
    "object_finder": (
        ObjectFinder,
        "trunk heads voters shape anchors poses least_vote experts least_evidence",
    ),
    "poses": (Poses, "pixels shares turn mirrored"),
    "convolution": (Convolution, "weights biases stride"),
    "residual_block": (ResidualBlock, "first second shortcut"),
    "merge": (Merge, "from_coarse from_fine mix"),
    "aam": (Aam, "indices mesh scales iterations"),
    "aam_scale": (AamScale, "appearance shape"),
    "appearance": (Appearance, "warp texture mean modes deviations gradient noise"),
    "mesh": (Mesh, "vertices triangles"),
    "warp": (Warp, "weights inside origin spacing"),
    "texture": (Texture, "step grey"),
    "align": (Align, "shape outer with_modes"),
    "asm": (
        Asm,
        "indices neighbours shape scales search iterations softness covariance_scale slide",
    ),
    "profile_model": (ProfileModel, "reader means modes variances rest"),
    "profile_reader": (ProfileReader, "step length width"),
}
_NAMES = {kind: name for name, (kind, _) in KINDS.items()}
_HALF_PEAK_EXPONENT = 14


def attributes_of(kind: str) -> dict[str, str]:
    """By each stored name, the attribute that holds it."""
    return {name.partition("=")[0]: name.rpartition("=")[2] for name in KINDS[kind][1].split()}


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
        names = attributes_of(kind := _NAMES[type(value)])
        content = {stored: encode(getattr(value, name)) for stored, name in names.items()}
        parts.append({"kind": kind, "fields": content})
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
        names = attributes_of(part["kind"])
        content = {name: decode(part["fields"][stored]) for stored, name in names.items()}
        built.append(KINDS[part["kind"]][0](**content))
    if not isinstance(model := built[-1], Model):
        raise ValueError("its last part is not a model")
    return model
