"""Generalised Procrustes analysis, with sliding semilandmarks. Shapes are (k, n, 2)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.core.arrays import Array, Floats, Ints, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import (
    contour_neighbours,
    lie_on_other_side,
    to_complex,
    to_pairs,
)
from workbench.core.shape.warp import ThinPlate, bending_matrix
from workbench.training.data.gaps import fill_gaps

Sliding = Literal["bending", "procrustes"]
MOST_ROUNDS, SETTLED = 100, 1e-10
# Sliding along tangents never quite ends: the points creep off their curves. So it is cut short.
SLIDING_ROUNDS = 9  # as in geomorph, whose ten iterations count the first alignment
AT_ONCE = 2_000_000  # numbers in the sliding systems


@dataclass(frozen=True, eq=False)
class Sliders:
    points: Ints  # (s,)
    neighbours: Ints  # (s, 2), whose chord gives each one's tangent

    @staticmethod
    def of(scheme: Scheme) -> "Sliders":
        neighbours = contour_neighbours(scheme)
        points = sliding_points(scheme)
        if not points:
            raise WorkbenchError(
                f"the scheme {scheme.name} has no points that may slide: list them as `sliding`,"
                " above its [contours] line"
            )
        for index in points:
            if index in neighbours[index]:
                raise WorkbenchError(
                    f"point {scheme.names[index]} cannot slide: it lies within no contour"
                )
        own = np.unique(points)
        return Sliders(own, neighbours[own])


def sliding_points(scheme: Scheme) -> tuple[int, ...]:
    """Those that the scheme lists.

    Without a list, the inner points of a TPS file's curves, or of a face's open contours off its
    midline.
    """
    if scheme.sliding is not None:
        return scheme.sliding
    traced = [v for k, v in scheme.contours.items() if k.startswith(("curve_", "outline_"))]
    if traced or not (scheme.face and scheme.mirror):
        return tuple(i for line in traced for i in line[line[0] != line[-1] : -1])
    lines = [line for line in scheme.contours.values() if line[0] != line[-1]]
    ends = {i for line in lines for i in (line[0], line[-1])}
    return tuple(i for line in lines for i in line if i not in ends and scheme.mirror[i] != i)


def _standardised(shapes: Array) -> Array:
    centred = shapes - shapes.mean(axis=-1, keepdims=True)
    return np.asarray(centred / np.linalg.norm(centred, axis=-1, keepdims=True))


def _turned_to(shapes: Array, mean: Array) -> Array:
    return np.asarray(shapes * np.exp(1j * np.angle(shapes.conj() @ mean))[:, None])


def _aligned(shapes: Array, mean: Array) -> tuple[Array, Array]:
    """Complex shapes of size 1, turned to their mean; and that mean, of size 1."""
    shapes = _standardised(shapes)
    for _ in range(MOST_ROUNDS):
        turns = np.exp(1j * np.angle(shapes.conj() @ mean))
        before, mean = mean, _standardised(turns @ shapes)
        if np.abs(mean - before).max() < SETTLED:
            break
    return _turned_to(shapes, mean), mean


def _slid(shapes: Array, mean: Array, sliders: Sliders, how: Sliding) -> Array:
    own, (before, after) = sliders.points, sliders.neighbours.T
    tangents = np.exp(1j * np.angle(shapes[:, after] - shapes[:, before]))
    if how == "procrustes":
        steps = (tangents.conj() * (mean - shapes)[:, own]).real
    else:
        bending = bending_matrix(to_pairs(mean))
        pulls = (tangents.conj() * ((mean - shapes) @ bending[:, own])).real
        among, steps = bending[np.ix_(own, own)], np.empty_like(pulls)
        steady = 1e-9 * np.trace(among) / len(own) * np.eye(len(own))
        pairs, count = to_pairs(tangents), max(AT_ONCE // among.size, 1)
        for rows in (slice(start, start + count) for start in range(0, len(shapes), count)):
            systems = among * (pairs[rows] @ pairs[rows].mT) + steady
            steps[rows] = np.linalg.solve(systems, pulls[rows, :, None])[..., 0]
    moved = shapes.copy()
    moved[:, own] += steps * tangents
    return moved


def superimpose(
    shapes: Floats, sliders: Sliders | None = None, how: Sliding = "bending"
) -> tuple[Floats, Floats]:
    """The mean shape, of centroid size 1, and the shapes projected into its tangent space.

    No shape is reflected. The mean is turned as the shapes mostly are. As in geomorph, a shape
    keeps the centre and size that its points had before they slid, and is only turned again.
    """
    given = _standardised(to_complex(shapes))
    aligned, mean = _aligned(given, given[0])
    for _ in range(SLIDING_ROUNDS if sliders else 0):
        assert sliders is not None
        aligned = _turned_to(_slid(aligned, mean, sliders, how), mean)
        mean = _standardised(aligned.mean(axis=0))
    aligned = aligned + (1 - (aligned @ mean.conj()).real)[:, None] * mean
    usual = np.exp(1j * np.angle((given @ mean.conj()).sum()))
    return to_pairs(mean * usual), to_pairs(aligned * usual)


def bending_energies(shapes: Floats) -> Floats:
    """(k,) of the thin-plate splines from the mean of aligned shapes to each."""
    mean = shapes.mean(axis=0)
    away = shapes - mean
    return np.asarray(((bending_matrix(mean) @ away) * away).sum(axis=(1, 2)))


def on_one_side(shapes: Floats, mirrored: Mask) -> Floats:
    return np.where(mirrored[:, None, None], shapes * [1, -1], shapes)


def with_gaps_estimated(shapes: Floats, scheme: Scheme) -> Floats:
    """Each missing point is the mean shape's, bent by a thin-plate spline onto the other points."""
    missing = np.isnan(shapes[..., 0])
    is_whole = ~missing.any(axis=1)
    if is_whole.all():
        return shapes
    # A mean of both sides would collapse. The spline takes this one to either.
    examples = on_one_side(shapes, lie_on_other_side(shapes))
    examples = examples[is_whole] if is_whole.any() else fill_gaps(examples, scheme)
    mean, filled = superimpose(examples)[0], shapes.copy()
    weights: dict[bytes, Floats] = {}
    for row in np.flatnonzero(~is_whole):
        gaps = missing[row]
        if gaps.tobytes() not in weights:
            weights[gaps.tobytes()] = ThinPlate(mean[~gaps], mean[gaps]).weights()
        filled[row, gaps] = weights[gaps.tobytes()] @ shapes[row, ~gaps]
    return filled
