"""Open, edit and page through a project of 50,000 fitted photos.

    python -m benchmarks.large_project [--images N] [--pages N]

The photos are links to one sample portrait, enlarged to 6 megapixels. The window runs in a process
of its own, so that its peak memory is its own; without a display it is drawn off screen.
"""

import argparse
import multiprocessing
import os
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication

import workbench
from workbench.controller.project.projects import default_setup
from workbench.core.labels import Face
from workbench.io.files import bundled_folder
from workbench.io.project.records import ImageFile, ImageLabels
from workbench.io.project.store import ProjectStore
from workbench.ui.window import Window

SIDE = 2450
EDITS = 200


def enlarged_portrait(folder: Path) -> tuple[Path, Face]:
    photo = folder / "portrait.jpg"
    Image.open(bundled_folder("sample_data") / "astronaut.jpg").resize((SIDE, SIDE)).save(photo)
    fits = workbench.find_faces(workbench.read_image(photo), workbench.load_model("ibug68"))
    return photo, fits[0].to_face()


def build(project: Path, count: int) -> None:
    photo, face = enlarged_portrait(project.parent)
    records = []
    for number in range(count):
        path = project.parent / f"{number // 1000}" / f"{number}.jpg"
        if number % 1000 == 0:  # A file takes only so many links.
            path.parent.mkdir()
            first = ImageFile.identify(shutil.copy(photo, path))
        else:
            path.hardlink_to(first.path)
        records.append((number + 1, replace(first, location=str(path)), ImageLabels((face,), True)))
    ProjectStore.create(project, default_setup(), records)


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def timed(action: Callable[[], object]) -> tuple[float, float]:
    """Seconds by the clock, and of processor time."""
    start, used = time.perf_counter(), time.process_time()
    action()
    return time.perf_counter() - start, time.process_time() - used


def use(project: Path, pages: int) -> None:
    application = QApplication([])
    window = Window()
    window.show()
    session = window.session
    seconds, used = timed(lambda: (session.opener.open([project]), application.processEvents()))
    print(f"open {len(session.listing.ids):,} images: {seconds:.2f} s ({used:.2f} s of processor)")
    session.wait()
    edits = []
    for number in range(EDITS):
        edits.append(timed(lambda at=number: session.points.place(8, (at, at), refit=False))[0])
        session.wait()
        application.processEvents()
    assert session.document.save_problem is None
    median, high, most = np.percentile(edits, [50, 95, 100]) * 1000
    print(f"store an edit: median {median:.1f} ms, 95% {high:.1f} ms, longest {most:.1f} ms")
    for _ in range(pages):
        session.listing.step(1)
        session.wait()
        application.processEvents()
        assert session.live.fit is not None
    print(f"peak memory after {pages:,} photos, each with its trace: {peak_megabytes():.0f} MB")
    window.close()


def apart(function: Callable[..., None], *arguments: object) -> None:
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        sys.exit(process.exitcode)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--images", type=int, default=50_000)
    parser.add_argument("--pages", type=int, default=1_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        os.environ["WORKBENCH_HOME"] = str(folder / "home")
        if sys.platform == "linux" and "DISPLAY" not in os.environ:
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        apart(build, folder / "large.lmproj", options.images)
        apart(use, folder / "large.lmproj", options.pages)


if __name__ == "__main__":
    main()
