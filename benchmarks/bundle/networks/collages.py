"""Scenes with faces pasted in, at any turn, for the finder to learn from."""

from dataclasses import dataclass

import numpy as np
import torch

from benchmarks.bundle.networks.bank import Bank, happens, normal, offsets, square, turned, uniform
from benchmarks.bundle.networks.photography import blobs, covered, photographed

SIDE = 160
# Back to front: how often a face's picture is halved, as a photo would be, and the layer's chance.
LAYERS = ((0, 0.25), (1, 0.5), (2, 0.6), (2, 0.4), (3, 0.7), (3, 0.4))


@dataclass(frozen=True)
class Collages:
    pictures: torch.Tensor  # (k, 3, SIDE, SIDE)
    centres: torch.Tensor  # (k, layers) of each face's crop, where a picture runs from -1 to 1
    halves: torch.Tensor
    shown: torch.Tensor  # (k, layers): the share of each face that can be seen
    photos: torch.Tensor  # (k, 1, SIDE, SIDE): where a face's photo shows, with any bystanders


def _over(pictures: torch.Tensor, colours: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    gains = (normal(0.25, len(mask), 1, 1) + normal(0.04, len(mask), 3, 1) - 0.1).exp()
    return torch.lerp(pictures, (colours * gains).view_as(pictures), mask)


def collages(bank: Bank, count: int) -> Collages:
    places, each = square(SIDE), (count, 1)

    def scene() -> torch.Tensor:
        return bank.scene_colours(bank.scene_views(count, 0.25), places)

    def anywhere() -> torch.Tensor:
        return torch.view_as_complex(uniform(-0.95, 0.95, *each, 2))

    pictures = scene().view(count, 3, SIDE, SIDE)
    for largest in (0.9, 0.4):  # so that a seam says nothing
        sizes = (uniform(0.1, largest, *each) for _ in range(2))
        mask = blobs(anywhere(), *sizes, SIDE) * happens(0.5, count, 1, 1, 1)
        pictures = _over(pictures, scene(), mask)
    photos, crops, cores = torch.zeros_like(pictures[:, :1]), [], []
    for halvings, chance in LAYERS:
        faces, centres = bank.draw(count), anywhere() * (0.7 if halvings < 2 else 1)
        step = 2**halvings * uniform(np.log(0.7 if halvings else 0.5), np.log(1.5), *each).exp()
        turn = torch.where(happens(0.6, *each), normal(0.3, *each), uniform(-np.pi, np.pi, *each))
        halves = faces.halves.abs() / step * 2 / SIDE * turned(turn)
        own = (places - centres) / halves
        own = own + offsets(0.04, 0.02, *each) * own.conj()
        pixels, distance = faces.pixels(own), torch.hypot(own.real, own.imag / 1.15)
        # Half of the photos go on past their edge, as a close-up does in a search.
        is_seen = (faces.within_photo(pixels) == pixels) | happens(0.5, *each)
        edge = (uniform(-0.15, 1.1, *each).exp() - distance) * uniform(3, 25, *each)
        mask = (edge.clamp(0, 1) * is_seen * happens(chance, *each)).view_as(photos)
        layer = faces.colours(own, halvings).view_as(pictures)
        some = slice(halvings, None, 4)
        if halvings < 3 and len(layer[some]):
            points = centres + halves * faces.points
            layer[some] = covered(layer[some], points[some], bank, halves[some].abs())
        pictures, photos = _over(pictures, layer.flatten(2), mask), torch.maximum(photos, mask)
        core = (distance < 0.6).view_as(mask) * mask
        cores = [*(seen * (1 - mask) for seen in cores), core]
        crops.append((centres, halves))
    centres, halves = (torch.cat(part, dim=1) for part in zip(*crops, strict=True))
    areas = 1.15 * np.pi * (0.6 * halves.abs() * SIDE / 2) ** 2
    shown = torch.cat(cores, dim=1).sum((2, 3)) / areas
    return Collages(photographed(pictures, most_blur=2.5), centres, halves, shown, photos)
