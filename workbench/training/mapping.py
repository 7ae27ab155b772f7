"""Learns how a scheme's points follow those of a base, from (k, m, 2) and (k, n, 2) points."""

from itertools import pairwise

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.model import Model
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity, carried, lengths, radius
from workbench.core.shape.warp import closeness, warp_weights
from workbench.core.stages.base import SchemeMapping

# In radii of the base shape: how far the warp reaches, and how far a learned offset does.
WARP_REACH, OFFSET_REACH = 0.8, 0.8
WARP_SMOOTHING = 0.05
PENALTIES = (1e2, 3e2, 1e3, 3e3, 1e4, 1e9)
NEAREST_INPUTS = 48
# In frame pixels: how far a contour draws points along; within how much two contours are equally
# near; and from how far apart two sides of a seam, such as closed lips, can be told by their place.
CONTOUR_REACH, EQUALLY_NEAR, LEAST_GAP = 7.0, 1.5, 0.7
SEAM_WIDTH = 3.0
# In standard errors: a smaller mean offset from the base's own points is put down to chance.
CHANCE = 2.0


def _aligned(theirs: Floats, ours: Floats) -> tuple[Floats, Floats]:
    to_usual = Similarity.between(theirs.mean(axis=0), theirs).inverse
    return to_usual(theirs), to_usual(ours)


def _segments(scheme: Scheme) -> Ints:
    """(s, 2) neighbours on contours. A point that lies on none is a segment of its own."""
    pairs = [pair for contour in scheme.contours.values() for pair in pairwise(contour)]
    alone = set(range(scheme.size)).difference(*pairs)
    return np.array(pairs + [(point, point) for point in sorted(alone)])


def _feet(point: Floats, shape: Floats, segments: Ints) -> Floats:
    """(s, len(shape)): the nearest place on each segment, as weights of the shape's points."""
    start, way = shape[segments[:, 0]], shape[segments[:, 1]] - shape[segments[:, 0]]
    along = (np.vecdot(point - start, way) / (np.vecdot(way, way) + 1e-9)).clip(0, 1)[:, None]
    ends = np.eye(len(shape))[segments]
    return np.asarray((1 - along) * ends[:, 0] + along * ends[:, 1])


def _share_of_upper_side(index: int, mean: Floats, segments: Ints) -> float:
    """1 if our point is the upper side of a seam, 0 if the lower, and a half if it is the seam."""
    others = segments[(segments != index).all(axis=1)]
    offsets = _feet(mean[index], mean, others) @ mean - mean[index]
    # Across the seam, and not further along the point's own contour.
    apart = np.where(np.abs(offsets[:, 0]) < EQUALLY_NEAR, lengths(offsets), np.inf)
    if apart.min(initial=np.inf) > SEAM_WIDTH:
        return 0.5
    below = offsets[apart.argmin(), 1]
    # Where the examples' lips coincide, schemes list the upper one first.
    return float(below > 0 if abs(below) > LEAST_GAP else index < others[apart.argmin()].max())


def _following(base_mean: Floats, mean: Floats, base: Model, scheme: Scheme) -> Floats:
    """(n, m). A smooth warp cannot part lips or lids, so points near a contour go with that."""
    theirs, ours, places = _segments(base.scheme), _segments(scheme), []
    # The base's own mean has its lips parted, and so tells which of two contours is the upper.
    parted = carried(base.shape.mean, base.shape.mean, base_mean)[:, 1]
    for index, point in enumerate(mean):
        feet = _feet(point, base_mean, theirs)
        offsets = feet @ base_mean - point
        apart = lengths(offsets)
        is_level = np.abs(offsets[:, 0] - offsets[apart.argmin(), 0]) < EQUALLY_NEAR / 2
        near = feet[(apart < apart.min() + EQUALLY_NEAR) & is_level]
        upper = _share_of_upper_side(index, mean, ours) if len(near) > 1 else 1.0
        heights = near @ parted
        places.append(upper * near[heights.argmin()] + (1 - upper) * near[heights.argmax()])
    feet, reach = np.array(places), WARP_REACH * radius(base_mean)
    warp, at_feet = (
        warp_weights(base_mean, each, reach, WARP_SMOOTHING) for each in (mean, feet @ base_mean)
    )
    drawn = np.exp(-((lengths(mean - feet @ base_mean) / CONTOUR_REACH) ** 4))
    return np.asarray(warp + drawn[:, None] * (feet - at_feet))


def train_mapping(
    theirs: Floats, ours: Floats, base: Model, scheme: Scheme, faces: int
) -> SchemeMapping:
    """It learns only where our points lie; how they move comes from the base."""
    theirs, ours = _aligned(theirs, ours)
    base_mean, mean = theirs.mean(axis=0), ours.mean(axis=0)
    if not scheme.has_points_of(base.scheme):
        weights = _following(base_mean, mean, base, scheme)
        return SchemeMapping(base_mean, mean, np.kron(weights.T, np.eye(2)))
    noise = np.maximum((ours - theirs).var(axis=0).sum(axis=1), 1) / faces
    kept = (1 - CHANCE**2 * noise / (lengths(mean - base_mean) ** 2 + 1e-9)).clip(0)
    mean = base_mean + kept[:, None] * (mean - base_mean)
    return SchemeMapping(base_mean, mean, np.eye(mean.size))


def train_offsets(placed: Floats, ours: Floats) -> list[SchemeMapping]:
    """For each of `PENALTIES`, a ridge regression of each point's error on the shape nearby."""
    placed, ours = _aligned(placed, ours)
    mean, same = placed.mean(axis=0), np.eye(placed[0].size)
    inputs, left = ((each).reshape(len(ours), -1) for each in (placed - mean, ours - placed))
    near = np.repeat(closeness(mean, mean, OFFSET_REACH * radius(mean)), 2, axis=1)
    gram, cross = inputs.T @ inputs, (inputs.T @ left).reshape(len(same), -1, 2)
    corrections = np.zeros((len(PENALTIES), *cross.shape))
    for point, weights in enumerate(near):
        used = np.argsort(weights)[-NEAREST_INPUTS:]
        scale = weights[used, None]
        values, vectors = np.linalg.eigh(scale * gram[np.ix_(used, used)] * scale.T)
        turned = vectors.T @ (scale * cross[used, point])
        for correction, penalty in zip(corrections, PENALTIES, strict=True):
            correction[used, point] = scale * (vectors / (values + penalty)) @ turned
    whole = ours.mean(axis=0)
    return [SchemeMapping(mean, whole, same + each.reshape(same.shape)) for each in corrections]
