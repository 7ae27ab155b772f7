"""The network that gives each point a response map over the whole face."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.features import Features, Frame
from workbench.core.networks.layers import Convolution, Merge, ResidualBlock, resnet_stages
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity, lengths, snapped
from workbench.core.stages.hough.fusion import moments
from workbench.core.stages.hough.response import square_grid
from workbench.core.stored import stored

# In anchor distances: if a reading would move its own crop further than this, it is made again.
SETTLED = 0.025
CELLS_TO_CROP = Similarity(4 + 0j, 1.5 + 1.5j)


def standardised_crop(crop: Floats) -> Floats:
    """By the mean and the spread of its middle, where the face is."""
    quarter = len(crop) // 4
    middle = crop[quarter:-quarter, quarter:-quarter]
    return np.asarray((crop - middle.mean()) / (middle.std() + 4))


@stored("response_network")
@dataclass(frozen=True, eq=False)
class ResponseNetwork:
    stem: Convolution
    stages: tuple[tuple[ResidualBlock, ...], ...]  # fine to coarse
    merges: tuple[Merge, ...]  # coarse to fine
    head: Convolution

    def __call__(self, crop: Floats) -> Floats:
        """An RGB crop to (n, rows / 4, columns / 4) log responses, each up to a constant."""
        *finer, picture = resnet_stages(self.stem, self.stages, standardised_crop(crop))
        for merge, fine in zip(self.merges, finer[::-1], strict=True):
            picture = merge(picture, fine)
        return np.ascontiguousarray(self.head(picture).transpose(2, 0, 1))


@dataclass(frozen=True, eq=False)
class Responses:
    """What the network saw in one face. It belongs to the photo, and not to anchors or pins."""

    logs: Floats  # (n, side, side), each with its peak at 0
    to_image: Similarity  # from (column, row)
    means: Floats  # (n, 2) in the image
    spreads: Floats  # (n,) each map's standard deviation, in cells
    disagreement: Floats  # (n,) between the face and its mirror image, in cells
    features: Features  # for the finer levels, in a frame on the anchors that the maps show
    signs: dict[object, tuple[Floats, Floats]] = field(default_factory=dict)  # see `MapQuality`


@stored("network_experts")
@dataclass(frozen=True, eq=False)
class NetworkExperts:
    """Reads a face twice: near the anchors, and again where that first reading puts it."""

    network: ResponseNetwork
    scheme: Scheme
    crop: Frame
    mean: Floats  # (n, 2) in the crop
    snap: tuple[float, float, float]  # of the first crop: see `snapped`

    def respond(self, features: Features, expected: Floats | None = None) -> Responses:
        """Points that are `expected` in the image, as in video, take the first reading's place."""
        anchors = snapped(features.anchors, *self.snap)
        return features.remember((self, anchors.tobytes()), partial(self._read, anchors, expected))

    @cached_property
    def _twins(self) -> Ints:
        return np.array(self.scheme.mirror)

    def _cut(self, source: Features, anchors: Floats) -> tuple[Floats, Similarity]:
        """The crop on these anchors, and where the cells of its maps lie in the image."""
        view = source.at(self.crop, anchors)
        return view.picture(), CELLS_TO_CROP.then(view.to_image)

    def _placed_on(self, points: Floats, given: Floats) -> Floats:
        """The crop's anchors. A turned head is narrow, so its height sets the size."""
        pose, middle = Similarity.between(self.mean, points), self.mean.mean(axis=0)
        height = pose.inverse(points)[:, 1].std() / self.mean[:, 1].std()
        return _near(pose(middle + max(1, height - 0.01) * (self.crop.anchors - middle)), given)

    def _read(self, anchors: Floats, expected: Floats | None, source: Features) -> Responses:
        if expected is None:
            crop, to_image = self._cut(source, anchors)
            expected = to_image(_means(self.network(crop))[0])
        placed = self._placed_on(expected, anchors)
        for _ in range(2):
            crop, to_image = self._cut(source, placed)
            plain, mirrored = self.network(crop), self.network(crop[:, ::-1])[self._twins, :, ::-1]
            logs = (plain + mirrored) / 2
            means, spreads = _means(logs)
            used, placed = placed, self._placed_on(to_image(means), anchors)
            if lengths(placed - used).max() < SETTLED * lengths(used[1] - used[0]):
                break
        logs -= logs.max(axis=(1, 2), keepdims=True)
        disagreement = lengths(_means(plain)[0] - _means(mirrored)[0])
        features = source.at(source.frame, _near(self.scheme.anchors_of(to_image(means)), anchors))
        return Responses(logs, to_image, to_image(means), spreads, disagreement, features)


def _means(logs: Floats) -> tuple[Floats, Floats]:
    """Of (n, side, side) log maps, with their standard deviations; in cells."""
    means, covariances = moments(logs.reshape(len(logs), -1), square_grid(np.arange(logs.shape[1])))
    return means, np.sqrt(np.trace(covariances, axis1=1, axis2=2).clip(0) / 2)


def _near(anchors: Floats, given: Floats) -> Floats:
    """Where there is no face the maps say anything, even that both anchors coincide."""
    ratio = lengths(anchors[1] - anchors[0]) / lengths(given[1] - given[0])
    return anchors if 0.5 < ratio < 3 else given
