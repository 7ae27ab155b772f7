import csv
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import workbench
from benchmarks.support.acting import close, held, labels_of
from benchmarks.support.clips import scene, write_clip
from workbench.analysis.series.sides import LEFT, RIGHT, SIDES
from workbench.analysis.series.tracks import time_series
from workbench.controller.video import series, tracks
from workbench.core.scale import Scale
from workbench.io.project.records import ImageLabels
from workbench.ui.names import Dock
from workbench.ui.video.series_panel import SeriesPanel
from workbench.ui.video.strip import FrameStrip

MOUSE, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def user(start, heads, tmp_path, monkeypatch, qtbot):
    """At a clip in which both eyes blink at frame 15, and the left one twitches at frame 40."""
    monkeypatch.setattr(series, "BLOCK", 16)
    picture, (points,) = scene(heads[:1], [(240, 130, 0)], 40)
    frames = held(points, 60)
    for side in SIDES:
        close(frames, side, 15, [0.8, 0.9, 0.7])
    close(frames, LEFT, 40, [0.18, 0.22])
    frames[50:, 17:22, 1] -= 3
    frames[30:33] = np.nan
    clip = write_clip(tmp_path / "a.mp4", [picture] * 60, preset="ultrafast")
    workbench.write_labels(labels_of(clip, frames), tmp_path / "a.lmproj")
    user = start(tmp_path / "a.lmproj")
    user.strip, user.page = user.window.findChild(FrameStrip), user.panel(Dock.SERIES, SeriesPanel)
    qtbot.waitUntil(lambda: "Right eye: 1 blink" in user.page.notes.text())
    return user


def spot(user, frame):
    return QPoint(round(user.page.view.x_of(frame)), 50)


def click(user, frame):
    QTest.mouseClick(user.page.view.rows[0].widget.viewport(), MOUSE, pos=spot(user, frame))
    user.wait()


def blinks(user):
    user.strip.series.finish()
    own = user.strip.current_track.blinks
    return [[(each.first, each.last) for each in own[side]] for side in (RIGHT, LEFT)]


def test_blinks_and_the_rest_frame_are_edits_that_the_report_respects(user, tmp_path):
    click(user, 16)
    assert user.session.cursor.frame == 16
    user.pick(user.page.eyes, "Right eye")
    user.push("Delete blink")
    click(user, 41)
    user.pick(user.page.eyes, "Left eye")
    user.push("Add blink")
    plot = user.page.view.lanes.widget.viewport()
    QTest.mousePress(plot, MOUSE, SHIFT, spot(user, 8))
    QTest.mouseRelease(plot, MOUSE, SHIFT, spot(user, 5))
    user.pick(user.page.eyes, "Both eyes")
    user.push("Add blink")
    assert blinks(user) == [[(5, 8)], [(5, 8), (15, 17), (40, 41)]]
    user.keys("Ctrl+Z")
    for frame in (2, 55):
        click(user, frame)
        user.push("Use as rest frame")
    tracks.name_track(user.session, "0", "Ann")
    (out := tmp_path / "out").mkdir()
    user.will_type_path(out)
    user.push("Export report…")
    written = csv.DictReader((out / "blinks.csv").read_text().splitlines())
    assert [(r["track"], r["eye"], r["start"], r["added"]) for r in written] == [
        ("Ann", LEFT, "0.6", "no"),
        ("Ann", LEFT, "1.6", "yes"),
    ]
    first = next(csv.DictReader((out / "series.csv").read_text().splitlines()))
    assert float(first["subject_right_brow_raise"]) == pytest.approx(-3, abs=0.3)
    user.messages()
    user.keys(*["Ctrl+Z"] * 5)
    assert (blinks(user), user.strip.current_track.rest) == ([[(15, 17)]] * 2, None)


def test_the_window_plots_what_the_command_writes(user, tmp_path):
    user.session.document.edit("Scale", {1: ImageLabels(scale=Scale(0.2, "mm"))})
    user.session.points.place(48, user.face.points[48] + 2, refit=False)
    user.wait()
    user.strip.series.finish()
    shown = user.strip.current_track
    (written,) = time_series(workbench.read_labels(tmp_path / "a.lmproj")).tracks
    assert shown.unit == written.unit == "mm"
    for name in user.strip.series.curves:
        assert shown.curve(name) == pytest.approx(written.curve(name), nan_ok=True, abs=1e-9)


def test_a_chosen_measure_gets_a_plot_which_is_saved_as_shown(user, tmp_path):
    user.page.menu.aboutToShow.emit()
    next(each for each in user.page.menu.actions() if each.text() == "head_pose").trigger()
    assert [curve.title for curve, _ in user.page.view.rows[3].curves] == ["yaw", "pitch", "roll"]
    user.will_type_path(tmp_path / "plot.svg")
    user.push("Save plot…")
    assert "head pose (°)" in Path(tmp_path / "plot.svg").read_text("utf-8")


def test_a_frame_without_the_face_takes_no_mark(user):
    click(user, 31)
    for button in ("Add blink", "Use as rest frame"):
        user.push(button)
        assert "not seen" in user.messages()[0]
    assert user.session.document.undo_text is None


def test_beside_a_photo_the_page_asks_for_a_clip(start, qtbot):
    page = start().panel(Dock.SERIES, SeriesPanel)
    qtbot.waitUntil(lambda: "Open a clip" in page.notes.text())
