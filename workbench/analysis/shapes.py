"""A shape analysis: Procrustes alignment, then principal components in the tangent space."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from workbench.analysis.measures import centroid_sizes
from workbench.analysis.procrustes import Sliders, Sliding, superimpose, with_gaps_estimated
from workbench.analysis.specimens import Specimens
from workbench.core.arrays import Floats, Ints, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.scale import usual_unit
from workbench.core.shape.geometry import lengths, lie_on_other_side
from workbench.core.shape.warp import ThinPlate
from workbench.io.text import counted

Missing = Literal["estimate", "omit"]
FEWEST_SPECIMENS, FEWEST_POINTS = 3, 3
LEAST_VARIANCE = 1e-12  # of shapes of size 1; rounding to six decimals leaves less
MAGNIFICATIONS, MOST_STRAIN = (1, 2, 3, 5, 10, 20, 50), 0.8
GRID_LINES, GRID_FINENESS = 16, 3


@dataclass(frozen=True, eq=False)
class ShapeAnalysis:
    specimens: Specimens  # those that went in
    mean: Floats  # (n, 2), of centroid size 1
    aligned: Floats  # (k, n, 2) in the tangent space
    sizes: Floats  # (k,) centroid sizes, each in the unit of its scale
    components: Floats  # (c, n, 2), orthonormal
    variances: Floats  # (c,)
    scores: Floats  # (k, c)
    mirrored: Mask  # (k,) likely mirror images of the others
    remarks: tuple[str, ...]  # what a reader must know
    points: Floats  # (k, n, 2) as they were given, with the missing ones estimated
    slide: Sliding | None

    @property
    def percents(self) -> Floats:
        return np.asarray(100 * self.variances / self.variances.sum())

    @property
    def distances(self) -> Floats:
        """(k,) Procrustes distances from the mean."""
        return np.asarray(np.linalg.norm(self.aligned - self.mean, axis=(1, 2)))

    @property
    def unit(self) -> str:
        """Of most sizes."""
        return usual_unit(self.specimens.scales)

    @property
    def size_title(self) -> str:
        return f"Log centroid size ({self.unit})"

    @property
    def log_sizes(self) -> Floats:
        """(k,) NaN for a size that is in another unit than most, and cannot be compared."""
        units = np.array([scale.unit for scale in self.specimens.scales])
        return np.where(units == self.unit, np.log(self.sizes), np.nan)

    def magnified(self, shapes: Floats, times: float) -> Floats:
        """(..., n, 2) shapes, so many times as far from the mean."""
        return self.mean + times * (shapes - self.mean)

    def plain_magnification(self, shapes: Floats) -> float:
        """The greatest round one at which the grids of these (m, n, 2) shapes hardly fold."""
        weights, lines = self.grid
        steps = np.vstack([np.diff(weights[line], axis=0) for line in lines])
        strains = lengths(steps @ (shapes - self.mean)) / lengths(steps @ self.mean)
        strain = np.quantile(strains, 0.99, axis=1).max()
        return max((each for each in MAGNIFICATIONS if each * strain <= MOST_STRAIN), default=1)

    def farthest(self, count: int) -> Ints:
        return np.argsort(-self.distances, kind="stable")[:count]

    def shape_at(self, components: ArrayLike, scores: ArrayLike) -> Floats:
        """(n, 2) with these scores on these components, counted from 0."""
        chosen = self.components[np.asarray(components)]
        return np.asarray(self.mean + np.tensordot(np.asarray(scores), chosen, 1))

    @cached_property
    def grid(self) -> tuple[Floats, list[Ints]]:
        """Weights that take a shape to the nodes of its thin-plate grid, and each line's nodes."""
        low, extent = self.mean.min(axis=0), np.ptp(self.mean, axis=0)
        step = extent.max() / (GRID_LINES - 2)
        counts = (np.ceil(extent / step).astype(int) + 2) * GRID_FINENESS + 1
        axes = ((np.arange(count) - (count - 1) / 2) * step / GRID_FINENESS for count in counts)
        nodes = low + extent / 2 + np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
        numbers = np.arange(len(nodes)).reshape(counts[::-1])
        lines = [*numbers[::GRID_FINENESS], *numbers.T[::GRID_FINENESS]]
        return ThinPlate(self.mean, nodes).weights(1e-4), lines


def complete_specimens(given: Specimens, missing: Missing) -> tuple[Specimens, Floats, list[str]]:
    """Those that have a shape, with their (k, n, 2) points; and what was estimated or left out."""
    size, remarks = given.scheme.size, []
    if size < FEWEST_POINTS:
        raise WorkbenchError(f"a shape takes at least {FEWEST_POINTS} points, not {size}")
    gaps = np.isnan(given.points[..., 0]).sum(axis=1)
    most = 0 if missing == "omit" else min(size // 2, size - FEWEST_POINTS)
    is_spot = (np.nanmax(given.points, axis=1) == np.nanmin(given.points, axis=1)).all(axis=1)
    lack = "missing points" if missing == "omit" else "too many missing points to estimate"
    for cause, which in (
        (lack, gaps > most),
        ("points that all coincide", is_spot & (gaps <= most)),
    ):
        if which.any():
            remarks.append(f"Left out, for {cause}: {which.sum():,} ({given.named(which)}).")
    is_used = (gaps <= most) & ~is_spot
    if (estimated := is_used & (gaps > 0)).any():
        remarks.append(
            f"{counted(int(gaps[estimated].sum()), 'missing point')} estimated, in"
            f" {counted(int(estimated.sum()), given.noun)}: {given.named(estimated)}."
        )
    used = given if is_used.all() else given.only(np.flatnonzero(is_used))
    return used, with_gaps_estimated(used.points, used.scheme), remarks


def analyse_shapes(
    specimens: Specimens, slide: Sliding | None = None, missing: Missing = "estimate"
) -> ShapeAnalysis:
    used, points, remarks = complete_specimens(specimens, missing)
    if len(used) < FEWEST_SPECIMENS:
        lack = f"a shape analysis takes at least {FEWEST_SPECIMENS} specimens, not {len(used)}."
        raise WorkbenchError(" ".join([lack, *remarks]))
    sliders = Sliders.of(used.scheme) if slide else None
    mean, aligned = superimpose(points, sliders, slide or "bending")
    flat = (aligned - aligned.mean(axis=0)).reshape(len(used), -1)
    if len(flat) > flat.shape[1]:
        squares, vectors = (each[..., ::-1] for each in np.linalg.eigh(flat.T @ flat))
    else:
        vectors, singular, _ = np.linalg.svd(flat.T, full_matrices=False)
        squares = singular**2
    variances = squares / (len(used) - 1)
    if variances[0] < LEAST_VARIANCE:
        raise WorkbenchError("the shapes are identical, so there is no variation to analyse")
    count = int(np.sum(variances > 1e-10 * variances[0]))
    vectors = vectors[:, :count].T
    vectors = vectors * np.sign(vectors[np.arange(count), np.abs(vectors).argmax(axis=1)])[:, None]
    if (mirrored := lie_on_other_side(points)).any():
        remarks.append(
            f"Likely mirror images, which will dominate the first component: "
            f"{used.named(mirrored)}."
        )
    if sliders:
        by = "bending energy" if slide == "bending" else "Procrustes distance"
        remarks.append(f"{counted(len(sliders.points), 'point')} slid, by {by}.")
    sizes = centroid_sizes(points) * used.per_pixel
    return ShapeAnalysis(
        used,
        mean,
        aligned,
        sizes,
        vectors.reshape(count, -1, 2),
        variances[:count],
        flat @ vectors.T,
        mirrored,
        (used.census(), *remarks, *used.turn_remarks(), *used.scale_remarks()),
        points,
        slide,
    )
