"""What other light, other cameras and things in the way do to (k, 3, side, side) pictures."""

import random

import numpy as np
import torch
from torch.nn import functional

from benchmarks.bundle.networks.bank import Bank, happens, normal, square, turned, uniform


def _field(deviation: float, count: int, planes: int, nodes: int, side: int) -> torch.Tensor:
    noise = normal(deviation, count, planes, nodes, nodes)
    return functional.interpolate(noise, side, mode="bilinear", align_corners=True)


def blobs(centres: torch.Tensor, widths: torch.Tensor, heights: torch.Tensor, side: int):
    """(k, 1, side, side) masks with wavy outlines, from ellipses to boxes."""
    count = len(centres)
    waves = _field(0.1, count, 2, 7, side).flatten(2)
    waves = torch.complex(waves[:, 0], waves[:, 1]) * (widths + heights)
    turn = turned(torch.where(happens(0.4, count, 1), 0, uniform(0, np.pi, count, 1)))
    away = (square(side) - centres + waves) * turn
    x, y = (away.real / widths).abs(), (away.imag / heights).abs()
    distance = torch.lerp(torch.hypot(x, y), torch.maximum(x, y), uniform(0, 1, count, 1))
    return ((1 - distance) * uniform(6, 30, count, 1)).clamp(0, 1).view(count, 1, side, side)


def covered(crops: torch.Tensor, points: torch.Tensor, bank: Bank, size=1.0) -> torch.Tensor:
    """With a piece of a scene, of skin or of one colour over some points, or as a mask."""
    count, side = len(crops), crops.shape[-1]
    anywhere = points.gather(1, torch.randint(68, (count, 1), device=points.device))
    is_mask = happens(0.08, count, 1)
    centres = torch.where(is_mask, points[:, 57:58], anywhere)
    widths, heights = (
        size * torch.where(is_mask, uniform(0.4, 0.65, count, 1), uniform(0.06, most, count, 1))
        for most in (0.5, 0.65)
    )
    scene = bank.scene_colours(bank.scene_views(count), square(side)).view_as(crops)
    shading = scene.mean(1, keepdim=True) + 100
    shading = shading / shading.mean((2, 3), keepdim=True)
    middle = slice(3 * side // 8, 5 * side // 8)
    skin = crops[:, :, middle, middle].mean((2, 3), keepdim=True)
    paint = (uniform(-20, 275, count, 1, 1, 1) + normal(22, count, 3, 1, 1)).clamp(0, 255)
    colour = torch.where(happens(0.6, count, 1, 1, 1), skin, paint)
    cover = torch.where(happens(0.55, count, 1, 1, 1), colour * shading, scene)
    return torch.lerp(crops, cover, blobs(centres, widths, heights, side))


def photographed(pictures: torch.Tensor, most_blur: float = 5) -> torch.Tensor:
    """Values run from 0 to 255. The pictures' order is taken to be random."""
    count, side = len(pictures), pictures.shape[-1]
    each = (count, 1, 1, 1)
    grey = pictures.mean(1, keepdim=True)
    pictures = torch.lerp(grey, pictures, uniform(0.5, 1.35, *each) * happens(0.85, *each))
    light = _field(0.35, count, 1, 4, side) * happens(0.4, *each)
    light = (light + normal(0.15, *each)).exp() * (normal(0.07, count, 3, 1, 1)).exp()
    pictures = 255 * (pictures * light / 255).clamp(1e-4, 1) ** normal(0.25, *each).exp()
    for start, shrink in enumerate(np.geomspace(1.5, most_blur, 4) * random.uniform(0.9, 1.1)):
        some = slice(start + 1, None, 17)
        if len(pictures[some]):
            small = functional.adaptive_avg_pool2d(pictures[some], round(side / shrink))
            pictures[some] = functional.interpolate(small, side, mode="bilinear")
    noisy = pictures[::6]
    level = uniform(0, 0.25, len(noisy), 1, 1, 1) * noisy.std((1, 2, 3), keepdim=True)
    noisy += level * torch.randn_like(noisy)
    return pictures * torch.where(happens(0.1, *each), uniform(0.2, 1, *each), 1)
