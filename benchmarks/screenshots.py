"""Remake the pictures of the window in docs/images/, from the sample portraits.

    python -m benchmarks.screenshots [FOLDER]

It needs a display of at least 1366×768; `xvfb-run -s "-screen 0 1600x1000x24"` gives one.
"""

import argparse
import os
import tempfile
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QPoint, QRect
from PySide6.QtTest import QTest

from workbench.ui.app import start

DOCS_IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
MOUTH_CORNER, JAW = 54, 4
SMALL_WIDTH = 820


def settle(window):
    for _ in range(3):
        window.session.wait()
        QTest.qWait(150)


def save(window, path, *parts):
    """The whole window, or the part of it that holds these widgets."""
    settle(window)
    area = QRect()
    for part in parts:
        area |= QRect(part.mapTo(window, QPoint()), part.size())
    picture = ImageQt.fromqimage(window.grab(area if parts else window.rect())).convert("RGB")
    if parts:
        picture.thumbnail((SMALL_WIDTH, SMALL_WIDTH), Image.Resampling.LANCZOS)
    picture.save(path, optimize=True, quality=88, subsampling=0)
    print(f"{path}: {path.stat().st_size // 1000} kB")


def go_to_stage(window, stage):
    settle(window)
    window.view.go_to_step([step.stage for step in window.view.trace].index(stage))


def make_pictures(folder):
    window = start([])
    session, view, centre = window.session, window.view, window.centralWidget()
    window.showNormal()
    window.resize(1366, 768)
    view.set(theme="dark")
    for step in (1, -1):
        settle(window)
        session.listing.step(step)
    session.cursor.select([MOUTH_CORNER])
    save(window, folder / "window.png")

    go_to_stage(window, "regression")
    save(window, folder / "regression.jpg", centre)
    side = (centre, window.docks["Inspector"])
    session.models.set_method("hough")
    view.set(overlay="voting", all_points=False)
    go_to_stage(window, "hough")
    save(window, folder / "voting.jpg", *side)
    session.models.set_method("two-step")
    for stage, points in (("aam", []), ("asm", [JAW])):
        session.cursor.select(points)
        go_to_stage(window, stage)
        save(window, folder / f"{stage}.jpg", *side)
    window.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=DOCS_IMAGES)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["WORKBENCH_HOME"] = home
        make_pictures(folder)


if __name__ == "__main__":
    main()
