"""Taking jitter out of a track. It looks both ways, so nothing lags."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.fitting.fit import Fit
from workbench.core.shape.geometry import lengths, radius
from workbench.video.track import Sighting

REACH, WIDTH = 3, 1.3  # frames to each side, and the Gaussian's deviation
ACTIVE = 0.1  # a point that changes so much is left to its readings
# A point that its neighbours in time would move further is really moving: radii, and its own
# errors.
JITTER, JITTER_BY_ERROR = 0.015, 0.6


def _activity_weight(activity: np.typing.ArrayLike) -> np.typing.NDArray[np.float64]:
    """From 1 for a still point to 0 for one that changes."""
    return np.asarray(1 / (1 + (np.asarray(activity) / ACTIVE) ** 4))


def spread_drift(carried: Sequence[Sighting], read: Sighting) -> None:
    """Over the frames since the last reading: evenly, or as the picture changed."""
    if read.drift is None:
        return
    evenly = _activity_weight(read.activity)
    for number, seen in enumerate(carried, 1):
        changed = np.minimum(seen.activity / (read.activity + 1e-6), 1)
        share = evenly * number / (len(carried) + 1) + (1 - evenly) * changed
        seen.fit = replace(
            seen.fit, points=seen.fit.points + np.reshape(share, (-1, 1)) * read.drift
        )


def smoothed(
    before: Sequence[Sighting | None], seen: Sighting, after: Sequence[Sighting | None]
) -> Fit:
    """`before` and `after` go outwards from it, with None where the face is absent."""
    fit, total, pull, activity = seen.fit, 1.0, np.zeros_like(seen.fit.points), seen.activity
    for apart, (earlier, later) in enumerate(zip(before[:REACH], after, strict=False), 1):
        if earlier is None or later is None:
            break
        weight = float(np.exp(-0.5 * (apart / WIDTH) ** 2))
        pull += weight * (earlier.fit.points + later.fit.points - 2 * fit.points)
        total += 2 * weight
        if apart < REACH:
            activity = np.maximum(activity, np.maximum(earlier.activity, later.activity))
    jitter = np.maximum(JITTER * radius(fit.points), JITTER_BY_ERROR * fit.uncertainty)
    share = _activity_weight(activity) / (1 + (lengths(pull / total) / jitter) ** 4)
    return replace(fit, points=fit.points + share[:, None] * pull / total)
