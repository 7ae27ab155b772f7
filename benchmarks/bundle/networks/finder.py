"""Train the finder, and save it in the folder as finder.npz.

It learns from the faces of `open68` alone, so that it may serve any model.
"""

from pathlib import Path

import torch
from torch.nn import functional

from benchmarks.bundle.networks.bank import Bank, square
from benchmarks.bundle.networks.collages import SIDE, Collages, collages
from benchmarks.bundle.networks.descent import (
    descend,
    optimisers_of,
    parser_for,
    prepared,
    run,
    save,
)
from benchmarks.bundle.networks.hourglass import Hourglass
from workbench.core.networks.finder import LARGEST_HALF, SMALLEST_HALF, USUAL_HALF

STRIDE = 8
CELL = 2 * STRIDE / SIDE
# What a false find counts for in a face's own photo, where it may be a bystander.
BYSTANDER_WEIGHT = 0.3


def finder_loss(votes: torch.Tensor, batch: Collages) -> torch.Tensor:
    """A cell gives a face's log odds, the way to its centre, its log size, and its direction."""
    votes, least, most = votes.flatten(2), SMALLEST_HALF, LARGEST_HALF
    away = batch.centres[..., None] - square(SIDE // STRIDE)
    sizes, shown = batch.halves.abs()[..., None], batch.shown[..., None]
    pixels, reach = sizes * SIDE / 2, (0.22 * sizes).clamp(min=0.75 * CELL)
    is_wanted = (away.abs() < reach) & (shown > 0.55) & (pixels > least) & (pixels < most)
    is_unsure = (away.abs() < 1.7 * reach + 0.3 * CELL) & (shown > 0.1) & (pixels < 1.7 * most)
    # Each face counts about alike, however many cells it has.
    weights, which = (is_wanted / is_wanted.sum(2, keepdim=True).clamp(min=1) ** 0.7).max(1)
    in_photo = functional.avg_pool2d(batch.photos, STRIDE).flatten(1)
    against = ~is_unsure.any(1) * (1 - (1 - BYSTANDER_WEIGHT) * in_photo)
    scores, chances = votes[:, 0], votes[:, 0].sigmoid().detach()
    missed = weights * (1.1 - chances) * functional.softplus(-scores)
    invented = against * (chances + 0.02) * functional.softplus(scores)

    halves, away = batch.halves.gather(1, which), away.gather(1, which[:, None])[:, 0]
    sizes = halves.abs()
    way, log_size, turn = away / sizes, (sizes * SIDE / 2 / USUAL_HALF).log(), halves / sizes
    wanted = torch.stack([way.real, way.imag, log_size, turn.real, turn.imag], dim=1)
    off = (votes[:, 1:] - wanted).abs().sum(1)
    return (missed + invented + 1.5 * weights * off).sum() / (weights.sum() + 1)


def standardised(pictures: torch.Tensor) -> torch.Tensor:
    """As `FaceFinder` does in the core."""
    spread, mean = torch.std_mean(pictures, (1, 2, 3), keepdim=True)
    return (pictures - mean) / (spread + 8)


def train(folder: Path, start: Path | None, minutes, batch, rate) -> None:
    bank, path = Bank(folder, "open68"), folder / "finder.npz"
    network = Hourglass("finder", 6)
    network.head.bias.data[0] = -5
    network = prepared(network, start)

    def loss() -> torch.Tensor:
        drawn = collages(bank, batch)
        return finder_loss(run(network, standardised(drawn.pictures))[0], drawn)

    def checkpoint() -> str:
        save(network, path)
        return "saved"

    descend(optimisers_of(network, rate), loss, minutes, checkpoint)


if __name__ == "__main__":
    parser = parser_for(__doc__, batch=192)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    train(**vars(parser.parse_args()))
