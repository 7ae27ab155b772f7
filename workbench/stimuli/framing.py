"""Where each face goes in the picture."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from workbench.analysis.measures import centroid_sizes
from workbench.analysis.procrustes import on_one_side, superimpose
from workbench.analysis.specimens import Specimens
from workbench.core.arrays import Floats, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.scale import PIXELS, usual_unit
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity, lie_on_other_side, to_complex
from workbench.io.errors import RequestError
from workbench.stimuli.recipe import SIDES, Recipe
from workbench.training.data.gaps import fill_gaps

LARGEST_DEFAULT = 2400
# In eye distances from between the eyes: a face's points may end at its brows, but its head does
# not.
HEAD = np.array([[-1.3, -1.85], [1.3, 1.0]])


class UnalignedError(WorkbenchError):
    def __init__(self, specimens: Specimens, which: Mask) -> None:
        super().__init__(f"the points to align by nearly coincide in {specimens.named(which)}")
        self.places = {specimens.places[row] for row in np.flatnonzero(which)}


@dataclass(frozen=True, eq=False)
class Alignment:
    """Faces brought together, upright and about as large as in their photos."""

    moves: Similarity  # (k, 1), of the faces as if none were mirrored
    mirrored: Mask
    points: Floats  # (k, n, 2) after them, with missing points estimated; NaN if no face has one
    handles: Floats  # (2, 2): the anchors or the chosen points of the mean


def _ends(scheme: Scheme, mean: Floats) -> tuple[list[int], list[int]]:
    """The anchors, or else the mean's leftmost and rightmost point."""
    if scheme.has_anchors and not np.isnan(scheme.anchors_of(mean)).any():
        return list(scheme.anchors[0]), list(scheme.anchors[1])
    return [int(np.nanargmin(mean[:, 0]))], [int(np.nanargmax(mean[:, 0]))]


@lru_cache(maxsize=2)
def aligned(specimens: Specimens, how: str, chosen: tuple[int, ...]) -> Alignment:
    scheme, mirrored = specimens.scheme, lie_on_other_side(specimens.points)
    points = on_one_side(specimens.points, mirrored)
    used = np.asarray(~np.isnan(points[..., 0]).all(axis=0))
    points[:, used] = fill_gaps(points[:, used], scheme)
    mean, sizes = np.full(points.shape[1:], np.nan), centroid_sizes(points[:, used])
    usual = np.flatnonzero(~mirrored)[0]
    mean[used] = superimpose(points[:, used])[0] * np.median(sizes)
    if mirrored.any():
        turn = Similarity.between(mean[used], points[usual, used]).factor
        mean = Similarity(turn / abs(turn), 0j)(mean)
    ends = _ends(scheme, mean)
    if scheme.has_anchors:
        left, right = (complex(to_complex(mean[group].mean(axis=0))) for group in ends)
        mean = Similarity(abs(right - left) / (right - left), 0j)(mean)
    if how == "points":
        if not all(0 <= index < scheme.size and used[index] for index in chosen):
            raise RequestError("one of the two points to align by is placed on no photo")
        ends = [chosen[0]], [chosen[1]]
    theirs, handles = (
        np.stack([each[..., g, :].mean(axis=-2) for g in ends], -2) for each in (points, mean)
    )
    by_all = how in ("procrustes", "size") or (how == "anchors" and not scheme.has_anchors)
    moves = (
        Similarity.between(points[:, used], mean[used])
        if by_all
        else Similarity.between(theirs, handles)
    )
    growth = np.abs(moves.factor[:, 0]) * sizes / np.median(sizes)
    if (lost := ~((growth > 0.05) & (growth < 20))).any():
        raise UnalignedError(specimens, lost)
    if how == "size":
        factor = moves.factor / np.abs(moves.factor) * _true_sizes(specimens)[:, None]
        centres = to_complex(points[:, used]).mean(axis=1, keepdims=True)
        moves = Similarity(factor, to_complex(mean[used]).mean() - factor * centres)
    return Alignment(moves, mirrored, moves(points), handles)


def _true_sizes(specimens: Specimens) -> Floats:
    unit = usual_unit(scale for scale in specimens.scales if scale.unit != PIXELS)
    others = np.array([scale.unit != unit or unit == PIXELS for scale in specimens.scales])
    if others.any():
        raise WorkbenchError(
            f"true size needs a scale in one unit, which these lack: {specimens.named(others)}"
        )
    per_pixel = np.array([scale.per_pixel for scale in specimens.scales])
    return np.asarray(per_pixel / np.median(per_pixel))


def framed(
    alignment: Alignment, scheme: Scheme, recipe: Recipe, also: Floats, most_side: int = SIDES[-1]
) -> tuple[tuple[int, int], Similarity]:
    """The picture's size, and the way into it. It holds all aligned points, and `also`."""
    held = np.vstack([alignment.points.reshape(-1, 2), also.reshape(-1, 2)])
    low, high = np.nanmin(held, axis=0), np.nanmax(held, axis=0)
    if scheme.face and scheme.has_anchors:
        eyes = np.median(scheme.anchors_of(alignment.points), axis=0)
        if not np.isnan(eyes).any():
            middle, head = eyes.mean(axis=0), eyes.mean(axis=0) + HEAD * np.ptp(eyes[:, 0])
            low, high = np.minimum(low, head[0]), np.maximum(high, head[1])
            reach = max(middle[0] - low[0], high[0] - middle[0])
            low[0], high[0] = middle[0] - reach, middle[0] + reach
    extent = high - low + 2 * recipe.margin / 100 * (high - low).max() + 2
    size = np.array(recipe.size or extent * min(1, LARGEST_DEFAULT / extent.max()), float)
    size = np.ceil(size * min(1, most_side / size.max())).clip(SIDES[0]).astype(int)
    if recipe.places:
        move = Similarity.between(
            alignment.handles, np.reshape(recipe.places, (2, 2)) / 100 * size - 0.5
        )
    else:
        scale = float((size / extent).min())
        move = Similarity(complex(scale), complex(*(size - 1) / 2 - scale * (low + high) / 2))
    return (int(size[0]), int(size[1])), move
