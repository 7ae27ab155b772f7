"""Train the response network of ibug68, and save response.npz."""

import copy

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from benchmarks.bundle.networks.crops import SIDE, Crops, read_faces, read_scenes
from benchmarks.bundle.networks.descent import Descent, as_batch, normalised, save, start
from workbench.core.networks.response import standardised_crop
from workbench.core.shape.geometry import to_pairs
from workbench.io.models.trunk import fetch_trunk

# The side of the crops at each step: small ones teach the rough layout for a quarter of the work.
SIDES = [64] * 600 + [96] * 1300 + [SIDE] * 2300
BATCH, RATE = 24, 0.014
TARGET_WIDTH = 0.7  # cells


class Block(nn.Module):
    """With the names of the pretrained ResNet's weights."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = normalised(inputs, outputs, 3, stride)
        self.conv2, self.bn2 = normalised(outputs, outputs, 3)
        self.downsample = normalised(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, picture):
        inner = self.bn1(self.conv1(picture)).relu_()
        return (self.bn2(self.conv2(inner)) + self.downsample(picture)).relu_()


class Network(nn.Module):
    def __init__(self, points: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = normalised(3, 64, 7, 2)
        self.layer1 = nn.Sequential(Block(64, 64), Block(64, 64))
        self.layer2 = nn.Sequential(Block(64, 128), Block(128, 128))
        self.layer3 = nn.Sequential(Block(128, 256), Block(256, 256))
        self.down3, self.across2 = normalised(256, 96, 1), normalised(128, 96, 1)
        self.mix2 = normalised(96, 96, 3)
        self.down2, self.across1 = normalised(96, 64, 1), normalised(64, 64, 1)
        self.mix1 = normalised(64, 64, 3)
        self.maps = nn.Conv2d(64, points, 1)

    def forward(self, crops):
        with torch.no_grad():
            stem = functional.max_pool2d(self.bn1(self.conv1(crops)).relu_(), 3, 2, 1)
        first = self.layer1(stem)
        second = self.layer2(first)
        coarse = functional.interpolate(self.down3(self.layer3(second)), scale_factor=2)
        middle = self.mix2((coarse + self.across2(second)).relu_()).relu_()
        enlarged = functional.interpolate(self.down2(middle), scale_factor=2)
        return self.maps(self.mix1((enlarged + self.across1(first)).relu_()).relu_())


def losses(network: Network, pairs) -> tuple[torch.Tensor, torch.Tensor]:
    """The mean distance of the maps' means from the truth, in cells, and the cross-entropy."""
    maps = network(as_batch([standardised_crop(crop) for crop, _ in pairs])).contiguous()
    truth = torch.from_numpy((to_pairs(np.array([at for _, at in pairs])) - 1.5) / 4).float()
    side = maps.shape[-1]
    logs = maps.flatten(2).log_softmax(2).unflatten(2, (side, side))
    axis, chances = torch.arange(side).float(), logs.exp()
    means = torch.stack([chances.sum(2) @ axis, chances.sum(3) @ axis], -1)
    distance = ((means - truth).square().sum(-1) + 1e-3).sqrt()
    targets = (-0.5 * ((axis - truth[..., None]) / TARGET_WIDTH) ** 2).clamp(min=-30).softmax(-1)
    x, y = targets.unbind(2)
    entropy = -((logs @ x[..., None])[..., 0] * y).sum(-1)
    inside = ((truth > 0) & (truth < side - 1)).all(-1)
    return (distance * inside).mean(), (entropy * inside).mean()


def main() -> None:
    options, rng = start(__doc__), np.random.default_rng(0)
    scheme, faces, held_out = read_faces(options.data)
    crops, network = Crops(faces, scheme, read_scenes(options.data)), Network(scheme.size)
    pretrained = load_file(fetch_trunk())
    network.load_state_dict(pretrained, strict=False)
    network.to(memory_format=torch.channels_last)
    hidden = [each for each in network.parameters() if each.ndim == 4][1:-1]
    descent, average = Descent(network, hidden, RATE), copy.deepcopy(network).eval()
    for step, side in enumerate(SIDES, 1):
        distance, entropy = losses(network, [crops.augmented(side, rng) for _ in range(BATCH)])
        share = min(step / 40, 1, 0.02 + (1 - step / len(SIDES)) / 0.8)
        descent.step(distance + 0.5 * entropy, share)
        with torch.no_grad():
            for name, mean in average.state_dict().items():
                if mean.is_floating_point():
                    mean.lerp_(network.state_dict()[name], max(0.01, 10 / (10 + step)))
            if step % 500 == 0 or step == len(SIDES):
                distance, _ = losses(average, [crops.plain(face, side) for face in held_out])
                print(f"step {step}: held-out faces are {distance:.3f} cells off", flush=True)
                save(average, options.weights / "response.npz", mean=to_pairs(crops.mean))


if __name__ == "__main__":
    main()
