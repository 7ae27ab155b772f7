"""What `workbench fit` does: fit many photos with no window, into a project or in memory."""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from workbench.analysis.known_distance import BETWEEN, rescaled
from workbench.batch import faces
from workbench.batch.fitter import Fitter, with_new_faces
from workbench.batch.tasks import Outcome, Task
from workbench.core.labels import Face, LabelledImage, LabelSet
from workbench.core.scale import KNOWN_DISTANCE, with_scale
from workbench.io.clips.names import frame_number
from workbench.io.project.layout import same_labels
from workbench.io.project.records import (
    Change,
    ImageFile,
    ImageLabels,
    frame_ids,
    is_frame,
    listed_id,
    project_images,
)
from workbench.io.project.relink import match_by_name, survey
from workbench.io.project.store import ConflictError, ProjectStore
from workbench.io.sheets.joining import match_sheet
from workbench.io.sheets.stored import with_cells

Starts = Mapping[Path, Sequence[Face]]


def starts_from(labels: LabelSet, fitter: Fitter) -> Starts:
    """By photo, its labelled faces reduced to their anchors, where those can be told."""
    scheme, starts = fitter.model.scheme, dict[Path, list[Face]]()
    is_ours = labels.scheme.has_points_of(scheme)
    for path, face in labels.faces():
        anchors = fitter.anchors_for(face) if is_ours else faces.known_anchors(face, labels.scheme)
        if anchors is not None:
            start = replace(faces.blank_face(scheme, anchors), subject=face.subject)
            extras = dict(face.extras)
            if not is_ours and BETWEEN in extras.get(KNOWN_DISTANCE, ""):
                del extras[KNOWN_DISTANCE]  # in the model's scheme those are other points
            starts.setdefault(path, []).append(replace(start, extras=extras, moment=face.moment))
    return starts


def _most_confident_first(found: Sequence[Face]) -> tuple[Face, ...]:
    return tuple(sorted(found, key=lambda face: -(face.confidence or 0)))


class GrowingProject:
    """Results stored as they come, in a project that may hold some already."""

    def __init__(
        self, store: ProjectStore, fitter: Fitter, photos: Sequence[Path], starts: Starts
    ) -> None:
        """Adds the photos and clips that the project lacks."""
        self._store, self._fitter, self._starts = store, fitter, starts
        self._before: dict[int, ImageLabels] = {}
        self._waiting: dict[int, Change] = {}
        self._files: dict[int, ImageFile] = {}
        self._stored_at = time.monotonic()
        self.files = self._add(photos)
        ids = {file.location: image for image, file in self.files.items()}
        self.rows = [ids[str(path)] for path in photos]

    def begun(self, images: Iterable[int]) -> dict[int, ImageLabels]:
        """The labels to go on from, with the given starts. A clip stands for its frames."""
        labels, scheme = {}, self._fitter.model.scheme
        with self._store.snapshot():
            for row in images:
                file = self.files[row]
                # A scale that the project has stands above one that comes with the anchors.
                is_scaled = bool((self._store.labels(row) or ImageLabels()).scale)
                for image in self._frames(row) if file.is_clip else [row]:
                    stored = self._before[image] = self._store.labels(image) or ImageLabels()
                    given = self._starts.get(file.path_of(image), ())
                    starts = (with_scale(face, None) if is_scaled else face for face in given)
                    labels[image] = with_new_faces(stored, starts, scheme)
        return labels

    def tasks(self, photos: Iterable[int]) -> list[Task]:
        """What is left to do for any of them."""
        tasks = []
        for image in photos:
            labels = self.begun([image])[image]
            if self._fitter.has_work(labels) or not (labels.faces or labels.searched):
                tasks.append(Task(image, self.files[image], labels))
            else:
                del self._before[image]
        return tasks

    def take(self, outcome: Outcome) -> None:
        """Frames are stored twice a second, since each transaction waits for the disk."""
        if outcome.file != self.files[row := listed_id(outcome.image)]:
            self._files[row] = self.files[row] = outcome.file
        if after := outcome.labels:
            before = self._before.pop(outcome.image, ImageLabels())
            scheme = self._fitter.model.scheme
            after = replace(after, faces=tuple(rescaled(after.faces, scheme)))
            if not before.faces:
                after = replace(after, faces=_most_confident_first(after.faces))
            if not same_labels(before, after):
                self._waiting[outcome.image] = Change(outcome.file, before, after)
        if not is_frame(outcome.image) or time.monotonic() > self._stored_at + 0.5:
            self.flush()

    def flush(self) -> None:
        changes, files, self._waiting, self._files = self._waiting, self._files, {}, {}
        try:
            if changes or files:
                self._store.write(changes, files=files)
        except ConflictError:
            # Where someone has edited in a window meanwhile, their version stands.
            for image, change in changes.items():
                with suppress(ConflictError):
                    self._store.write({image: change}, files=files)
        self._stored_at = time.monotonic()

    def fitted(self) -> LabelSet:
        stored = project_images(self._store.records())
        images = (LabelledImage(image.path, image.faces) for image in stored)
        return LabelSet(self._fitter.model.scheme, tuple(images)).only(
            lambda face: not faces.is_blank(face)
        )

    def join(self, sheet: Path) -> tuple[str, ...]:
        """Stores a specimen sheet's columns, and returns what is to be said of that."""
        records = list(self._store.records())
        labels = LabelSet(self._fitter.model.scheme, tuple(project_images(records)))
        join = match_sheet(sheet, labels)
        new = with_cells(records, join.cells)
        self._store.write({i: Change(file, old, new[i]) for i, file, old in records if i in new})
        return join.summary, *join.remarks

    def _frames(self, clip: int) -> set[int]:
        started = (
            frame_number(path) for path in self._starts if path.parent == self.files[clip].path
        )
        return {*self._store.frames(clip), *(frame_ids(clip)[n] for n in started if n is not None)}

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
