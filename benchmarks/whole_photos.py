"""Finding and fitting faces in whole photos, beside MediaPipe; and what the maps decide.

The data folder also holds indoor/test.csv and scenes/test. For MediaPipe, make an environment with
`pip install mediapipe==0.10.21`, and name its Python with --mediapipe.
"""

import json
import subprocess
import time
from pathlib import Path

import numpy as np
from sklearn.linear_model import RidgeCV

from benchmarks.support.bench import Bench, parser_for
from benchmarks.support.datasets import BUNDLED_SET, thinned
from benchmarks.support.scoring import confidence_area
from benchmarks.support.tables import ERROR_NOTE, Goal, figure, found_share, mean_error, print_table
from workbench.core.labels import LabelSet
from workbench.core.model import Model
from workbench.core.pyramid import Pyramid
from workbench.core.settings import FitSettings
from workbench.core.shape.geometry import Similarity, lengths
from workbench.evaluation.metrics import FOUND_WITHIN, known_mean, relative_error, span
from workbench.evaluation.runner import Trial, evaluate
from workbench.io.detection import find_faces
from workbench.io.formats import read_labels
from workbench.io.images import read_image
from workbench.io.models.files import DEFAULT_MODEL, load_model

# Of the share found, the automatic error, and the error from true anchors.
GOALS = {
    "indoor": (Goal(least=98.5, unit="%"), Goal(5.75), None),
    BUNDLED_SET: (None, Goal(4.0), None),
}
QUICK, QUICK_GOALS = FitSettings(quick=True), (Goal(least=96, unit="%"), Goal(6.3), None)
MAP_FACES, DRAG_MOVES = 100, 10
MESH_SCRIPT = Path(__file__).parent / "contestants" / "mediapipe_mesh.py"


def main() -> None:
    parser = parser_for(__doc__, (BUNDLED_SET,))
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a name or file")
    parser.add_argument("--mediapipe", metavar="PYTHON", help="the Python that has it")
    bench = Bench(parser)
    options, (common,) = bench.options, bench.sets
    model, scenes = load_model(options.model), sorted((options.data / "scenes/test").iterdir())
    indoor = thinned(read_labels(options.data / "indoor/test.csv"), options.limit)
    sets = {"indoor": indoor, BUNDLED_SET: common.test}
    calls = [(options.model, *each) for each in sets.items()]
    rows = bench.each(accuracy_row, [*calls, (options.model, "indoor", indoor, QUICK)])
    if options.mediapipe:
        rows += mediapipe_rows(options.mediapipe, common.train, sets)
    print_table("Whole photos", rows, ERROR_NOTE)
    false = np.mean([len(find_faces(read_image(path), model)) for path in scenes])
    figures = {"Faces found in a scene": figure(false, Goal(0.05), 3)}
    figures |= map_figures(model, thinned(common.test, MAP_FACES))
    figures |= time_figures(model, indoor)
    print_table("Maps and times", ({"What": k, "Result": v} for k, v in figures.items()))


def accuracy_row(
    model: str, name: str, labels: LabelSet, quick: FitSettings | None = None
) -> dict[str, object]:
    trials = [Trial(automatic=each, settings=quick or FitSettings()) for each in (False, True)]
    given, automatic = evaluate(load_model(model), labels, trials, stages=False).runs
    found_goal, automatic_goal, given_goal = QUICK_GOALS if quick else GOALS[name]
    areas = (confidence_area(run.errors, run.confidence) for run in (given, automatic))
    return {
        "Set": name,
        "Contestant": "Workbench, `--quick`" if quick else "Workbench",
        "Found": found_share(automatic.errors, found_goal),
        "Error of those": figure(float(known_mean(automatic.errors)), automatic_goal),
        "Error, true anchors": mean_error(given.errors, given_goal),
        "ROC area, true / automatic": " / ".join(f"{area:.3f}" for area in areas),
    }


def meshes_of(python: str, labels: LabelSet) -> list[list[np.ndarray]]:
    paths = "\n".join(str(path) for path, _ in labels.faces())
    lines = subprocess.check_output([python, "-P", MESH_SCRIPT], input=paths, text=True)
    return [list(map(np.array, json.loads(line))) for line in lines.splitlines()]


def mediapipe_rows(python: str, train: LabelSet, sets: dict[str, LabelSet]) -> list[dict]:
    """Its mesh is carried to our points by a linear map, learned on our training faces."""
    pairs = [
        (mesh, face.points)
        for meshes, (_, face) in zip(meshes_of(python, train), train.faces(), strict=True)
        for mesh in meshes
        if lengths(mesh.mean(axis=0) - face.points.mean(axis=0)) < 0.25 * np.ptp(face.points[:, 0])
    ]
    meshes, points = map(np.array, zip(*pairs, strict=True))
    upright = Similarity.between(meshes, meshes[0])
    inputs, outputs = (upright(each).reshape(len(pairs), -1) for each in (meshes, points))
    ridge = RidgeCV(np.logspace(0, 5, 11)).fit(inputs, outputs)

    def carried(mesh: np.ndarray) -> np.ndarray:
        pose = Similarity.between(mesh, meshes[0])
        return pose.inverse(ridge.predict(pose(mesh).reshape(1, -1)).reshape(-1, 2))

    rows = []
    for name, labels in sets.items():
        errors = []
        for found, (_, face) in zip(meshes_of(python, labels), labels.faces(), strict=True):
            anchors = labels.scheme.anchors_of(face.points)
            own = [float(relative_error(carried(mesh), face.points, anchors)) for mesh in found]
            errors.append(min((each for each in own if each <= FOUND_WITHIN), default=np.nan))
        rows.append(
            {
                "Set": name,
                "Contestant": "MediaPipe",
                "Found": found_share(np.array(errors), None),
                "Error of those": figure(float(known_mean(np.array(errors)))),
            }
        )
    return rows


def map_figures(model: Model, labels: LabelSet) -> dict[str, object]:
    distances, widths, seconds = [], [], []
    for path, face in labels.faces():
        photo, anchors = Pyramid(read_image(path)), labels.scheme.anchors_of(face.points)
        fit = model.fit(photo, anchors, trace=True)
        first, *_, last = (step.maps for step in fit.trace if step.stage == "hough")
        fused, response = last["fused"], first["response"]
        rows, columns = np.indices(fused.values.shape[1:])
        sums = np.einsum("krc,irc->ki", fused.values, [columns, rows, np.ones_like(rows)])
        means = np.einsum("kij,kj->ki", fused.to_image, sums / sums[:, 2:])
        distances.append(relative_error(fit.points, means, anchors))
        widths.append(
            lengths(response.to_image[0, :, 0]) * response.values.shape[2] / span(anchors)
        )
        for move in 0.004 * span(anchors) * np.arange(1, DRAG_MOVES + 1):
            before = time.process_time()
            model.fit(photo, anchors + np.diag([move, 0]), {8: face.points[8] + move}, trace=True)
            seconds.append(time.process_time() - before)
    return {
        "Result's distance from the last fused maps' means": figure(np.mean(distances), Goal(1.5)),
        "Width of the first response map, in eye distances": figure(np.mean(widths), Goal(least=2)),
        "A traced fit, anchor and pin moved a little": figure(
            1e3 * np.mean(seconds), None, 1, " ms"
        ),
    }


def time_figures(model: Model, labels: LabelSet) -> dict[str, object]:
    import dlib

    detector, seconds = dlib.get_frontal_face_detector(), []
    faces = []
    for path, _ in labels.faces():
        image, clock = read_image(path).copy(), [time.process_time()]
        faces.append(len(find_faces(image, model)))
        clock.append(time.process_time())
        find_faces(image, model, settings=QUICK)
        clock.append(time.process_time())
        detector(image)
        seconds.append(np.diff([*clock, time.process_time()]))
    (ours, _, theirs), medians = np.mean(seconds, axis=0), np.median(seconds, axis=0)
    return {
        "The median photo of indoor, to landmarks": figure(1e3 * medians[0], None, 0, " ms"),
        "That over dlib's detector alone": figure(medians[0] / medians[2], Goal(2), 2, "×"),
        "The same with `--quick`": figure(medians[1] / medians[2], Goal(0.7), 2, "×"),
        "The mean photo over dlib's detector": figure(ours / theirs, None, 2, "×"),
        "Faces fitted in a photo": figure(np.mean(faces), None, 1),
    }


if __name__ == "__main__":
    main()
