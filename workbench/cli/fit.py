"""`workbench fit`: landmarks for many photos, with no window."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.common import SOME_INPUT_FAILED, progress_bars, refuse_existing, warn, wrong_call
from workbench.core.errors import WorkbenchError
from workbench.core.settings import DEFAULT_METHOD, METHODS

if TYPE_CHECKING:
    from workbench.controller.batch import Outcome, Recipe, Task
    from workbench.controller.fitting import Fitter
    from workbench.controller.unattended import Starts
    from workbench.io.formats import Format
    from workbench.io.project.records import Setup


class _Faults:
    """Tells of bad input as it is met, and remembers that there was some."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, fault: WorkbenchError | str) -> None:
        self.count += 1
        warn(f"Error: {fault}")


def fit(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...", help="Photos, folders, or label files that list photos."
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="OUT", help="A label file, or a project to add to."),
    ],
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="Default: the project's model, or else ibug68."),
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(metavar="M", help=f"{', '.join(METHODS)}. Default: {DEFAULT_METHOD}."),
    ] = None,
    anchors_from: Annotated[
        Path | None,
        typer.Option(metavar="LABELS", help="Start from these faces' anchors, not the detector's."),
    ] = None,
    jobs: Annotated[int, typer.Option(metavar="N", min=1, help="Processes to fit in.")] = 1,
    to: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="Where OUT's suffix does not tell.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace existing labels. A project is only added to.")
    ] = False,
) -> None:
    """Find the faces in photos and fit their landmarks."""
    from workbench.controller.batch import Recipe
    from workbench.controller.unattended import Collection, GrowingProject
    from workbench.io.formats import output_format, write_labels
    from workbench.io.project.store import ProjectStore

    format, faults = output_format(output, to), _Faults()
    _check_output(output, format, force)
    stored = None
    if format.name == "project" and output.exists():
        with closing(ProjectStore.open(output)) as store:
            stored = store.setup()
    setup, fitter = _choose(stored, model, method, output)
    recipe = Recipe(str(setup.model), fitter.method, fitter.settings)
    if not (fitter.model.scheme.face or anchors_from or stored):
        wrong_call("this model's objects cannot be detected; give anchors with --anchors-from")
    starts = _starts(anchors_from, fitter, faults) if anchors_from else {}
    photos = _photos(inputs, faults)
    if anchors_from and not any(photo in starts for photo in photos):
        wrong_call(f"{anchors_from} has anchors for none of these photos")

    if format.name == "project":
        if stored is None:
            output.parent.mkdir(parents=True, exist_ok=True)
            ProjectStore.create(output, setup)
        with closing(ProjectStore.open(output, check=False)) as store:
            if store.setup().model is None:
                store.write({}, setup)
            project = GrowingProject(store, fitter)
            tasks = project.tasks(photos, starts)
            found = _run(
                recipe, _startable(tasks, fitter, starts, faults), jobs, project.take, faults
            )
    else:
        results = Collection(fitter.model.scheme)
        tasks = results.tasks(photos, starts)
        found = _run(recipe, _startable(tasks, fitter, starts, faults), jobs, results.take, faults)
        for note in write_labels(
            results.label_set(), output, format, replace=force, on_error=faults
        ):
            warn(f"Note: {note}")
    done = f"; {len(photos) - len(tasks)} were done already" if len(tasks) < len(photos) else ""
    typer.echo(f"{output}: fitted {_count(found, 'face')} in {_count(len(tasks), 'photo')}{done}")
    if faults.count:
        raise typer.Exit(SOME_INPUT_FAILED)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _check_output(output: Path, format: "Format", force: bool) -> None:
    """Now, rather than after an hour of fitting."""
    from workbench.io.folders import has_image_suffix
    from workbench.io.formats import find_label_files

    if has_image_suffix(output):
        wrong_call(f"{output} is named as a photo, and photos are never replaced")
    if output.is_dir():
        if not format.per_image:
            wrong_call(f"{output} is a folder; name a file")
        for existing in find_label_files(output).get(format.name, [])[:1]:
            refuse_existing(existing, force)
    elif format.name != "project":
        refuse_existing(output, force)
    folder = next(place for place in output.absolute().parents if place.exists())
    if not output.is_dir() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        wrong_call(f"{output} cannot be written in {folder}")


def _choose(
    stored: "Setup | None", model: str | None, method: str | None, output: Path
) -> tuple["Setup", "Fitter"]:
    """What the options say, or else what the project says, or else the defaults."""
    from workbench.controller.compatibility import reference, suits, with_bundled_model, with_model
    from workbench.controller.fitting import Fitter
    from workbench.io.models import DEFAULT_MODEL, load_model
    from workbench.io.project.records import Setup

    name = model or (with_bundled_model(stored).model if stored else DEFAULT_MODEL)
    if name is None:
        wrong_call(f"{output} has no model for its points yet; name one with --model")
    try:
        loaded = load_model(name)
    except WorkbenchError as error:
        wrong_call(str(error))
    setup = stored or Setup(loaded.scheme)
    if not suits(setup, reference(name), loaded.scheme):
        wrong_call(
            f"{output} holds the {setup.scheme.size} points of {setup.scheme.name}, which are not"
            f" the {loaded.scheme.size} points of the model {name}; fit into another project"
        )
    method = method or (setup.method if setup.method in loaded.methods else loaded.methods[0])
    if method not in loaded.methods:
        wrong_call(f"{method!r} is no method of {name}; choose from {', '.join(loaded.methods)}")
    setup = replace(with_model(setup, reference(name)), method=method)
    return setup, Fitter(loaded, method, setup.settings)


def _starts(labels: Path, fitter: "Fitter", faults: _Faults) -> "Starts":
    from workbench.controller.label_files import read_for
    from workbench.controller.unattended import starts_from

    if not labels.exists():
        wrong_call(f"{labels}: there is no such file or folder")
    return starts_from(read_for(labels, fitter.model.scheme, faults), fitter)


def _photos(inputs: Sequence[Path], faults: _Faults) -> list[Path]:
    from workbench.io.folders import find_images
    from workbench.io.formats import is_label_file, read_labels

    photos: list[Path] = []
    for path in inputs:
        try:
            if not path.exists():
                raise WorkbenchError(f"{path}: there is no such file or folder")
            if is_label_file(path):
                found = [image.path for image in read_labels(path, on_error=faults).images]
            else:
                found = find_images([path])
            if not found:
                raise WorkbenchError(f"{path}: holds no photos")
            photos += found
        except WorkbenchError as error:
            faults(error)
    if not photos:
        wrong_call("there is no photo to fit")
    return list(dict.fromkeys(photos))


def _startable(
    tasks: Sequence["Task"], fitter: "Fitter", starts: "Starts", faults: _Faults
) -> list["Task"]:
    bare = [task for task in tasks if not task.labels.faces]
    if fitter.model.scheme.face:
        if starts and bare:
            warn(f"Note: the detector is used on {_count(len(bare), 'photo')} without anchors")
        return list(tasks)
    for task in bare:
        faults(f"{task.file.path}: no anchors are given for it")
    return [task for task in tasks if task.labels.faces]


def _run(
    recipe: "Recipe",
    tasks: Sequence["Task"],
    jobs: int,
    take: Callable[["Outcome"], None],
    faults: _Faults,
) -> int:
    """Returns how many faces were fitted."""
    from workbench.controller.unattended import fit_in_parallel

    fitted = 0
    with progress_bars() as bars, closing(fit_in_parallel(recipe, tasks, jobs)) as outcomes:
        for outcome in bars.track(outcomes, len(tasks), description="Fitting"):
            take(outcome)
            for fault in outcome.faults:
                faults(fault)
            if outcome.labels and not outcome.labels.faces:
                warn(f"{outcome.file.path}: no face found")
            fitted += outcome.fitted
    return fitted
