"""The result of a fit, and its trace: what it did, as the arrays that its stages used."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, partial

from workbench.core.arrays import Array, Floats, Ints
from workbench.core.labels import Face, Source, Status

FUSED_MAPS = ("voting", "response", "fused")


class Role(StrEnum):
    """What a stage is for. The window lays out a trace by this."""

    FINDER = "finder"  # says where the objects of a photo are, and places no point
    START = "start"  # lays a mean shape on what is known
    WIDE = "wide"  # places the points by maps that cover the whole object
    VOTE = "vote"  # proposes a whole shape, which is shown as a voting map for each point
    FINE = "fine"  # searches around each point
    INNER = "inner"  # the AAM
    OUTER = "outer"  # the ASM
    RESULT = "result"


@dataclass(frozen=True, eq=False)
class Maps:
    """A stack of small pictures, each with its place in the image."""

    values: Floats  # (k, rows, columns); NaN outside an AAM's mesh
    to_image: Floats  # (k, 2, 3), takes (column, row, 1) to image (x, y)
    # (k,) the point that each map belongs to; None for one map of the whole face.
    indices: Ints | None = None


@dataclass(frozen=True, eq=False)
class StepDetails:
    proposal: Floats
    maps: Mapping[str, Maps] = field(default_factory=dict)
    arrays: Mapping[str, Array] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Step:
    """One iteration of one stage. All points are in image coordinates."""

    stage: str
    title: str  # tells the stages of a method apart, such as "Voting 2" or "AAM inner"
    iteration: int  # from 0, within the stage
    points: Floats  # (n, 2), the estimate after this step
    trust: Floats  # (n,), the share of the way to the proposal that the estimate went
    make_details: Callable[[], StepDetails]  # called when they are first looked at
    role: Role
    map_names: tuple[str, ...] = ()  # of `maps`, known without laying them out

    @cached_property
    def _details(self) -> StepDetails:
        return self.make_details()

    @property
    def proposal(self) -> Floats:
        """(n, 2), where the stage alone would put the points."""
        return self._details.proposal

    @property
    def maps(self) -> Mapping[str, Maps]:
        return self._details.maps

    @property
    def arrays(self) -> Mapping[str, Array]:
        return self._details.arrays

    @property
    def is_second_opinion(self) -> bool:
        """It moves no point."""
        return not self.trust.any()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"make_details": partial(StepDetails, **vars(self._details))}


@dataclass(frozen=True, eq=False)
class Fit:
    """One object's n points, as a model placed them. Places are (x, y) in the image's pixels.

    points: (n, 2). Pinned points are exactly as given.
    anchors: (2, 2), the left and the right one.
    uncertainty: (n,), each point's expected error in pixels.
    confidence: from 0 to 1, the chance that the object is there and the fit has not failed.
    trace: the steps in the order run, or None unless they were asked for.
    """

    points: Floats
    anchors: Floats
    uncertainty: Floats
    confidence: float
    trace: tuple[Step, ...] | None = None
    mirrored: bool = False  # the object is a mirror image of those that the model learned from
    presence: float = 1.0  # the chance that there is such an object at all; part of `confidence`

    def to_face(self) -> Face:
        """The fit as labels that a model placed."""
        return replace(
            Face.of(self.points, Source.MODEL, Status.FITTED),
            anchors=self.anchors,
            confidence=self.confidence,
            uncertainty=self.uncertainty,
        )
