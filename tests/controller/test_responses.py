import numpy as np
import pytest

from tests.made_up_maps import apart, misleading
from workbench.controller.background.evaluation import Evaluating
from workbench.controller.explaining.surveying import Surveying


def test_background_jobs_use_the_maps_and_the_project_remembers_them(
    qtbot, new_session, project, session, fitted, tmp_path
):
    document, moved = session.document, fitted.points + np.array([7, 5])
    (folder := tmp_path / "maps").mkdir()
    *with_maps, without = document.entries
    for image in with_maps:
        name = document.path_of(image).stem
        np.savez(folder / f"{name}.npz", **misleading(moved, apart(*fitted.anchors)))
    before = document.labels(without).faces
    session.models.use_responses(folder)
    session.wait()
    with qtbot.waitSignal(session.fit_all.finished, timeout=120_000) as finished:
        session.fit_all.start()
    (fault,) = finished.args[0]
    assert "there is no such file of response maps" in fault
    assert len(document.labels(without).faces) == len(before)
    for image in with_maps:
        assert apart(document.labels(image).faces[0].points, moved) < 0.5

    session.cursor.go_to(with_maps[0], 0)
    session.faces.approve()
    evaluating, surveying = Evaluating(session), Surveying(session)
    evaluating.start(["combined"], automatic=False)
    surveying.start()
    qtbot.waitUntil(lambda: not (evaluating.running or surveying.running), timeout=120_000)
    voted, peaks = evaluating.result.evaluation.runs
    assert voted.errors[0] < 1
    assert peaks.errors[0] == pytest.approx(50 * 12 / 68, abs=0.6)
    assert evaluating.open_face(peaks, 0)
    assert [worst.point % 6 for _, worst in surveying.result.faces] == [0, 0]
    assert len(surveying.result.left_out) == 1
    session.close()
    assert new_session(project).models.responses == folder
