"""A project file, overlaid with whatever could not be written to it yet."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from workbench.batch.compatibility import with_bundled_model
from workbench.batch.faces import with_face
from workbench.controller.project.history import UndoEntry
from workbench.core.columns import NO_COLUMNS, columns_of
from workbench.core.face_arrays import FaceArrays
from workbench.io.project.layout import face_arrays_from, face_row
from workbench.io.project.records import (
    Change,
    ImageEntry,
    ImageFile,
    ImageLabels,
    Record,
    Retag,
    Setup,
    Tags,
    frame_ids,
    is_frame,
    listed_id,
    project_images,
    tags_of,
)
from workbench.io.project.store import ConflictError, ProjectStore, SaveError


class Storage:
    def __init__(self, store: ProjectStore) -> None:
        self.store = store
        self.problem: str | None = None  # why the last write failed
        self._unsaved = UndoEntry("")
        self._files: dict[int, ImageFile] = {}
        self._properties: dict[str, Any] = {}
        self.reload()

    @property
    def has_unsaved_edits(self) -> bool:
        return not self._unsaved.is_empty

    def reload(self) -> None:
        """What is unsaved stays, laid over what the file holds now."""
        with self.store.snapshot():
            self.setup = with_bundled_model(self.store.setup())
            self.entries: dict[int, ImageEntry] = self.store.entries()
        changes = self._unsaved.changes
        for image in [
            i for i, change in changes.items() if change.before is None and i in self.entries
        ]:
            # Another program has given this id to another photo meanwhile.
            changes[new := max(*self.entries, *map(listed_id, changes)) + 1] = changes.pop(image)
            for frame in [i for i in changes if i in frame_ids(image)]:
                changes[frame_ids(new)[frame_ids(image).index(frame)]] = changes.pop(frame)
        self.setup = self._unsaved.setups[1] if self._unsaved.setups else self.setup
        self._update_entries(changes, self._files)

    def labels(self, image: int) -> ImageLabels | None:
        change = self._unsaved.changes.get(image)
        return change.after if change else self.store.labels(image)

    def frames(self, row: int) -> list[int]:
        """Those of a clip that hold anything, in order."""
        if row not in self.entries or not self.entries[row].file.is_clip:
            return []
        return sorted(
            {*self.store.frames(row), *(i for i in self._unsaved.changes if i in frame_ids(row))}
        )

    def records(self, rows: Iterable[int] | None = None) -> Iterator[Record]:
        """Each clip is followed by its frames."""
        with self.store.snapshot():
            for row in sorted(self.entries) if rows is None else rows:
                if labels := self.labels(row):
                    yield row, (file := self.entries[row].file), labels
                    frames = self.labels_among(frame_ids(row)) if file.is_clip else {}
                    yield from ((image, file, each) for image, each in frames.items())

    def labels_among(self, ids: range) -> dict[int, ImageLabels]:
        """Of photos, or of the frames that hold anything, in order."""
        return dict(sorted((self.store.labels_among(ids) | self._unsaved_among(ids)).items()))

    def tags(self, ids: range) -> dict[int, list[Tags]]:
        """Of each face, by image."""
        unsaved = {image: tags_of(labels) for image, labels in self._unsaved_among(ids).items()}
        return self.store.tags(ids) | unsaved

    def face_arrays(self, runs: Iterable[range]) -> tuple[list[int], FaceArrays | None]:
        """The faces of these images, after the image of each."""
        rows = []
        for ids in runs:
            unsaved = self._unsaved_among(ids)
            own = [pair for pair in self.store.face_rows(ids) if pair[0] not in unsaved]
            own += [(image, face_row(face)) for image in unsaved for face in unsaved[image].faces]
            rows += sorted(own, key=lambda pair: pair[0])
        images = [image for image, _ in rows]
        return images, face_arrays_from([row for _, row in rows]) if rows else None

    def _unsaved_among(self, ids: range) -> dict[int, ImageLabels]:
        changes = self._unsaved.changes.items()
        return {image: change.after or ImageLabels() for image, change in changes if image in ids}

    def rows_by_cell(self) -> dict[str, dict[str, set[int]]]:
        """By the name of a user's column and a value, the photos and clips that have it."""
        known = self.store.columns()
        for row in set(map(listed_id, self._unsaved.changes)) & self.entries.keys():
            images = list(project_images(self.records([row])))
            known[row] = [columns_of(face) for each in images for face in each.faces]
            known[row] = known[row] or [dict(images[0].columns)]
        rows: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for row in known.keys() & self.entries.keys():
            for name, value in (cell for cells in known[row] for cell in cells.items()):
                if name not in NO_COLUMNS:
                    rows[name][value].add(row)
        return rows

    def write(
        self,
        changes: Mapping[int, Change],
        setup: Setup | None = None,
        files: Mapping[int, ImageFile] | None = None,
        properties: Mapping[str, Any] | None = None,
    ) -> None:
        """Store this and all that is still unsaved, or else keep it all and set `problem`.

        A ConflictError keeps nothing, and comes only when reloading would lose no earlier edit.
        """
        could_reload = not self.has_unsaved_edits
        self._unsaved.absorb(changes, (self.setup, setup) if setup else None)
        self._files.update(files or {})
        self._properties.update(properties or {})
        try:
            self._flush()
        except (SaveError, ConflictError) as error:
            if could_reload and isinstance(error, ConflictError):
                self._unsaved, self._files = UndoEntry(""), {}
                raise
            self.problem = str(error)
        else:
            self._unsaved, self._files, self._properties = UndoEntry(""), {}, {}
            self.problem = None
        self.setup = setup or self.setup
        self._update_entries(changes, files or {})

    def retag(self, retags: Sequence[Retag], properties: Mapping[str, Any]) -> None:
        """As `write`. What cannot be stored is kept as whole frames, like any other edit."""
        if not (self.has_unsaved_edits or self.store.is_in_memory):
            with suppress(SaveError):
                self.store.write({}, retags=retags, properties=properties)
                self._count_statuses(retags)
                return
        self.write(self._as_changes(retags), properties=properties)

    def _count_statuses(self, retags: Sequence[Retag]) -> None:
        steps = Counter((listed_id(r.image), r.before.status, r.after.status) for r in retags)
        for (row, before, after), count in steps.items():
            entry = self.entries[row]
            if entry.counts is None:
                self.entries[row] = ImageEntry.of(entry.file, self.labels(row) or ImageLabels())
            else:
                counts = entry.counts + Counter({after: count}) - Counter({before: count})
                self.entries[row] = ImageEntry.of_clip(entry.file, counts, entry.tracked)

    def _as_changes(self, retags: Sequence[Retag]) -> dict[int, Change]:
        changes: dict[int, Change] = {}
        for image, position, before, after in retags:
            file, stored = self.entries[listed_id(image)].file, self.labels(image) or ImageLabels()
            if tags_of(stored)[position : position + 1] != [before]:
                raise ConflictError("the track was changed in another window")
            face = replace(stored.faces[position], status=after.status)
            face = face.on_track(after.track) if face.moment else face
            so_far = (changes[image].after if image in changes else None) or stored
            changes[image] = Change(file, stored, with_face(so_far, position, face))
        return changes

    def _flush(self) -> None:
        if self.store.is_in_memory:
            raise SaveError(self.problem or "The project has no file yet.")
        setup = self._unsaved.setups[1] if self._unsaved.setups else None
        self.store.write(self._unsaved.changes, setup, self._files, self._properties)

    def defer(self, name: str, value: Any) -> None:
        """A property that is not worth a write of its own goes with the next one."""
        self._properties[name] = value

    def check_writable(self) -> None:
        try:
            self.store.check_writable()
        except SaveError as error:
            self.problem = str(error)

    def _update_entries(
        self, changes: Mapping[int, Change], files: Mapping[int, ImageFile]
    ) -> None:
        frames = defaultdict(list)
        for image, change in changes.items():
            if is_frame(image):
                frames[listed_id(image)].append(change)
            elif change.after is None:
                self.entries.pop(image, None)
            elif not (change.file.is_clip and image in self.entries):
                self.entries[image] = ImageEntry.of(change.file, change.after)
        for clip in frames.keys() & self.entries.keys():
            self.entries[clip] = self.entries[clip].with_frames(frames[clip])
        for image, file in files.items():
            if entry := self.entries.get(image):
                self.entries[image] = replace(entry, file=file)
