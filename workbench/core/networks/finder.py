"""The network that votes for the two eyes of every face in a photo."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.features import local_mean
from workbench.core.fitting.fit import Maps
from workbench.core.networks.layers import Convolution, rectified
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, lengths
from workbench.core.stored import stored

# The network knows faces with eyes 7 to 17 pixels apart, so scales may lie this far apart.
SCALE_STEP = 1.8
SMALLEST_SIDE = 14
# Pixels of repeated edge around each scale, for a face that the photo cuts.
MARGIN = 12
CONTRAST_WINDOW = 17.0


def evened_contrast(picture: Floats) -> Floats:
    grey = picture @ np.full(3, 1 / 3, np.float32)
    around = local_mean(grey, CONTRAST_WINDOW)
    spread = local_mean(np.abs(grey - around), CONTRAST_WINDOW)
    return np.asarray(
        (picture - around[..., None]) / (spread + 0.3 * spread.mean() + 0.5)[..., None]
    )


@dataclass(frozen=True, eq=False)
class EyeVotes:
    """Of one scale and turn of a photo."""

    scores: Floats  # (rows, columns): the log odds that a face is centred on each cell
    eyes: Floats  # (rows, columns, 2, 2) in the image
    to_image: Similarity  # from (column, row)


@stored("finder")
@dataclass(frozen=True, eq=False)
class Finder:
    layers: tuple[Convolution, ...]  # the last gives a score and the way to each eye, in cells

    def scan(
        self, pyramid: Pyramid, finest: float, coarsest: float = 0.0, quarter_turns: int = 0
    ) -> list[EyeVotes]:
        """At scales from `finest` down, as far as `coarsest`."""
        scans, scale, size = [], finest, np.array(pyramid.image.shape[1::-1])
        cell = int(np.prod([layer.stride for layer in self.layers]))
        while scale >= coarsest and size.min() * scale >= SMALLEST_SIDE:
            sides = np.rint(size * scale).astype(int) + 2 * MARGIN
            columns, rows = sides[::-1] if quarter_turns % 2 else sides
            factor = 1j**quarter_turns / scale
            shift = (complex(*size - 1) - factor * complex(columns - 1, rows - 1)) / 2
            to_image = Similarity(factor, shift)
            x, y = to_image.move(
                np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32)[:, None]
            )
            votes = self(np.moveaxis(pyramid.sample(x, y, 1 / scale), 0, -1))
            cells = _cells(votes)[:, :, None]
            eyes = to_image(cell * (cells + votes[..., 1:].reshape(*votes.shape[:2], 2, 2)))
            from_cells = Similarity(cell * factor, shift)
            beyond = (np.abs(from_cells(cells[:, :, 0]) - size / 2) - size / 2).max(axis=2) * scale
            scans.append(
                EyeVotes(np.where(beyond < cell / 2, votes[..., 0], -np.inf), eyes, from_cells)
            )
            scale /= SCALE_STEP
        return scans

    def __call__(self, picture: Floats) -> Floats:
        picture = evened_contrast(picture)
        for layer in self.layers[:-1]:
            picture = rectified(layer(picture))
        return self.layers[-1](picture)


def _cells(picture: Floats) -> Floats:
    """(rows, columns, 2): each cell's own column and row."""
    return np.indices(picture.shape[:2], float)[::-1].transpose(1, 2, 0)


def elected(scans: list[EyeVotes], least: float) -> Iterator[tuple[Floats, float]]:
    """Each face's (2, 2) eyes and score, the best first. Votes that agree are averaged."""
    chosen = [scan.scores > least for scan in scans]
    scores = np.concatenate([[], *(s.scores[c] for s, c in zip(scans, chosen, strict=True))])
    eyes = np.concatenate(
        [np.empty((0, 2, 2)), *(s.eyes[c] for s, c in zip(scans, chosen, strict=True))]
    )
    while len(scores):
        best = scores.argmax()
        span = max(float(lengths(eyes[best, 1] - eyes[best, 0])), 1e-6)
        apart = lengths(eyes - eyes[best]).mean(axis=1) / span
        weights = np.exp((scores - scores[best]) / 2) * (apart < 0.35)
        yield np.average(eyes, axis=0, weights=weights), float(scores[best])
        scores, eyes = scores[apart > 0.6], eyes[apart > 0.6]


def face_map(scans: list[EyeVotes]) -> Maps:
    """The best chance of a face at each place, on the cells of the first scan."""
    first = scans[0]
    places, best = first.to_image(_cells(first.scores)), first.scores
    for scan in scans[1:]:
        last = np.array(scan.scores.shape[::-1]) - 1
        nearest = np.rint(scan.to_image.inverse(places)).astype(int).clip(0, last)
        best = np.maximum(best, scan.scores[nearest[..., 1], nearest[..., 0]])
    return Maps(0.5 + 0.5 * np.tanh(best[None] / 2), first.to_image.matrix[None])
