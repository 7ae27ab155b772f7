"""The result of fitting a model to one face."""

from dataclasses import dataclass, replace

from workbench.core.arrays import Floats
from workbench.core.labels import Face, Source, Status
from workbench.core.trace import Step


@dataclass(frozen=True, eq=False)
class Fit:
    points: Floats  # (n, 2); pinned points exactly as given
    anchors: Floats  # (2, 2)
    uncertainty: Floats  # (n,) expected error in pixels
    confidence: float  # 0 to 1, for the face as a whole
    trace: tuple[Step, ...] | None = None

    def to_face(self) -> Face:
        """The fit as labels that a model placed."""
        return replace(
            Face.of(self.points, Source.MODEL, Status.FITTED),
            anchors=self.anchors,
            confidence=self.confidence,
            uncertainty=self.uncertainty,
        )
