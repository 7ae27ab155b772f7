"""What a stage is: it reads the features and an estimate, and proposes better points."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

import numpy as np

from workbench.core.arrays import Array, Floats, Ints, Mask
from workbench.core.features import Features
from workbench.core.fitting.fit import Maps, Role, Step
from workbench.core.object_maps import ObjectMaps
from workbench.core.settings import FitSettings
from workbench.core.shape.covariance import Estimate
from workbench.core.shape.measurements import PLACED, Measurements

if TYPE_CHECKING:
    from workbench.core.shape.shape_model import ShapeModel
    from workbench.core.stages.hough.voting import AnchorVotes

T = TypeVar("T")

# The variance, in frame pixels squared, of a target about which nothing is known.
UNKNOWN = 1e6

StageDiagnostics = tuple[Mapping[str, Maps], Mapping[str, Array]]


@dataclass(frozen=True, eq=False)
class FitContext:
    """What stays the same throughout one fit."""

    features: Features
    measured: Measurements
    hidden: Mask  # (n,) points whose image evidence is ignored
    settings: FitSettings
    keeps_maps: bool = False  # for the next fit; training's many views have no room for that
    previous: Estimate | None = None  # where the frame before this one expects the points
    anchor_error: float = PLACED  # as in `measured`
    responses: ObjectMaps | None = None  # another network's
    given_anchors: Floats | None = None  # where they are not the frame's; see `reframed`
    memo: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def anchors(self) -> Floats:
        """(2, 2) in the image."""
        return self.features.anchors if self.given_anchors is None else self.given_anchors

    def remembered(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gave when it was first asked for in this fit."""
        if key not in self.memo:
            self.memo[key] = make()
        return cast(T, self.memo[key])

    def reframed(self, anchors: Floats) -> "FitContext":
        """The same fit, in a frame that lies on other anchors than those that were given."""
        if np.allclose(anchors, self.features.anchors, rtol=0, atol=1e-6):
            return self
        return self.on(self.features.at(self.features.frame, anchors))

    def on(self, features: Features) -> "FitContext":
        move = self.features.to_image.then(features.to_image.inverse)
        return replace(
            self,
            features=features,
            measured=replace(self.measured, positions=move(self.measured.positions)),
            previous=self.previous and self.previous.moved(move),
            given_anchors=self.anchors,
        )

    def by_window(self, key: Hashable, corners: Ints, compute: Callable[[Ints], Floats]) -> Floats:
        """(n, m) maps that depend on nothing but `key` and their (n, 2) windows.

        `compute` makes those of the given points. During a drag most windows stay where
        they are, so the previous fit's maps of them are used again.
        """
        if not self.keeps_maps:
            return compute(np.arange(len(corners)))
        if (latest := self.features.latest_maps.get(key)) is None:
            values = compute(np.arange(len(corners)))
        else:
            values = latest[1].copy()
            if len(moved := np.flatnonzero((corners != latest[0]).any(axis=1))):
                values[moved] = compute(moved)
        self.features.latest_maps[key] = (corners, values)
        return values.copy()

    def maps(self, values: Floats, to_frame: Floats, indices: Ints | None) -> Maps:
        """Maps placed in the image, from their (k, 2, 3) places in the frame."""
        outer = self.features.to_image.matrix
        to_image = outer[:, :2] @ to_frame
        to_image[:, :, 2] += outer[:, 2]
        return Maps(values, to_image, indices)


def _no_diagnostics() -> StageDiagnostics:
    return {}, {}


@dataclass(frozen=True, eq=False)
class Proposal:
    points: Floats  # (n, 2) in the frame
    # Called only for a trace: it lays out arrays that the stage has already computed.
    diagnostics: Callable[[], StageDiagnostics] = _no_diagnostics
    # Where the stage runs others within it: the step of theirs that this proposal passes on.
    passed_on: Step | None = None
    doubt: Floats | None = None  # (n,) expected errors, if the stage can tell


class Stage(ABC):
    """Subclass it as a frozen dataclass, and mark that with `stored` to save it in a model."""

    kind: ClassVar[str]  # `Step.stage` in a trace
    title: ClassVar[str]  # in the settings
    role: ClassVar[Role] = Role.FINE

    @property
    def inner_kinds(self) -> tuple[str, ...]:
        """Of the stages that work within this one, and so can be skipped there too."""
        return ()

    @property
    def fusion_title(self) -> str:
        """What the fusion "ridge" is here, if the stage fuses maps."""
        return ""

    @property
    def map_names(self) -> tuple[str, ...]:
        """Of the maps that its steps have, which are only laid out when they are looked at."""
        return ("voting",) if self.role is Role.VOTE else ()

    @property
    def takes_profiles(self) -> bool:
        """Whether the anchors may coincide, where this is a method's first stage."""
        return False

    @property
    def has_quick_reading(self) -> bool:
        """Whether it can make do with a quick reading. Only one more stage then follows."""
        return self.takes_profiles

    @property
    def priors(self) -> "tuple[AnchorVotes, ShapeModel] | None":
        """Its votes and its shape model, if it has them, to fuse other maps with."""
        return None

    def frame_anchors(self, context: FitContext) -> Floats:
        """Where in the image the frame should lie, where this is a method's first stage."""
        return context.anchors

    def steady_features(self, context: FitContext) -> Features:
        """Those of a frame that a drag does not move, if this first stage knows one."""
        return context.features

    def step_count(self, settings: FitSettings) -> int:
        """How many proposals `run` gives. Only a second opinion is asked."""
        return 1

    @abstractmethod
    def run(self, context: FitContext, estimate: Estimate) -> Iterator[Proposal]:
        """One proposal an iteration; the last one counts."""


def stage_titles() -> dict[str, str]:
    """By kind, of every stage that is defined."""
    titles, waiting = {}, Stage.__subclasses__()
    for stage in waiting:
        waiting += stage.__subclasses__()
        if hasattr(stage, "kind"):
            titles[stage.kind] = getattr(stage, "title", stage.kind)
    return titles
