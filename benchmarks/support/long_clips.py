"""Projects of a long clip, and a window to time them in."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import workbench
from benchmarks.support.acting import LIDS, close, held
from benchmarks.support.clips import write_clip
from benchmarks.support.tables import figure
from workbench.core.labels import Moment
from workbench.io.project.records import ImageFile, ImageLabels, frame_ids

HOUR, RATE = 108_000, 30


def write_project(data: Path, path: Path, count: int = HOUR) -> None:
    """Of one track, whose points jitter and whose eyes blink every three seconds."""
    from workbench.controller.project.projects import default_setup
    from workbench.io.project.store import ProjectStore

    picture = workbench.open_clip(data / "video" / "talking-face.mp4")[0]
    face = workbench.find_faces(picture, workbench.load_model())[0].to_face()
    small = picture[: len(picture) // 8 * 8 : 4, : picture.shape[1] // 8 * 8 : 4].copy()
    clip = write_clip(path.with_suffix(".mp4"), [small] * count, rate=RATE, preset="ultrafast")
    file, points = ImageFile.identify(clip), held(face.points / 4, count)
    for first in range(RATE, count - RATE, 3 * RATE):
        for side in LIDS:
            close(points, side, first, [0.3, 0.8, 0.8, 0.5, 0.2])
    points += np.random.default_rng(0).normal(0, 0.02, points.shape)

    def labels(frame: int) -> ImageLabels:
        moment = Moment(frame, round(frame / RATE, 6), "0")
        return ImageLabels(
            (replace(face, points=points[frame], anchors=None, moment=moment),), True
        )

    frames = ((frame_ids(1)[n], file, labels(n)) for n in range(count))
    ProjectStore.create(path, default_setup(), [(1, file, ImageLabels()), *frames])


def until(is_done) -> float:
    """Lets the window work, and gives the seconds that it took."""
    from PySide6.QtWidgets import QApplication

    started = time.perf_counter()
    while not is_done():
        QApplication.processEvents()
        time.sleep(0.001)
    QApplication.processEvents()
    return time.perf_counter() - started


def timed(work, goal=None) -> str:
    """On a busy machine the processor's time tells more than the clock's."""
    clock, processor = time.perf_counter(), time.process_time()
    work()
    used = time.process_time() - processor
    return f"{figure(time.perf_counter() - clock, goal, unit=' s')}, processor {used:.2f} s"
