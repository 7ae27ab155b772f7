"""From the arrays that the training scripts save to the networks of the core."""

from pathlib import Path

import numpy as np

from workbench.core.networks.finder import Finder
from workbench.core.networks.layers import Convolution, Merge
from workbench.core.networks.response import ResponseNetwork
from workbench.io.models.trunk import Weights, convolution_of, resnet_of

FINDER_STRIDES = (2, 2, 1, 2, 1, 1, 1)


def _normalised(arrays: Weights, name: str, stride: int = 1) -> Convolution:
    return convolution_of(arrays, f"{name}.0", f"{name}.1", stride)


def read_response_network(path: Path) -> tuple[ResponseNetwork, np.ndarray]:
    """With the mean shape in its crop."""
    arrays = np.load(path)
    merges = tuple(
        Merge(*(_normalised(arrays, name) for name in (f"down{i + 1}", f"across{i}", f"mix{i}")))
        for i in (2, 1)
    )
    return ResponseNetwork(
        *resnet_of(arrays), merges, convolution_of(arrays, "maps", None)
    ), arrays["mean"]


def read_finder(path: Path) -> Finder:
    arrays = np.load(path)
    layers = [_normalised(arrays, str(2 * i), stride) for i, stride in enumerate(FINDER_STRIDES)]
    return Finder((*layers, convolution_of(arrays, str(2 * len(layers)), None)))
