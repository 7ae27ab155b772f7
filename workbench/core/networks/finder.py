"""The network that votes for the crop of every face in a photo, at any turn and in profile."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Array, Floats
from workbench.core.fitting.fit import Maps
from workbench.core.networks.hourglass import Hourglass
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, to_pairs
from workbench.core.stored import stored

# The network knows crops whose half side lies between the first two, in pixels.
SMALLEST_HALF, LARGEST_HALF, USUAL_HALF = 7.0, 66.0, 24.0
# The photo's mean side in the scans of the first search: for most faces, and for close-ups.
FIRST_SIDES = (300.0, 120.0)
LARGEST_SCALE = 0.8
# Pixels of repeated edge around a scan, at least, for a face that the photo cuts.
MARGIN = 4
LEAST_SCORE = -2.0  # log odds
MOST_PROPOSALS = 400


@dataclass(frozen=True, eq=False)
class CropVotes:
    """Of one scan. Each cell votes for a crop, as the complex numbers of a `Similarity`."""

    scores: Floats  # (rows, columns): the log odds that a face is centred near the cell
    centres: Array
    halves: Array
    to_image: Similarity  # from (column, row)


@dataclass(frozen=True)
class Proposed:
    crop: Similarity  # from the square between -1 and 1
    score: float


def scale_for(photo: Pyramid, side: float) -> float:
    return min(LARGEST_SCALE, side / math.sqrt(math.prod(photo.image.shape[:2])))


@stored("face_finder")
@dataclass(frozen=True, eq=False)
class FaceFinder:
    network: Hourglass  # gives a score, the way to the centre, the log size and the direction

    def first_scans(self, photo: Pyramid) -> list[CropVotes]:
        def scans() -> list[CropVotes]:
            scales = {scale_for(photo, side) for side in FIRST_SIDES}
            return [self.scan(photo, scale) for scale in sorted(scales, reverse=True)]

        return photo.reading((self, "scans"), scans)

    def first_proposals(self, photo: Pyramid) -> list[Proposed]:
        return photo.reading((self, "proposals"), lambda: elected(self.first_scans(photo)))

    def scan(self, photo: Pyramid, scale: float) -> CropVotes:
        size, grain = np.array(photo.image.shape[1::-1]), self.network.grain
        sides = np.ceil((size * scale + 2 * MARGIN) / grain).astype(int) * grain
        corner = (size - 1 - (sides - 1) / scale) / 2
        x, y = (start + np.arange(side) / scale for start, side in zip(corner, sides, strict=True))
        picture = photo.resampled(x, y, 1 / scale)
        picture -= (some := picture[::2, ::2]).mean()
        picture *= 1 / (some.std() + 8)
        scores, x, y, log_size, cos, sin = np.moveaxis(self.network(picture)[0], 2, 0)
        stride = len(picture) / len(scores)
        first = complex(*corner + (stride - 1) / 2 / scale)
        to_image = Similarity(complex(stride / scale), first)
        sizes = USUAL_HALF / scale * np.exp(log_size.clip(-3, 3))
        centres = to_image.factor * _cells(scores) + first + sizes * (x + 1j * y)
        return CropVotes(scores, centres, sizes * np.exp(1j * np.arctan2(sin, cos)), to_image)


def _cells(scores: Floats) -> Array:
    return np.arange(scores.shape[1]) + 1j * np.arange(len(scores))[:, None]


def elected(scans: Sequence[CropVotes]) -> list[Proposed]:
    """The best first. Votes that agree are averaged."""
    scores, centres, halves = (
        np.concatenate([getattr(scan, name)[scan.scores > LEAST_SCORE] for scan in scans])
        for name in ("scores", "centres", "halves")
    )
    found: list[Proposed] = []
    while len(scores) and len(found) < MOST_PROPOSALS:
        best = scores.argmax()
        apart = np.hypot(abs(centres - centres[best]), 0.6 * abs(halves - halves[best]))
        apart /= abs(halves[best])
        weights = np.exp((scores - scores[best]) / 2) * (apart < 0.3)
        half, centre = (complex(each @ weights / weights.sum()) for each in (halves, centres))
        found.append(Proposed(Similarity(half, centre), float(scores[best])))
        scores, centres, halves = (each[apart > 0.45] for each in (scores, centres, halves))
    return found


def face_map(scans: Sequence[CropVotes]) -> Maps:
    """The best chance of a face at each place, on the cells of the first scan."""
    first = scans[0]
    places, best = first.to_image(to_pairs(_cells(first.scores))), first.scores
    for scan in scans[1:]:
        last = np.array(scan.scores.shape[::-1]) - 1
        nearest = np.rint(scan.to_image.inverse(places)).astype(int).clip(0, last)
        best = np.maximum(best, scan.scores[nearest[..., 1], nearest[..., 0]])
    return Maps(0.5 + 0.5 * np.tanh(best[None] / 2), first.to_image.matrix[None])
