"""Shape analysis of 10,000 faces, and pictures of London's; it also remakes the manual's two."""

import os
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication

import workbench
from benchmarks.screenshots import DOCS_IMAGES
from benchmarks.support.bench import parser_for
from benchmarks.support.datasets import DataSet
from benchmarks.support.tables import Goal, figure, print_table
from workbench.analysis import Specimens, analyse_shapes
from workbench.core.labels import LabelledImage, LabelSet
from workbench.evaluation.metrics import relative_error
from workbench.stimuli import Order, Pictures, Recipe, write_pictures
from workbench.ui.app import open_window, start
from workbench.ui.findings.pictures_panel import PicturesPanel
from workbench.ui.findings.shapes_panel import ShapesPanel
from workbench.ui.names import Dock

MANY = 10_000


def seconds(action) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def settle(window) -> None:
    for _ in range(3):
        QApplication.processEvents()
        window.session.wait()


def rate(window, move, count: int = 40) -> float:
    """Moves a second, each one drawn before the next."""
    return count / sum(seconds(lambda n=n: (move(n), settle(window))) for n in range(count))


def shapes(labels: LabelSet, folder: Path):
    rng, faces = np.random.default_rng(0), [face for _, face in labels.faces()]
    noisy = (replace(f, points=f.points + rng.normal(0, 0.5, (68, 2))) for f in faces * 4)
    images = [LabelledImage(folder / f"{n}.jpg", (face,)) for n, face in enumerate(noisy)][:MANY]
    images[0] = labels.images[0]
    workbench.write_labels(many := LabelSet(labels.scheme, tuple(images)), folder / "a.lmproj")
    alone = seconds(lambda: analyse_shapes(Specimens.of(many)))
    yield f"{MANY:,} faces analysed", figure(alone, Goal(5, unit=" s"))
    settle(window := start([folder / "a.lmproj"]))
    first = seconds(lambda: (window.show_dock(Dock.SHAPES), settle(window)))
    yield "The Shapes panel first drawn", figure(first, Goal(5, unit=" s"))
    panel, points = window.findChild(ShapesPanel), window.session.points
    before = panel.shapes.analysis
    edit = seconds(lambda: (points.place(8, (9, 9), refit=False), settle(window)))
    assert panel.shapes.analysis.distances[0] > before.distances[0]
    yield "It follows an edit in", figure(edit, Goal(1, unit=" s"))
    probes = rate(window, lambda n: panel.scatter.probed.emit(np.array([n / 400, 0])))
    yield "Shapes drawn a second, dragging in it", figure(probes, decimals=0)
    window.close()


def pictures(faces: Specimens, folder: Path):
    model, (a, b) = workbench.load_model("frl189"), (faces.only([n]) for n in (1, 70))
    halves = {"from": faces.only(range(0, 20, 2)), "to": faces.only(range(1, 20, 2))}
    orders = [
        Order("align", {"": faces}),
        Order("average", {"average": faces}),
        Order("morph", {"from": a, "to": b}),
        Order("transform", {"": faces.only(range(20, 40)), **halves}),
        Order("symmetrise", {"": faces.only(range(20))}),
    ]
    for order in orders:
        taken = seconds(lambda order=order: write_pictures(order, Recipe(), folder / order.kind))
        errors = []
        for path, face in workbench.read_labels(folder / order.kind / "labels.csv").faces():
            fit = workbench.find_faces(workbench.read_image(path), model)[0]
            errors.append(relative_error(fit.points, face.points, face.anchors_in(faces.scheme)))
        yield (
            f"{order.kind}: a fresh fit's error, worst of {len(errors)}",
            figure(max(errors), Goal(7)),
        )
        if order.kind == "average":
            yield f"The average of {len(faces)}", figure(taken, Goal(10, unit=" s"))
    steps = Pictures(orders[2], Recipe(steps=5))
    ends = Pictures(Order("align", {"": orders[2].specimens}), Recipe())
    apart = max(
        np.ptp([steps.pixels(steps[4 * n]), ends.pixels(ends[n])], axis=0).max() for n in (0, 1)
    )
    yield "A morph's ends from the aligned sources, in grey levels", str(apart)
    for count in (100, 1000):
        tracemalloc.start()
        order = Order("average", {"average": faces.only(np.arange(count) % len(faces))})
        write_pictures(order, Recipe(), folder / str(count))
        yield (
            f"Peak memory, averaging {count:,}",
            f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB",
        )
        tracemalloc.stop()
    average = Pictures(orders[1], Recipe(texture=True))
    Image.fromarray(average.pixels(average[0])).save(DOCS_IMAGES / "average.jpg", quality=85)
    strip = Pictures(orders[2], Recipe(steps=5, size=(200, 260), margin=0, mask=("outline",)))
    Image.fromarray(np.hstack([*map(strip.pixels, strip)])).save(
        DOCS_IMAGES / "morph.jpg", quality=85
    )


def preview(labels: LabelSet, folder: Path):
    workbench.write_labels(labels, folder / "b.lmproj")
    settle(window := open_window([folder / "b.lmproj"]))
    window.show_dock(Dock.PICTURES)
    settle(window)
    settle(window)
    panel = window.findChild(PicturesPanel)
    for kind in ("align", "average", "morph"):
        panel.kind.choose(kind)
        panel.kind.activated.emit(0)
        settle(window)
        panel.number.setValue(5)
        shown = rate(window, panel.form.margin.slider.setValue)
        yield f"Previews a second, {kind}", figure(shown, Goal(least=15), 0)
    window.close()


def main() -> None:
    data = parser_for(__doc__, ()).parse_args().data
    london = DataSet.read(data / "london")
    labels = replace(london.train, images=london.train.images + london.test.images)
    with TemporaryDirectory() as name:
        os.environ["WORKBENCH_HOME"], folder = name, Path(name)
        rows = [
            *shapes(DataSet.read(data / "300w").train, folder),
            *preview(labels, folder),
            *pictures(Specimens.of(labels), folder),
        ]
    print_table("Findings", ({"What": what, "Result": result} for what, result in rows))


if __name__ == "__main__":
    main()
