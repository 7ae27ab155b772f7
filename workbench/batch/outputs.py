"""What `workbench fit` does: fit many photos with no window, into a project or in memory."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from workbench.batch import faces
from workbench.batch.fitter import Fitter, with_new_faces
from workbench.batch.tasks import Outcome, Task
from workbench.core.labels import Face, LabelledImage, LabelSet
from workbench.core.scheme import Scheme
from workbench.io.project.records import Change, ImageFile, ImageLabels
from workbench.io.project.relink import match_by_name, survey
from workbench.io.project.store import ConflictError, ProjectStore

Starts = Mapping[Path, Sequence[Face]]


def starts_from(labels: LabelSet, fitter: Fitter) -> Starts:
    """By photo, its labelled faces reduced to their anchors, where those can be told."""
    scheme, starts = fitter.model.scheme, dict[Path, list[Face]]()
    is_ours = labels.scheme.has_points_of(scheme)
    for path, face in labels.faces():
        anchors = fitter.anchors_for(face) if is_ours else faces.known_anchors(face, labels.scheme)
        if anchors is not None:
            start = replace(faces.blank_face(scheme, anchors), subject=face.subject)
            starts.setdefault(path, []).append(replace(start, extras=face.extras))
    return starts


def _most_confident_first(found: Sequence[Face]) -> tuple[Face, ...]:
    return tuple(sorted(found, key=lambda face: -(face.confidence or 0)))


class Collection:
    """Results held until the end, for a format that is written all at once."""

    def __init__(self, scheme: Scheme) -> None:
        self._scheme = scheme
        self._images: list[LabelledImage] = []

    def tasks(self, photos: Sequence[Path], starts: Starts) -> list[Task]:
        return [
            Task(number, ImageFile(str(path)), ImageLabels(tuple(starts.get(path, ()))))
            for number, path in enumerate(photos)
        ]

    def take(self, outcome: Outcome) -> None:
        found = outcome.labels.faces if outcome.labels else ()
        if fitted := [face for face in found if not faces.is_blank(face)]:
            self._images.append(LabelledImage(outcome.file.path, _most_confident_first(fitted)))

    def label_set(self) -> LabelSet:
        return LabelSet(self._scheme, tuple(self._images))


class GrowingProject:
    """Results stored photo by photo, in a project that may hold some already."""

    def __init__(self, store: ProjectStore, fitter: Fitter) -> None:
        self._store, self._fitter = store, fitter
        self._before: dict[int, ImageLabels] = {}

    def tasks(self, photos: Sequence[Path], starts: Starts) -> list[Task]:
        """Add the photos that the project lacks, and say what is left to do for any of them."""
        files, tasks = self._add(photos), []
        ids = {file.location: image for image, file in files.items()}
        with self._store.snapshot():
            for path in photos:
                image = ids[str(path)]
                stored = self._store.labels(image) or ImageLabels()
                labels = with_new_faces(stored, starts.get(path, ()), self._fitter.model.scheme)
                if self._fitter.has_work(labels) or not (labels.faces or labels.searched):
                    self._before[image] = stored
                    tasks.append(Task(image, files[image], labels))
        return tasks

    def take(self, outcome: Outcome) -> None:
        before, after = self._before.pop(outcome.image), outcome.labels
        if after is None:
            return
        if not before.faces:
            after = replace(after, faces=_most_confident_first(after.faces))
        # If someone has edited the image in a window meanwhile, their version stands.
        with suppress(ConflictError):
            change = Change(outcome.file, before, after)
            self._store.write({outcome.image: change}, files={outcome.image: outcome.file})

    def _add(self, photos: Sequence[Path]) -> dict[int, ImageFile]:
        store = self._store
        files = {image: entry.file for image, entry in store.entries().items()}
        moved = survey(files, store.path.parent, store.get("folder"), photos, hash_new=False).files
        files |= moved
        unread = [image for image, file in files.items() if not file.hash]
        with store.snapshot():
            blank = [image for image in unread if not (store.labels(image) or ImageLabels()).faces]
        moved |= match_by_name(files, blank, photos)
        files |= moved
        known = {file.location for file in files.values()}
        unknown = (ImageFile(str(path)) for path in photos if str(path) not in known)
        new = dict(enumerate(unknown, max(files, default=0) + 1))
        if new or moved:
            additions = {image: Change(file, None, ImageLabels()) for image, file in new.items()}
            store.write(additions, files=moved)
        return files | new
