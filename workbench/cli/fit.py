"""`workbench fit`: landmarks for many photos, with no window."""

import os
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress
from typer import Argument, Option

from workbench.batch.compatibility import reference, suits, with_bundled_model, with_model
from workbench.batch.fitter import Fitter
from workbench.batch.label_files import read_for
from workbench.batch.outputs import GrowingProject, Starts, starts_from
from workbench.batch.tasks import FitterSpec, Outcome, Task, fit_in_parallel, fit_photos
from workbench.cli.common import (
    AnyTurnOption,
    Faults,
    MirroredOption,
    QuickOption,
    ResponsesOption,
    SheetOption,
    checked_output,
    label_files_in,
    model_named,
    note,
    note_changed_photos,
    progress_bars,
    warn,
    wrong_call,
)
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet
from workbench.core.settings import DEFAULT_METHOD, METHODS
from workbench.io.clips.names import file_of, is_clip
from workbench.io.files import make_folder
from workbench.io.folders import find_images
from workbench.io.formats import (
    Convention,
    Format,
    folder_contents,
    is_label_file,
    output_format,
    read_labels,
    write_labels,
)
from workbench.io.formats.layouts import names_a_file
from workbench.io.models.files import DEFAULT_MODEL
from workbench.io.output import Output
from workbench.io.project.records import Setup, is_frame
from workbench.io.project.sequences import numbered_runs, with_sequences
from workbench.io.project.store import ProjectStore
from workbench.io.responses import ResponseFolder
from workbench.io.sheets.joining import match_sheet
from workbench.io.text import counted
from workbench.video.reel import Reel, reels_in
from workbench.video.tasks import ReelTask, track_reels


def fit(
    inputs: Annotated[
        list[Path],
        Argument(metavar="INPUT...", help="Photos, clips, folders, or label files that list them."),
    ],
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="OUT", help="A label file, or a project to add to."),
    ],
    model: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Default: the project's model, or else ibug68."),
    ] = None,
    method: Annotated[
        str | None,
        Option(metavar="M", help=f"{', '.join(METHODS)}. Default: {DEFAULT_METHOD}."),
    ] = None,
    anchors_from: Annotated[
        Path | None,
        Option(metavar="LABELS", help="Start from these faces' anchors, not the detector's."),
    ] = None,
    responses: ResponsesOption = None,
    quick: QuickOption = False,
    any_turn: AnyTurnOption = False,
    mirrored: MirroredOption = False,
    sequence: Annotated[
        bool, Option("--sequence", help="Numbered photos are frames, and are tracked.")
    ] = False,
    no_smoothing: Annotated[
        bool, Option("--no-smoothing", help="Fit every frame, and leave its jitter.")
    ] = False,
    jobs: Annotated[int, Option(metavar="N", min=1, help="Processes to fit in.")] = 1,
    to: Annotated[
        str | None, Option(metavar="FORMAT", help="Where OUT's suffix does not tell.")
    ] = None,
    sheet: SheetOption = None,
    force: Annotated[
        bool, Option("--force", help="Replace its earlier fits. A project is only added to.")
    ] = False,
) -> None:
    """Find the faces in photos and clips, and fit their landmarks."""
    format, faults = output_format(output, to), Faults()
    kept = [*inputs, *(label_files_in(anchors_from) if anchors_from else [])]
    kept += filter(None, [sheet])
    if format.name == "project":  # it is only added to
        Output(output.parent, replace=True).check_places([output])
    elif format.per_image and not os.path.isfile(output):  # noqa: PTH113
        Output(output, force, kept).check(folder_contents(output).files_of(format))
    else:
        checked_output([output], force, faults, kept)
    stored = None
    if format.name == "project" and output.exists():
        with closing(ProjectStore.open(output)) as store:
            stored = store.setup()
    setup, fitter = _choose(stored, model, method and method.lower(), responses, output)
    usual, noun = fitter.settings, setup.scheme.noun
    settings = replace(
        usual,
        any_turn=usual.any_turn or any_turn,
        mirrored=usual.mirrored or mirrored,
        smooth=usual.smooth and not no_smoothing,
        quick=usual.quick or quick,
    )
    if not (fitter.can_find or anchors_from or stored):
        wrong_call(
            "this model has not learned to find its objects; train it again, or give "
            "anchors with --anchors-from"
        )
    starts = _starts(anchors_from, fitter, faults) if anchors_from else {}
    photos = _photos(inputs, faults)
    if anchors_from and set(map(file_of, starts)).isdisjoint(photos):
        wrong_call(f"{anchors_from} has anchors for none of these photos")
    # `names_a_file` refuses one file for many photos.
    suffix = format.per_image and format.suffixes and format.suffixes[0]
    if suffix and names_a_file(output, suffix, len(photos)) and is_clip(photos[0]):
        wrong_call(f"{output}: such a file holds one image, and not a clip; name a folder")
    if sheet:
        _check_sheet(sheet, photos, starts, setup)

    if format.name != "project":
        store = ProjectStore.in_memory(setup)
    else:
        if stored is None:
            make_folder(output.parent)
            ProjectStore.create(output, replace(setup, settings=settings))
        store = ProjectStore.open(output, check=False)
    with closing(store):
        is_unused = responses and not any(each.statuses for each in store.entries().values())
        if store.setup().model is None or is_unused:
            store.write({}, setup)
        project = GrowingProject(store, fitter, photos, starts)
        files = (file.location for file in project.files.values())
        maps = fitter.responses and ResponseFolder.of(fitter.responses.path, files)
        spec = FitterSpec(str(setup.model), fitter.method, settings, responses=maps)
        reels = _reels(store, project, sequence)
        tracked = {row for reel in reels for row in reel.rows}
        tasks = project.tasks(stills := [row for row in project.rows if row not in tracked])
        ready = _startable(tasks, fitter, starts, faults)
        with progress_bars() as bars:
            run = partial(_run, bars, project, faults, noun)
            found, _ = run(fit_in_parallel(fit_photos, spec, ready, jobs), len(ready))
            begun = [ReelTask(reel, project.begun(reel.rows)) for reel in reels]
            followed, frames = run(fit_in_parallel(track_reels, spec, begun, jobs), len(begun))
        try:
            for sentence in project.join(sheet) if sheet else ():
                note(sentence)
        except WorkbenchError as error:  # The fits are still written.
            faults(error)
        if format.name != "project":
            _write(project.fitted(), output, format, force, kept, faults)
    parts = [counted(len(tasks), "photo")] * bool(tasks or not reels)
    parts += [counted(frames, "frame")] * bool(reels)
    done = f"; {len(stills) - len(tasks)} were done already" if len(tasks) < len(stills) else ""
    typer.echo(f"{output}: fitted {counted(found + followed, noun)} in {' and '.join(parts)}{done}")
    faults.exit_if_any()


def _check_sheet(sheet: Path, photos: list[Path], starts: Starts, setup: Setup) -> None:
    """What would be refused is refused before the fitting, but which face is which must wait."""
    known = {**dict.fromkeys(photos, ()), **starts}
    images = tuple(LabelledImage(path, tuple(faces)) for path, faces in known.items())
    try:
        match_sheet(sheet, LabelSet(setup.scheme, images))
    except WorkbenchError as error:
        wrong_call(str(error))


def _write(
    labels: LabelSet, output: Path, format: Format, force: bool, kept: list[Path], faults: Faults
) -> None:
    if faults.messages and not labels.face_count:
        raise WorkbenchError(f"nothing could be fitted, so {output} is not written")
    for sentence in write_labels(
        labels, output, format, replace=force, keep=kept, faults=faults.messages, on_error=faults
    ):
        note(sentence)


def _choose(
    stored: Setup | None,
    model: str | None,
    method: str | None,
    responses: Path | None,
    output: Path,
) -> tuple[Setup, Fitter]:
    """What the options say, or else what the project says, or else the defaults."""
    name = model or (with_bundled_model(stored).model if stored else DEFAULT_MODEL)
    if name is None:
        wrong_call(f"{output} has no model for its points yet; name one with --model")
    loaded = model_named(name)
    setup = stored or Setup(loaded.scheme)
    if not suits(setup, reference(name), loaded.scheme):
        wrong_call(
            f"{output} holds the {setup.scheme.size} points of {setup.scheme.name}, which are not"
            f" the {loaded.scheme.size} points of the model {name}; fit into another project"
        )
    if responses:
        setup = replace(setup, responses=os.path.abspath(responses))  # noqa: PTH100
    elif setup.responses:
        note(f"{output} is fitted to the response maps in {setup.responses}")
    maps = ResponseFolder(Path(setup.responses)) if setup.responses else None
    method = method or (DEFAULT_METHOD if maps else None)
    method = method or (setup.method if setup.method in loaded.methods else loaded.methods[0])
    if method not in loaded.methods:
        wrong_call(f"{method!r} is no method of {name}; choose from {', '.join(loaded.methods)}")
    try:
        loaded.pipeline(method, on_responses=maps is not None)
    except WorkbenchError as error:
        wrong_call(str(error))
    setup = replace(with_model(setup, reference(name)), method=method)
    return setup, Fitter(loaded, method, setup.settings, maps)


def _starts(labels: Path, fitter: Fitter, faults: Faults) -> Starts:
    if not labels.exists():
        wrong_call(f"{labels}: there is no such file or folder")
    scheme = fitter.model.scheme
    note_changed_photos(given := read_for(labels, scheme, faults, note))
    if scheme.face and not given.scheme.face:
        wrong_call(
            f"{labels} labels objects that are not faces ({given.scheme.name}), and "
            f"{fitter.model.name} fits faces; name their model with --model"
        )
    if given.scheme.size == 2 and not given.scheme.has_anchors:
        given = replace(given, scheme=replace(given.scheme, anchors=((0,), (1,))))
    starts = starts_from(given, fitter)
    if not (starts or given.scheme.has_anchors):
        wrong_call(
            f"{labels} does not say which of its {given.scheme.size} points are the anchors; "
            "put a scheme.toml beside it"
        )
    return starts


def _photos(inputs: Sequence[Path], faults: Faults) -> list[Path]:
    photos: list[Path] = []
    for path in inputs:
        try:
            if not path.exists():
                raise WorkbenchError(f"{path}: there is no such file or folder")
            if is_label_file(path):
                # Only the photos' names are wanted, so no coordinate has to be made sense of.
                labels = read_labels(path, convention=Convention(), on_error=faults)
                found = [file_of(image.path) for image in labels.images]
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


def _startable(tasks: Sequence[Task], fitter: Fitter, starts: Starts, faults: Faults) -> list[Task]:
    bare = [task for task in tasks if not task.labels.faces]
    if fitter.can_find:
        if starts and bare:
            finder = "the maps alone are" if fitter.responses else "the detector is"
            note(f"{finder} used on {counted(len(bare), 'photo')} without anchors")
        return list(tasks)
    for task in bare:
        faults(f"{task.file.path}: no anchors are given for it")
    return [task for task in tasks if task.labels.faces]


def _reels(store: ProjectStore, project: GrowingProject, declares: bool) -> list[Reel]:
    """The clips and sequences that the given files are part of."""
    setup, given = store.setup(), {row: project.files[row] for row in project.rows}
    if declares:
        if not (runs := numbered_runs(given)):
            wrong_call("--sequence needs photos whose names differ only in a number")
        store.write({}, setup := replace(setup, sequences=with_sequences(setup.sequences, runs)))
    return [reel for reel in reels_in(project.files, setup.sequences) if given.keys() & reel.rows]


def _run(
    bars: Progress,
    project: GrowingProject,
    faults: Faults,
    noun: str,
    outcomes: Generator[Outcome, None, None],
    total: int,
) -> tuple[int, int]:
    """Returns how many faces were fitted, and how many frames the reels had to do."""
    fitted, frames, bar = 0, 0, bars.add_task("Fitting", total=total, visible=total > 0)
    empty: dict[Path, bool] = {}  # by clip
    try:
        for outcome in outcomes:
            project.take(outcome)
            for fault in outcome.faults:
                faults(fault)
            path = outcome.file.path
            if outcome.labels and is_frame(outcome.image):
                empty[path] = empty.get(path, True) and not outcome.labels.faces
            elif outcome.labels and not outcome.labels.faces:
                warn(f"{path}: no {noun} found")
            if outcome.note:
                note(f"{path}: {outcome.note}")
            fitted, frames = fitted + outcome.fitted, frames + (outcome.frames or 0)
            bars.update(bar, total=total + frames, advance=1)
    finally:
        outcomes.close()
        project.flush()
    for path in filter(empty.get, empty):
        warn(f"{path}: no {noun} found")
    return fitted, frames
