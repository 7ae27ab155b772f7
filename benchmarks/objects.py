"""Taught objects, from photo to landmarks with no clicks; and how long teaching takes."""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

import workbench
from benchmarks.bundle.leaves import write_leaves
from benchmarks.contestants.ours import the_trunk
from benchmarks.support.bench import Bench, parser_for
from benchmarks.support.datasets import SETS, DataSet, drawn, thinned
from benchmarks.support.tables import print_table
from workbench.core.labels import LabelSet
from workbench.core.settings import FitSettings
from workbench.core.shape.geometry import Similarity, to_pairs
from workbench.evaluation.metrics import FOUND_WITHIN, relative_error
from workbench.training.trainer import TrainingOptions, train_model

DRAWS = 3
CASES = (("flywings", 3), ("leaves", 3), ("cats", 10), ("cats", 42))
CLICK_ERROR = 8.0  # pixels
TIMED_FACES = 40


def photos(labels: LabelSet, rng: np.random.Generator | None = None, mirror: bool = False):
    """Each with its true points; with `rng`, turned at random on a canvas that holds it whole."""
    for image in labels.images:
        pixels, truth = workbench.read_image(image.path), [face.points for face in image.faces]
        if rng:
            size, side = np.array(pixels.shape[1::-1]), int(np.hypot(*pixels.shape[:2]))
            turn = Similarity(np.exp(2j * np.pi * rng.random()), 0j, mirror and rng.random() < 0.5)
            move = replace(turn, shift=complex(*(side / 2 - turn(size / 2))))
            ground = np.atleast_1d(np.median(pixels, axis=(0, 1))).tolist()
            pixels = cv2.warpAffine(
                pixels,
                move.matrix,
                (side, side),
                borderValue=ground * 3 if len(ground) == 1 else ground,
            )
            truth = list(map(move, truth))
        yield pixels, truth


def searched(model, given, settings=None) -> dict[str, float]:
    errors, others, seconds = [], [], []
    for pixels, truth in given:
        started = time.perf_counter()
        fits = workbench.find_faces(pixels, model, settings=settings)
        seconds.append(time.perf_counter() - started)
        own = [
            min((relative_error(f.points, t, model.scheme.anchors_of(t)) for f in fits), default=99)
            for t in truth
        ]
        errors += own
        others.append(len(fits) - sum(error <= FOUND_WITHIN for error in own))
    found = np.array(errors) <= FOUND_WITHIN
    return {
        "Found, %": 100 * found.mean(),
        "Error": np.array(errors)[found].mean(),
        "Other finds a photo": np.mean(others),
        "Seconds a photo": np.mean(seconds),
    }


def clicked(model, labels: LabelSet, off: float, rng: np.random.Generator) -> dict[str, float]:
    errors = []
    for pixels, truth in photos(labels):
        for points in truth:
            anchors = model.scheme.anchors_of(points)
            fit = model.fit(pixels, anchors + off * to_pairs(np.exp(2j * np.pi * rng.random(2))))
            errors.append(relative_error(fit.points, points, anchors))
    return {"Error": np.mean(errors)}


def one_draw(data: DataSet, count: int, draw: int, scenes: list[Path]) -> dict[str, dict]:
    rng, options = np.random.default_rng(draw), TrainingOptions(seed=draw, trunk=the_trunk())
    model = train_model(drawn(data.train, count, draw), options)
    rows = {"no clicks": searched(model, photos(data.test))}
    finds = [len(workbench.find_faces(workbench.read_image(path), model)) for path in scenes]
    rows["no clicks"]["Finds a scene"] = np.mean(finds)
    rows["true anchors"] = clicked(model, data.test, 0, rng)
    if data.name == "flywings":
        rows[f"anchors {CLICK_ERROR:g} px off"] = clicked(model, data.test, CLICK_ERROR, rng)
        rows["turned"] = searched(model, photos(data.test, rng), FitSettings(any_turn=True))
        both = FitSettings(any_turn=True, mirrored=True)
        rows["turned and mirrored"] = searched(model, photos(data.test, rng, True), both)
    return rows


def accuracy(bench: Bench, folder: Path) -> None:
    sets = {data.name: data for data in bench.sets}
    train, test = (
        write_leaves(folder / "a", (1,) * 12, 1),
        write_leaves(folder / "b", (1, 1, 2) * 7, 2),
    )
    sets["leaves"] = DataSet("leaves", train, test)
    # None of them shows a cat. Each draw searches a third.
    scenes = sorted((bench.options.data / "scenes" / "test").iterdir())[: bench.options.limit]
    for name, count in (case for case in CASES if case[0] in sets):
        calls = ((sets[name], count, draw, scenes[draw::DRAWS]) for draw in range(DRAWS))
        draws = bench.each(one_draw, calls)
        columns = list(draws[0]["no clicks"])
        rows = (
            {"Photos": way}
            | {c: f"{np.mean([d[way][c] for d in draws]):.2f}" if c in row else "" for c in columns}
            for way, row in draws[0].items()
        )
        print_table(f"{name} from {count}", rows, f"Means of {DRAWS} draws.")


def times(bench: Bench) -> None:
    rows = []
    for name in (*SETS, "cats"):
        labels = drawn(bench.read(name).train, 10, 0)
        options = TrainingOptions(trunk=the_trunk)
        started = time.perf_counter()
        model = train_model(labels, options)
        rows.append({"Set": name, "Seconds": f"{time.perf_counter() - started:.1f}"})
        if name == "flywings":
            wing = searched(model, photos(bench.read(name).test))["Seconds a photo"]
    indoor = thinned(workbench.read_labels(bench.options.data / "indoor" / "test.csv"), TIMED_FACES)
    face = searched(workbench.load_model(), photos(indoor))
    per_face = face["Seconds a photo"] / (face["Found, %"] / 100 + face["Other finds a photo"])
    note = (
        f"A wing takes {1000 * wing:.0f} ms. On indoor, a photo takes "
        f"{1000 * face['Seconds a photo']:.0f} ms, and a face {1000 * per_face:.0f} ms."
    )
    print_table("Training on 10, on all cores", rows, note)


def main() -> None:
    parser = parser_for(__doc__, ("flywings", "cats"))
    parser.add_argument("--times", action="store_true", help="the times, in place of the errors")
    bench = Bench(parser)
    with TemporaryDirectory() as folder:
        times(bench) if bench.options.times else accuracy(bench, Path(folder))


if __name__ == "__main__":
    main()
