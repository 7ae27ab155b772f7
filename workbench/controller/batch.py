"""Fitting photo after photo in a worker process."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from uuid import UUID, uuid4

from threadpoolctl import threadpool_limits

from workbench.controller.fitting import Fitter
from workbench.core.errors import WorkbenchError
from workbench.core.pyramid import Pyramid
from workbench.core.settings import FitSettings
from workbench.io.images import read_image
from workbench.io.models import load_model
from workbench.io.project.records import ImageFile, ImageLabels
from workbench.io.project.relink import Problem, examine


@dataclass(frozen=True)
class Recipe:
    """What a worker needs to make its own Fitter, so that no model travels with each task."""

    model: str
    method: str
    settings: FitSettings
    refit: bool = False
    # Workers are reused, and the model's file may have been replaced since the last run.
    run: UUID = field(default_factory=uuid4)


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


def fit_photo(recipe: Recipe, task: Task) -> Outcome:
    fitter, path = _prepare(recipe), task.file.path
    file = examine(task.file)
    if file is Problem.CHANGED and task.labels.faces:
        return Outcome(task.image, task.file, None, (f"{path}: changed since it was labelled",))
    if isinstance(file, Problem):
        file = ImageFile.identify(path)
    try:
        photo = Pyramid(read_image(path))
    except WorkbenchError as error:
        return Outcome(task.image, task.file, None, (str(error),))
    labels, faults = fitter.complete(photo, task.labels, recipe.refit)
    fitted = sum(face not in task.labels.faces for face in labels.faces)
    return Outcome(task.image, file, labels, tuple(f"{path}: {text}" for text in faults), fitted)


def fit_photos(
    recipe: Recipe, tasks: Sequence[Task], progress: Callable[[str, float], None]
) -> Iterator[Outcome]:
    """The body of a `Job`. Its outcomes are all the progress that it has to tell."""
    return (fit_photo(recipe, task) for task in tasks)


@lru_cache(maxsize=1)
def _prepare(recipe: Recipe) -> Fitter:
    import cv2

    # The matrices are small: more threads only wait for each other, and for the other workers.
    threadpool_limits(1)
    cv2.setNumThreads(1)
    return Fitter(load_model(recipe.model), recipe.method, recipe.settings)
