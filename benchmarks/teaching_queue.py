"""Whether the faces that the window's queue puts first teach more than faces taken at random.

A model of one face fits all the others. The first few of the queue, or as many at random, then
join that face with their true labels, and a second model is trained and tested.
"""

from dataclasses import replace

import numpy as np

from benchmarks.contestants.ours import Ours, has_base, model_file
from benchmarks.support.bench import Bench, parser_for
from benchmarks.support.cache import Training
from benchmarks.support.datasets import DataSet, drawn
from benchmarks.support.scoring import side_by_side
from benchmarks.support.tables import ERROR_NOTE, figure, print_table
from workbench.controller.teach.curriculum import teaching_order
from workbench.core.labels import LabelledImage
from workbench.io.images import read_image
from workbench.io.models import load_model


def main() -> None:
    parser = parser_for(__doc__, ("imm", "london"))
    parser.add_argument("--faces", type=int, default=5, help="that the second model learns from")
    parser.add_argument("--draws", type=int, default=5, help="of the first face")
    bench = Bench(parser)
    rows = [table_row(bench, data) for data in bench.sets]
    print_table("The queue against chance", rows, f"{ERROR_NOTE} Anchors are true.")


def table_row(bench: Bench, data: DataSet) -> dict[str, object]:
    ours, draws = Ours(with_base=has_base(data)), bench.options.draws
    firsts = [Training(ours, drawn(data.train, 1, seed)) for seed in range(draws)]
    bench.train(firsts)
    pairs = [continued(first, data, bench.options.faces, seed) for seed, first in enumerate(firsts)]
    bench.train(training for pair in pairs for training in pair.values())
    errors = [
        side_by_side({title: each.fitter() for title, each in pair.items()}, data.test)[0]
        for pair in pairs
    ]
    queue, chance = (np.array([each[title].mean() for each in errors]) for title in pairs[0])
    return {
        "Set": data.name,
        "Faces": bench.options.faces,
        "Error, by the queue": figure(queue.mean()),
        "At random": figure(chance.mean()),
        "Draws that the queue won": f"{(queue < chance).sum()} of {draws}",
    }


def continued(first: Training, data: DataSet, count: int, seed: int) -> dict[str, Training]:
    model, ((taught_path, taught),) = load_model(model_file(first)), first.labels.faces()
    pool = [(path, face) for path, face in data.train.faces() if path != taught_path]
    fits = [
        model.fit(read_image(path), model.scheme.anchors_of(face.points)).to_face()
        for path, face in pool
    ]
    orders = {
        "queue": teaching_order(fits, [taught], model.shape.mean),
        "chance": np.random.default_rng(seed).permutation(len(pool)),
    }
    trainings = {}
    for title, order in orders.items():
        added = (LabelledImage(pool[i][0], (pool[i][1],)) for i in order[: count - 1])
        labels = replace(first.labels, images=(*first.labels.images, *added))
        trainings[title] = replace(first, labels=labels)
    return trainings


if __name__ == "__main__":
    main()
