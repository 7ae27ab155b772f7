"""Fitting photo after photo in a worker process."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import TypeVar

from threadpoolctl import threadpool_limits

from workbench.batch.fitter import Fitter
from workbench.batch.process import WorkerProcess, explained
from workbench.core.errors import WorkbenchError
from workbench.core.settings import FitSettings
from workbench.io.images import dropped_pages, read_pyramid
from workbench.io.models.files import load_model
from workbench.io.project.records import ImageFile, ImageLabels
from workbench.io.project.relink import Problem, examine
from workbench.io.responses import ResponseFolder

T = TypeVar("T")


@dataclass(frozen=True)
class FitterSpec:
    """What a worker needs to make its own Fitter, so that no model travels with each task."""

    model: str
    method: str
    settings: FitSettings
    refit: bool = False
    responses: ResponseFolder | None = None

    def fitter(self) -> Fitter:
        import cv2

        # The matrices are small: more threads only wait for each other, and for the other workers.
        threadpool_limits(1)
        cv2.setNumThreads(1)
        return Fitter(load_model(self.model), self.method, self.settings, self.responses)


@dataclass(frozen=True, eq=False)
class Task:
    image: int
    file: ImageFile
    labels: ImageLabels


@dataclass(frozen=True, eq=False)
class Outcome:
    image: int
    file: ImageFile
    labels: ImageLabels | None  # None if the photo could not be used
    faults: tuple[str, ...]  # each names the photo
    fitted: int = 0  # how many faces
    note: str | None = None
    frames: int | None = None  # it only announces a reel, of which so many outcomes follow


def _fit_photo(fitter: Fitter, refit: bool, task: Task) -> Outcome:
    path = task.file.path
    file = examine(task.file, by_content=True)
    if file is Problem.CHANGED and task.labels.faces:
        return Outcome(task.image, task.file, None, (f"{path}: changed since it was labelled",))
    if isinstance(file, Problem):
        file = ImageFile.identify(path)
    try:
        photo = read_pyramid(path)
        fitter.maps_of(photo)
    except WorkbenchError as error:
        return Outcome(task.image, task.file, None, (str(error),))
    labels, faults = fitter.complete(photo, task.labels, refit)
    fitted = sum(face not in task.labels.faces for face in labels.faces)
    messages = tuple(f"{path}: {fault}" for fault in faults)
    return Outcome(task.image, file, labels, messages, fitted, dropped_pages(path))


def fit_photos(
    spec: FitterSpec, tasks: Sequence[Task], progress: object = None
) -> Iterator[Outcome]:
    """The outcomes are all the progress that there is to tell."""
    fitter = spec.fitter()
    for task in tasks:
        try:
            yield _fit_photo(fitter, spec.refit, task)
        except Exception as error:  # One photo must not cost the others their fits.
            yield Outcome(task.image, task.file, None, (f"{task.file.path}: {explained(error)}",))


def fit_in_parallel(
    work: Callable[[FitterSpec, Sequence[T]], Iterator[Outcome]],
    spec: FitterSpec,
    tasks: Sequence[T],
    jobs: int,
) -> Generator[Outcome, None, None]:
    """From each process in turn. Only a few photos are in memory at any time."""
    if (count := min(jobs, len(tasks))) <= 1:
        yield from work(spec, tasks) if tasks else ()
        return
    workers = [WorkerProcess(work, spec, tasks[first::count]) for first in range(count)]
    try:
        yield from filter(
            None, chain.from_iterable(zip_longest(*(each.messages() for each in workers)))
        )
    finally:
        for worker in workers:
            worker.stop()
