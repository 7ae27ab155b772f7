"""The options that the scripts share, and what follows from them."""

import os
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import cv2
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from benchmarks.support.cache import OUT, Training, train_all
from benchmarks.support.datasets import DataSet, thinned

if TYPE_CHECKING:  # loaded, it would count towards the memory of every training
    from matplotlib.figure import Figure

T = TypeVar("T")

DOCS_IMAGES = OUT.parent.parent / "docs" / "images"
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")


def parser_for(description: str, sets: Sequence[str]) -> ArgumentParser:
    parser = ArgumentParser(description=description, formatter_class=RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds the data sets")
    add("--sets", nargs="+", choices=sets, default=sets)
    add("--limit", type=int, metavar="N", help="test on N photos of each set")
    add("--train-limit", type=int, metavar="N", help="train on N photos of each set")
    add("--jobs", type=int, default=1, metavar="N", help="processes, of one thread each")
    add("--redo", nargs="+", default=(), metavar="NAME", help="train these contestants again")
    add("--keep-stale", action="store_true", help="use models trained by older code or settings")
    return parser


class Bench:
    def __init__(self, parser: ArgumentParser) -> None:
        self.options: Namespace = parser.parse_args()
        limits = self.options.limit, self.options.train_limit
        self._is_whole = limits == (None, None) and self.options.sets == parser.get_default("sets")
        if limits != (None, None):
            print("A trial on part of the faces: its figures are not those of the sets.\n")
        os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))  # for the processes started from here
        threadpool_limits(1)
        cv2.setNumThreads(1)
        self.sets = [self.read(name) for name in self.options.sets]

    def read(self, name: str) -> DataSet:
        data = DataSet.read(self.options.data / name)
        train, test = self.options.train_limit, self.options.limit
        return DataSet(name, thinned(data.train, train), thinned(data.test, test))

    def train(self, trainings: Iterable[Training]) -> None:
        """Train what is absent, out of date or asked for again."""
        due = []
        for training in trainings:
            if training.contestant.name in self.options.redo or not training.is_done:
                due.append(training)
            elif not training.is_current and self.options.keep_stale:
                print(f"Out of date, but used: {training.title}\n")
            elif not training.is_current:
                due.append(training)
        train_all(due, self.options.jobs)

    def each(self, function: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> list[T]:
        """The function's result for each tuple of arguments, from `--jobs` processes."""
        return Parallel(self.options.jobs)(delayed(_alone)(function, call) for call in calls)

    def save(self, figure: "Figure", name: str) -> None:
        """Only a run on all faces replaces a plot of the docs."""
        folder = DOCS_IMAGES if self._is_whole else OUT / "plots"
        folder.mkdir(parents=True, exist_ok=True)
        figure.savefig(folder / f"{name}.png", dpi=110)
        print(f"saved {folder / name}.png", file=sys.stderr)


def _alone(function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    cv2.setNumThreads(1)
    return function(*arguments)
