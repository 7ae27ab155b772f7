"""Error against the number of training faces, beside dlib; and how long training takes.

The faces of a draw are of different people, and all contestants get the same draws. The default
base has learned from 3,105 faces, and dlib starts from nothing, as `--base none` does.
"""

from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import NullLocator

from benchmarks.contestants.dlib_trees import DlibTrees
from benchmarks.contestants.ours import Ours, has_base
from benchmarks.support.bench import Bench, parser_for
from benchmarks.support.cache import Training
from benchmarks.support.datasets import DataSet, drawn, face_count
from benchmarks.support.plots import ERROR_LABEL, panels
from benchmarks.support.scoring import side_by_side
from benchmarks.support.tables import ERROR_NOTE, Goal, figure, mean_error, print_table
from workbench.core.arrays import Floats
from workbench.core.labels import LabelSet
from workbench.evaluation.gallery import series_colour
from workbench.evaluation.metrics import known_mean

ERROR_GOALS = {
    ("imm", 5): Goal(6.2),
    ("imm", 10): Goal(5.9),
    ("london", 10): Goal(4.2),
    ("flywings", 39): Goal(0.5),
}
ALONE = "Workbench, --base none"
TEN_FACES_GOAL = Goal(15, unit=" s")
TIME_GOALS = {
    ("imm", 10): TEN_FACES_GOAL,
    ("london", 10): TEN_FACES_GOAL,
    ("flywings", 10): TEN_FACES_GOAL,
    ("imm", 120): Goal(60, unit=" s"),
}


@dataclass(frozen=True, eq=False)
class Size:
    """The draws of one number of faces from one set."""

    data: DataSet
    draws: list[LabelSet]

    @property
    def key(self) -> tuple[str, int]:
        return self.data.name, face_count(self.draws[0])

    def trainings(self) -> dict[str, list[Training]]:
        ours = Ours(with_base=has_base(self.data))
        contestants = {"Workbench": ours, ALONE: Ours(), "dlib": DlibTrees()}
        return {
            title: [Training(contestant, labels) for labels in self.draws]
            for title, contestant in contestants.items()
        }


def main() -> None:
    parser = parser_for(__doc__, ("imm", "london", "flywings"))
    add = parser.add_argument
    add("--counts", nargs="+", type=int, default=(1, 5, 10), help="besides the whole set")
    add("--draws", type=int, default=3, help="of each count")
    add("--goal-draws", type=int, default=5, help="of each count that has a figure to reach")
    bench = Bench(parser)
    sizes = [size for data in bench.sets for size in sizes_of(data, bench)]
    bench.train(each for size in sizes for own in size.trainings().values() for each in own)
    results = list(zip(sizes, bench.each(errors_of, ((size,) for size in sizes)), strict=True))
    print_table(
        "Training from few faces",
        (table_row(*result) for result in results),
        f"{ERROR_NOTE} Anchors are true, and face sets build on the default base. Training is "
        "the mean CPU time on one thread, from reading the photos to the saved model.",
    )
    plot(bench, results)


def sizes_of(data: DataSet, bench: Bench) -> list[Size]:
    people = len({face.subject or path for path, face in data.train.faces()})
    sizes = []
    for count in sorted(bench.options.counts):
        has_goal = (data.name, count) in ERROR_GOALS
        draws = bench.options.goal_draws if has_goal else bench.options.draws
        if count <= people and count < face_count(data.train):
            sizes.append(Size(data, [drawn(data.train, count, seed) for seed in range(draws)]))
    return [*sizes, Size(data, [data.train])]


def errors_of(size: Size) -> dict[str, Floats]:
    """(draws, test faces) for each contestant."""
    trainings = size.trainings()
    fitters = {
        (title, draw): training.fitter()
        for title, own in trainings.items()
        for draw, training in enumerate(own)
    }
    errors, _ = side_by_side(fitters, size.data.test)
    draws = range(len(size.draws))
    return {title: np.array([errors[title, draw] for draw in draws]) for title in trainings}


def table_row(size: Size, errors: dict[str, Floats]) -> dict[str, object]:
    seconds = {
        title: float(np.mean([training.record.cpu_seconds for training in own]))
        for title, own in size.trainings().items()
    }
    means = known_mean(errors["Workbench"], axis=1)
    return {
        "Set": size.data.name,
        "Faces": size.key[1],
        "Draws": len(size.draws),
        "Error": mean_error(errors["Workbench"], ERROR_GOALS.get(size.key)),
        "Best to worst draw": f"{means.min():.2f} to {means.max():.2f}" if len(means) > 1 else "",
        "With --base none": mean_error(errors[ALONE]),
        "dlib's error": mean_error(errors["dlib"]),
        "Training": figure(seconds["Workbench"], TIME_GOALS.get(size.key), 1, " s"),
        "dlib's training": figure(seconds["dlib"], None, 1, " s"),
    }


def plot(bench: Bench, results: list[tuple[Size, dict[str, Floats]]]) -> None:
    picture, row = panels(bench.options.sets)
    for axes, data in zip(row, bench.sets, strict=True):
        own = {size.key[1]: errors for size, errors in results if size.data is data}
        for index, title in enumerate(("Workbench", "dlib", ALONE)):
            means = [known_mean(errors[title], axis=1) for errors in own.values()]
            low, middle, high = ([f(draws) for draws in means] for f in (np.min, np.mean, np.max))
            axes.plot(list(own), middle, "o-", color=series_colour(index), label=title)
            axes.fill_between(list(own), low, high, color=series_colour(index), alpha=0.2, lw=0)
        axes.set(xscale="log", xlabel="Training faces", ylim=(0, None))
        axes.set_xticks(list(own), list(own))
        axes.xaxis.set_minor_locator(NullLocator())
    row[0].set_ylabel(ERROR_LABEL)
    row[0].legend(frameon=False, loc="lower left", title="Shaded: best to worst draw")
    bench.save(picture, "few-faces")


if __name__ == "__main__":
    main()
