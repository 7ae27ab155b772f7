"""Taking in what the user opens or drops: photos, folders, label files and projects."""

from collections.abc import Collection, Sequence
from pathlib import Path

from workbench.controller.document import Document
from workbench.controller.importing import import_labels
from workbench.controller.links import Links
from workbench.controller.projects import Projects, default_setup
from workbench.controller.worker import Worker
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelSet
from workbench.core.scheme import Scheme
from workbench.io.bundled import bundled_folder
from workbench.io.folders import absolute, find_images, has_image_suffix
from workbench.io.project.records import SUFFIX, ImageFile, ImageLabels


class Intake:
    """`open` and `add` go on past bad input, and return what was wrong, a sentence each."""

    def __init__(self, document: Document, projects: Projects, links: Links) -> None:
        self._document, self._projects, self._links = document, projects, links
        self.worker = Worker()  # for reading label files that are previewed before they are taken

    def open_samples(self) -> None:
        self.open(sorted(filter(has_image_suffix, bundled_folder("sample_data").iterdir())))

    def open(self, paths: Sequence[Path]) -> list[str]:
        """In the project among them, or the only one in a folder, or else a new unnamed one.

        If none of them is of use, this raises the cause and the current project stays open.
        """
        paths = [absolute(path) for path in paths]
        if project := _project_among(paths):
            self._projects.open(project)
            rest = [path for path in paths if path != project]
            # The label files beside a project's photos are older than its own labels.
            photos, labels, faults = _gather(rest, self._document.scheme, labels_in_folders=False)
        else:
            photos, labels, faults = _gather(paths, default_setup().scheme)
            if not photos and not labels:
                raise WorkbenchError("\n".join(faults) or "There is nothing to open.")
            self._projects.new(labels[0].scheme if labels else None)
        faults += self._take(photos, labels)
        self._document.forget_history()
        return faults

    def add(self, paths: Sequence[Path]) -> list[str]:
        """To the open project, with undo. No work that it holds is replaced."""
        if self._document.storage.store.is_in_memory and not self._document.entries:
            return self.open(paths)
        photos, labels, faults = _gather([absolute(path) for path in paths], self._document.scheme)
        return faults + self._take(photos, labels)

    def remove(self, images: Collection[int]) -> None:
        """From the project, with undo. The photos stay where they are."""
        self._document.settle()
        self._document.edit("Remove photos", dict.fromkeys(images))

    def _take(self, photos: Sequence[Path], label_sets: Sequence[LabelSet]) -> list[str]:
        self._document.settle()
        self._links.adopt(self._unknown(photos))
        faults = []
        for labels in label_sets:
            try:
                if conflicts := import_labels(self._document, labels).conflicts:
                    faults.append(f"{conflicts} faces were not imported, to keep the work on them.")
            except WorkbenchError as error:
                faults.append(f"The labels were not imported. {error}")
        added = [(ImageFile(str(path)), ImageLabels()) for path in self._unknown(photos)]
        self._document.edit("Add photos", added=added)
        return faults

    def _unknown(self, photos: Sequence[Path]) -> list[Path]:
        known = {entry.file.location for entry in self._document.entries.values()} if photos else ()
        return [path for path in photos if str(path) not in known]


def _project_among(paths: Sequence[Path]) -> Path | None:
    named = [path for path in paths if path.suffix.lower() == SUFFIX]
    if not named and len(paths) == 1 and paths[0].is_dir():
        inside = list(paths[0].glob(f"[!.]*{SUFFIX}"))
        return inside[0] if len(inside) == 1 else None
    return named[0] if named else None


def _gather(
    paths: Sequence[Path], scheme: Scheme, labels_in_folders: bool = True
) -> tuple[list[Path], list[LabelSet], list[str]]:
    photos: list[Path] = []
    labels: list[LabelSet] = []
    faults: list[WorkbenchError] = []
    for path in paths:
        try:
            if not path.exists():
                raise WorkbenchError(f"{path}: there is no such file or folder")
            if path.is_file() and has_image_suffix(path):
                photos.append(path)
                continue
            # The formats are slow to load, and of no use for plain photos.
            from workbench.controller.label_files import read_for
            from workbench.io import formats

            is_labels = formats.is_label_file(path)
            found = [] if is_labels else find_images([path])
            photos += found
            if is_labels or (
                labels_in_folders and path.is_dir() and formats.find_label_files(path)
            ):
                labels.append(read_for(path, scheme, faults.append))
            elif not found:
                raise WorkbenchError(f"{path}: holds no photos")
        except WorkbenchError as error:
            faults.append(error)
    return list(dict.fromkeys(photos)), labels, [str(fault) for fault in faults]
