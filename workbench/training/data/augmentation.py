"""Augmented views of the training faces: mirrored, bent, badly anchored or badly photographed."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from workbench.core.arrays import Floats
from workbench.core.features import WarpedFeatures
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, radius
from workbench.training.data.samples import Sample, TrainingSet
from workbench.training.threads import shared

WAVES = 3


@dataclass(frozen=True)
class Augmentation:
    anchor_error: float = 0.0  # standard deviation of each coordinate, in frame pixels
    bend: float = 0.0  # typical size of a smooth warp, in frame pixels
    damage: float = 0.0  # the chance of each of blur, noise, lost colour and a cover
    stretch: float = 1.0  # of the height: a turned head is taller for its eye distance


PLAIN = Augmentation()


class AugmentedView(WarpedFeatures):
    """The features of one augmentation of a sample, with its true points in the frame."""

    def __init__(
        self,
        data: TrainingSet,
        sample: Sample,
        mirrored: bool,
        augmentation: Augmentation,
        rng: np.random.Generator,
    ) -> None:
        frame, scheme = data.frame, data.scheme
        order = list(scheme.mirror) if mirrored and scheme.mirror else slice(None)
        self._flip = -1.0 if mirrored else 1.0
        points = sample.points[order] * [self._flip, 1]
        target = frame.anchors + rng.normal(0, augmentation.anchor_error, (2, 2))
        placed = Similarity.between(target, scheme.anchors_of(points))
        super().__init__(sample.pyramid, frame, placed(frame.anchors))
        self.fold, self.known, self.visible = (
            sample.fold,
            sample.known[order],
            sample.visible[order],
        )
        self.sample = sample
        self.memo: dict[Hashable, Any] = {}  # what each fit of it starts with: see `FitContext`
        self._damage, self._seed = augmentation.damage, int(rng.integers(2**32))

        self._heights = rng.normal(0, augmentation.bend, (2, WAVES)).astype(np.float32)
        fastest = 5 / max(frame.columns, frame.rows)
        self._rates = rng.uniform(0, fastest, (2, 2, WAVES)).astype(np.float32)
        self._phases = rng.uniform(0, 2 * np.pi, (2, 2, WAVES)).astype(np.float32)
        at_anchors = np.stack(self._waves(*target.T), axis=1)
        self._hold = Similarity.between(target, target - at_anchors)
        self._stretch, self._eye_line = augmentation.stretch, frame.left_anchor[1]
        self.truth = self._unbend(placed.inverse(points))
        self.truth[:, 1] += (self._stretch - 1) * (self.truth[:, 1] - self._eye_line)

    def _waves(self, x: Floats, y: Floats) -> list[Floats]:
        """The shifts in x and in y: each a sum of waves in x times waves in y."""
        by_x = self._heights * np.sin(x[..., None, None] * self._rates[0] + self._phases[0])
        by_y = np.sin(y[..., None, None] * self._rates[1] + self._phases[1])
        if x.shape == y.shape:
            return list(np.moveaxis((by_x * by_y).sum(axis=-1), -1, 0))
        return [by_y[:, 0, axis] @ by_x[:, axis].T for axis in (0, 1)]  # a row and a column

    def _bent(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Waves, less the similarity that keeps the anchors where they are."""
        if not self._heights.any():
            return x, y
        (shift_x, shift_y), (held_x, held_y) = self._waves(x, y), self._hold.move(x, y)
        return held_x + shift_x, held_y + shift_y

    def _unbend(self, points: Floats) -> Floats:
        found = points
        for _ in range(6 if self._heights.any() else 0):
            found = found + points - np.stack(self._bent(*found.T), axis=1)
        return found

    def in_image(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        y = y + (1 / self._stretch - 1) * (y - self._eye_line)
        x, y = super().in_image(*self._bent(x, y))
        return self._flip * x, y

    def keep_only(self, steps: tuple[float, ...]) -> None:
        """Pool at these steps now, and free the channels, which are far larger."""
        for step in steps:
            self.pooled(step)
        self.__dict__.pop("channels", None)

    def planes(self) -> tuple[Floats, Floats, Floats | None]:
        grey, red, seen = super().planes()
        rng = np.random.default_rng(self._seed)
        cover, blur, noise, colourless = rng.random(4) < self._damage
        if cover:
            _cover(grey, red, rng)
        if blur:
            grey = np.asarray(cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.6, 2.0)), np.float32)
        if noise:
            level = np.float32(rng.uniform(0.02, 0.2) * grey.std())
            grey = np.maximum(grey + level * rng.standard_normal(grey.shape, np.float32), 0)
            red = red + level * rng.standard_normal(grey.shape, np.float32)
        return grey, 0 * red if colourless else red, seen


def _cover(grey: Floats, red: Floats, rng: np.random.Generator) -> None:
    """Paste a flat patch, or a patch from elsewhere upside down, over part of the frame."""
    size = (np.array(grey.shape) * rng.uniform(0.15, 0.45, 2)).astype(int)
    to, source = (
        tuple(slice(start, start + side) for start, side in zip(corner, size, strict=True))
        for corner in rng.integers(0, grey.shape - size, (2, 2))
    )
    if rng.random() < 0.3:
        grey[to], red[to] = rng.uniform(0, 255), rng.normal(0, 20)
    else:
        grey[to], red[to] = grey[source][::-1].copy(), red[source][::-1].copy()


def spoilt(sample: Sample, chance: float, rng: np.random.Generator) -> Sample:
    """With this chance each, its photo is partly covered, blurred and noisy."""
    image, size = sample.pyramid.image.astype(np.float32), radius(sample.points)
    cover, blur, noise = rng.random(3) < chance
    if cover:
        rows, columns = np.indices(image.shape[:2])
        (x, y), (across, down) = rng.choice(sample.points), size * rng.uniform(0.3, 1.1, 2)
        inside = np.hypot((columns - x) / across, (rows - y) / down) < 1
        elsewhere = np.roll(image[::-1], rng.integers(len(image)), axis=1)
        image[inside] = elsewhere[inside] if rng.random() < 0.7 else rng.uniform(0, 255)
    if blur:
        image = np.asarray(cv2.GaussianBlur(image, (0, 0), size * rng.uniform(0.01, 0.05)))
    if noise:
        image += rng.normal(0, rng.uniform(0.02, 0.2) * image.std(), image.shape)
    return replace(sample, pyramid=Pyramid(image.clip(0, 255).astype(np.uint8)))


# Views are kept for the next stage while they hold fewer frame pixels than this in all.
KEPT_PIXELS = 50_000_000


@dataclass(frozen=True)
class AugmentationRanges:
    anchor_errors: tuple[float, ...]  # each view draws one
    bend: float
    damage: float
    stretch: float = 0.0  # the usual size of the log of a view's stretch


class AugmentedDataset:
    """A small set's views are made once. A large set's are made afresh for each stage."""

    def __init__(
        self,
        data: TrainingSet,
        size: int,
        ranges: AugmentationRanges,
        steps: tuple[float, ...],
        seed: int,
    ) -> None:
        self.data, self.size = data, size
        self._ranges, self._steps, self._seed = ranges, steps, seed
        self.keeps_views = size * data.frame.columns * data.frame.rows < KEPT_PIXELS
        self._kept: dict[int, AugmentedView] = {}
        self._order = np.random.default_rng(seed).permutation(len(data.samples))
        self._pass = 0

    def views(self, most: int | None = None) -> Iterator[AugmentedView]:
        """Each sample in turn, again and again, every other view mirrored."""
        self._pass += not self.keeps_views
        numbers = range(min(self.size, most or self.size))
        return (
            shared(self._view, numbers)
            if len(self._kept) < len(numbers)
            else map(self._view, numbers)
        )

    def _view(self, number: int) -> AugmentedView:
        if number in self._kept:
            return self._kept[number]
        rng = np.random.default_rng([self._seed, self._pass, number])
        lap, place = divmod(number, len(self._order))
        ranges = self._ranges
        anchor_error, stretch = float(rng.choice(ranges.anchor_errors)), 1.0
        if ranges.stretch:
            stretch = float(np.exp(np.clip(rng.laplace(0.02, ranges.stretch), -0.2, 0.35)))
        augmentation = Augmentation(anchor_error, ranges.bend, ranges.damage, stretch)
        mirrored = self.data.scheme.mirror is not None and (lap + place) % 2 == 1
        view = AugmentedView(
            self.data, self.data.samples[self._order[place]], mirrored, augmentation, rng
        )
        if self.keeps_views:
            view.keep_only(self._steps)
            self._kept[number] = view
        return view
