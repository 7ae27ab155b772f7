"""Train a response network, and save it in the folder as MODEL-SIZE.npz."""

from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from benchmarks.bundle.networks.bank import DEVICE, Bank, Faces, square
from benchmarks.bundle.networks.crops import NoFaces, face_crops
from benchmarks.bundle.networks.descent import (
    descend,
    optimisers_of,
    parser_for,
    prepared,
    run,
    save,
)
from benchmarks.bundle.networks.hourglass import Hourglass
from benchmarks.bundle.networks.weights import CROP_SIDES

# How badly its crops are framed: the small network gets rough ones, and frames the large one's.
LOOSENESS = {"small": 2.0, "large": 0.9}
# Few faces need more bending.
BENDS = {"ibug68": 1.0, "open68": 1.5}
TARGET_WIDTH = 0.7  # cells
# Points that face each other across the lids and the lips: people measure these gaps.
UPPER = torch.tensor([37, 38, 43, 44, 61, 62, 63], device=DEVICE)
LOWER = torch.tensor([41, 40, 47, 46, 67, 66, 65], device=DEVICE)
GAP_WEIGHT = 0.2


def standardised(crops: torch.Tensor) -> torch.Tensor:
    """As `standardised_crop` does in the core."""
    middle = slice(crops.shape[-1] // 4, -(crops.shape[-1] // 4))
    spread, mean = torch.std_mean(crops[:, :, middle, middle], (1, 2, 3), keepdim=True)
    return (crops - mean) / (spread + 4)


def _axis(maps: torch.Tensor) -> torch.Tensor:
    return square(maps.shape[-1])[0, : maps.shape[-1]].real


def logs_and_means(maps: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    logs = maps.flatten(2).log_softmax(2)
    means = logs.exp() @ torch.view_as_real(square(maps.shape[-1])[0])
    return logs.view_as(maps), torch.view_as_complex(means)


def _length(offsets: torch.Tensor) -> torch.Tensor:
    """In 32nds of the crop."""
    return 16 * (torch.view_as_real(offsets).square().sum(-1) + 2e-6).sqrt()


def map_loss(maps: torch.Tensor, points: torch.Tensor) -> torch.Tensor:
    """How far the maps' means lie from the points, and how unlike a Gaussian there each map is."""
    (logs, means), width = logs_and_means(maps), 2 * TARGET_WIDTH / maps.shape[-1]
    across, down = (
        (-0.5 * ((_axis(maps) - each[..., None]) / width) ** 2).clamp(min=-30).softmax(-1)
        for each in (points.real, points.imag)
    )
    entropy = -((logs * across[:, :, None]).sum(-1) * down).sum(-1)
    inside, errors = torch.view_as_real(points).abs().amax(-1) < 0.96, means - points
    gaps = _length(errors[:, UPPER] - errors[:, LOWER]) * inside[:, LOWER]
    return ((_length(errors) + 0.5 * entropy) * inside).mean() + GAP_WEIGHT * gaps.mean()


@torch.no_grad()
def read(network: nn.Module, faces: Faces, side: int) -> torch.Tensor:
    """The points of each face, in its own crop."""
    network.eval()
    found = []
    for start in range(0, len(faces), 128):
        crops = faces[start : start + 128].colours(square(side)).view(-1, 3, side, side)
        found.append(logs_and_means(run(network, standardised(crops))[0])[1])
    network.train()
    return torch.cat(found)


def held_out_error(network: nn.Module, faces: Faces, side: int) -> str:
    errors = (read(network, faces, side) - faces.points).abs().mean(1)
    spans = (faces.points[:, 42:48] - faces.points[:, 36:42]).mean(1).abs()
    return f"held-out faces are off by {100 * (errors / spans).mean():.2f}% of the eye distance"


def train(folder: Path, model: str, size: str, start: Path | None, minutes, batch, rate) -> None:
    bank, side, path = Bank(folder, model), CROP_SIDES[size], folder / f"{model}-{size}.npz"
    network = prepared(Hourglass(size, 68), start)
    others = NoFaces(bank, max(batch // (4 if size == "small" else 10), 4), side)

    def loss() -> torch.Tensor:
        crops, points = face_crops(bank, batch, side, LOOSENESS[size], BENDS[model])
        maps, scores = run(network, standardised(torch.cat([crops, others.draw()])))
        others.learn(scores[batch:].detach())
        presence = functional.softplus(torch.cat([-scores[:batch], scores[batch:]])).mean()
        return map_loss(maps[:batch], points) + presence

    def checkpoint() -> str:
        save(network, path)
        return held_out_error(network, bank.held_out, side)

    descend(optimisers_of(network, rate), loss, minutes, checkpoint)


if __name__ == "__main__":
    parser = parser_for(__doc__, batch=256)
    parser.add_argument("model", choices=BENDS)
    parser.add_argument("size", choices=CROP_SIDES)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    train(**vars(parser.parse_args()))
