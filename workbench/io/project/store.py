"""Reading and writing a project file. Each write is one transaction, on disk when it returns."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from workbench.core.columns import SUBJECT
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Moment, Status
from workbench.io.clips.names import CLIP_SUFFIXES
from workbench.io.errors import FileError
from workbench.io.files import drafted
from workbench.io.project import layout
from workbench.io.project.layout import RelativePaths
from workbench.io.project.records import (
    FIRST_FRAME,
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
)
from workbench.io.schemes import scheme_from_dict
from workbench.io.versions import current_version, migrated

# What reading values of the wrong kind raises.
_DAMAGE = (sqlite3.Error, ValueError, TypeError, LookupError, AttributeError, RecursionError)


class SaveError(WorkbenchError):
    """The file could not be written, and is as it was."""


class ConflictError(WorkbenchError):
    """Another window or command changed what an edit was based on. Nothing was written."""


class ProjectStore:
    """Use `open` or `create`. A store belongs to the thread that made it."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self.path = path
        self.is_in_memory = False
        self._db = connection
        self._paths = RelativePaths(path.parent)
        self._scheme_text = ""  # as this store last read or wrote it
        self._data_version = 0

    @staticmethod
    def open(
        path: Path, patience: float = 30.0, check: bool = True, only_read: bool = False
    ) -> "ProjectStore":
        """Refuse a file that is damaged anywhere, unless `check` is off for a mere glance.

        `patience` is the seconds to wait for another program's transaction. A file of an earlier
        format is migrated; but if it is `only_read` or cannot be written, a copy in memory is.
        """
        path = path.resolve()
        if not path.is_file():
            raise WorkbenchError(f"{path}: there is no such project")
        try:
            connection = _connect(path, patience)
        except sqlite3.Error as error:
            raise WorkbenchError(f"{path}: cannot be opened: {error}") from error
        store = ProjectStore(connection, path)
        try:
            if store._is_outdated() or store._clips_with_faces():
                store._migrate(only_read)
            elif check:
                store._check()
        except BaseException:
            store.close()
            raise
        return store

    @staticmethod
    def create(
        path: Path,
        setup: Setup,
        records: Iterable[Record] = (),
        properties: Mapping[str, Any] | None = None,
    ) -> None:
        """Write a whole project. A file at `path` is replaced only once the new one is complete."""
        path = path.resolve()
        try:
            with drafted(path) as draft:
                with closing(_connect(draft, 0)) as connection:
                    connection.execute("PRAGMA journal_mode = MEMORY")
                    ProjectStore(connection, draft)._fill(setup, records, properties or {})
                # SQLite would play a crashed project's journal back into the file that replaces it.
                if Path(f"{path}-journal").exists() and path.exists():
                    with closing(_connect(path, 30)) as old:
                        old.execute("PRAGMA user_version")
                Path(f"{path}-journal").unlink(missing_ok=True)
        except sqlite3.Error as error:
            raise SaveError(f"{path}: cannot be written: {error}") from error
        except FileError as error:
            raise SaveError(str(error)) from error

    @staticmethod
    def in_memory(setup: Setup, records: Iterable[Record] = ()) -> "ProjectStore":
        store = ProjectStore(_connect(":memory:", 0), Path("unsaved").absolute())
        store._fill(setup, records, {})
        store.is_in_memory = True
        return store

    def close(self) -> None:
        self._db.close()

    def setup(self) -> Setup:
        with self._reading():
            self._scheme_text = self._text("scheme")
            scheme = scheme_from_dict(json.loads(self._scheme_text))
            return layout.setup_from(scheme, json.loads(self._text("fitting")), self._paths)

    def get(self, name: str) -> Any:
        """A property's value, or None."""
        with self._reading():
            return json.loads(self._text(name))

    def entries(self) -> dict[int, ImageEntry]:
        """Every image by its id, in the order in which they were added."""
        statuses: dict[int, tuple[Status, ...]] = defaultdict(tuple)
        confidences: dict[int, float] = {}
        with self._reading():
            (self._data_version,) = self._db.execute("PRAGMA data_version").fetchone()
            faces = (
                "SELECT image, status, confidence FROM faces WHERE image < ? ORDER BY image, "
                "position"
            )
            for image, status, confidence in self._db.execute(faces, (FIRST_FRAME,)):
                statuses[image] += (Status(status),)
                if confidence is not None:
                    confidences[image] = min(confidence, confidences.get(image, confidence))
            images = "SELECT id, searched, path, hash, size, modified FROM images ORDER BY id"
            entries = {}
            for image, searched, *row in self._db.execute(images):
                file, confidence = layout.file_from(row, self._paths), confidences.get(image)
                entries[image] = ImageEntry(file, statuses[image], confidence, bool(searched))
                if file.is_clip:
                    entries[image] = self._clip_entry(image, file)
            return entries

    def _clip_entry(self, clip: int, file: ImageFile) -> ImageEntry:
        ends = frame_ids(clip)[0], frame_ids(clip)[-1]
        faces = self._db.execute("SELECT status FROM faces WHERE image BETWEEN ? AND ?", ends)
        counts = Counter({Status(status): count for (status,), count in Counter(faces).items()})
        frames = "SELECT total(searched) FROM frames WHERE id BETWEEN ? AND ?"
        return ImageEntry.of_clip(file, counts, int(self._db.execute(frames, ends).fetchone()[0]))

    def columns(self) -> dict[int, list[dict[str, str]]]:
        """By photo or clip, each different set of columns that it or its faces have."""
        query = (
            f"SELECT DISTINCT iif(image < {FIRST_FRAME}, image, image / {FIRST_FRAME}), subject,"
            " extras FROM faces"
        )
        found, parsed = defaultdict(list), cache(lambda text: json.loads(text or "{}"))
        with self._reading():
            own = {
                i: parsed(text) for i, text in self._db.execute("SELECT id, columns FROM images")
            }
            for row, subject, extras in self._db.execute(query):
                found[row].append(
                    own[row] | ({SUBJECT: subject} if subject else {}) | parsed(extras)
                )
        return {row: found.get(row, [columns]) for row, columns in own.items()}

    def frames(self, clip: int) -> list[int]:
        """The ids of those that hold anything, in order."""
        with self._reading():
            query, ids = (
                "SELECT id FROM frames WHERE id BETWEEN ? AND ? ORDER BY id",
                frame_ids(clip),
            )
            return [image for (image,) in self._db.execute(query, (ids[0], ids[-1]))]

    def records(self) -> Iterator[Record]:
        with self.snapshot():
            for row, entry in self.entries().items():
                yield row, entry.file, self.labels(row) or ImageLabels()
                frames = self.labels_among(frame_ids(row)) if entry.file.is_clip else {}
                yield from ((image, entry.file, each) for image, each in frames.items())

    def labels(self, image: int) -> ImageLabels | None:
        """None for a photo that is not in the project. Any frame has labels, if only empty ones."""
        labels = self.labels_among(range(image, image + 1)).get(image)
        return labels or (ImageLabels() if is_frame(image) else None)

    def labels_among(self, ids: range) -> dict[int, ImageLabels]:
        """Of photos, or of the frames that hold anything, in order."""
        columns = "searched, deleted, '', ''" if is_frame(ids.start) else layout.SEARCH_COLUMNS
        table, labels = "frames" if is_frame(ids.start) else "images", {}
        with self._reading():
            rows = self._db.execute(
                f"SELECT id, {columns}, {layout.FACE_COLUMNS} FROM {table}"
                " LEFT JOIN faces ON image = id WHERE id >= ? AND id < ? ORDER BY id, position",
                (ids.start, ids.stop),
            )
            for (image, *search), own in groupby(rows, lambda row: row[:5]):
                stored = [row[5:] for row in own if row[5] is not None]
                for row in stored if is_frame(image) else ():  # too many to check on opening
                    layout.check_face_row(row, len(row[5]))
                labels[image] = layout.labels_from(search, tuple(map(layout.face_from, stored)))
        return labels

    def face_rows(self, ids: range) -> list[tuple[int, layout.Row]]:
        """Each face as it is stored, after its image."""
        query = f"SELECT image, {layout.FACE_COLUMNS} FROM faces WHERE image >= ? AND image < ?"
        with self._reading():
            rows = self._db.execute(f"{query} ORDER BY image, position", (ids.start, ids.stop))
            faces = [(row[0], row[1:]) for row in rows]
            for _, row in faces:
                layout.check_face_row(row, len(row[5]))
            return faces

    def tags(self, ids: range) -> dict[int, list[Tags]]:
        """Of each face, by the images that have any."""
        tags, known = defaultdict(list), cache(lambda track, status: Tags(track, Status(status)))
        query = "SELECT image, track, status FROM faces WHERE image >= ? AND image < ?"
        with self._reading():
            rows = self._db.execute(f"{query} ORDER BY image, position", (ids.start, ids.stop))
            for image, track, status in rows:
                tags[image].append(known(track, status))
        return dict(tags)

    def changed_elsewhere(self) -> bool:
        """Whether another window or command has written since `entries` was last read."""
        with self._reading():
            return bool(self._db.execute("PRAGMA data_version").fetchone() != (self._data_version,))

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside see one state of the file, and are faster."""
        self._db.execute("SAVEPOINT snapshot")
        try:
            yield
        finally:
            self._db.execute("RELEASE snapshot")

    def write(
        self,
        changes: Mapping[int, Change],
        setup: Setup | None = None,
        files: Mapping[int, ImageFile] | None = None,
        properties: Mapping[str, Any] | None = None,
        retags: Sequence[Retag] = (),
    ) -> None:
        """Store all of it or none. Each change must start from what the file holds now."""
        with self._writing():
            if (changes or setup) and self._text("scheme") != self._scheme_text:
                raise ConflictError(f"{self.path}: another window has changed the scheme")
            for image, change in changes.items():
                self._apply(image, change)
            if retags:
                self._retag(retags)
            for row, change in {listed_id(i): each for i, each in changes.items()}.items():
                if change.file.is_clip and self.labels(row) is None and self.frames(row):
                    raise ConflictError(f"{change.file.path.name} was changed in another window")
            for image, file in (files or {}).items():
                self._db.execute(
                    "UPDATE images SET path = ?, hash = ?, size = ?, modified = ? WHERE id = ?",
                    (*layout.file_row(file, self._paths), image),
                )
            self._put(properties or {})
            if setup:
                self._put_setup(setup)
            scheme_text = self._text("scheme") if setup else self._scheme_text
            self._db.execute("COMMIT")
        self._scheme_text = scheme_text

    def check_writable(self) -> None:
        """Raise the SaveError that an edit would meet, and change nothing."""
        with self._writing():
            self._put({"probe": True})

    def _apply(self, image: int, change: Change) -> None:
        if not layout.same_labels(self.labels(image), change.before):
            raise ConflictError(f"{change.file.path.name} was changed in another window")
        self._db.execute("DELETE FROM faces WHERE image = ?", (image,))
        if is_frame(image):
            self._db.execute("DELETE FROM frames WHERE id = ?", (image,))
            self._insert(image, change.file, change.after or ImageLabels())
        elif change.after is None:
            self._db.execute("DELETE FROM images WHERE id = ?", (image,))
        elif change.before is None:
            self._insert(image, change.file, change.after)
        else:
            self._db.execute(
                "UPDATE images SET searched = ?, deleted = ?, scale = ?, columns = ? WHERE id = ?",
                (*layout.search_row(change.after), image),
            )
            self._insert_faces(image, change.after)

    def _retag(self, retags: Sequence[Retag]) -> None:
        changed = self._db.executemany(
            "UPDATE faces SET track = ?, status = ?"
            " WHERE image = ? AND position = ? AND track = ? AND status = ?",
            ((*after, image, position, *before) for image, position, before, after in retags),
        )
        if changed.rowcount != len(retags):
            raise ConflictError("the track was changed in another window")

    def _insert(self, image: int, file: ImageFile, labels: ImageLabels) -> None:
        search = layout.search_row(labels)
        if not is_frame(image):
            row = (image, *layout.file_row(file, self._paths), *search)
            self._db.execute("INSERT INTO images VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        elif labels.faces or labels.searched or labels.deleted:
            self._db.execute("INSERT INTO frames VALUES (?, ?, ?)", (image, *search[:2]))
        self._insert_faces(image, labels)

    def _insert_faces(self, image: int, labels: ImageLabels) -> None:
        for position, face in enumerate(labels.faces):
            row = (image, position, *layout.face_row(face))
            self._db.execute(f"INSERT INTO faces VALUES ({', '.join('?' * len(row))})", row)

    def _fill(self, setup: Setup, records: Iterable[Record], properties: Mapping[str, Any]) -> None:
        self._db.executescript(f"BEGIN; {layout.TABLES}")
        migrated(self._db, 1, layout.MIGRATIONS)
        self._db.execute(f"PRAGMA user_version = {current_version(layout.MIGRATIONS)}")
        for record in records:
            self._insert(*record)
        self._put({**properties, "folder": str(self._paths.folder)})
        self._put_setup(setup)
        self._db.execute("COMMIT")

    def _put_setup(self, setup: Setup) -> None:
        previous = self._text("scheme")
        self._put(layout.setup_properties(setup, self._paths))
        strays = "SELECT 1 FROM faces WHERE length(states) != ?"
        is_new = self._text("scheme") != previous
        if is_new and self._db.execute(strays, (setup.scheme.size,)).fetchone():
            raise ConflictError(f"some faces do not have the scheme's {setup.scheme.size} points")

    def _put(self, properties: Mapping[str, Any]) -> None:
        for name, value in properties.items():
            self._db.execute("REPLACE INTO properties VALUES (?, ?)", (name, json.dumps(value)))

    def _text(self, name: str) -> str:
        rows = self._db.execute("SELECT value FROM properties WHERE name = ?", (name,)).fetchall()
        return str(rows[0][0]) if rows else "null"

    def _is_outdated(self) -> bool:
        with self._reading():
            if self._db.execute("PRAGMA application_id").fetchone() != (layout.APPLICATION_ID,):
                raise ValueError("it is not a Landmark Workbench project")
            return self._version() != current_version(layout.MIGRATIONS)

    def _migrate(self, only_read: bool) -> None:
        if not only_read:
            with suppress(SaveError), self._writing():
                self._to_current_format()
                self._db.execute("COMMIT")
                return
        with self._reading(), closing(self._db) as file:
            self._db = _connect(":memory:", 0)
            file.backup(self._db)
        self._to_current_format()
        self._db.execute("PRAGMA query_only = ON")

    def _to_current_format(self) -> None:
        with self._reading():
            migrated(self._db, self._version(), layout.MIGRATIONS)
            self._db.execute(f"PRAGMA user_version = {current_version(layout.MIGRATIONS)}")
            for clip in self._clips_with_faces():
                self._move_faces_to_first_frame(*clip)
        self._check()

    def _clips_with_faces(self) -> list[tuple[int, ImageFile]]:
        """Format 1 took any file for a photo. One that is missing may be a photo still."""
        query = "SELECT id, path FROM images WHERE EXISTS (SELECT 1 FROM faces WHERE image = id)"
        suffixes = tuple(suffix.encode() for suffix in CLIP_SUFFIXES)
        with self._reading():
            rows = [row for row in self._db.execute(query) if row[1].lower().endswith(suffixes)]
            files = [(row, layout.file_from((path, "", 0, 0), self._paths)) for row, path in rows]
        return [(row, file) for row, file in files if file.path.is_file() and file.is_clip]

    def _move_faces_to_first_frame(self, clip: int, file: ImageFile) -> None:
        own, first = self.labels(clip) or ImageLabels(), frame_ids(clip)[0]
        there = self.labels(first) or ImageLabels()
        moved = (replace(face, moment=Moment(0, 0.0)) for face in own.faces)
        self._apply(first, Change(file, there, replace(there, faces=(*there.faces, *moved))))
        self._apply(clip, Change(file, own, replace(own, faces=())))

    def _version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _check(self) -> None:
        with self._reading(), self.snapshot():
            kinds = set(self._db.execute("SELECT type FROM sqlite_master"))
            if kinds != {("table",), ("index",)}:
                raise ValueError("its tables are not those of a project")
            if self._db.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
                raise sqlite3.DatabaseError("its pages do not fit together")
            if self._db.execute(layout.STRAYS).fetchone():
                raise sqlite3.DatabaseError("its faces and photos do not belong together")
            point_count = self.setup().scheme.size
            faces = f"SELECT {layout.FACE_COLUMNS} FROM faces WHERE image < ?"
            for row in self._db.execute(faces, (FIRST_FRAME,)):
                layout.check_face_row(row, point_count)
            marked = f"SELECT {layout.SEARCH_COLUMNS} FROM images WHERE"
            for row in self._db.execute(f"{marked} deleted || scale || columns != ''"):
                layout.labels_from(row, ())

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            cause = error.__cause__ if isinstance(error, _UnreadableError) else error
            is_damaged = not (
                type(cause) is ValueError or isinstance(cause, WorkbenchError) or _is_locked(cause)
            )
            verdict = "is damaged" if is_damaged else "cannot be read"
            raise _UnreadableError(f"{self.path}: {verdict}: {cause}") from cause

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """A transaction that is rolled back unless the block commits it."""
        try:
            try:
                # EXTRA also syncs the folder, which makes a commit outlast a power cut.
                self._db.execute("PRAGMA synchronous = EXTRA")
                self._db.execute("BEGIN IMMEDIATE")
                yield
            finally:
                self._db.rollback()
        except (sqlite3.Error, _UnreadableError) as error:
            raise SaveError(f"{self.path}: cannot be saved: {error}") from error


class _UnreadableError(WorkbenchError):
    pass


def _is_locked(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY


def _connect(path: Path | str, patience: float) -> sqlite3.Connection:
    # The default rollback journal, not WAL: every stored edit is then in the one file that people
    # copy, and network drives work.
    # A plain path, since SQLite refuses the URI of a file on a network drive.
    connection = sqlite3.connect(path, timeout=patience, isolation_level=None)
    connection.execute("PRAGMA fullfsync = ON")  # on macOS a plain sync stops at the disk's cache
    return connection
