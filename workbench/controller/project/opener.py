"""Taking in what the user opens or drops: photos, folders, label files and projects."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.batch.compatibility import with_bundled_model
from workbench.controller.background.worker import Worker
from workbench.controller.images.monitor import PhotoMonitor
from workbench.controller.project.document import Document
from workbench.controller.project.importing import import_labels
from workbench.controller.project.projects import Projects, default_setup
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelledImage, LabelSet
from workbench.io.files import bundled_folder
from workbench.io.folders import absolute, find_images, has_image_suffix, has_media_suffix
from workbench.io.project import catalogue
from workbench.io.project.records import (
    SUFFIX,
    Setup,
    records_of,
)
from workbench.io.project.store import ProjectStore, SaveError
from workbench.io.text import listed


class SeveralProjectsError(WorkbenchError):
    def __init__(self, folder: Path, projects: list[Path]) -> None:
        super().__init__(f"{folder} holds several projects: {listed([p.name for p in projects])}.")
        self.projects = projects


@dataclass
class Gathered:
    """What some paths hold. Reading it may take long, and touches nothing of the open project."""

    project: Path | None = None
    is_new: bool = False  # the project was made of these paths just now
    photos: list[Path] = field(default_factory=list)
    label_sets: list[LabelSet] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # what was wrong or passed over


class Opener:
    """`open` and `add` go on past bad input, and return what was wrong, a sentence each."""

    def __init__(self, document: Document, projects: Projects, monitor: PhotoMonitor) -> None:
        self._document, self._projects, self._monitor = document, projects, monitor
        self.worker = Worker()  # for reading label files that are previewed before they are taken

    def open_samples(self) -> None:
        self.open(sorted(filter(has_image_suffix, bundled_folder("sample_data").iterdir())))

    def open(self, given: Sequence[Path] | Gathered) -> list[str]:
        """In the project among them, or the only one in a folder, or else a new unnamed one.

        If none of them is of use, this raises the cause and the current project stays open.
        """
        found = given if isinstance(given, Gathered) else gather_to_open(given)
        if found.project:
            self._projects.open(found.project, check=not found.is_new)
        elif found.photos or found.label_sets:
            self._projects.new(found.label_sets[0].scheme if found.label_sets else None)
        else:
            raise WorkbenchError("\n".join(found.remarks) or "There is nothing to open.")
        remarks = self._take(found)
        with self._document.changing_history() as history:
            history.done.clear()
        return remarks

    def add(self, given: Sequence[Path] | Gathered) -> list[str]:
        """To the open project, with undo. No work that it holds is replaced."""
        if self._document.storage.store.is_in_memory and not self._document.entries:
            return self.open(given)
        return self._take(given if isinstance(given, Gathered) else gather(given))

    def remove(self, images: Collection[int]) -> None:
        """From the project, with undo. The photos stay where they are."""
        self._document.edit("Remove photos", dict.fromkeys(images))

    def _take(self, found: Gathered) -> list[str]:
        self._document.refresh()
        self._monitor.adopt(self._unknown(found.photos))
        remarks = list(found.remarks)
        for labels in found.label_sets:
            try:
                if conflicts := import_labels(self._document, labels).conflicts:
                    kept = f"{conflicts} $faces were not imported, to keep the work on them."
                    remarks.append(labels.scheme.worded(kept))
            except WorkbenchError as error:
                remarks.append(f"The labels were not imported. {error}")
        added = [LabelledImage(path, ()) for path in self._unknown(found.photos)]
        self._document.edit("Add photos", added=added)
        return remarks

    def _unknown(self, photos: Sequence[Path]) -> list[Path]:
        known = {entry.file.location for entry in self._document.entries.values()} if photos else ()
        return [path for path in photos if str(path) not in known]


def gather_to_open(
    paths: Sequence[Path], progress: Callable[[float], None] = lambda share: None
) -> Gathered:
    paths = [absolute(path) for path in paths]
    projects = [path for path in paths if path.suffix.lower() == SUFFIX]
    if not projects and len(paths) == 1 and paths[0].is_dir():
        projects = sorted(path for path in paths[0].glob("[!.]*") if path.suffix.lower() == SUFFIX)
        if len(projects) > 1:
            raise SeveralProjectsError(paths[0], projects)
    rest = [path for path in paths if path not in projects[:1]]
    # The label files beside a project's photos are older than its own labels.
    found = gather(rest, progress, labels_in_folders=not projects)
    if projects:
        return replace(found, project=projects[0])
    with suppress(OSError, SaveError):  # `open` then makes one in memory
        return _in_new_project(found) if found.label_sets else found
    return found


def _in_new_project(found: Gathered) -> Gathered:
    """Writing thousands of faces takes too long for the UI thread."""
    labels, *others = found.label_sets
    path = catalogue.new_unnamed_path()
    ProjectStore.create(path, with_bundled_model(Setup(labels.scheme)), records_of(labels.images))
    return replace(found, project=path, is_new=True, label_sets=others)


def gather(
    paths: Sequence[Path],
    progress: Callable[[float], None] = lambda share: None,
    labels_in_folders: bool = True,
) -> Gathered:
    found = Gathered()
    for path in map(absolute, paths):
        try:
            if not path.exists():
                raise WorkbenchError(f"{path}: there is no such file or folder")
            if path.is_file() and has_media_suffix(path):
                found.photos.append(path)
            else:
                _gather_from(path, found, progress, labels_in_folders)
        except WorkbenchError as error:
            found.remarks.append(str(error))
    return replace(found, photos=list(dict.fromkeys(found.photos)))


def _gather_from(
    path: Path, found: Gathered, progress: Callable[[float], None], labels_in_folders: bool
) -> None:
    # The formats are slow to load, and of no use for plain photos.
    from workbench.batch.label_files import read_for
    from workbench.io import formats

    has_labels = formats.is_label_file(path)
    photos = [] if has_labels else find_images([path])
    found.photos += photos
    if labels_in_folders and path.is_dir():
        contents = formats.folder_contents(path)
        has_labels = bool(contents.labels)
        if contents.projects and not has_labels:
            found.remarks.append(f"Not opened: {listed(contents.projects)}.")
    if has_labels:
        tell = found.remarks.append
        labels = read_for(
            path, default_setup().scheme, lambda error: tell(str(error)), tell, progress
        )
        found.label_sets.append(labels)
    elif not photos:
        raise WorkbenchError(f"{path}: holds no photos")
