"""A project (`.lmproj`) as one of the label formats."""

from contextlib import closing
from functools import partial
from pathlib import Path

from workbench.core.labels import LabelledImage, LabelSet
from workbench.io.formats.base import Export, Format, Holds, Plan
from workbench.io.formats.photos import PhotoFinder
from workbench.io.project.records import SUFFIX, ImageFile, ImageLabels, Setup
from workbench.io.project.relink import survey
from workbench.io.project.store import ProjectStore


def read_project(path: Path, photos: PhotoFinder | None = None) -> LabelSet:
    """Renamed and moved photos are followed, and the project is left as it is."""
    with closing(ProjectStore.open(path)) as store, store.snapshot():
        scheme, first_folder = store.setup().scheme, store.get("folder")
        files = {image: entry.file for image, entry in store.entries().items()}
        faces = {image: (store.labels(image) or ImageLabels()).faces for image in files}
    files |= survey(files, store.path.parent, first_folder, hash_new=False).files
    return LabelSet(scheme, tuple(LabelledImage(files[i].path, faces[i]) for i in files))


def write_project(labels: LabelSet, path: Path) -> None:
    records = (
        (number, ImageFile.identify(image.path), ImageLabels(image.faces))
        for number, image in enumerate(labels.images, 1)
    )
    ProjectStore.create(path, Setup(labels.scheme), records)


def _plan(labels: LabelSet, export: Export) -> Plan:
    return Plan({export.path: partial(write_project, labels)})


FORMAT = Format(
    name="project",
    title="Landmark Workbench project",
    suffixes=(SUFFIX,),
    read=read_project,
    plan=_plan,
    signature=r"\ASQLite format 3",
    holds=~Holds(0),
)
