"""Measures of fitted points against true ones.

Points are (..., n, 2). A true point that is missing is NaN and takes no part. A face that was not
found has NaN for all its fitted points, and so for its error: rates and curves count it as failed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.shape.geometry import lengths

FOUND_WITHIN = 25.0  # % of the anchor distance; a fit further off belongs to something else
FAILURE_ABOVE = 8.0  # % of the anchor distance
RESAMPLES = 1000


@dataclass(frozen=True)
class Statistic:
    """A value with its 95% interval, which is NaN where there is none."""

    value: float
    low: float = np.nan
    high: float = np.nan


def known_mean(values: Floats, axis: int | None = None) -> Floats:
    """The mean of what is not NaN; NaN, with no warning, where nothing is."""
    count = np.sum(~np.isnan(values), axis=axis)
    return np.asarray(np.nansum(values, axis=axis) / np.where(count > 0, count, np.nan))


def span(pairs: Floats) -> Floats:
    """(..., 2, 2) to (...): the distance within each pair, or NaN where it could not divide."""
    distances = lengths(pairs[..., 1, :] - pairs[..., 0, :])
    return np.where(distances > 0, distances, np.nan)


def pixel_error(fitted: Floats, true: Floats) -> Floats:
    """(...) the mean distance from fitted to true points."""
    return known_mean(lengths(fitted - true), axis=-1)


def relative_error(fitted: Floats, true: Floats, pairs: Floats) -> Floats:
    """(...) the mean distance, as a percentage of that within each of the (..., 2, 2) pairs."""
    return np.asarray(100 * pixel_error(fitted, true) / span(pairs))


def rms_error(fitted: Floats, true: Floats) -> Floats:
    """(...) the root of the mean squared distance, in pixels."""
    return np.sqrt(known_mean(lengths(fitted - true) ** 2, axis=-1))


def group_centres(points: Floats, groups: Sequence[Sequence[int]]) -> Floats:
    return np.stack([points[..., list(group), :].mean(axis=-2) for group in groups], axis=-2)


def share_within(errors: Floats, thresholds: Floats) -> Floats:
    """The cumulative error curve: for each threshold, the share of errors that are at most that."""
    return np.searchsorted(np.sort(errors, axis=None), thresholds, side="right") / errors.size


def failure_rate(errors: Floats, threshold: float = FAILURE_ABOVE) -> float:
    return float(np.mean(~(errors <= threshold)))


def area_under_curve(errors: Floats, threshold: float = FAILURE_ABOVE) -> float:
    """The exact area under the cumulative error curve up to the threshold, from 0 to 1."""
    return float(np.mean(1 - np.fmin(errors, threshold) / threshold))


def mean_and_median(errors: Floats, groups: Ints) -> tuple[Statistic, Statistic]:
    """Of the errors that are not NaN, with percentile bootstrap intervals.

    Errors of one group are drawn together: a person's photos are not independent evidence.
    """
    known = ~np.isnan(errors)
    errors = errors[known]
    if errors.size == 0:
        return Statistic(np.nan), Statistic(np.nan)
    mean, median = float(errors.mean()), float(np.median(errors))
    names, group_of = np.unique(groups[known], return_inverse=True)
    count = len(names)
    if count < 2:
        return Statistic(mean), Statistic(median)
    random = np.random.default_rng(0)
    draws = np.empty((RESAMPLES, 2))
    for draw in draws:
        times = np.bincount(random.integers(count, size=count), minlength=count)
        sample = np.repeat(errors, times[group_of])
        draw[:] = sample.mean(), np.median(sample)
    means, medians = np.percentile(draws, [2.5, 97.5], axis=0).T.tolist()
    return Statistic(mean, *means), Statistic(median, *medians)
