"""The pretrained trunk that taught models build on: from the Hugging Face hub, or from a folder."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.networks.layers import Convolution, ResidualBlock
from workbench.core.networks.trunk import Trunk
from workbench.io.errors import FileError, unreadable
from workbench.io.limits import MEGABYTE

REPOSITORY, FILE = "timm/resnet18.a1_in1k", "model.safetensors"
REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"
CREDIT = f"Its features are those of {REPOSITORY} (Wightman, Touvron and Jégou; Apache-2.0)."
FETCHING = (
    f"To learn to find objects, training needs the pretrained trunk {REPOSITORY} (47 MB, "
    "Apache-2.0). It is fetched once from the Hugging Face hub; no photo or label is sent."
)
LACKING = (
    "Without the pretrained trunk the model is less accurate, and finds nothing but frontal human "
    "heads by itself: anything else needs a click on its two anchors."
)
NO_TRUNK = "none"
MAX_TRUNK_BYTES = 200 * MEGABYTE
Weights = Mapping[str, Floats]


def trunk_at_hand() -> str | None:
    """Its path, or NO_TRUNK, as the environment says; or where the hub's client has put it."""
    return os.environ.get("WORKBENCH_TRUNK") or fetched_trunk()


def fetched_trunk() -> str | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(REPOSITORY, FILE, None, REVISION)
    return found if isinstance(found, str) else None


def obtain_trunk(source: str | None, tell: Callable[[str], None]) -> Trunk | None:
    """From a path, or with None from the hub. `tell` hears what it means if there is none."""
    try:
        path = source or str(fetch_trunk())
    except WorkbenchError as error:
        tell(f"{error}. {LACKING}")
        return None
    if path.lower() == NO_TRUNK:
        tell(LACKING)
        return None
    return read_trunk(Path(path))


def fetch_trunk() -> Path:
    """Tell the user `FETCHING` first."""
    from huggingface_hub import constants, hf_hub_download

    constants.HF_HUB_DISABLE_TELEMETRY = True  # Its variable is read only at the first import.
    try:
        return Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION, token=False))
    except Exception as error:  # the client passes on those of several libraries
        cause = str(error).partition("\n")[0].rstrip(".")
        raise WorkbenchError(f"{REPOSITORY} could not be fetched: {cause}") from error


def read_trunk(path: str | os.PathLike[str]) -> Trunk:
    """From `model.safetensors`, or the folder that holds it."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    file = Path(path, FILE) if Path(path).is_dir() else Path(path)
    try:
        if file.stat().st_size > MAX_TRUNK_BYTES:
            raise ValueError(f"it is over the limit of {MAX_TRUNK_BYTES // MEGABYTE} MB")
        colours = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255
        trunk = Trunk(*resnet_of(load_file(file)), *colours)
        if not np.isfinite(trunk(np.zeros((32, 32, 3), np.float32))[-1]).all():
            raise ValueError("its weights are not numbers")
    except OSError as error:
        raise unreadable(file, error) from error
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise FileError(file, f"is not the weights of {REPOSITORY} ({error})") from error
    return trunk


def convolution_of(weights: Weights, name: str, norm: str | None, stride: int = 1) -> Convolution:
    """From PyTorch's names and order, with the batch norm `norm` folded in."""
    kernel = weights[f"{name}.weight"].transpose(2, 3, 1, 0)
    if norm is None:
        return Convolution(kernel.copy(), weights[f"{name}.bias"], stride)
    gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
    biases = weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]
    return Convolution(np.ascontiguousarray(kernel * gain), biases, stride)


def resnet_of(weights: Weights) -> tuple[Convolution, tuple[tuple[ResidualBlock, ...], ...]]:
    """The stem and the first three stages of a ResNet-18."""

    def block(name: str) -> ResidualBlock:
        shortcut = f"{name}.downsample"
        halves = f"{shortcut}.0.weight" in weights
        return ResidualBlock(
            convolution_of(weights, f"{name}.conv1", f"{name}.bn1", 2 if halves else 1),
            convolution_of(weights, f"{name}.conv2", f"{name}.bn2"),
            convolution_of(weights, f"{shortcut}.0", f"{shortcut}.1", 2) if halves else None,
        )

    stages = tuple(tuple(block(f"layer{i}.{j}") for j in (0, 1)) for i in (1, 2, 3))
    return convolution_of(weights, "conv1", "bn1", 2), stages
