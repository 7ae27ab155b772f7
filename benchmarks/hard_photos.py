"""Harder versions of the test faces, fully automatic; and turned photos with true anchors."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.accuracy import AREA_GOAL
from benchmarks.contestants.ours import fitter_of
from benchmarks.support import hard_versions as hard
from benchmarks.support.bench import Bench, parser_for
from benchmarks.support.datasets import BUNDLED_SET, SETS, DataSet, thinned
from benchmarks.support.hard_versions import Photo
from benchmarks.support.models import add_model_option, model_note, models_for
from benchmarks.support.scoring import confidence_area, error_of
from benchmarks.support.tables import ERROR_NOTE, Goal, figure, found_share, mean_error, print_table
from workbench.core.arrays import Floats
from workbench.core.labels import LabelSet
from workbench.evaluation.metrics import FAILURE_ABOVE, FOUND_WITHIN, known_mean, relative_error
from workbench.io.detection import find_faces
from workbench.io.images import read_image
from workbench.io.models.files import load_model

Version = Callable[[Photo, np.random.Generator], Photo]

VERSIONS: dict[str, Version] = {
    f"Turned by up to {hard.LARGEST_TURN}°": hard.turned,
    "A fifth covered": hard.covered,
    f"A quarter as bright, noise of {hard.NOISE} levels": hard.dim_and_noisy,
    f"Eyes {hard.TINY_EYE_DISTANCE} px apart": hard.tiny,
    f"Eyes {hard.SCENE_EYE_DISTANCE} px apart in 24 megapixels of clutter": hard.in_scene,
}
ANGLES = (0, 10, 45, 90, 155, 180, 290)
FOUND_GOAL = Goal(least=90, unit="%")
TURNING_GOAL = Goal(least=-5, most=5, unit="%")


def main() -> None:
    parser = parser_for(__doc__, [name for name in SETS if name != "flywings"])
    parser.set_defaults(sets=[BUNDLED_SET])
    add_model_option(parser)
    parser.add_argument("--scenes", type=int, default=50, help="photos put into the large scene")
    parser.add_argument("--turns", type=int, default=150, help="photos turned by each angle")
    bench = Bench(parser)
    for data, model in zip(bench.sets, models_for(bench), strict=True):
        print_versions(bench, data, model)
        print_turning(bench, data, model)


def print_versions(bench: Bench, data: DataSet, model: str | Path) -> None:
    scenes = thinned(data.test, bench.options.scenes)
    calls = [(model, scenes if v is hard.in_scene else data.test, v) for v in VERSIONS.values()]
    results = bench.each(search_version, calls)
    rows = []
    for title, (errors, confidence) in zip(VERSIONS, results, strict=True):
        area = confidence_area(errors, confidence)
        rows.append(
            {
                "Version": title,
                "Faces": len(errors),
                "Found": found_share(errors, FOUND_GOAL),
                "Error of those found": figure(float(known_mean(errors))),
                f"Found, but worse than {FAILURE_ABOVE:g}": int(np.sum(errors > FAILURE_ABOVE)),
                "ROC area of confidence": figure(area, None if np.isnan(area) else AREA_GOAL, 3),
            }
        )
    note = f"{ERROR_NOTE} Found: a fit is within {FOUND_WITHIN:g}. {model_note(bench)}"
    print_table(f"Hard photos: {data.name}, automatic anchors", rows, note)


def print_turning(bench: Bench, data: DataSet, model: str | Path) -> None:
    labels = thinned(data.test, bench.options.turns)
    results = bench.each(fit_turned, ((model, labels, angle) for angle in ANGLES))
    upright = known_mean(results[0])
    rows = [
        {
            "Turned by": f"{angle}°",
            "Error": mean_error(errors),
            "Change": figure(100 * (known_mean(errors) / upright - 1), TURNING_GOAL, 1)
            * bool(angle),
        }
        for angle, errors in zip(ANGLES, results, strict=True)
    ]
    print_table(f"Turned photos: {data.name}, {len(results[0])} faces, true anchors", rows)


def search_version(model: str | Path, labels: LabelSet, version: Version) -> tuple[Floats, Floats]:
    """The error and confidence of the fit nearest to each face; NaN where it was not found."""
    loaded, random = load_model(model), np.random.default_rng(0)
    results = []
    for original in photos(labels):
        photo = version(original, random)
        nearest = min(
            (
                (float(relative_error(fit.points, photo.points, photo.anchors)), fit.confidence)
                for fit in find_faces(photo.image, loaded)
            ),
            default=(np.inf, np.nan),
        )
        results.append(nearest if nearest[0] <= FOUND_WITHIN else (np.nan, np.nan))
    errors, confidence = np.transpose(results)
    return errors, confidence


def fit_turned(model: str | Path, labels: LabelSet, degrees: float) -> Floats:
    fitter = fitter_of(load_model(model))
    turned = (hard.turned_by(photo, degrees) for photo in photos(labels))
    return np.array([error_of(fitter, each.image, each.points, each.anchors) for each in turned])


def photos(labels: LabelSet) -> Iterator[Photo]:
    return (Photo(read_image(path), face.points, labels.scheme) for path, face in labels.faces())


if __name__ == "__main__":
    main()
