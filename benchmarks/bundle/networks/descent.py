"""What the training of both networks shares."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn


def start(description: str) -> Namespace:
    parser = ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds 300w/ and scenes/")
    parser.add_argument("--weights", type=Path, default=Path(), help="the folder to save in")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    cv2.setNumThreads(0)
    return parser.parse_args()


def normalised(inputs: int, outputs: int, side: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


def as_batch(pictures: Sequence[np.ndarray]) -> torch.Tensor:
    return torch.from_numpy(np.array(pictures, np.float32)).permute(0, 3, 1, 2)


def save(network: nn.Module, path: Path, **more: np.ndarray) -> None:
    np.savez(path, **{name: each.numpy() for name, each in network.state_dict().items()}, **more)


class Descent:
    """Muon (orthogonalised momentum) for the hidden convolutions, and AdamW for the rest.

    In a short trial it reached a held-out error of 5.7 where AdamW alone reached 6.2.
    """

    ADAM_RATE = 6e-3

    def __init__(self, network: nn.Module, hidden: Sequence[nn.Parameter], rate: float) -> None:
        self._network, self._rate = network, rate
        self._hidden = [(each, torch.zeros_like(each), each.detach().norm()) for each in hidden]
        rest = [each for each in network.parameters() if not any(each is h for h in hidden)]
        self._adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.02)

    def step(self, loss: torch.Tensor, share: float) -> None:
        """`share` is that of the full learning rate."""
        self._network.zero_grad()
        loss.backward()
        self._adam.param_groups[0]["lr"] = self.ADAM_RATE * share
        self._adam.step()
        with torch.no_grad():
            for weights, momentum, size in self._hidden:
                momentum.lerp_(weights.grad, 0.1)
                update = _orthogonalised(weights.grad.lerp(momentum, 0.9).flatten(1))
                weights -= self._rate * share * size / update.norm() * update.view(weights.shape)
                weights *= size / weights.norm()


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Roughly, by Newton-Schulz steps."""
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (-4.775 * gram + 2.0315 * gram @ gram) @ matrix
    return matrix
