"""Runs a model over labelled faces and keeps what it made of each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, product
from pathlib import Path

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.fitting.fit import Fit
from workbench.core.labels import LabelSet
from workbench.core.model import Model
from workbench.core.pyramid import Pyramid
from workbench.core.response_maps import ResponseMaps
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.core.shape.geometry import lengths, to_pairs
from workbench.evaluation.metrics import FOUND_WITHIN, relative_error, span
from workbench.evaluation.truth import FaceRef, Truth, truth_of
from workbench.io.detection import find_faces
from workbench.io.errors import RequestError
from workbench.io.images import read_pyramid
from workbench.io.responses import ResponseFolder

Progress = Callable[[str, float], None]  # what is being done, and the share of the job from 0 to 1
PEAKS = "peaks"  # in place of a method: the plain peaks of another network's maps


@dataclass(frozen=True)
class Trial:
    """One way to run the model."""

    method: str = DEFAULT_METHOD
    automatic: bool = False  # find the anchors, rather than take the true ones
    displacement: float = 0.0  # image pixels that each true anchor is moved, in a random direction
    settings: FitSettings | None = None
    seed: int = 0  # of those directions


@dataclass(eq=False)
class Run:
    """A trial's results, a row for each face of `truth`; NaN where there was no fit."""

    truth: Truth
    trial: Trial
    points: Floats  # (k, n, 2)
    anchors: Floats  # (k, 2, 2), that the fit started from
    confidence: Floats  # (k,)
    uncertainty: Floats  # (k, n) pixels
    stages: dict[str, Floats] = field(default_factory=dict)  # (k, n, 2) after each, by its title
    misses: dict[int, str] = field(default_factory=dict)  # why a row has no fit
    other_faces: int = 0  # automatic fits that are of no labelled face

    @property
    def found(self) -> Mask:
        return np.asarray(~np.isnan(self.points).all(axis=(1, 2)))

    @property
    def errors(self) -> Floats:
        """(k,) as a percentage of the distance between the true anchors."""
        return relative_error(self.points, self.truth.points, self.truth.anchors)

    @property
    def distances(self) -> Floats:
        """(k, n) pixels from each fitted point to the true one."""
        return lengths(self.points - self.truth.points)

    @property
    def point_errors(self) -> Floats:
        """(k, n) as a percentage of the distance between the true anchors."""
        return np.asarray(100 * self.distances / span(self.truth.anchors)[:, None])

    def record(self, row: int, fit: Fit) -> None:
        self.points[row], self.anchors[row] = fit.points, fit.anchors
        self.confidence[row], self.uncertainty[row] = fit.confidence, fit.uncertainty
        for step in fit.trace or ():
            if step.title not in self.stages:
                self.stages[step.title] = np.full(self.points.shape, np.nan, np.float32)
            self.stages[step.title][row] = step.points


@dataclass(frozen=True, eq=False)
class Evaluation:
    model_name: str
    truth: Truth
    runs: tuple[Run, ...]  # one for each trial
    unreadable: tuple[str, ...]  # a message for each image that could not be read
    responses: Path | None = None  # the folder of the maps that were used, if not the model's own


def evaluate(
    model: Model,
    labels: LabelSet,
    trials: Sequence[Trial] = (Trial(),),
    progress: Progress | None = None,
    *,
    stages: bool = True,
    responses: Path | None = None,
) -> Evaluation:
    """Each image is read once for all trials. Without `stages`, nothing is traced.

    responses: a folder of another network's maps. A last run is then that of their plain peaks.
    """
    if not trials:
        raise RequestError("name at least one method")
    for trial in trials:
        _require_possible(trial, model, responses is not None)
    truth = truth_of(labels, model)
    folder = responses and ResponseFolder.of(responses, (image.path for image in labels.images))
    trials = [*trials, *[Trial(PEAKS)] * bool(folder)]
    runs = tuple(_empty_run(truth, trial) for trial in trials)
    unreadable = []
    for path, rows in rows_by_image(truth.faces):
        cause = "the image cannot be read"
        try:
            photo, cause = read_pyramid(path), "its response maps cannot be read"
            maps = folder.maps_of(photo, model.scheme.size) if folder else None
        except WorkbenchError as error:
            unreadable.append(str(error))
            for run in runs:
                run.misses.update(dict.fromkeys(rows, cause))
        else:
            for run in runs:
                if maps and run.trial.method == PEAKS:
                    _take_peaks(photo, maps, run, rows)
                else:
                    fit_rows = _fit_automatically if run.trial.automatic else _fit_from_truth
                    fit_rows(model, photo, maps, run, rows, stages)
        if progress:
            progress("Fitting", (rows[-1] + 1) / len(truth.faces))
    return Evaluation(model.name, truth, runs, tuple(unreadable), folder.path if folder else None)


def rows_by_image(faces: Sequence[FaceRef]) -> Iterator[tuple[Path, list[int]]]:
    for path, rows in groupby(range(len(faces)), key=lambda row: faces[row].path):
        yield path, list(rows)


def _require_possible(trial: Trial, model: Model, on_responses: bool) -> None:
    if trial.method not in model.methods:
        raise RequestError(
            f"the model {model.name} has no method {trial.method!r}; "
            f"it has {', '.join(model.methods)}"
        )
    try:
        model.pipeline(trial.method, on_responses)
    except WorkbenchError as error:
        raise RequestError(str(error)) from error
    if trial.automatic and not (model.can_find or on_responses):
        raise RequestError(
            f"{model.name} has not learned to find its anchors; train it again with the "
            f"pretrained trunk"
        )


def _empty_run(truth: Truth, trial: Trial) -> Run:
    count, size = truth.points.shape[:2]
    shapes = (count, size, 2), (count, 2, 2), (count,), (count, size)
    points, anchors, confidence, uncertainty = (np.full(shape, np.nan) for shape in shapes)
    return Run(truth, trial, points, anchors, confidence, uncertainty)


def _take_peaks(photo: Pyramid, maps: ResponseMaps, run: Run, rows: list[int]) -> None:
    """Each object of the maps goes to one true face at most, however far off its peaks are."""
    true, objects = run.truth.points[rows], maps.objects(photo.image.shape)
    run.misses.update(dict.fromkeys(rows, "the response maps do not show it"))
    pairs = product(range(len(rows)), range(len(objects)))
    apart = {(i, j): objects[j].distance_to(true[i]) for i, j in pairs}
    taken = set()
    for i, j in sorted(apart, key=apart.__getitem__):
        if rows[i] in run.misses and j not in taken and np.isfinite(apart[i, j]):
            run.points[rows[i]] = objects[j].peaks
            del run.misses[rows[i]]
            taken.add(j)


def _fit_from_truth(
    model: Model, photo: Pyramid, maps: ResponseMaps | None, run: Run, rows: list[int], trace: bool
) -> None:
    trial = run.trial
    for row in rows:
        turns = np.random.default_rng([trial.seed, row]).random(2)
        anchors = run.truth.anchors[row] + trial.displacement * to_pairs(np.exp(2j * np.pi * turns))
        try:
            fit = model.fit(
                photo, anchors, None, trial.method, trace, settings=trial.settings, responses=maps
            )
        except WorkbenchError as error:
            run.misses[row] = str(error)
        else:
            run.record(row, fit)


def _fit_automatically(
    model: Model, photo: Pyramid, maps: ResponseMaps | None, run: Run, rows: list[int], trace: bool
) -> None:
    method, settings = run.trial.method, run.trial.settings
    try:
        fits = find_faces(photo, model, method, settings, responses=maps)
    except WorkbenchError as error:
        run.misses.update(dict.fromkeys(rows, str(error)))
        return
    matched = set()
    for row in rows:
        true, anchors = run.truth.points[row], run.truth.anchors[row]
        errors = [float(relative_error(fit.points, true, anchors)) for fit in fits]
        if min(errors, default=np.inf) > FOUND_WITHIN:
            run.misses[row] = (
                f"no fit is within {FOUND_WITHIN:g}"
                if fits
                else f"no {model.scheme.noun} was found"
            )
            continue
        fit = fits[int(np.argmin(errors))]
        matched.add(fit)
        if trace:
            traced = model.fit(
                photo,
                fit.anchors,
                None,
                method,
                True,
                settings=settings,
                mirrored=fit.mirrored,
                responses=maps,
            )
            fit = replace(fit, trace=traced.trace)
        run.record(row, fit)
    run.other_faces += len(fits) - len(matched)
