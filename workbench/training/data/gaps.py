"""Estimates missing points, so that incomplete faces can still teach shape."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity, radius
from workbench.core.shape.warp import warp_weights


def _mean_shape(shapes: Floats) -> Floats:
    """Grown from the most complete shape, by aligning the others on the points that they share."""
    known = ~np.isnan(shapes[..., 0])
    mean = shapes[known.sum(axis=1).argmax()]
    for _ in range(3):
        total, count = np.zeros_like(mean), np.zeros(len(mean))
        for shape, has in zip(shapes, known, strict=True):
            shared = has & ~np.isnan(mean[:, 0])
            if shared.sum() >= 2:
                total[has] += Similarity.between(shape[shared], mean[shared])(shape[has])
                count[has] += 1
        mean = total / np.where(count > 0, count, np.nan)[:, None]
    return np.asarray(mean)


def fill_gaps(shapes: Floats, scheme: Scheme) -> Floats:
    """(k, n, 2) shapes with each NaN replaced by the mean shape's point, warped to that face."""
    known = np.asarray(~np.isnan(shapes).any(axis=2))
    if known.all():
        return shapes
    filled = np.where(known[..., None], shapes, np.nan)
    mean = _mean_shape(filled)
    never = [scheme.names[index] for index in np.flatnonzero(np.isnan(mean[:, 0]))]
    if never:
        raise WorkbenchError(
            f"no {scheme.noun} shows where these points belong: {', '.join(never[:10])}. "
            f"Place each on at least one {scheme.noun}, or remove it from the scheme"
        )
    for shape, has in zip(filled, known, strict=True):
        if not has.all():
            carried = Similarity.between(mean[has], shape[has])(mean)
            weights = warp_weights(mean[has], mean[~has], 0.6 * radius(mean))
            shape[~has] = carried[~has] + weights @ (shape[has] - carried[has])
    return filled
