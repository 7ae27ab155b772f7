"""A pretrained network that stays as it is, and the linear heads that are taught on top of it."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.features import Features, Frame
from workbench.core.networks.layers import Convolution, ResidualBlock, resnet_stages
from workbench.core.shape.geometry import Similarity, snapped
from workbench.core.stored import stored

# Pixels between the cells of the first stage; each further stage doubles it.
FIRST_STRIDE = 4


@stored("trunk")
@dataclass(frozen=True, eq=False)
class Trunk:
    stem: Convolution
    stages: tuple[tuple[ResidualBlock, ...], ...]
    colour_means: Floats  # (3,) of the pictures that it learned from
    colour_deviations: Floats

    def __call__(self, picture: Floats) -> list[Floats]:
        """Each stage's (rows, columns, channels), with unit length in each cell."""
        picture = (picture - self.colour_means) / self.colour_deviations
        outputs = resnet_stages(self.stem, self.stages, picture)
        return [each / (np.sqrt(np.vecdot(each, each))[..., None] + 1e-3) for each in outputs]


def slopes(cells: Floats) -> tuple[Floats, Floats]:
    """Differences of each cell's neighbours, across and down. They place a point within a cell."""
    padded = np.pad(cells, ((1, 1), (1, 1), (0, 0)), mode="edge")
    return padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]


def interpolated(cells: Floats, places: Floats, own: Ints | None = None) -> Floats:
    """(rows, columns, c) cells at (..., 2) places: all channels, or for each place its `own`."""
    places = places.clip(0, np.array(cells.shape[1::-1]) - 1.001).astype(np.float32)
    (x, y), (right, down) = (
        np.moveaxis(places.astype(np.intp), -1, 0),
        np.moveaxis(places % 1, -1, 0),
    )
    if own is None:
        right, down = right[..., None], down[..., None]
    a, b, c, d = (
        cells[y + i, x + j, slice(None) if own is None else own] for i in (0, 1) for j in (0, 1)
    )
    upper, lower = a + (b - a) * right, c + (d - c) * right
    return np.asarray(upper + (lower - upper) * down)


@lru_cache(maxsize=64)
def _doubling(coarse: int, fine: int) -> Floats:
    places = np.minimum(np.arange(fine) / 2, coarse - 1)[:, None]
    return np.asarray(np.maximum(0, 1 - np.abs(places - np.arange(coarse))), np.float32)


@stored("heads")
@dataclass(frozen=True, eq=False)
class Heads:
    """For each point a linear filter on the trunk's last stages; it gives about 1 on the point."""

    weights: tuple[Floats, ...]  # for each of those stages (3, channels, n): on cells and slopes
    biases: Floats

    def __call__(self, stages: list[Floats]) -> Floats:
        """(rows, columns, n) responses on the cells of the finest of those stages."""
        total = np.zeros((1, 1, len(self.biases)), np.float32)
        for cells, weights in zip(stages[::-1], self.weights[::-1], strict=False):
            rows, columns, channels = cells.shape
            plain, across, down = (cells.reshape(-1, channels) @ weights).reshape(
                3, rows, columns, -1
            )
            taller = np.tensordot(_doubling(len(total), rows), total, 1)
            total = _doubling(total.shape[1], columns) @ taller
            total += plain + slopes(across)[0] + slopes(down)[1]
        return np.asarray(total + self.biases)


@dataclass(frozen=True, eq=False)
class TrunkReading:
    stages: list[Floats]
    to_image: Similarity  # from the crop's pixels
    responses: dict[Heads, Floats] = field(default_factory=dict)

    def at(self, heads: Heads, points: Ints, positions: Floats) -> Floats:
        """(k, ...) responses of k points, at (k, ..., 2) positions in the image."""
        if heads not in self.responses:
            self.responses[heads] = heads(self.stages)
        places = self.to_image.inverse(positions) / FIRST_STRIDE
        return interpolated(self.responses[heads], places, points)


@stored("trunk_experts")
@dataclass(frozen=True, eq=False)
class TrunkExperts:
    """Local experts on the trunk's view of the whole object."""

    step: float
    trunk: Trunk
    heads: Heads
    crop: Frame
    snap: tuple[float, float, float]  # see `snapped`
    twins: Ints | None  # with them the crop is also read in a mirror

    def read(self, features: Features) -> list[TrunkReading]:
        anchors = snapped(features.anchors, *self.snap)

        def cut(source: Features) -> list[TrunkReading]:
            view = source.at(self.crop, anchors)
            readings = [TrunkReading(self.trunk(picture := view.picture()), view.to_image)]
            if self.twins is not None:
                flip = Similarity(-1 + 0j, complex(self.crop.columns - 1), mirrored=True)
                readings.append(
                    TrunkReading(self.trunk(picture[:, ::-1]), flip.then(view.to_image))
                )
            return readings

        return features.remember((self.trunk, self.crop, anchors.tobytes()), cut)

    def _at(self, features: Features, points: Ints, positions: Floats) -> Floats:
        (plain, *mirrored), places = self.read(features), features.to_image(positions)
        responses = plain.at(self.heads, points, places)
        if self.twins is None:
            return responses
        return (responses + mirrored[0].at(self.heads, self.twins[points], places)) / 2

    def respond(self, features: Features, points: Ints, corners: Ints, side: int) -> Floats:
        """(k, side, side) scores, laid out as `FilterExperts.respond` does."""
        window = np.stack(np.meshgrid(np.arange(side), np.arange(side)), axis=-1)
        return self._at(
            features, points[:, None, None], (corners[:, None, None] + window) * self.step
        )

    def score(self, features: Features, points: Floats) -> Floats:
        """(n,) the response exactly at each of the (n, 2) points."""
        return self._at(features, np.arange(len(points)), points)

    @staticmethod
    def evidence(response: Floats) -> Floats:
        return response
