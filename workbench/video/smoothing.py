"""Taking jitter out of a track. It looks both ways, so nothing lags."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.fitting.fit import Fit
from workbench.core.shape.geometry import Similarity, lengths, radius
from workbench.video.track import Sighting

REACH, WIDTH = 3, 1.3  # frames to each side, and the Gaussian's deviation
ACTIVE = 0.1  # a point that changes so much is left to its readings
# A point that its neighbours in time would move further is really moving: radii, and its own
# errors.
JITTER, JITTER_BY_ERROR = 0.015, 0.6


def _fading(value: Floats | float, half: Floats | float) -> Floats:
    """From 1 at 0, through a half there, to 0."""
    return np.asarray(1 / (1 + (value / half) ** 4))


def spread_drift(carried: Sequence[Sighting], read: Sighting) -> None:
    """Over the frames since the last reading: evenly, or as the picture changed."""
    if read.drift is None:
        return
    evenly = _fading(read.activity, ACTIVE)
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
    fit, total, activity = seen.fit, 1.0, seen.activity
    # By the neighbours as they lie, and by their shapes alone: a jerk of the head is no blink.
    pulls = np.zeros((2, *fit.points.shape))
    for apart, (earlier, later) in enumerate(zip(before[:REACH], after, strict=False), 1):
        if earlier is None or later is None:
            break
        pair, weight = (
            np.array([earlier.fit.points, later.fit.points]),
            np.exp(-0.5 * (apart / WIDTH) ** 2),
        )
        aligned = Similarity.between(pair, fit.points)(pair)
        pulls += weight * (np.array([pair, aligned]) - fit.points).sum(axis=1)
        total += 2 * weight
        if apart < REACH:
            activity = np.maximum(activity, np.maximum(earlier.activity, later.activity))
    pose, shape = (pulls[0] - pulls[1]) / total, pulls[1] / total
    least = JITTER * radius(fit.points)
    jitter = np.maximum(least, JITTER_BY_ERROR * fit.uncertainty)
    share = _fading(activity, ACTIVE) * _fading(lengths(shape), jitter)
    points = fit.points + share[:, None] * shape + _fading(lengths(pose).max(), least) * pose
    return replace(fit, points=points)
