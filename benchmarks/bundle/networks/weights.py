"""From the weights that training saved to the core's networks. This needs no PyTorch."""

from collections.abc import Mapping
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from benchmarks.bundle.networks.folder import MIXES, Source, is_held_out
from workbench.core.networks.crop import FaceCrop
from workbench.core.networks.finder import FaceFinder
from workbench.core.networks.hourglass import Hourglass
from workbench.core.networks.layers import Convolution, Merge, ResidualBlock
from workbench.core.networks.reader import CropNetwork, FaceReader
from workbench.core.shape.geometry import to_pairs
from workbench.io.schemes import load_scheme
from workbench.training.stages.learned import Networks

CROP_SIDES = {"small": 128, "large": 160}
# See `FaceReader`. They were chosen on held-out training faces, cats and scenes.
LEAST_SCORE, MOST_SPREAD = 4.0, 1.8
SHAPES = 3000


def _convolution(state: Mapping[str, np.ndarray], name: str, stride: int = 1) -> Convolution:
    """With its batch norm folded in, and in a byte a weight."""
    if f"{name}.weight" in state:
        weights = state[f"{name}.weight"].transpose(2, 3, 1, 0).copy()
        return Convolution(weights, state[f"{name}.bias"], stride)
    weights = state[f"{name}.0.weight"].transpose(2, 3, 1, 0)
    gains = state[f"{name}.1.weight"] / np.sqrt(state[f"{name}.1.running_var"] + 1e-5)
    biases = state[f"{name}.1.bias"] - gains * state[f"{name}.1.running_mean"]
    units = np.abs(weights).max(axis=(0, 1, 2)) / 127
    whole = np.ascontiguousarray(np.rint(weights / units), np.int8)
    return Convolution(whole, biases, stride, units * gains)


def read_hourglass(path: Path) -> Hourglass:
    state = dict(np.load(path))

    def names(prefix: str) -> list[str]:
        numbered = (f"{prefix}.{number}" for number in count())
        return list(takewhile(lambda name: any(k.startswith(f"{name}.") for k in state), numbered))

    def convolutions(name: str, *parts: str) -> list[Convolution]:
        return [_convolution(state, f"{name}.{part}") for part in parts]

    halvings = tuple(_convolution(state, name, 2) for name in names("halvings"))
    stages = tuple(
        tuple(
            ResidualBlock(*convolutions(name, "first", "second"), None)
            for name in names(f"stages.{number}")
        )
        for number in range(len(halvings))
    )
    merges = tuple(
        Merge(*convolutions(name, "from_coarse", "from_fine", "mix")) for name in names("merges")
    )
    return Hourglass(halvings, stages, merges, *(_convolution(state, n) for n in ("head", "score")))


def read_networks(folder: Path, model: str) -> Networks:
    small, large = (
        CropNetwork(read_hourglass(folder / f"{model}-{size}.npz"), side)
        for size, side in CROP_SIDES.items()
    )
    finder = FaceFinder(read_hourglass(folder / "finder.npz"))
    rng, shapes = np.random.default_rng(0), []
    for name, share in MIXES[model][0].items():
        source = Source.read(folder, name)
        shapes.extend(source.points[rng.choice(source.usable(folder), round(share * SHAPES))])
    twins = np.array(load_scheme("ibug68").mirror)
    reader = FaceReader(finder, small, large, FaceCrop(), twins, LEAST_SCORE, MOST_SPREAD)
    return Networks(reader, to_pairs(rng.permutation(shapes)), is_held_out)
