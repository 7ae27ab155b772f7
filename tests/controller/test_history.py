"""Any sequence of edits, undos, redos, failed saves and reopenings, against a list of snapshots."""

import copy
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from workbench.controller.project.schemes import change_scheme
from workbench.controller.session import Session
from workbench.core.labels import Status
from workbench.core.scheme import Scheme
from workbench.io.formats import read_labels

choices = st.integers(0, 99)


def plain(labels):
    """{file name: [[is approved, {point's name: x}], ...]}, with the scheme's names under None."""
    names = labels.scheme.names

    def face_of(face):
        xs = {n: x for n, x in zip(names, face.points[:, 0], strict=True) if not np.isnan(x)}
        return [face.status is Status.APPROVED, xs]

    return {None: names} | {i.path.name: list(map(face_of, i.faces)) for i in labels.images}


class Editing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name).resolve() / "study.lmproj"
        self.session = Session()
        self.session.projects.new(Scheme("own", ("a", "b")))
        self.session.projects.save_as(self.path)
        self.past, self.future, self.now = [], [], {None: ("a", "b")}
        self.counter, self.is_writable = 0, True
        self.add_photo()
        self.add_face()

    def teardown(self):
        self.session.projects.discard_unsaved()
        self.session.close()
        self.folder.cleanup()

    def begin_edit(self):
        self.past.append(copy.deepcopy(self.now))
        self.future, self.counter = [], self.counter + 1

    def faces(self):
        return self.now[self.session.document.entries[self.session.cursor.image].path.name]

    def has_photo(self):
        return self.session.cursor.image is not None

    def has_face(self):
        return self.session.cursor.face is not None

    @rule()
    def add_photo(self):
        self.begin_edit()
        (photo := self.path.with_name(f"{self.counter}.jpg")).write_text(str(self.counter))
        self.session.opener.add([photo])
        self.now[photo.name] = []

    @precondition(has_photo)
    @rule()
    def remove_photo(self):
        self.begin_edit()
        del self.now[self.session.document.entries[self.session.cursor.image].path.name]
        self.session.opener.remove([self.session.cursor.image])

    @precondition(has_photo)
    @rule(row=choices, face=choices)
    def go(self, row, face):
        ids = self.session.listing.ids
        self.session.cursor.go_to(ids[row % len(ids)])
        self.session.cursor.choose_face(face)

    @precondition(has_photo)
    @rule()
    def add_face(self):
        self.begin_edit()
        self.faces().append([False, {}])
        self.session.faces.add()

    @precondition(has_face)
    @rule()
    def delete_face(self):
        self.begin_edit()
        del self.faces()[self.session.cursor.face_index]
        self.session.faces.delete()

    @precondition(has_face)
    @rule(point=choices)
    def place(self, point):
        self.begin_edit()
        index = point % len(self.now[None])
        self.faces()[self.session.cursor.face_index][1][self.now[None][index]] = self.counter
        self.session.points.place(index, (self.counter, 0))

    @precondition(has_face)
    @rule()
    def approve(self):
        face = self.faces()[self.session.cursor.face_index]
        if face[1] and not face[0]:
            self.begin_edit()
            face[0] = True
        self.session.faces.approve()

    @rule(drop=st.booleans())
    def change_points(self, drop):
        self.begin_edit()
        names = (f"p{self.counter}", *self.now[None][: -1 if drop else None])
        for faces in (faces for name, faces in self.now.items() if name):
            for face in faces:
                face[1] = {name: x for name, x in face[1].items() if name in names}
        self.now[None] = names
        change_scheme(self.session.document, replace(self.session.document.scheme, names=names))

    @rule(times=st.integers(1, 4))
    def undo(self, times):
        for _ in range(times):
            self.session.document.undo()
            if self.past:
                self.future.append(self.now)
                self.now = self.past.pop()

    @rule(times=st.integers(1, 4))
    def redo(self, times):
        for _ in range(times):
            self.session.document.redo()
            if self.future:
                self.past.append(self.now)
                self.now = self.future.pop()

    @rule()
    def toggle_disk(self):
        self.session.document.storage.store._db.execute(f"PRAGMA query_only = {self.is_writable}")
        self.is_writable = not self.is_writable
        assert self.session.projects.retry_saving() == self.is_writable

    @precondition(lambda self: self.is_writable)
    @rule()
    def reopen(self):
        self.session.close()
        self.session = Session()
        self.session.projects.open(self.path)
        self.past, self.future = [], []

    @invariant()
    def memory_and_file_hold_what_they_should(self):
        assert plain(self.session.document.label_set()) == self.now
        assert self.session.listing.counts.total() == len(self.now) - 1
        if self.is_writable:
            assert plain(read_labels(self.path)) == self.now


def test_edits_undo_redo_and_reopening_agree_with_snapshots(qapp):
    options = settings(
        max_examples=15,
        stateful_step_count=30,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
    )
    run_state_machine_as_test(Editing, settings=options)
