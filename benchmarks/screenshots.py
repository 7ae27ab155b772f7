"""Remake the pictures of the window in docs/images/, from the samples.

    python -m benchmarks.screenshots [FOLDER]

It needs a display of at least 1366×768; `xvfb-run -s "-screen 0 1600x1000x24"` gives one.
"""

import argparse
import os
import tempfile
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageOps, ImageQt
from PySide6.QtCore import QPoint, QRect
from PySide6.QtTest import QTest

import workbench
from benchmarks.contestants.ours import the_trunk
from workbench.training.trainer import TrainingOptions, train_model
from workbench.ui.app import start
from workbench.ui.names import Workspace
from workbench.ui.video.strip import FrameStrip

DOCS_IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
JAW = 4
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
    else:
        picture = ImageOps.posterize(picture, 6)  # not to be seen, and nearly halves a PNG
    picture.save(path, optimize=True, quality=80, subsampling=0)
    print(f"{path}: {path.stat().st_size // 1000} kB")


def most_rivalled(fit):
    """The point whose response has the highest second peak."""
    rivals = [workbench.explain(fit, point).vote.rival for point in range(len(fit.points))]
    return max(range(len(rivals)), key=lambda point: rivals[point].height if rivals[point] else 0)


def double_exposure(portrait, folder):
    """With a second mouth, which gives the maps rival peaks."""
    picture = Image.open(portrait)
    mouth, lower = (picture.crop((190, top, 260, top + 60)) for top in (110, 130))
    picture.paste(Image.blend(mouth, lower, 0.5), (190, 130))
    picture.save(path := folder / "two-mouths.png")
    return path


def make_pictures(folder):
    window = start([])
    session, view, board = window.session, window.view, window.board
    window.showNormal()
    window.resize(1366, 768)
    view.set(theme="dark")
    for step in (1, -1):
        settle(window)
        session.listing.step(step)
    save(window, folder / "window.png")

    sample = session.document.entries[session.cursor.image].path
    window.opening.open([double_exposure(sample, Path(os.environ["WORKBENCH_HOME"]))])
    settle(window)
    session.cursor.select([most_rivalled(session.live.fit)])
    save(window, folder / "voting.jpg", *(pane.heading for pane in board.panes[:3]), window.canvas)
    window.opening.open([sample])
    settle(window)
    session.models.set_method("two-step")
    for stage, name, points in (("aam", "residual", []), ("asm", "cost", [JAW])):
        session.cursor.select(points)
        view.set(enlarged=name)
        save(window, folder / f"{stage}.jpg", board)
    session.models.set_method("combined")
    window.workspaces.enter(Workspace.CORRECT)
    save(window, folder / "correct.jpg", window)
    _leaf(window, sample.parent, folder)
    _clip(window, sample.parent, folder)
    window.close()


def _leaf(window, samples, folder):
    labels = workbench.read_labels(samples / "leaves" / "labels.csv")
    options = TrainingOptions(trunk=the_trunk())
    path = Path(os.environ["WORKBENCH_HOME"]) / "leaf.npz"
    workbench.save_model(train_model(replace(labels, images=labels.images[:3]), options), path)
    window.session.opener.open([labels.images[5].path])
    window.session.projects.branch(model=path)
    settle(window)
    window.canvas.frame_photo()
    save(window, folder / "leaf.jpg", window.centralWidget())


def _clip(window, samples, folder):
    session = window.session
    session.opener.open([samples / "signing.mkv"])
    settle(window)
    while session.fit_all.running:
        settle(window)
    strip = window.findChild(FrameStrip)
    strip.measure.choose("mouth_opening")
    strip.player.go_to(20)
    settle(window)
    session.points.place(JAW, session.cursor.face.points[JAW] + (-1, 1))
    window.canvas.frame(session.cursor.face.points, 0.8)
    save(window, folder / "video.jpg", window.centralWidget())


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
