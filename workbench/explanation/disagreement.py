"""The points and the faces on which the stages of a fit disagree most."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.batch.fitter import Fitter
from workbench.core.errors import WorkbenchError
from workbench.core.fitting.fit import Fit, Role
from workbench.core.labels import LabelSet
from workbench.evaluation.truth import FaceRef
from workbench.explanation.maps import RESPONSE, peaks
from workbench.explanation.stages import fitted_points, stage_ends, step_with, trace_of
from workbench.io.images import read_pyramid


@dataclass(frozen=True)
class Disagreement:
    """The two opinions on a point that lie farthest apart."""

    point: int
    between: tuple[str, str]  # titles of stages, or "Response" for the plain response's peak
    pixels: float
    share: float  # of the distance between the anchors


@dataclass(frozen=True)
class Survey:
    faces: tuple[tuple[FaceRef, Disagreement], ...]  # each with its worst point; the worst first
    left_out: tuple[tuple[FaceRef, str], ...]  # with the reason


def disagreements(fit: Fit) -> list[Disagreement]:
    """One for each point that has two opinions, the largest first.

    The opinions are each stage's own last proposal, whether it was trusted or not, and the peak
    of the first response map before any vote. `fit` is made with `trace=True`.
    """
    trace = trace_of(fit)
    opinions = {}
    if (step := step_with(trace, RESPONSE)) and (maps := step.maps[RESPONSE]).indices is not None:
        opinions["Response"] = plain = np.full_like(fit.points, np.nan)
        has_peak = np.ptp(maps.values, axis=(1, 2)) > 0  # a hidden point's map is flat
        plain[maps.indices[has_peak]] = peaks(maps)[has_peak]
    for step in stage_ends(trace):
        if step.role not in (Role.START, Role.RESULT):
            opinions[step.title] = np.where(fitted_points(step)[:, None], step.proposal, np.nan)
    if len(opinions) < 2:
        return []
    titles, places = list(opinions), np.array(list(opinions.values()))
    first, second = np.triu_indices(len(titles), 1)
    gaps = np.nan_to_num(np.linalg.norm(places[first] - places[second], axis=2), nan=-1)
    pairs, widest = gaps.argmax(axis=0), gaps.max(axis=0).tolist()
    span = float(np.linalg.norm(fit.anchors[1] - fit.anchors[0]))
    found = [
        Disagreement(point, (titles[first[pair]], titles[second[pair]]), gap, gap / span)
        for point, (pair, gap) in enumerate(zip(pairs, widest, strict=True))
        if gap >= 0
    ]
    return sorted(found, key=lambda each: -each.pixels)


def survey(
    fitter: Fitter, labels: LabelSet, progress: Callable[[str, float], None] = lambda *_: None
) -> Survey:
    """Fits every face from its anchors and pins, and ranks them by their worst point."""
    found, left_out = [], []
    images = [image for image in labels.images if image.faces]
    with threadpool_limits(1, "blas"):
        for done, image in enumerate(images):
            progress("Fitting", done / len(images))
            photo = None
            for number, face in enumerate(image.faces):
                place = FaceRef(image.path, number)
                try:
                    photo = photo or read_pyramid(image.path)
                    worst = disagreements(fitter.fit(photo, face, trace=True))[:1]
                    found += [(place, each) for each in worst]
                except WorkbenchError as error:
                    left_out.append((place, str(error)))
    return Survey(tuple(sorted(found, key=lambda each: -each[1].share)), tuple(left_out))
