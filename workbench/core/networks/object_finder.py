"""Finds a taught object: each point responds over the whole photo, and all vote for its pose."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.networks.trunk import FIRST_STRIDE, Heads, Trunk, TrunkExperts
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, lengths, radius, to_complex, to_pairs
from workbench.core.stored import stored

STRIDE = 2 * FIRST_STRIDE
# The heads know the object within an eighth of a turn and this factor of its size, so the photo is
# scanned in quarter turns and at sizes twice that factor apart. The vote takes finer steps.
SIZE_TOLERANCE = 1.25
QUARTER, TURN_STEP = math.pi / 2, math.pi / 12
# Pixels of repeated edge around each scan, for an object that the photo cuts.
MARGIN = 16
MOST_SCAN_PIXELS = 1_500_000
SMALLEST_RADIUS = 10.0


@stored("poses")
@dataclass(frozen=True)
class Poses:
    """The range in which an object is looked for. Its size is the radius of its points."""

    pixels: tuple[float, float]
    # The same in shares of the photo's mean side: a microscope keeps the one, a resized copy this.
    shares: tuple[float, float]
    turn: float  # radians to either side of the examples' mean
    mirrored: bool

    def widened(self, size: float = 1, turn: float = 0, mirrored: bool = False) -> "Poses":
        (low, high), (least, most) = self.pixels, self.shares
        sizes = (low / size, high * size), (least / size, most * size)
        return Poses(*sizes, min(self.turn + turn, math.pi), self.mirrored or mirrored)


@dataclass(frozen=True, eq=False)
class Scan:
    """The vote at one size and quarter turn of a photo."""

    responses: Floats  # (k, rows, columns)
    votes: Floats  # (rows, columns): the best mean response of a shape centred on each cell
    poses: Floats  # (rows, columns), complex: the turn and size of that shape
    to_image: Similarity  # from (column, row)


@dataclass(frozen=True, eq=False)
class Sighted:
    anchors: Floats
    points: Floats  # (k, 2) of the points that vote
    vote: float
    mirrored: bool


@stored("object_finder")
@dataclass(frozen=True, eq=False)
class ObjectFinder:
    trunk: Trunk
    heads: Heads
    voters: Ints  # (k,) the points that have heads
    shape: Floats  # (k, 2) in a scan's pixels: centred, and turned as the examples mostly are
    anchors: Floats  # (2, 2) beside it
    poses: Poses
    least_vote: float
    # A fit is of the object if its vote and these experts' mean response at its points, averaged,
    # come to the least evidence.
    experts: TrunkExperts
    least_evidence: float

    is_taught = True

    @property
    def finds_mirror_images(self) -> bool:
        return self.poses.mirrored

    def scans(self, pyramid: Pyramid, poses: Poses) -> Iterator[tuple[int, int, bool]]:
        """Each as (size, quarter turns, mirrored), where the size counts steps from the usual."""
        side, usual = math.sqrt(math.prod(pyramid.image.shape[:2])), self._usual_radius
        low = min(poses.pixels[0], poses.shares[0] * side)
        low = max(low, SMALLEST_RADIUS, radius(self.shape) * side / math.sqrt(MOST_SCAN_PIXELS))
        high = min(max(poses.pixels[1], poses.shares[1] * side), max(pyramid.image.shape[:2]))
        first, last = (round(math.log(each / usual, SIZE_TOLERANCE**2)) for each in (low, high))
        # Never just the sides: one that lay upside down would get a wrong fit from those.
        turns = (0, 1, -1, 2) if poses.turn > QUARTER / 2 else (0,)
        for size in range(last, first - 1, -1):
            for mirrored in (False, True)[: 1 + poses.mirrored]:
                yield from ((size, turn, mirrored) for turn in turns)

    @property
    def _usual_radius(self) -> float:
        return math.sqrt(math.prod(self.poses.pixels))

    def step(self, size: int) -> float:
        """The photo's pixels in one of a scan."""
        return float(self._usual_radius * SIZE_TOLERANCE ** (2 * size) / radius(self.shape))

    def scan(self, pyramid: Pyramid, size: int, turns: int, mirrored: bool) -> Scan:
        step, extent = self.step(size), np.array(pyramid.image.shape[1::-1])
        sides = np.ceil((extent / step + 2 * MARGIN) / STRIDE).astype(int) * STRIDE
        columns, rows = sides[::-1] if turns % 2 else sides
        # A specimen that lies on its other side is mirrored left to right.
        turned = Similarity(step * 1j**turns * (-1 if mirrored else 1), 0j, mirrored)
        middle = to_complex(turned(np.array([columns - 1, rows - 1]) / 2))
        to_image = replace(turned, shift=complex(*(extent - 1) / 2) - complex(middle))
        x, y = to_image.move(
            np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32)[:, None]
        )
        stages = self.trunk(np.moveaxis(pyramid.sample(x, y, step), 0, -1))
        responses = np.ascontiguousarray(self.heads(stages).transpose(2, 0, 1))
        from_cells = Similarity(complex(STRIDE), 0j).then(to_image)
        return Scan(responses, *self.vote(responses), from_cells)

    def vote(self, responses: Floats) -> tuple[Floats, Floats]:
        """Each point's map, shifted by its place in the shape, summed for each turn and size."""
        turns = np.arange(-QUARTER / 2, QUARTER / 2 + 1e-6, TURN_STEP)
        poses = np.outer(SIZE_TOLERANCE ** np.array([-0.67, 0, 0.67]), np.exp(1j * turns)).ravel()
        shifts = np.rint(to_pairs(poses[:, None] * to_complex(self.shape)) / STRIDE).astype(int)
        reach, (count, rows, columns) = int(np.abs(shifts).max()), responses.shape
        # A point may lie a cell from its place, at a cost.
        padded = np.pad(responses, ((0, 0), (reach + 1,) * 2, (reach + 1,) * 2))
        padded = np.maximum(padded[:, 1:-1], 0.8 * np.maximum(padded[:, :-2], padded[:, 2:]))
        padded = np.maximum(padded[..., 1:-1], 0.8 * np.maximum(padded[..., :-2], padded[..., 2:]))
        sums = np.zeros((len(poses), rows, columns), np.float32)
        for total, places in zip(sums, shifts + reach, strict=True):
            for response, (x, y) in zip(padded, places, strict=True):
                total += response[y : y + rows, x : x + columns]
        return sums.max(axis=0) / count, poses[sums.argmax(axis=0)]

    def elected(self, scans: list[Scan]) -> list[Sighted]:
        """The peaks of the vote, the best first."""
        found = []
        for scan in scans:
            around = np.lib.stride_tricks.sliding_window_view(np.pad(scan.votes, 2), (5, 5))
            is_peak = (scan.votes >= around.max(axis=(2, 3))) & (scan.votes > self.least_vote)
            found += [self._sighted(scan, *cell) for cell in np.argwhere(is_peak)]
        return sorted(found, key=lambda each: -each.vote)

    def _sighted(self, scan: Scan, row: int, column: int) -> Sighted:
        """Each point takes its own peak nearby, and the shape is laid over them."""
        pose = Similarity(scan.poses[row, column] / STRIDE, complex(column, row))
        expected, last = pose(self.shape), np.array(scan.votes.shape[::-1]) - 1
        window = np.stack(np.meshgrid(*[np.arange(-2, 3)] * 2), axis=-1).reshape(-1, 2)
        cells = (np.rint(expected).astype(int)[:, None] + window).clip(0, last)
        responses = scan.responses[np.arange(len(cells))[:, None], cells[..., 1], cells[..., 0]]
        weights = responses.clip(0.01) ** 3 * np.exp(-0.3 * lengths(cells - expected[:, None]) ** 2)
        totals = weights.sum(axis=1) + 1e-9
        points = (
            expected + np.einsum("kc,kci->ki", weights, cells - expected[:, None]) / totals[:, None]
        )
        placed = Similarity.between(self.shape, points, np.cbrt(totals)).then(scan.to_image)
        vote = float(scan.votes[row, column])
        return Sighted(placed(self.anchors), scan.to_image(points), vote, scan.to_image.mirrored)
