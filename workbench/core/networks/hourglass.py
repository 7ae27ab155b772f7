"""The one design of the face networks: down by halves to the whole picture, and part way up."""

from dataclasses import dataclass

from workbench.core.arrays import Floats
from workbench.core.networks.layers import Convolution, Merge, ResidualBlock, rectified
from workbench.core.stored import stored


@stored("hourglass")
@dataclass(frozen=True, eq=False)
class Hourglass:
    halvings: tuple[Convolution, ...]
    stages: tuple[tuple[ResidualBlock, ...], ...]  # after each halving
    merges: tuple[Merge, ...]  # coarse to fine
    head: Convolution
    score: Convolution

    @property
    def grain(self) -> int:
        """A picture's sides are multiples of this."""
        return 1 << len(self.halvings)

    def __call__(self, picture: Floats) -> tuple[Floats, float]:
        """Standardised (rows, columns, 3) colours to (fewer rows, columns, k) maps and a score."""
        finer = []
        for halving, blocks in zip(self.halvings, self.stages, strict=True):
            finer.append(picture)
            picture = rectified(halving(picture))
            for block in blocks:
                picture = block(picture)
        score = float(self.score(picture).mean())
        for merge in self.merges:
            picture = merge(picture, finer.pop())
        return self.head(picture), score
