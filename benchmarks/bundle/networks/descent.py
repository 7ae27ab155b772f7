"""What the training of all the networks shares."""

import time
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

from benchmarks.bundle.networks.bank import DEVICE

CHECKPOINTS = 8
HAS_HALF_PRECISION = DEVICE.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
torch.backends.cudnn.benchmark = True


def parser_for(description: str, batch: int, rate: float = 0.01) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="the folder that `layout` made")
    parser.add_argument("--minutes", type=float, required=True, help="how long to train")
    parser.add_argument("--batch", type=int, default=batch)
    parser.add_argument("--rate", type=float, default=rate, help="less for smaller batches")
    return parser


def run(network: nn.Module, pictures: torch.Tensor):
    with torch.autocast(DEVICE.type, torch.bfloat16, enabled=HAS_HALF_PRECISION):
        maps, scores = network(pictures.contiguous(memory_format=torch.channels_last))
    return maps.to(torch.float32, memory_format=torch.contiguous_format), scores.float()


def save(network: nn.Module, path: Path) -> None:
    np.savez(path, **{name: each.cpu().numpy() for name, each in network.state_dict().items()})


def prepared(network: nn.Module, start: Path | None = None) -> nn.Module:
    """On the device, and with the weights of an earlier run, which may be of a smaller plan."""
    if start:
        network.grow_from(np.load(start))
    return network.to(DEVICE, memory_format=torch.channels_last)


class Muon(torch.optim.Optimizer):
    """Orthogonalised momentum, on weights that keep their length. The rate is a share of that.

    In a short trial it reached a held-out error of 5.7 where AdamW alone reached 6.2.
    """

    def __init__(self, weights: list[nn.Parameter], rate: float) -> None:
        by_shape = defaultdict(list)
        for each in weights:
            by_shape[each.shape].append(each)
        super().__init__([{"params": alike} for alike in by_shape.values()], {"lr": rate})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            alike = group["params"]
            weights = torch.stack(alike).flatten(2)
            slopes = torch.stack([each.grad for each in alike]).flatten(2)
            momentum = group.setdefault("momentum", torch.zeros_like(slopes)).lerp_(slopes, 0.07)
            update = _unit(slopes.lerp(momentum, 0.93))
            update = update.bfloat16() if update.is_cuda else update
            for _ in range(5):  # Newton-Schulz steps
                gram = update @ update.mT
                factor = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                update = torch.baddbmm(update, factor, update, beta=3.4445)
            moved = _unit(_unit(weights) - group["lr"] * _unit(update.float()))
            moved *= weights.norm(dim=(1, 2), keepdim=True)
            torch._foreach_copy_(alike, list(moved.view(-1, *alike[0].shape)))


def _unit(matrices: torch.Tensor) -> torch.Tensor:
    return matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)


def optimisers_of(network: nn.Module, rate: float) -> list[torch.optim.Optimizer]:
    hidden = network.hidden_weights()
    rest = [each for each in network.parameters() if not any(each is one for one in hidden)]
    adam = torch.optim.AdamW(rest, 0.4 * rate, (0.9, 0.98), weight_decay=0.01, foreach=True)
    return [Muon(hidden, rate), adam]


def descend(
    optimisers: list[torch.optim.Optimizer],
    loss: Callable[[], torch.Tensor],
    minutes: float,
    checkpoint: Callable[[], str],
) -> None:
    """The rate rises, then falls to nothing by the clock. `checkpoint` saves and reports."""
    groups = [(group, group["lr"]) for each in optimisers for group in each.param_groups]
    weights = [each for group, _ in groups for each in group["params"]]
    started, steps, done, saved, mean = time.monotonic(), 0, 0.0, 0, 0.0
    while done < 1:
        steps += 1
        for group, rate in groups:
            group["lr"] = rate * min(steps / 100, 1, 0.003 + (1 - done) / 0.85)
        (latest := loss()).backward()
        nn.utils.clip_grad_norm_(weights, 5.0)
        for each in optimisers:
            each.step()
            each.zero_grad()
        mean += (latest.detach() - mean) * max(1 / steps, 0.02)
        if (done := (time.monotonic() - started) / 60 / minutes) * CHECKPOINTS >= saved + 1:
            saved = int(done * CHECKPOINTS)
            print(f"step {steps}: loss {float(mean):.3f}; {checkpoint()}", flush=True)
