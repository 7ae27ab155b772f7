"""This product beside dlib's shape predictor and OpenCV's FacemarkLBF.

All train on the same faces and their mirror images, each in its own process on one thread, and
start from the true anchors. Models and the cost of training them are kept in benchmarks/out, so
the command resumes. Errors and fit times are measured afresh.

It needs the `peers` extra. LBF trains only from C++: install a compiler and OpenCV's headers
(Debian: g++ and libopencv-contrib-dev), or add `--without lbf`.
"""

import time

import dlib
import numpy as np

from benchmarks.contestants.dlib_trees import DlibTrees
from benchmarks.contestants.opencv_lbf import OpenCvLbf, build_trainer
from benchmarks.contestants.ours import Ours, has_base
from benchmarks.support.bench import Bench, parser_for
from benchmarks.support.cache import Training
from benchmarks.support.datasets import BUNDLED_SET, SETS, DataSet, face_count
from benchmarks.support.scoring import side_by_side
from benchmarks.support.tables import ERROR_GOALS, ERROR_NOTE, Goal, figure, mean_error, print_table
from workbench.core.labels import LabelSet
from workbench.io.detection import find_faces
from workbench.io.images import read_image
from workbench.io.models.files import DEFAULT_MODEL, load_model

TRAINING_GOALS = {"300w": Goal(1, unit="×"), "imm": Goal(0.5, unit="×")}
DETECTION_GOAL = Goal(6, unit="×")
TITLES = {
    "ours": "Workbench, `--base none`",
    "ours-base": "Workbench, default base",
    "dlib": "dlib",
    "lbf": "OpenCV LBF",
}


def main() -> None:
    parser = parser_for(__doc__, SETS)
    others = [name for name in TITLES if name != "dlib"]
    parser.add_argument("--without", nargs="+", choices=others, default=())
    parser.add_argument(
        "--full-peers",
        action="store_true",
        help="give the peers their default number of starts a face on large sets too (hours)",
    )
    bench = Bench(parser)
    full = bench.options.full_peers
    contestants = [Ours(), Ours(with_base=True), DlibTrees(full), OpenCvLbf(full)]
    entries = [
        {
            contestant.name: Training(contestant, data.train)
            for contestant in contestants
            if contestant.name not in bench.options.without
            and (contestant.name != "ours-base" or has_base(data))
        }
        for data in bench.sets
    ]
    if "lbf" not in bench.options.without:
        build_trainer()
    bench.train(training for trainings in entries for training in trainings.values())
    for data, trainings in zip(bench.sets, entries, strict=True):
        print_set(data, trainings)
    for data in bench.sets:
        if data.name == BUNDLED_SET:
            print_detection(data.test)


def print_set(data: DataSet, trainings: dict[str, Training]) -> None:
    fitters = {name: training.fitter() for name, training in trainings.items()}
    errors, seconds = side_by_side(fitters, data.test)
    dlib_fit, dlib_training = np.median(seconds["dlib"]), trainings["dlib"].record.cpu_seconds
    rows = []
    for name, training in trainings.items():
        record, judged = training.record, data.name if name == "ours" else None
        training_ratio = record.cpu_seconds / dlib_training
        rows.append(
            {
                "": TITLES[name],
                "Error": mean_error(errors[name], ERROR_GOALS.get(judged)),
                "Fit time": figure(np.median(seconds[name]) / dlib_fit, None, 1, "×"),
                "Training time": figure(training_ratio, TRAINING_GOALS.get(judged), 2, "×"),
                "Peak memory in training": f"{record.peak_bytes / 1e6:.0f} MB",
                "Model size": f"{record.model_bytes / 1e6:.1f} MB",
            }
        )
    note = (
        f"{ERROR_NOTE} Times are CPU time over dlib's, which is {1000 * dlib_fit:.1f} ms for the "
        f"median fit, its crop included, and {dlib_training:.0f} s for training."
    )
    for name, default in (("dlib", DlibTrees(full=True)), ("lbf", OpenCvLbf(full=True))):
        if name in trainings:
            starts = trainings[name].contestant.starts(data.train)
            note += (
                f" Starts for each training face, {TITLES[name]}: {starts} "
                f"(its default: {default.starts(data.train)})."
            )
    counts = f"{face_count(data.train)} training faces, {face_count(data.test)} test faces"
    print_table(f"{data.name}: {counts}", rows, note)


def print_detection(labels: LabelSet) -> None:
    model, detector = load_model(DEFAULT_MODEL), dlib.get_frontal_face_detector()
    seconds = []
    for photo in labels.images:
        image = np.array(read_image(photo.path))
        start = time.process_time()
        detector(image, 0)
        middle = time.process_time()
        find_faces(image, model)
        seconds.append((middle - start, time.process_time() - middle))
    theirs, ours = np.median(seconds, axis=0)
    print_table(
        f"Photo to landmarks: {BUNDLED_SET}, {len(seconds)} test photos",
        [
            {"": "dlib's face detector alone, no upsampling", "Median time": "1.0×"},
            {
                "": f"Workbench, `find_faces` with {DEFAULT_MODEL}",
                "Median time": figure(ours / theirs, DETECTION_GOAL, 1),
            },
        ],
        f"CPU time on one thread, from the decoded photo; dlib takes {1000 * theirs:.1f} ms.",
    )


if __name__ == "__main__":
    main()
