"""How fast the real window starts, and how it keeps up with a drag.

    python -m benchmarks.window [--seconds N]

It needs a display; `xvfb-run -s "-screen 0 1920x1080x24"` gives one. The window is 1920×1080, and
the mouse circles at 125 events a second. Explain shows its five views with the maps of all points,
and Correct the fused maps of all points. A fit counts once every view has painted it. A stall is
the time from one mouse event to the next, up to and with the storing of the edit.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest

from workbench.io.files import bundled_folder
from workbench.ui.app import start
from workbench.ui.names import Workspace

MOUSE_MS = 8
CIRCLE = 14  # screen pixels
STARTS = 5
CHIN = 8


def run_until(is_done, interval=5):
    loop, timer = QEventLoop(), QTimer(interval=interval, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: is_done() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


class PaintedFits(QObject):
    def __init__(self, window):
        super().__init__()
        self.count, self._fit, self._due, self._window = 0, None, set(), window
        window.canvas.layers.append(lambda *_: self._note(window.canvas))
        for twin in window.canvas.twins:
            twin.installEventFilter(self)

    def eventFilter(self, twin, event):
        if event.type() == QEvent.Type.Paint:
            self._note(twin)
        return False

    def _note(self, view):
        if (fit := self._window.session.live.fit) not in (None, self._fit):
            self._fit, self._due = fit, {pane.picture for pane in self._window.board.panes}
        if view in self._due:
            self._due.remove(view)
            self.count += not self._due


def processor_times():
    """Of the UI thread, and of all others."""
    return np.array([time.thread_time(), time.process_time() - time.thread_time()])


def drag(window, painted, place, seconds):
    canvas, live, left = window.canvas, window.session.live, Qt.MouseButton.LeftButton
    origin = canvas.viewport.to_view(place)
    moments, before, clocks = [time.perf_counter()], painted.count, processor_times()

    def spot():
        angle = 4 * (moments[-1] - moments[0])
        at = origin + CIRCLE * np.array([np.sin(angle), 1 - np.cos(angle)])
        return QPoint(round(at[0]), round(at[1]))

    def move():
        moments.append(time.perf_counter())
        QTest.mouseMove(canvas, spot())
        return moments[-1] - moments[0] > seconds

    def is_stored():
        moments.append(time.perf_counter())
        return not live.is_editing and moments[-1] - moments[0] > seconds + 0.3

    QTest.mousePress(canvas, left, pos=spot())
    run_until(move, MOUSE_MS)
    fits, elapsed = painted.count - before, moments[-1] - moments[0]
    ui, worker = (processor_times() - clocks) / fits * 1000
    QTest.mouseRelease(canvas, left, pos=spot())
    run_until(is_stored, MOUSE_MS)
    return (
        f"{fits / elapsed:.1f} new fits shown a second, longest stall"
        f" {np.diff(moments).max() * 1000:.0f} ms (processor time a fit: {worker:.0f} ms fitting,"
        f" {ui:.0f} ms on the UI thread)"
    )


def large_photo(folder):
    portrait = Image.open(bundled_folder("sample_data") / "astronaut.jpg")
    portrait.crop((0, 0, 512, 341)).resize((6000, 4000)).save(path := folder / "large.jpg")
    return path


def measure_drags(folder, seconds):
    window = start([])
    window.showNormal()
    window.setGeometry(0, 0, 1920, 1080)
    window.view.set(overlay="fused", all_points=True)
    painted, live = PaintedFits(window), window.session.live
    for name, paths in (("512×512", []), ("24 megapixels", [large_photo(folder)])):
        window.opening.open(paths)
        run_until(lambda: live.fit is not None and not window.session.thumbnails.worker.busy)
        for workspace in (Workspace.EXPLAIN, Workspace.CORRECT):
            window.workspaces.enter(workspace)
            QTest.qWait(500)
            for what in ("an anchor", "a pin"):
                place = live.anchors[0] if what == "an anchor" else live.face.points[CHIN]
                result = drag(window, painted, place, seconds)
                print(f"{workspace}, dragging {what}, {name}: {result}")
            window.session.document.undo()
    window.close()


def show_first_face():
    window = start([])
    painted = PaintedFits(window)
    run_until(lambda: painted.count)
    print(time.process_time(), flush=True)
    window.close()


def measure_start():
    command, times = [sys.executable, "-m", "benchmarks.window", "--first-face"], []
    for _ in range(STARTS):
        begun = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            used = float(process.stdout.readline())
            times.append((time.perf_counter() - begun, used))
    seconds, used = np.median(times, axis=0)
    print(f"start to first fitted face: {seconds:.2f} s ({used:.2f} s of processor)")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=3, help="of each drag")
    parser.add_argument("--first-face", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_HOME"] = folder
        if options.first_face:
            show_first_face()
        else:
            measure_start()
            measure_drags(Path(folder), options.seconds)


if __name__ == "__main__":
    main()
