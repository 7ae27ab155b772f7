"""Train the finder network of ibug68, and save finder.npz."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from benchmarks.bundle.networks.collages import SIDE, Collages
from benchmarks.bundle.networks.crops import read_faces, read_scenes
from benchmarks.bundle.networks.descent import Descent, as_batch, normalised, save, start
from benchmarks.bundle.networks.weights import FINDER_STRIDES
from workbench.core.networks.finder import evened_contrast
from workbench.core.shape.geometry import to_pairs

WIDTHS = (16, 32, 32, 64, 64, 64, 64)
STEPS, BATCH, RATE = 9000, 16, 0.025
CELL = 8
CELLS = np.arange(0, SIDE, CELL) + 1j * np.arange(0, SIDE, CELL)[:, None]


def make_network() -> nn.Sequential:
    layers = []
    for inputs, outputs, stride in zip((3, *WIDTHS), WIDTHS, FINDER_STRIDES, strict=False):
        layers += [normalised(inputs, outputs, 3, stride), nn.ReLU(inplace=True)]
    head = nn.Conv2d(WIDTHS[-1], 5, 1)
    head.bias.data[0] = -4
    return nn.Sequential(*layers, head).to(memory_format=torch.channels_last)


def targets_of(faces) -> np.ndarray:
    """For each cell: whether it is a face's middle, the way to both eyes, and whether it counts."""
    targets = np.zeros((6, *CELLS.shape), np.float32)
    targets[5] = 1
    for centre, size, eyes, is_wanted in faces:
        if is_wanted:
            distance = np.abs(CELLS - centre)
            near = distance <= max(5.7, 0.55 * size)
            targets[5, distance < 0.8 * size + 6] = 0
            targets[0, near] = targets[5, near] = 1
            targets[1:5, near] = to_pairs((eyes - CELLS[near, None]) / CELL).reshape(-1, 4).T
    return targets


def main() -> None:
    options, rng = start(__doc__), np.random.default_rng(0)
    scheme, faces, _ = read_faces(options.data)
    collages, network = Collages(faces, scheme, read_scenes(options.data)), make_network()
    descent = Descent(network, [w for w in network.parameters() if w.ndim == 4][1:-1], RATE)
    for step in range(1, STEPS + 1):
        pictures, pasted = zip(*(collages.draw(rng) for _ in range(BATCH)), strict=True)
        votes = network(as_batch([evened_contrast(each.astype(np.float32)) for each in pictures]))
        targets = torch.from_numpy(np.array([targets_of(each) for each in pasted]))
        is_face, count = targets[:, 0], targets[:, 0].sum() + 1
        entropy = functional.binary_cross_entropy_with_logits(
            votes[:, 0], is_face, targets[:, 5], reduction="sum"
        )
        distance = ((votes[:, 1:] - targets[:, 1:5]).abs().mean(1) * is_face).sum()
        loss = (entropy + 2 * distance) / count
        descent.step(loss, min(step / 40, 1, 0.01 + (1 - step / STEPS) / 0.85))
        if step % 500 == 0 or step == STEPS:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)
            save(network, options.weights / "finder.npz")


if __name__ == "__main__":
    main()
