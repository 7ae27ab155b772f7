"""The result of a fit, and its trace: what it did, as the arrays that its stages used."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from workbench.core.arrays import Array, Floats, Ints
from workbench.core.labels import Face, Source, Status


@dataclass(frozen=True, eq=False)
class Maps:
    """A stack of small pictures, each with its place in the image."""

    values: Floats  # (k, rows, columns); NaN outside an AAM's mesh
    to_image: Floats  # (k, 2, 3), takes (column, row, 1) to image (x, y)
    # (k,) the point that each map belongs to; None for one map of the whole face.
    indices: Ints | None = None


@dataclass(frozen=True, eq=False)
class Step:
    """One iteration of one stage. All points are in image coordinates.

    | stage | maps | arrays |
    | --- | --- | --- |
    | anchors, regression, result | | |
    | align | | indices of the points that it places |
    | base | | base_points (m, 2) |
    | hough | voting, response, fused | |
    | clm | response | |
    | aam | warped, reconstruction, residual | mesh_points, mesh_triangles, cost, indices |
    | asm | cost; V, H and E, or profile if 1-D | normals (k, 2), one for each cost map |
    """

    stage: str
    title: str  # tells the stages of a method apart, such as "Voting 2" or "AAM inner"
    iteration: int  # from 0, within the stage
    points: Floats  # (n, 2), the estimate after this step
    proposal: Floats  # (n, 2), where the stage alone would put the points
    trust: Floats  # (n,), the share of the way to the proposal that the estimate went
    maps: Mapping[str, Maps] = field(default_factory=dict)
    arrays: Mapping[str, Array] = field(default_factory=dict)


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
