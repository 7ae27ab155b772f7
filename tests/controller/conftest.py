import shutil
import threading
from dataclasses import replace

import numpy as np
import pytest

import workbench
from workbench.controller.session import Session
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.model import Model
from workbench.io.formats import write_labels


@pytest.fixture
def new_session(qapp):
    sessions = []

    def make(*paths):
        sessions.append(session := Session())
        if paths:
            assert session.opener.open(paths) == []
            session.wait()
        return session

    yield make
    for session in sessions:
        session.projects.discard_unsaved()
        session.close()


@pytest.fixture
def photos(tmp_path, portrait_path):
    """Three files that differ in content and show the same portrait."""
    (folder := tmp_path / "photos").mkdir()
    paths = [folder / name for name in ("ann_1.jpg", "ann_2.jpg", "bob_1.jpg")]
    for path in paths:
        with shutil.copy(portrait_path, path).open("ab") as file:
            file.write(path.name.encode())
    return paths


@pytest.fixture(scope="session")
def fitted(model, portrait):
    return workbench.find_faces(portrait, model)[0].to_face()


@pytest.fixture
def imported(fitted):
    return Face.of(fitted.points + np.array([2, 1]), Source.IMPORT, Status.EDITED)


@pytest.fixture
def project(photos, fitted, model):
    """Each photo has its fitted face; their confidences are 0.5, 0.9 and 0.2."""
    faces = [replace(fitted, confidence=confidence) for confidence in (0.5, 0.9, 0.2)]
    images = tuple(LabelledImage(path, (face,)) for path, face in zip(photos, faces, strict=True))
    write_labels(LabelSet(model.scheme, images), path := photos[0].with_name("study.lmproj"))
    return path


@pytest.fixture
def session(new_session, project):
    return new_session(project)


@pytest.fixture
def drag():
    def drag(session, index, shift, refit=True):
        target = session.live.face.points[index] + shift
        session.gestures.begin_points([index], refit)
        session.gestures.move_to(target)
        session.gestures.end()
        session.wait()
        return target

    return drag


class Gate:
    """Holds every fit at its start until opened."""

    def __init__(self):
        self.reached, self.opened, self.pins = threading.Event(), threading.Event(), []


@pytest.fixture
def gate(session, monkeypatch):
    gate, fit = Gate(), Model.fit

    def held_fit(self, image, anchors, pins=None, *arguments, **options):
        gate.pins.append(pins)
        gate.reached.set()
        assert gate.opened.wait(30)
        return fit(self, image, anchors, pins, *arguments, **options)

    monkeypatch.setattr(Model, "fit", held_fit)
    yield gate
    gate.opened.set()
