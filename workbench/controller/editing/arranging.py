"""Geometry for moving several points at once."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.shape.geometry import resampled


def transformed(
    points: Floats, shift: Floats, angle: float, scale: float, centre: Floats
) -> Floats:
    """Turned clockwise on screen by `angle` radians and scaled about `centre`, then shifted."""
    cos, sin = scale * np.cos(angle), scale * np.sin(angle)
    return np.asarray(
        points + (points - centre) @ np.array([[cos - 1, sin], [-sin, cos - 1]]) + shift
    )


def spaced_evenly(
    points: Floats, contours: Collection[Sequence[int]], chosen: Collection[int]
) -> dict[int, Floats]:
    """New places for the chosen points. The ends of each run of them along a contour stay."""
    places: dict[int, Floats] = {}
    for contour in contours:
        for run in runs_of(contour, chosen):
            spaced = resampled(points[run], len(run))[1:-1]
            places.update(zip(run[1:-1], spaced, strict=True))
    return places


def runs_of(contour: Sequence[int], chosen: Collection[int]) -> Iterator[list[int]]:
    """The stretches of a contour that pass two or more of the chosen points in a row."""
    line = list(contour)
    gaps = [place for place, index in enumerate(line) if index not in chosen]
    if gaps and line[0] == line[-1]:  # A run may pass the point where a closed contour starts.
        line = line[gaps[0] : -1] + line[: gaps[0]]
    runs = (list(run) for is_chosen, run in groupby(line, chosen.__contains__) if is_chosen)
    return (run for run in runs if len(run) > 1)
