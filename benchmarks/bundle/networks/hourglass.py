"""The networks in PyTorch. They are plain 3×3 convolutions, which NumPy runs as matrix products."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import nn
from torch.nn import functional

# For each stage, which halves the picture, its width and its residual blocks; then the widths of
# the way back up.
PLANS = {
    "finder": ((12, 24, 32, 64, 96), (0, 0, 1, 1, 2), (48, 32)),
    "small": ((16, 32, 48, 96, 128), (0, 0, 1, 2, 2), (96, 48, 40)),
    "large": ((24, 48, 80, 128, 160), (0, 1, 2, 3, 2), (96, 64, 48)),
}


def normalised(inputs: int, outputs: int, side: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = normalised(width, width), normalised(width, width)
        self.second[1].weight.data *= 0.2

    def forward(self, picture):
        return (self.second(self.first(picture).relu_()) + picture).relu_()


class Merge(nn.Module):
    def __init__(self, coarse: int, fine: int, width: int) -> None:
        super().__init__()
        self.from_coarse, self.from_fine = normalised(coarse, width, 1), normalised(fine, width, 1)
        self.mix = normalised(width, width)

    def forward(self, coarse, fine):
        enlarged = functional.interpolate(self.from_coarse(coarse), scale_factor=2)
        return self.mix((enlarged + self.from_fine(fine)).relu_()).relu_()


class Hourglass(nn.Module):
    """Gives maps, and one score for the whole picture."""

    def __init__(self, plan: str, maps: int) -> None:
        super().__init__()
        widths, blocks, tops = PLANS[plan]
        self.halvings = nn.ModuleList(
            normalised(inputs, width, stride=2)
            for inputs, width in zip((3, *widths), widths, strict=False)
        )
        self.stages = nn.ModuleList(
            nn.Sequential(*(Block(width) for _ in range(count)))
            for width, count in zip(widths, blocks, strict=True)
        )
        self.merges = nn.ModuleList(map(Merge, (widths[-1], *tops), widths[-2::-1], tops))
        self.head, self.score = nn.Conv2d(tops[-1], maps, 1), nn.Conv2d(widths[-1], 1, 1)

    def hidden_weights(self) -> list[nn.Parameter]:
        return [each for each in self.parameters() if each.ndim == 4][1:-2]

    def forward(self, picture):
        finer = []
        for halving, stage in zip(self.halvings, self.stages, strict=True):
            finer.append(picture)
            picture = stage(halving(picture).relu_())
        score = self.score(picture).mean((1, 2, 3))
        for merge in self.merges:
            picture = merge(picture, finer.pop())
        return self.head(picture), score

    @torch.no_grad()
    def grow_from(self, smaller: Mapping[str, np.ndarray]) -> None:
        """Compute what a narrower and shallower network does. The new units start unheard."""
        for block in self.stages.modules():
            if isinstance(block, Block):
                block.second[1].weight.zero_()
        for name, own in self.state_dict().items():
            if name in smaller:
                known = torch.tensor(smaller[name])
                if own.ndim == 4:
                    own *= known.std() / own.std()
                    own[: len(known)] = 0
                own[tuple(map(slice, known.shape))] = known
