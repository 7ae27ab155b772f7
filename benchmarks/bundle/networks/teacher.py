"""Teach a pretrained vision transformer the 68 points, and let it label the other faces.

It is far too slow to bundle, and needs a GPU to train. Its labels go to labels.npz.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import nn
from transformers import Dinov2Model

from benchmarks.bundle.networks.bank import DEVICE, TWINS, Bank, Faces, happens
from benchmarks.bundle.networks.crops import face_crops
from benchmarks.bundle.networks.descent import descend, parser_for, prepared, run
from benchmarks.bundle.networks.folder import UNLABELLED, Source
from benchmarks.bundle.networks.hourglass import Block, normalised
from benchmarks.bundle.networks.repeats import write_repeats
from benchmarks.bundle.networks.response import held_out_error, map_loss, read, standardised
from workbench.core.networks.crop import FaceCrop
from workbench.core.shape.geometry import to_pairs

SIDE, TOKENS, WIDTH = 224, 16, 128
# Its last readings of a face are averaged: crops of these sizes and turns, and their mirror images.
VIEWS = (1, 0.93 + 0.06j, 1.07 - 0.06j)


class Teacher(nn.Module):
    def __init__(self, backbone: Dinov2Model) -> None:
        super().__init__()
        self.backbone, inputs = backbone, 4 * backbone.config.hidden_size
        self.from_tokens = nn.Sequential(normalised(inputs, 4 * WIDTH, 1), nn.PixelShuffle(2))
        self.from_pixels = nn.Sequential(
            nn.Conv2d(3, WIDTH, 13, 7, 3, bias=False), nn.BatchNorm2d(WIDTH), nn.ReLU()
        )
        self.head = nn.Sequential(Block(WIDTH), Block(WIDTH), nn.Conv2d(WIDTH, 68, 1))

    def forward(self, crops):
        states = self.backbone(crops, output_hidden_states=True).hidden_states
        some = [states[round(share * (len(states) - 1))] for share in (0.25, 0.5, 0.75, 1)]
        tokens = torch.cat([self.backbone.layernorm(each[:, 1:]) for each in some], dim=2)
        cells = tokens.unflatten(1, (TOKENS, TOKENS)).permute(0, 3, 1, 2)
        maps = self.head(self.from_tokens(cells) + self.from_pixels(crops))
        return maps, maps.new_zeros(len(maps))


def _reframed(faces: Faces, pixels: torch.Tensor) -> Faces:
    crop = FaceCrop().around(to_pairs(pixels.cpu().numpy()))
    centres, halves = (torch.tensor(each).to(pixels) for each in (crop.shift, crop.factor))
    return replace(faces, centres=centres, halves=halves)


def labels_of(teacher: Teacher, source: Source, rows: np.ndarray):
    """The points, and how far its readings scatter about them, in halves of the crop."""
    faces = Faces.of(source.pictures(rows), source.crops[rows], source.points[rows])
    for _ in range(2):
        faces = _reframed(faces, faces.pixels(read(teacher, faces, SIDE)))
    readings = []
    for factor in VIEWS:
        view = replace(faces, halves=faces.halves * factor)
        mirror = view.flipped(happens(1, len(view), 1))
        readings.append(view.pixels(read(teacher, view, SIDE)))
        readings.append(mirror.pixels(read(teacher, mirror, SIDE))[:, TWINS])
    readings = torch.stack(readings)
    scatter = ((readings - readings.mean(0)) / faces.halves).abs().mean((0, 2))
    return readings.mean(0).cpu().numpy(), scatter.cpu().numpy()


def train(folder: Path, backbone: str, minutes: float, batch: int, rate: float) -> None:
    bank = Bank(folder, "teacher")
    teacher = prepared(Teacher(Dinov2Model.from_pretrained(backbone, dtype=torch.float32))).train()
    layers = [teacher.backbone.embeddings, *teacher.backbone.encoder.layer]
    groups = [
        {"params": list(layer.parameters()), "lr": rate / 10 * 0.87**depth}
        for depth, layer in enumerate(layers[::-1])
    ]
    own = [each for name, each in teacher.named_parameters() if not name.startswith("backbone")]
    groups.append({"params": own, "lr": rate})
    adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=DEVICE.type == "cuda")

    def loss() -> torch.Tensor:
        crops, points = face_crops(bank, batch, SIDE, looseness=1.3, bend=0.8)
        return map_loss(run(teacher, standardised(crops))[0], points)

    descend([adam], loss, minutes, lambda: held_out_error(teacher, bank.held_out, SIDE))
    labels = {}
    for name in UNLABELLED:
        source = Source.read(folder, name)
        parts = np.array_split(np.arange(len(source.ends)), len(source.ends) // 2048 + 1)
        found = zip(*(labels_of(teacher, source, rows) for rows in parts), strict=True)
        labels[name], labels[f"{name}-scatter"] = map(np.concatenate, found)
    np.savez(folder / "labels.npz", **labels)
    write_repeats(folder)


if __name__ == "__main__":
    parser = parser_for(__doc__, batch=96, rate=0.002)
    parser.add_argument("--backbone", default="facebook/dinov2-small", help="its name or folder")
    train(**vars(parser.parse_args()))
