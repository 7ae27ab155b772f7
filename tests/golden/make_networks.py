"""Writes networks-N.npz and its fits: format 2 with 14c1b37 on the path, and 3 with f6b76e7.

The model holds the parts of that release's `ibug68`, around a tiny network that is trained here
with PyTorch. Its method `hough` builds on the same model as a base.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from workbench.core.networks.response import NetworkExperts, ResponseNetwork, standardised_crop

import workbench
from workbench.core.features import Features, Frame
from workbench.core.fitting.confidence import MapQuality
from workbench.core.networks.finder import Finder
from workbench.core.networks.layers import Convolution, Merge, ResidualBlock
from workbench.core.pyramid import Pyramid
from workbench.core.stages.hough.learned import FineLevel, WideLevel

HERE, NAME = Path(__file__).resolve().parent, f"networks-{sys.argv[1]}"
CROP, WIDTH = Frame(64, 64, (22.0, 22.0), 20.0), 12
rng, first = np.random.default_rng(0), json.loads((HERE / "fits.json").read_text())[0]
photo, truth = Pyramid(workbench.read_image(HERE / "face.jpg")), np.array(first["points"])
torch.manual_seed(0)
shapes = [(3, 7, 2), *[(WIDTH, 3, 1)] * 2, (WIDTH, 3, 2), (WIDTH, 3, 1), (WIDTH, 1, 2)]
shapes += [(WIDTH, 1, 1), (WIDTH, 1, 1), (WIDTH, 3, 1)]
layers = [torch.nn.Conv2d(inputs, WIDTH, side, step, side // 2) for inputs, side, step in shapes]
layers.append(torch.nn.Conv2d(WIDTH, 11, 1))


def maps_of(crops):
    stem, a, b, c, d, shortcut, from_coarse, from_fine, mix, head = layers
    fine = functional.max_pool2d(stem(crops).relu(), 3, 2, 1)
    fine = (b(a(fine).relu()) + fine).relu()
    coarse = from_coarse((d(c(fine).relu()) + shortcut(fine)).relu())
    return head(
        mix((functional.interpolate(coarse, scale_factor=2) + from_fine(fine)).relu()).relu()
    )


def trained_network(twins):
    views = [Features(photo, CROP, truth[:2] + rng.normal(0, 4, (2, 2))) for _ in range(40)]
    grid = np.indices((64, 64))[::-1].transpose(1, 2, 0)
    crops = np.array([standardised_crop(view.colours(grid).transpose(1, 2, 0)) for view in views])
    cells = np.rint([(view.to_image.inverse(truth) - 1.5) / 4 for view in views]).clip(0, 15)
    crops = torch.tensor(np.concatenate([crops, crops[:, :, ::-1]])).permute(0, 3, 1, 2)
    cells = torch.tensor(np.concatenate([cells, cells[:, twins] * [-1, 1] + [15, 0]]) @ [1, 16])
    adam = torch.optim.Adam(torch.nn.ModuleList(layers).parameters(), 0.01)
    for _ in range(120):
        adam.zero_grad()
        functional.cross_entropy(maps_of(crops).flatten(2).mT, cells.long()).backward()
        adam.step()
    stem, a, b, c, d, shortcut, *merge, head = (
        Convolution(
            each.weight.detach().permute(2, 3, 1, 0).numpy().copy(),
            each.bias.detach().numpy(),
            each.stride[0],
        )
        for each in layers
    )
    stages = ((ResidualBlock(a, b, None),), (ResidualBlock(c, d, shortcut),))
    return ResponseNetwork(stem, stages, (Merge(*merge),), head)


plain, paper = (workbench.load_model(HERE / f"{name}.npz") for name in ("plain", "paper"))
network = trained_network(list(plain.scheme.mirror))
mean = Features(photo, CROP, truth[:2]).to_image.inverse(truth)
experts = NetworkExperts(network, plain.scheme, CROP, mean, (0.35, 0.23, 0.39))
combined, local = plain.pipelines["combined"], plain.confidence
last = [each for each in combined.stages if each.stage.kind == "hough"][-1]
level, whole = last.stage, np.ones(11)
wide = WideLevel(experts, level.voters.anchors, plain.shape, 2, 1.5, 40.0, 8.0, 0.03)
fine = FineLevel(experts, local.quality.regression, 0.5 * whole, level.search, level.fusion, 1.0)
quality = MapQuality(experts, local.quality, 1.5 * whole)
confidence = replace(
    local,
    quality=quality,
    error_weights=rng.normal(0, 0.1, 19),
    presence_weights=rng.normal(0, 0.3, 11),
)
stages = tuple(
    replace(last, title=f"Voting {number}", stage=stage, trust=whole)
    for number, stage in enumerate((wide, fine), 1)
)
pipelines = {"combined": replace(combined, stages=stages, confidence=confidence)}
finder = Finder((network.stem, network.stages[0][0].first))
base = replace(plain, pipelines=pipelines, appearance=None, locator=None, finder=finder)
vote = paper.pipelines["combined"].stages[0]
on_base = replace(combined, stages=(replace(vote, stage=replace(vote.stage, base=base)),))
workbench.save_model(replace(base, pipelines=pipelines | {"hough": on_base}), HERE / f"{NAME}.npz")

model, anchors = workbench.load_model(HERE / f"{NAME}.npz"), first["call"]["anchors"]
calls = [{}, {"method": "hough"}, {"pins": [[8, (truth[8] + 4).tolist()]], "hidden": [2]}]
calls += [{"settings": {"fusion": how, "kernel_width": 2.5}} for how in ("product", "none")]
cases = []
for call in calls:
    fit = model.fit(
        photo.image,
        anchors,
        dict(call.get("pins", ())),
        call.get("method", "combined"),
        hidden=call.get("hidden", ()),
        settings=workbench.FitSettings(**call.get("settings", {})),
    )
    result = {key: getattr(fit, key).round(4).tolist() for key in ("points", "uncertainty")}
    call = call | {"anchors": anchors}
    cases.append({"model": NAME, "call": call, "confidence": fit.confidence, **result})
    print(f"{np.abs(fit.points - truth).mean():.2f} px off, confidence {fit.confidence:.2f}")
(HERE / f"{NAME}.json").write_text(json.dumps(cases))
