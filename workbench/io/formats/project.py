"""A project (`.lmproj`) as one of the label formats."""

from contextlib import closing
from functools import partial
from pathlib import Path

from workbench.core.labels import LabelSet
from workbench.io.formats.base import Export, Import, Plan
from workbench.io.project.records import ImageFile, ImageLabels, ProjectImage, Setup
from workbench.io.project.relink import Problem, survey
from workbench.io.project.store import ProjectStore


def read(path: Path, job: Import) -> LabelSet:
    """Renamed and moved photos are followed, and the project is left as it is."""
    with closing(ProjectStore.open(path, only_read=True)) as store, store.snapshot():
        scheme, first_folder = store.setup().scheme, store.get("folder")
        files = {image: entry.file for image, entry in store.entries().items()}
        labels = {image: store.labels(image) or ImageLabels() for image in files}
    found = survey(files, store.path.parent, first_folder, hash_new=False)
    changed = {image for image, problem in found.problems.items() if problem is Problem.CHANGED}
    images = (
        ProjectImage.stored(file, labels[image], image in changed)
        for image, file in (files | found.files).items()
    )
    return LabelSet(scheme, tuple(images))


def plan(labels: LabelSet, export: Export) -> Plan:
    return Plan({export.path: partial(_write, labels)})


def _write(labels: LabelSet, path: Path) -> None:
    """A photo keeps the hash that it had when it was labelled, so a change of it stays known."""
    records = []
    for number, image in enumerate(map(ProjectImage.of, labels.images), 1):
        file = image.file if image.file and image.file.hash else ImageFile.identify(image.path)
        records.append((number, file, image.labels))
    ProjectStore.create(path, Setup(labels.scheme), records)
