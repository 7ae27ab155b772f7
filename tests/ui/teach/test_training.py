import multiprocessing
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from workbench.batch.training import TrainingResult
from workbench.controller.background.job import Job
from workbench.controller.images.listing import Sorting
from workbench.controller.project.schemes import change_scheme
from workbench.controller.teach import training
from workbench.core.labels import Source, Status
from workbench.io.models.files import load_model
from workbench.io.project.layout import same_labels
from workbench.io.schemes import load_scheme
from workbench.ui.teach.training_panel import TrainingPanel

PATIENCE = 240_000


@pytest.fixture
def jobs(monkeypatch):
    """Training runs that do no work, and end as the test says."""
    started = []

    class HeldJob(Job):
        def start(self):
            self.running, (_, self.labels, self.base, *_) = True, self._call
            started.append(self)

        def _end(self, problem=""):
            self.running = False
            if problem:
                self.failed.emit(problem)
            self.ended.emit()

        def end(self, how, outcome):
            if how == "finished":
                self.produced.emit(outcome)
            self._end(outcome if how == "failed" else "")

    monkeypatch.setattr(training, "Job", HeldJob)
    return started


@pytest.fixture
def result(model):
    info = replace(model.info, name="ibug68-1", face_count=1, cross_validated_error=5.5)
    return TrainingResult(replace(model, info=info), error_before=7.25)


@pytest.fixture
def album(start, portrait_path, tmp_path):
    """Five copies of a portrait, of which the first is approved."""
    user = start(*(shutil.copy(portrait_path, tmp_path / f"{n}.jpg") for n in range(5)))
    user.keys("Return")
    return user


def panel(user):
    return user.panel("Training", TrainingPanel)


def test_help_starts_with_the_second_photo(
    start, own_scheme, banner, qtbot, model, portrait_path, tmp_path
):
    user = start(portrait_path, portrait_path.with_name("grace_hopper.jpg"))
    user.keys("PgDown")
    expected = user.face.points[[36, 45, 30, 48, 54, 8]]
    user.keys("PgUp")
    own_scheme(user).push("Use this scheme")
    user.keys("Return")
    assert "Train a model now" in banner(user)
    user.push("Train", user.window.banners)
    bar = panel(user).bar
    qtbot.waitUntil(lambda: "Starting" not in bar.status.text(), timeout=PATIENCE)
    user.keys("PgUp")
    assert user.face.status is Status.APPROVED
    assert user.session.models.model is None, "the window answered while training went on"
    user.keys("PgDown")
    qtbot.waitUntil(lambda: user.face is not None, timeout=PATIENCE)

    errors = np.linalg.norm(user.face.points - expected, axis=1)
    assert errors.mean() < 0.1 * np.linalg.norm(expected[1] - expected[0])
    assert panel(user).headline.text() == "my-points-1 learned from 1 face"
    user.will_type_path(copy := tmp_path / "mine.npz")
    user.choose("Save a copy of the model…")
    assert model.info.terms in load_model(copy).info.terms


def test_cancel_ends_the_process_and_changes_nothing(album):
    others = set(multiprocessing.active_children())
    album.keys("Ctrl+T")
    (process,) = set(multiprocessing.active_children()) - others
    album.push("Cancel", panel(album))
    assert not process.is_alive()
    assert album.session.models.current == "ibug68"
    assert album.command("Train").isEnabled()


def test_only_approved_faces_teach_and_the_base_is_chosen(album, jobs, model):
    assert model.info.terms in panel(album).terms.text()
    album.keys("Ctrl+T")
    album.push("Cancel", panel(album))
    album.pick(panel(album).base, "nothing")
    assert "no terms" in panel(album).terms.text()
    album.push("Train on the approved faces")
    assert [job.base for job in jobs] == ["ibug68", None]
    assert [path.name for path, _ in jobs[1].labels.faces()] == ["0.jpg"]


def test_other_objects_build_on_nothing_and_a_failure_is_shown(user, jobs):
    user.session.projects.branch(load_scheme("wing12"))
    user.wait()
    user.keys("Ctrl+T")
    assert "Approve one wing first" in user.messages()[0]
    user.keys("G")
    for place in ((100, 100), (200, 100), (150, 200)):
        user.click(place)
    user.keys("Return", "Ctrl+T")
    assert jobs[0].base is None
    user.window.docks["Training"].hide()
    jobs[0].end("failed", "no face shows where these points belong: 3")
    user.wait()
    assert user.window.docks["Training"].isVisible()
    assert "No face shows" in panel(user).bar.status.text()


def test_errors_refit_and_the_way_back(album, jobs, result, banner, qtbot):
    session, document = album.session, album.session.document
    first, *_ = session.listing.ids
    album.drag(album.face.points[8], album.face.points[8] + 6)
    approved, pin = document.labels(first), album.face.points[8]
    album.keys("Ctrl+T")
    jobs[0].end("finished", result)
    assert (panel(album).before.text(), panel(album).after.text()) == ("7.25%", "5.50%")
    assert "ibug68-1 is now in use" in banner(album, "refit")
    with qtbot.waitSignal(session.fit_all.finished, timeout=PATIENCE):
        album.push("Fit them")
    assert all(entry.statuses for entry in document.entries.values())
    assert same_labels(document.labels(first), approved)
    assert (album.face.points[8] == pin).all()
    assert session.listing.order is Sorting.CONFIDENCE
    album.keys("Return")
    assert not banner(album)
    album.keys("Return")
    assert "approved more faces" in banner(album)
    album.push("Go back to ibug68")
    assert session.models.current == "ibug68"
    assert "ibug68 is now in use" in banner(album, "refit")


@pytest.mark.parametrize(("unmoved", "remark"), [(0.0, "did better"), (0.8, "80% of the points")])
def test_a_worse_error_is_explained(album, jobs, result, unmoved, remark):
    album.keys("Ctrl+T")
    jobs[0].end("finished", replace(result, error_before=1.0, unmoved=unmoved))
    assert remark in panel(album).remark.text()


def test_a_new_model_waits_for_the_end_of_a_drag(album, jobs, result, qtbot):
    album.keys("Ctrl+T")
    start = album.face.points[8]
    album.press(start)
    album.move(start + 5)
    jobs[0].end("finished", result)
    album.move(start + 10)
    assert album.session.models.current == "ibug68"
    album.release(start + 10)
    qtbot.waitUntil(lambda: Path(album.session.models.current).stem == "ibug68-1")
    assert album.face.points[8] == pytest.approx(start + 10, abs=1)
    assert album.face.sources[8] == Source.PERSON


def test_a_change_of_points_stops_training(album, jobs):
    album.keys("Ctrl+T")
    scheme = album.session.document.scheme
    change_scheme(album.session.document, replace(scheme, names=(*scheme.names, "x"), mirror=None))
    assert not jobs[0].running
    assert "scheme changed" in panel(album).bar.status.text()


def test_a_photo_that_changed_since_its_approval_is_left_out(album, jobs, result, tmp_path):
    album.keys("Return")
    with (tmp_path / "0.jpg").open("ab") as file:
        file.write(b"edited")
    album.session.monitor.check()
    album.wait()
    album.keys("Ctrl+T")
    assert [path.name for path, _ in jobs[0].labels.faces()] == ["1.jpg"]
    jobs[0].end("finished", result)
    assert "0.jpg" in album.messages()[0]
