"""The varied views that stages learn from."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.training.samples import TrainingSet
from workbench.training.views import Variation, View

# Views are kept for the next stage while they hold fewer frame pixels than this in all.
KEPT_PIXELS = 50_000_000


@dataclass(frozen=True)
class Variety:
    anchor_errors: tuple[float, ...]  # each view draws one
    bend: float
    damage: float
    stretch: float = 0.0  # the usual size of the log of a view's stretch


class ViewBank:
    """A small set's views are made once. A large set's are made afresh for each stage."""

    def __init__(
        self, data: TrainingSet, size: int, variety: Variety, steps: tuple[float, ...], seed: int
    ) -> None:
        self.data, self.size = data, size
        self._variety, self._steps, self._seed = variety, steps, seed
        self.keeps_views = size * data.frame.columns * data.frame.rows < KEPT_PIXELS
        self._kept: dict[int, View] = {}
        self._order = np.random.default_rng(seed).permutation(len(data.samples))
        self._pass = 0

    def views(self, most: int | None = None) -> Iterator[View]:
        """Each sample in turn, again and again, every other view mirrored."""
        self._pass += not self.keeps_views
        return map(self._view, range(min(self.size, most or self.size)))

    def _view(self, number: int) -> View:
        if number in self._kept:
            return self._kept[number]
        rng = np.random.default_rng([self._seed, self._pass, number])
        lap, place = divmod(number, len(self._order))
        variety = self._variety
        anchor_error, stretch = float(rng.choice(variety.anchor_errors)), 1.0
        if variety.stretch:
            stretch = float(np.exp(np.clip(rng.laplace(0.02, variety.stretch), -0.2, 0.35)))
        variation = Variation(anchor_error, variety.bend, variety.damage, stretch)
        mirrored = self.data.scheme.mirror is not None and (lap + place) % 2 == 1
        view = View(self.data, self.data.samples[self._order[place]], mirrored, variation, rng)
        if self.keeps_views:
            view.keep_only(self._steps)
            self._kept[number] = view
        return view
