"""From the arrays that the training scripts save to the networks of the core."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from workbench.core.networks.finder import Finder
from workbench.core.networks.layers import Convolution, Merge, ResidualBlock
from workbench.core.networks.response import ResponseNetwork

Arrays = Mapping[str, np.ndarray]
FINDER_STRIDES = (2, 2, 1, 2, 1, 1, 1)


def _convolution(arrays: Arrays, name: str, norm: str | None, stride: int = 1) -> Convolution:
    weights = arrays[f"{name}.weight"].transpose(2, 3, 1, 0)
    if norm is None:
        return Convolution(weights.copy(), arrays[f"{name}.bias"], stride)
    gain = arrays[f"{norm}.weight"] / np.sqrt(arrays[f"{norm}.running_var"] + 1e-5)
    biases = arrays[f"{norm}.bias"] - gain * arrays[f"{norm}.running_mean"]
    return Convolution(np.ascontiguousarray(weights * gain), biases, stride)


def _normalised(arrays: Arrays, name: str, stride: int = 1) -> Convolution:
    return _convolution(arrays, f"{name}.0", f"{name}.1", stride)


def _block(arrays: Arrays, name: str) -> ResidualBlock:
    halves = f"{name}.downsample.0.weight" in arrays
    return ResidualBlock(
        _convolution(arrays, f"{name}.conv1", f"{name}.bn1", 2 if halves else 1),
        _convolution(arrays, f"{name}.conv2", f"{name}.bn2"),
        _normalised(arrays, f"{name}.downsample", 2) if halves else None,
    )


def read_response_network(path: Path) -> tuple[ResponseNetwork, np.ndarray]:
    """With the mean shape in its crop."""
    arrays = np.load(path)
    stages = tuple(tuple(_block(arrays, f"layer{i}.{j}") for j in (0, 1)) for i in (1, 2, 3))
    merges = tuple(
        Merge(*(_normalised(arrays, name) for name in (f"down{i + 1}", f"across{i}", f"mix{i}")))
        for i in (2, 1)
    )
    stem, head = _convolution(arrays, "conv1", "bn1", 2), _convolution(arrays, "maps", None)
    return ResponseNetwork(stem, stages, merges, head), arrays["mean"]


def read_finder(path: Path) -> Finder:
    arrays = np.load(path)
    layers = [_normalised(arrays, str(2 * i), stride) for i, stride in enumerate(FINDER_STRIDES)]
    return Finder((*layers, _convolution(arrays, str(2 * len(layers)), None)))
