import multiprocessing
import os
import time
from dataclasses import replace

import pytest
from numpy.testing import assert_array_equal

from workbench.controller.background.job import Job
from workbench.controller.findings.measuring import add_measure
from workbench.controller.findings.scaling import scale_photos
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Status
from workbench.core.measure import Measure
from workbench.core.scale import Scale
from workbench.io.project.layout import same_labels

PATIENCE = 120_000


def add(one, other, progress):
    progress("Adding", 0.5)
    return one + other, os.getpid()


def refuse(progress):
    raise WorkbenchError("too few faces")


def die(progress):
    os._exit(3)


def dawdle(progress):
    progress("Waiting", 0.0)
    time.sleep(600)


def events_of(job):
    events = []
    for name in ("progressed", "produced", "failed"):
        getattr(job, name).connect(lambda *values, name=name: events.append((name, *values)))
    return events


def test_a_job_tells_its_progress_and_result_from_another_process(qtbot):
    events = events_of(job := Job(add, 2, 3))
    with qtbot.waitSignal(job.ended, timeout=PATIENCE):
        job.start()
    progressed, (name, (total, process)) = events
    assert (progressed, name, total) == (("progressed", "Adding", 0.5), "produced", 5)
    assert process != os.getpid()


@pytest.mark.parametrize(("function", "cause"), [(refuse, "too few faces"), (die, "ended early")])
def test_a_job_that_fails_says_why(qtbot, function, cause):
    events = events_of(job := Job(function))
    with qtbot.waitSignal(job.ended, timeout=PATIENCE):
        job.start()
    ((name, message),) = events
    assert (name, cause in message) == ("failed", True)


def test_cancel_ends_the_process(qtbot):
    others = set(multiprocessing.active_children())
    events = events_of(job := Job(dawdle))
    with qtbot.waitSignal(job.progressed, timeout=PATIENCE):
        job.start()
    with qtbot.waitSignal(job.ended):
        job.cancel()
    qtbot.wait(10)
    assert events[1:] == []
    assert set(multiprocessing.active_children()) <= others


def everything(session):
    return {image: session.document.labels(image) for image in session.document.entries}


def test_fit_all_is_one_step_and_spares_all_work(
    session, qtbot, drag, imported, portrait_path, tmp_path
):
    session.faces.add([(300, 300), (350, 300)])
    session.faces.replace_current("Import", lambda _: imported)
    session.cursor.choose_face(0)
    pin = drag(session, 8, (0, 9), refit=False)
    session.cursor.go_to(2)
    session.faces.approve()
    session.cursor.go_to(3)
    session.faces.delete()
    (broken := tmp_path / "broken.jpg").write_bytes(b"?")
    session.opener.add([broken, portrait_path])
    before = everything(session)
    with qtbot.waitSignal(session.fit_all.finished, timeout=PATIENCE) as finished:
        session.fit_all.start()
    after = everything(session)
    assert [image for image in after if not same_labels(after[image], before[image])] == [1, 5]
    assert_array_equal(after[1].faces[0].points[8], pin)
    assert_array_equal(after[1].faces[1].points, imported.points)
    assert after[5].faces[0].status is Status.FITTED
    assert [str(broken) in fault for fault in finished.args[0]] == [True]
    assert session.monitor.problem(4)
    session.document.undo()
    assert all(map(same_labels, everything(session).values(), before.values()))
    session.document.redo()
    assert all(map(same_labels, everything(session).values(), after.values()))


def test_an_edit_during_fit_all_stands_and_is_undone_on_its_own(session, qtbot):
    before = everything(session)
    with qtbot.waitSignal(session.fit_all.finished, timeout=PATIENCE):
        session.fit_all.start()
        session.faces.replace_current("Mine", lambda face: replace(face, points=face.points + 9))
    assert_array_equal(session.cursor.face.points, before[1].faces[0].points + 9)
    assert not same_labels(session.document.labels(2), before[2])
    for text in ("Mine", "Fit all"):
        assert session.document.undo_text == text
        session.document.undo()
    assert all(map(same_labels, everything(session).values(), before.values()))


def test_cancelling_fit_all_keeps_what_is_done(session, qtbot):
    before = everything(session)
    session.fit_all.progressed.connect(lambda done, _: done == 1 and session.fit_all.cancel())
    with qtbot.waitSignal(session.fit_all.finished, timeout=PATIENCE):
        session.fit_all.start()
    qtbot.wait(10)
    unchanged = list(map(same_labels, everything(session).values(), before.values()))
    assert (unchanged, session.document.undo_text) == ([False, True, True], "Fit all")


def test_undo_stops_fit_all(session):
    session.fit_all.start()
    session.document.undo()
    assert (session.fit_all.running, session.document.undo_text) == (False, None)


def test_fit_all_goes_on_when_the_project_moves_with_its_model(session, model, tmp_path, qtbot):
    session.models.use(first := session.models.keep(model))
    session.wait()
    session.fit_all.start()
    session.projects.save_as(tmp_path / "moved.lmproj")
    assert session.models.current != str(first) and session.fit_all.running
    qtbot.waitUntil(lambda: not session.fit_all.running, timeout=PATIENCE)
    assert session.fit_all.done == 3 and session.document.undo_text == "Fit all"
    session.fit_all.start()
    session.models.set_method("hough")
    assert not session.fit_all.running


def test_fit_all_outlasts_a_scale_and_a_new_measure(new_session, photos, qtbot):
    document = (session := new_session(*photos)).document
    session.fit_all.start()
    scale_photos(document, document.entries, Scale(0.5, "mm"))
    add_measure(document, "nose", Measure("distance", ((27,), (33,))))
    qtbot.waitUntil(lambda: not session.fit_all.running, timeout=PATIENCE)
    found = [(len(each.faces), each.scale) for each in everything(session).values()]
    assert found == [(1, Scale(0.5, "mm"))] * 3
    session.projects.branch(model="frl189")
    assert session.cursor.scale == Scale(0.5, "mm")
