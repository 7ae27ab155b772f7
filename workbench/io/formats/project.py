"""A project (`.lmproj`) as one of the label formats."""

from collections import defaultdict
from contextlib import closing
from functools import partial
from pathlib import Path

from workbench.core.labels import LabelSet
from workbench.io.formats.base import Export, Import, Plan
from workbench.io.project.records import (
    ImageFile,
    Setup,
    is_frame,
    listed_id,
    lost_frames_note,
    project_images,
    records_of,
)
from workbench.io.project.relink import Problem, survey
from workbench.io.project.sequences import tracked_sequences
from workbench.io.project.store import ProjectStore


def read(path: Path, job: Import) -> LabelSet:
    """Renamed and moved photos are followed, and the project is left as it is."""
    with closing(ProjectStore.open(path, only_read=True)) as store, store.snapshot():
        scheme, first_folder, records = (
            store.setup().scheme,
            store.get("folder"),
            [*store.records()],
        )
    files = {listed_id(image): file for image, file, _ in records}
    frames = defaultdict(list)
    for image in (image for image, _, _ in records if is_frame(image)):
        frames[listed_id(image)].append(image)
    found = survey(files, store.path.parent, first_folder, hash_new=False)
    changed = {image for image, problem in found.problems.items() if problem is Problem.CHANGED}
    for row, file in (files | found.files).items():
        if row in frames and (note := lost_frames_note(row, file, frames[row])):
            job.on_note(note)
    moved = ((i, found.files.get(listed_id(i), file), labels) for i, file, labels in records)
    return LabelSet(scheme, tuple(project_images(moved, changed)))


def plan(labels: LabelSet, export: Export) -> Plan:
    return Plan({export.path: partial(_write, labels)})


def _write(labels: LabelSet, path: Path) -> None:
    """A photo keeps the hash that it had when it was labelled, so a change of it stays known."""
    records = [
        (image, file if file.hash or is_frame(image) else ImageFile.identify(file.path), own)
        for image, file, own in records_of(labels.images)
    ]
    ProjectStore.create(path, Setup(labels.scheme, sequences=tracked_sequences(records)), records)
