"""The one large network of formats 2 and 3, and the confidence that was read from its maps."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.features import Features, Frame
from workbench.core.fitting.confidence import HIDDEN_SIGN, QualityFeatures
from workbench.core.fitting.stage import FitContext
from workbench.core.networks.layers import Convolution, Merge, ResidualBlock, resnet_stages
from workbench.core.networks.responses import Responses, means_and_spreads, standardised_crop
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity, lengths, snapped
from workbench.core.stored import stored

# In anchor distances: if a reading would move its own crop further than this, it is made again.
SETTLED = 0.025
CELLS_TO_CROP = Similarity(4 + 0j, 1.5 + 1.5j)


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


@stored("network_experts")
@dataclass(frozen=True, eq=False)
class NetworkExperts:
    """Reads a face twice: near the anchors, and again where that first reading puts it."""

    network: ResponseNetwork
    scheme: Scheme
    crop: Frame
    mean: Floats  # (n, 2) in the crop
    snap: tuple[float, float, float]  # of the first crop: see `snapped`

    takes_profiles = False

    def frame_anchors(self, context: FitContext) -> Floats:
        return context.anchors

    def respond(self, context: FitContext) -> Responses:
        """The points that the frame before expects take the first reading's place."""
        features, previous = context.features, context.previous
        anchors = snapped(features.anchors, *self.snap)
        expected = features.to_image(previous.points) if previous else None
        key = (self, anchors.tobytes(), None if expected is None else expected.tobytes())
        return features.remember(key, partial(self._read, anchors, expected))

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
            expected = to_image(means_and_spreads(self.network(crop))[0])
        placed = self._placed_on(expected, anchors)
        for _ in range(2):
            crop, to_image = self._cut(source, placed)
            plain, mirrored = self.network(crop), self.network(crop[:, ::-1])[self._twins, :, ::-1]
            logs = (plain + mirrored) / 2
            means, spreads = means_and_spreads(logs)
            used, placed = placed, self._placed_on(to_image(means), anchors)
            if lengths(placed - used).max() < SETTLED * lengths(used[1] - used[0]):
                break
        logs -= logs.max(axis=(1, 2), keepdims=True)
        disagreement = lengths(means_and_spreads(plain)[0] - means_and_spreads(mirrored)[0])
        features = source.at(source.frame, _near(self.scheme.anchors_of(to_image(means)), anchors))
        return Responses(logs, to_image, to_image(means), spreads, disagreement, features)


def _near(anchors: Floats, given: Floats) -> Floats:
    """Where there is no face the maps say anything, even that both anchors coincide."""
    ratio = lengths(anchors[1] - anchors[0]) / lengths(given[1] - given[0])
    return anchors if 0.5 < ratio < 3 else given


@stored("map_quality")
@dataclass(frozen=True, eq=False)
class MapQuality:
    """Signs from the network's maps: a point with two peaks, or none, has a wide one.

    It does not ask where the fit has put the points, so a correction cannot count against it.
    """

    experts: NetworkExperts
    local: QualityFeatures  # read at the maps' means
    usual_spreads: Floats  # (n,)

    def signs(self, context: FitContext, points: Floats) -> tuple[Floats, Floats]:
        features, hidden, responses = (
            context.features,
            context.hidden,
            self.experts.respond(context),
        )
        inner = responses.features
        if self not in responses.signs:
            seen = inner.to_image.inverse(responses.means)
            responses.signs[self] = self.local.signs(
                replace(context, features=inner, hidden=np.zeros(len(seen), bool)), seen
            )
        local, local_whole = responses.signs[self]
        span = lengths(features.anchors[1] - features.anchors[0])
        spread = np.log(np.maximum(responses.spreads, 0.1) / self.usual_spreads)
        own = np.stack([spread, np.log(0.3 + responses.disagreement / self.usual_spreads)], axis=1)
        whole = [
            *own.mean(axis=0),
            np.sort(spread)[: len(spread) // 3].mean(),
            np.log(responses.to_image.scale * features.frame.span / span),
            np.log(0.1 + lengths(inner.anchors - features.anchors).mean() / span),
        ]
        own[hidden] = HIDDEN_SIGN
        near = self.local.neighbourhoods @ own
        return np.hstack([own, near, local]), np.concatenate([whole, local_whole])
