import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import durability
from tests.file_names import allowed
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, Source, Status
from workbench.core.scheme import Scheme
from workbench.core.settings import FitSettings
from workbench.io.project import layout
from workbench.io.project.records import Change, ImageFile, ImageLabels, Setup
from workbench.io.project.store import ConflictError, ProjectStore, SaveError

SCHEME = Scheme("three", ("a", "b", "c"), anchors=((0,), (1,)), contours={"line": (0, 1, 2)})


def labels_at(value, faces=1):
    return ImageLabels((Face.of(np.full((3, 2), value), Source.PERSON, Status.EDITED),) * faces)


def contents(path):
    with closing(ProjectStore.open(path)) as store:
        values = {i: [f.points[0, 0] for f in store.labels(i).faces] for i in store.entries()}
        return store.setup().method, values


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "work" / "study.lmproj"
    path.parent.mkdir()
    records = [(i, ImageFile(str(path.with_name(f"{i}.jpg"))), labels_at(i)) for i in (1, 2)]
    ProjectStore.create(path, Setup(SCHEME), records)
    return path


@pytest.fixture
def store(path):
    with closing(ProjectStore.open(path, patience=0.01)) as store:
        store.setup()
        yield store


def change(store, image, after):
    return {
        image: Change(ImageFile(f"{store.path.parent}/{image}.jpg"), store.labels(image), after)
    }


def test_every_part_of_a_face_comes_back_exactly(store, path):
    face = Face(
        points=np.array([[0.1, -2 / 3], [np.nan, np.nan], [1e6, 7]]),
        hidden=np.array([True, False, False]),
        sources=np.array([Source.IMPORT, Source.PERSON, Source.MODEL], np.uint8),
        pinned=np.array([False, False, True]),
        status=Status.APPROVED,
        anchors=np.array([[1.5, 2], [3, 4]]),
        confidence=0.123456789,
        uncertainty=np.array([0.5, 0, 1 / 3]),
        subject="Zoë'); DROP TABLE faces; --",
        extras={"scale": "0.010"},
    )
    store.write(change(store, 1, ImageLabels((face,), True, ((1, 2, 3, 4.5),))))
    with closing(ProjectStore.open(path)) as other:
        labels, entry = other.labels(1), other.entries()[1]
    for name in Face.__slots__:
        np.testing.assert_equal(getattr(labels.faces[0], name), getattr(face, name))
    assert (labels.searched, labels.deleted) == (True, ((1, 2, 3, 4.5),))
    assert (entry.status, entry.confidence) == (Status.APPROVED, 0.123456789)


def test_a_moved_folder_keeps_its_photos_and_models(store, path):
    model = str(path.parent / "study.models" / "model-1.npz")
    tuned = FitSettings(kernel_width=2, skip=frozenset({"aam"}))
    store.write({}, Setup(SCHEME, model, "hough", tuned, ("ibug68", model)))
    moved = shutil.copytree(path.parent, path.parent.with_name("elsewhere"))
    with closing(ProjectStore.open(moved / path.name)) as other:
        model = str(moved / "study.models" / "model-1.npz")
        assert other.setup() == Setup(SCHEME, model, "hough", tuned, ("ibug68", model))
        assert other.entries()[2].path == moved / "2.jpg"


@pytest.mark.parametrize(
    "name", ["=1+1.jpg", "<b>&'.jpg", "顔/é ?#%20.jpg", "../up.jpg", "\udcff.jpg"]
)
def test_any_file_name_is_kept(tmp_path, name):
    path, photo = tmp_path / allowed("a ?#%41.lmproj"), (tmp_path / allowed(name)).resolve()
    ProjectStore.create(path, Setup(SCHEME), [(1, ImageFile(str(photo)), ImageLabels())])
    with closing(ProjectStore.open(path)) as store:
        assert store.entries()[1].path == photo


class FailingConnection:
    def __init__(self, connection, fail_at):
        self.connection, self.steps, self.fail_at = connection, count(), fail_at
        self.rollback = connection.rollback

    def execute(self, *arguments):
        if next(self.steps) == self.fail_at:
            raise sqlite3.OperationalError("disk I/O error")
        return self.connection.execute(*arguments)


def test_a_failure_at_any_step_of_a_save_changes_nothing(store, path):
    before, connection = contents(path), store._db
    changes = change(store, 1, labels_at(7, 2)) | change(store, 2, None)
    changes |= change(store, 3, labels_at(9))
    for step in count():
        store._db = FailingConnection(connection, step)
        try:
            store.write(changes, Setup(replace(SCHEME, name="new"), method="hough"))
            break
        except SaveError:
            assert contents(path) == before
        finally:
            store._db = connection
    assert step > 15
    assert contents(path) == ("hough", {1: [7, 7], 3: [9]})


def test_a_full_disk_is_told_and_the_same_save_works_later(store, path):
    store._db.execute("PRAGMA max_page_count = 1")
    large = change(store, 1, labels_at(5, faces=300))
    with pytest.raises(SaveError, match=r"study.lmproj.*full"):
        store.write(large)
    assert contents(path)[1] == {1: [1], 2: [2]}
    store._db.execute("PRAGMA max_page_count = 10000")
    store.write(large)
    assert contents(path)[1][1] == [5] * 300


def test_a_failed_creation_leaves_the_old_file_and_no_litter(path):
    def records():
        yield 1, ImageFile(str(path.with_name("x.jpg"))), labels_at(5)
        raise OSError("No space left on device")

    before = path.read_bytes()
    with pytest.raises(SaveError, match="No space"):
        ProjectStore.create(path, Setup(SCHEME), records())
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_killed_writer_loses_no_acknowledged_edit(tmp_path):
    tally = durability.run(tmp_path, kills=4)
    assert (tally.kills, tally.failures) == (4, 0)
    assert tally.acknowledged >= 4


def test_a_second_writer_cannot_overwrite_the_first(store, path):
    with closing(ProjectStore.open(path)) as second:
        late = change(second, 1, labels_at(20))
        store.write(change(store, 1, labels_at(10)))
        with pytest.raises(ConflictError, match=r"1\.jpg"):
            second.write(change(second, 2, labels_at(30)) | late)
        assert contents(path)[1] == {1: [10], 2: [2]}
        second.write(change(second, 2, labels_at(30)))
        assert contents(path)[1] == {1: [10], 2: [30]}
        store.write({}, Setup(replace(SCHEME, names=("c", "b", "a"))))
        with pytest.raises(ConflictError, match="scheme"):
            second.write(change(second, 2, labels_at(40)))


def altered(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(statement)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(b""), "not a Landmark Workbench project"),
        (lambda path: path.write_text("image,x0,y0\n" * 99), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-5000]), "damaged"),
        (lambda path: altered(path, "PRAGMA user_version = 99"), "newer version"),
        (lambda path: altered(path, "UPDATE faces SET points = zeroblob(48)"), "checksum"),
        (lambda path: altered(path, "DELETE FROM properties"), "scheme"),
        (lambda path: altered(path, "DROP TABLE images"), "damaged"),
        (lambda path: altered(path, "CREATE VIEW extra AS SELECT 1"), "tables"),
    ],
)
def test_a_damaged_or_newer_project_is_refused_and_left_untouched(path, spoil, cause):
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(WorkbenchError, match=f"study.lmproj.*{cause}"):
        ProjectStore.open(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_random_damage_gives_a_project_or_our_own_error(path):
    sound = path.read_bytes()
    used = [place for place, byte in enumerate(sound) if byte]

    @settings(max_examples=300, derandomize=True, deadline=None, database=None)
    @given(st.dictionaries(st.sampled_from(used), st.integers(0, 255), min_size=1, max_size=3))
    def check(damage):
        spoilt = bytes(damage.get(place, byte) for place, byte in enumerate(sound))
        path.write_bytes(spoilt)
        try:
            _, values = contents(path)
        except WorkbenchError:
            assert path.read_bytes() == spoilt
        else:
            assert {value for face in values.values() for value in face} <= {1, 2}

    check()


def test_a_migration_is_whole_or_does_not_happen(tmp_path, monkeypatch):
    path = Path(shutil.copy(Path(__file__).parents[2] / "golden" / "study.lmproj", tmp_path))
    before = path.read_bytes()

    def forget_work(db):
        db.execute("DELETE FROM properties WHERE name = 'worked'")
        return db

    steps = layout.MIGRATIONS
    monkeypatch.setattr(
        layout, "MIGRATIONS", (*steps, forget_work, lambda db: db.execute("nonsense"))
    )
    with pytest.raises(WorkbenchError, match=r"study\.lmproj"):
        ProjectStore.open(path)
    assert path.read_bytes() == before

    monkeypatch.setattr(layout, "MIGRATIONS", (*steps, forget_work))
    store = ProjectStore.open(path)
    assert (store.get("worked"), len(store.entries())) == (None, 3)
    store.close()


def test_an_old_project_that_is_only_read_or_is_damaged_stays_as_it_is(tmp_path):
    path = Path(shutil.copy(Path(__file__).parents[2] / "golden" / "study.lmproj", tmp_path))
    before = path.read_bytes()
    with closing(ProjectStore.open(path, only_read=True)) as store:
        assert len(store.entries()) == 3
        with pytest.raises(SaveError):
            store.check_writable()
    assert path.read_bytes() == before
    altered(path, "UPDATE faces SET checksum = 0")
    before = path.read_bytes()
    with pytest.raises(WorkbenchError, match="checksum"):
        ProjectStore.open(path)
    assert path.read_bytes() == before
