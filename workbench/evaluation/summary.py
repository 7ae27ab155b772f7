"""The figures of a run, with the faces that the model was trained on kept apart."""

from dataclasses import dataclass, field

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.evaluation import metrics
from workbench.evaluation.conventions import me17_groups, outer_eye_corners
from workbench.evaluation.metrics import FAILURE_ABOVE, Statistic, known_mean, relative_error
from workbench.evaluation.runner import Evaluation, Run

BY_ANCHORS = "% of anchor distance"
BY_CORNERS = "% of outer eye corners"
IN_PIXELS = "pixels"
OF_FACES = "% of $faces"


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str
    decimals: int = 2
    key: bool = field(default=False, compare=False)  # one of the few to show first


@dataclass(frozen=True, eq=False)
class Summary:
    """One run on some of the faces. Errors are of the faces found; rates are of them all."""

    run: Run
    chosen: Mask  # (k,)
    measures: dict[Metric, Statistic]
    stage_errors: dict[str, float]  # by the stage's title, in the order run

    @property
    def errors(self) -> Floats:
        return self.run.errors[self.chosen]

    @property
    def point_errors(self) -> Floats:
        """(n,) the mean for each point."""
        return known_mean(self.run.point_errors[self.chosen], axis=0)

    def worst(self, count: int) -> list[int]:
        """Rows of the run: the faces not found, then those with the largest errors."""
        badness = np.nan_to_num(self.errors, nan=np.inf)
        order = np.argsort(-badness, kind="stable")[:count]
        return [int(row) for row in np.flatnonzero(self.chosen)[order]]


@dataclass(frozen=True, eq=False)
class Section:
    """Every run's summary, on either the unseen faces or the training faces."""

    trained: bool
    threshold: float
    summaries: tuple[Summary, ...]

    @property
    def title(self) -> str:
        seen = "was trained on" if self.trained else "has not seen"
        return self.summaries[0].run.truth.scheme.worded(f"$Faces that the model {seen}")

    @property
    def curve_limit(self) -> float:
        """Past most faces of the worst run, and past the threshold if that is anywhere near."""
        errors = [summary.errors[~np.isnan(summary.errors)] for summary in self.summaries]
        most = max((float(np.percentile(each, 90)) for each in errors if each.size), default=0)
        return 1.25 * (2 * most if 0 < most < self.threshold / 4 else max(self.threshold, most))


def sections_of(evaluation: Evaluation, threshold: float = FAILURE_ABOVE) -> list[Section]:
    """The unseen faces first. A section with no face is left out."""
    sections = []
    for trained in (False, True):
        chosen = evaluation.truth.trained == trained
        if chosen.any():
            summaries = tuple(summarise(run, chosen, threshold) for run in evaluation.runs)
            sections.append(Section(trained, threshold, summaries))
    return sections


def face_errors(run: Run) -> dict[Metric, Floats]:
    """(k,) for each measure that the scheme allows."""
    truth, fitted = run.truth, run.points
    scheme, true = truth.scheme, truth.points
    errors = {Metric("Error", BY_ANCHORS): run.errors}
    if corners := outer_eye_corners(scheme, truth.mean_shape):
        errors[Metric("Error", BY_CORNERS)] = relative_error(fitted, true, true[:, list(corners)])
    errors[Metric("Error", IN_PIXELS)] = metrics.pixel_error(fitted, true)
    errors[Metric("RMS error", IN_PIXELS)] = metrics.rms_error(fitted, true)
    if me17_groups(scheme):
        errors[Metric("me17", BY_ANCHORS)] = me17_errors(run)
    if scheme.inner and scheme.outer:
        for name, part in (("Inner points", scheme.inner), ("Outer points", scheme.outer)):
            errors[Metric(name, BY_ANCHORS)] = known_mean(run.point_errors[:, list(part)], axis=1)
    return errors


def me17_errors(run: Run) -> Floats:
    """(k,) as a percentage of the distance between the eyes; NaN if the scheme is unknown."""
    groups = me17_groups(run.truth.scheme)
    if groups is None:
        return np.full(len(run.points), np.nan)
    fitted, true = (metrics.group_centres(xy, groups) for xy in (run.points, run.truth.points))
    return relative_error(fitted, true, run.truth.anchors)


def summarise(run: Run, chosen: Mask, threshold: float = FAILURE_ABOVE) -> Summary:
    truth, errors = run.truth, run.errors[chosen]
    measures = {
        Metric(truth.scheme.worded("$Faces"), "", 0): Statistic(len(errors)),
        Metric("Not found", "", 0, key=True): Statistic(int(np.sum(~run.found[chosen]))),
    }
    for measure, values in face_errors(run).items():
        mean, median = metrics.mean_and_median(values[chosen], truth.groups[chosen])
        if measure.name == "Error":
            key = measure.unit == BY_ANCHORS
            measures[Metric("Mean error", measure.unit, key=key)] = mean
            measures[Metric("Median error", measure.unit, key=key)] = median
        else:
            measures[measure] = mean
    failures = Metric(f"Failures above {threshold:g}", truth.scheme.worded(OF_FACES), 1, key=True)
    measures[failures] = Statistic(100 * metrics.failure_rate(errors, threshold))
    area = Metric(f"Area under the curve to {threshold:g}", "perfect is 1", 3)
    measures[area] = Statistic(metrics.area_under_curve(errors, threshold))
    stage_errors = {
        title: float(known_mean(relative_error(points, truth.points, truth.anchors)[chosen]))
        for title, points in run.stages.items()
    }
    return Summary(run, chosen, measures, stage_errors)
