"""Error from true and automatic anchors, false faces, and how honest confidence is."""

from pathlib import Path

import numpy as np

from benchmarks.support.bench import Bench, parser_for
from benchmarks.support.datasets import SETS, DataSet
from benchmarks.support.models import add_model_option, model_note, models_for
from benchmarks.support.scoring import confidence_area
from benchmarks.support.tables import (
    ERROR_GOALS,
    ERROR_NOTE,
    Goal,
    figure,
    found_share,
    mean_error,
    print_table,
)
from workbench.evaluation.metrics import FAILURE_ABOVE, FOUND_WITHIN, known_mean, span
from workbench.evaluation.runner import Run, Trial, evaluate
from workbench.io.detection import find_faces
from workbench.io.images import read_image
from workbench.io.models.files import DEFAULT_MODEL, load_model

FOUND_GOALS = {"300w": Goal(least=98.5, unit="%"), "bioid": Goal(least=99, unit="%")}
AUTOMATIC_GOALS = {"300w": Goal(4.7), "bioid": Goal(3.6)}
FALSE_FACES_GOAL = Goal(0.05)
AREA_GOAL = Goal(least=0.9)
UNCERTAINTY_GOAL = Goal(least=0.75, most=1.25)
CROWDED_SETS = ("300w",)  # whose photos may show faces that are not labelled


def main() -> None:
    parser = parser_for(__doc__, SETS)
    add_model_option(parser)
    bench = Bench(parser)
    results = bench.each(run_set, zip(bench.sets, models_for(bench), strict=True))
    runs = {data.name: own for data, own in zip(bench.sets, results, strict=True)}
    print_table(
        "Accuracy",
        (accuracy_row(name, *own) for name, own in runs.items()),
        f"{ERROR_NOTE} A face is found if a fit is within {FOUND_WITHIN:g} of it, and the error "
        f"from automatic anchors is of those found. {model_note(bench)}",
    )
    print_table(
        "Confidence and uncertainty",
        (honesty_row(name, run) for name, own in runs.items() for run in own),
        "The area under the ROC curve needs fits on both sides of the threshold, and says little "
        "where few are worse. Faces that were not found have no confidence.",
    )
    print_table(
        f"False faces of {DEFAULT_MODEL}",
        bench.each(false_faces_row, ((d,) for d in bench.sets if d.name not in CROWDED_SETS)),
        "A fit is false if its anchors are, on average, further from the true ones than half the "
        "distance between those; so is a second fit of one face, and any fit of a wing.",
    )


def run_set(data: DataSet, model: str | Path) -> tuple[Run, ...]:
    trials = [Trial(), Trial(automatic=True)] if data.test.scheme.face else [Trial()]
    return evaluate(load_model(model), data.test, trials, stages=False).runs


def accuracy_row(name: str, given: Run, automatic: Run | None = None) -> dict[str, object]:
    row = {
        "Set": name,
        "Faces": len(given.errors),
        "Error, true anchors": mean_error(given.errors, ERROR_GOALS[name]),
    }
    if automatic:
        row["Found"] = found_share(automatic.errors, FOUND_GOALS.get(name))
        error = float(known_mean(automatic.errors))
        row["Error, automatic anchors"] = figure(error, AUTOMATIC_GOALS.get(name))
    return row


def honesty_row(name: str, run: Run) -> dict[str, object]:
    area = confidence_area(run.errors, run.confidence)
    stated = known_mean(100 * run.uncertainty / span(run.truth.anchors)[:, None])
    return {
        "Set": name,
        "Anchors": "automatic" if run.trial.automatic else "true",
        f"Fits worse than {FAILURE_ABOVE:g}": int(np.sum(run.errors > FAILURE_ABOVE)),
        "ROC area of confidence": figure(area, None if np.isnan(area) else AREA_GOAL, 3),
        "Stated over real error": figure(stated / known_mean(run.point_errors), UNCERTAINTY_GOAL),
    }


def false_faces_row(data: DataSet) -> dict[str, object]:
    model, scheme = load_model(DEFAULT_MODEL), data.test.scheme
    photos = data.test.images
    false = found = 0
    for photo in photos:
        fits = find_faces(read_image(photo.path), model)
        true = scheme.anchors_of(photo.faces[0].points)
        on_face = scheme.face and any(
            np.linalg.norm(fit.anchors - true, axis=1).mean() <= span(true) / 2 for fit in fits
        )
        found += on_face
        false += len(fits) - on_face
    return {
        "Set": data.name,
        "Photos": len(photos),
        "Faces found": found,
        "False faces": false,
        "For each photo": figure(false / len(photos), FALSE_FACES_GOAL, 3),
    }


if __name__ == "__main__":
    main()
