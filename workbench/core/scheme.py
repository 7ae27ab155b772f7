"""A scheme: which points an object has and how they relate."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.measure import Measure, check_ratios
from workbench.core.stored import stored
from workbench.core.words import FACE, OBJECT, Noun, worded

MAX_POINTS = 2000


@stored("scheme")
@dataclass(frozen=True)
class Scheme:
    """Which points an object has, and how they relate. `load_scheme` gives one.

    Points are referred to by their place in `names`, counted from 0. `outer` lists those that the
    ASM fits, `mirror` gives each point's twin, and a contour is closed if it ends where it begins.
    """

    name: str
    names: tuple[str, ...]
    # Two groups of points whose centres are the left and right anchor; empty while undecided.
    anchors: tuple[tuple[int, ...], tuple[int, ...]] = ((), ())
    outer: tuple[int, ...] = ()
    mirror: tuple[int, ...] | None = None
    contours: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    face: bool = True
    object: str = ""  # what the points lie on, such as "wing"
    sliding: tuple[int, ...] | None = None  # along their contours, in a shape analysis
    measures: Mapping[str, Measure] | None = None  # None: the usual ones of these points, if any
    plural: str = ""  # of `object`
    # Each point's (x, y, z) on the standard head, in cm, or () if unknown. It gives faces a pose.
    head: tuple[tuple[float, ...], ...] | None = None

    def __post_init__(self) -> None:
        if self.size > MAX_POINTS:
            raise WorkbenchError(f"a scheme holds at most {MAX_POINTS} points, not {self.size}")
        if len(set(self.names)) < self.size:
            twice = next(name for name in self.names if self.names.count(name) > 1)
            raise WorkbenchError(f"two points are named {twice!r}")
        self._check_indices()
        self._check_mirror()
        check_ratios(self.measures or {})
        if self.head is not None and len(self.head) != self.size:
            raise WorkbenchError(f"head lists {len(self.head)} places for {self.size} points")
        if self.has_anchors and set(self.anchors[0]) == set(self.anchors[1]):
            raise WorkbenchError("the two anchors are made of the same points")

    @staticmethod
    def numbered(count: int) -> tuple[str, ...]:
        """The names of points that have none of their own."""
        return tuple(str(index) for index in range(count))

    @property
    def size(self) -> int:
        return len(self.names)

    @property
    def noun(self) -> Noun:
        return Noun(self.object, self.plural) if self.object else FACE if self.face else OBJECT

    @property
    def is_handed(self) -> bool:
        """Whether a mirror image differs. With mirror pairs, it is an object like any other."""
        return self.mirror is None and not self.face

    @cached_property
    def without_measures(self) -> "Scheme":
        """All that fitting and training depend on."""
        return replace(self, measures=None, head=None)

    def worded(self, text: str) -> str:
        return worded(text, self.noun)

    @property
    def inner(self) -> tuple[int, ...]:
        outer = set(self.outer)
        return tuple(index for index in range(self.size) if index not in outer)

    @property
    def has_anchors(self) -> bool:
        return all(self.anchors)

    def has_points_of(self, other: "Scheme") -> bool:
        """Whether both speak of the same points, as far as they tell: files often give no names."""
        if self.size != other.size:
            return False
        if self.numbered(self.size) not in (self.names, other.names):
            return self.names == other.names
        same_anchors = list(map(set, self.anchors)) == list(map(set, other.anchors))
        return same_anchors or not (self.has_anchors and other.has_anchors)

    def anchors_of(self, points: Floats) -> Floats:
        """Points (..., n, 2) to anchors (..., 2, 2); NaN where a group is empty or incomplete."""
        if not self.has_anchors:
            return np.full((*points.shape[:-2], 2, 2), np.nan)
        centres = [points[..., list(group), :].mean(axis=-2) for group in self.anchors]
        return np.stack(centres, axis=-2)

    def _check_indices(self) -> None:
        lists = {
            "anchors": self.anchors[0] + self.anchors[1],
            "outer": self.outer,
            "mirror": self.mirror or (),
            "sliding": self.sliding or (),
            **{f"measure {name!r}": each.points for name, each in (self.measures or {}).items()},
            **{f"contour {name!r}": indices for name, indices in self.contours.items()},
        }
        for where, indices in lists.items():
            for index in indices:
                if not 0 <= index < self.size:
                    raise WorkbenchError(
                        f"{where} names point {index}, but the points are 0 to {self.size - 1}"
                    )

    def _check_mirror(self) -> None:
        if self.mirror is None:
            return
        if len(self.mirror) != self.size:
            raise WorkbenchError(f"mirror lists {len(self.mirror)} twins for {self.size} points")
        for index, twin in enumerate(self.mirror):
            if self.mirror[twin] != index:
                raise WorkbenchError(
                    f"mirror pairs point {index} with {twin}, but {twin} with {self.mirror[twin]}"
                )
