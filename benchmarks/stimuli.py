"""What a reviewer would check in stimuli made of London's faces."""

from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from benchmarks.support.bench import parser_for
from benchmarks.support.datasets import DataSet
from benchmarks.support.tables import Goal, figure, print_table
from workbench.analysis import Specimens
from workbench.core.arrays import Floats, Image, Mask
from workbench.core.shape.geometry import lengths
from workbench.stimuli import Order, Pictures, Recipe

STEPS = 5
CHEEK_PLACE, CHEEK_RADIUS = (0.1, 0.55), 0.18  # outward and down from each eye, in eye distances
PUPIL_RADIUS = 0.1
DETAILS = {
    "SD of the picture less its 2 px blur": lambda grey, at: (
        grey - cv2.GaussianBlur(grey, (0, 0), 2)
    )[at].std(),
    "mean absolute Laplacian": lambda grey, at: np.abs(cv2.Laplacian(grey, cv2.CV_32F))[at].mean(),
}


def grey_of(pixels: Image) -> Floats:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)


def cheeks(eyes: Floats, size: tuple[int, int]) -> Mask:
    span, pixels = eyes[1, 0] - eyes[0, 0], np.stack(np.meshgrid(*map(range, size)), axis=-1)
    centres = eyes + span * np.array([[-1, 1], [1, 1]]) * CHEEK_PLACE
    return lengths(pixels[:, :, None] - centres).min(axis=2) < CHEEK_RADIUS * span


def detail_rows(faces: Specimens):
    pairs = [(faces.only([n]), faces.only([n + 1])) for n in range(0, len(faces) - 1, 2)]
    for texture in (False, True):
        details = np.empty((len(DETAILS), len(pairs), STEPS))
        for number, (a, b) in enumerate(pairs):
            steps = Pictures(Order("morph", {"a": a, "b": b}), Recipe(steps=STEPS, texture=texture))
            for at, step in enumerate(steps):
                grey = grey_of(steps.pixels(step))
                where = cheeks(faces.scheme.anchors_of(step.shape), steps.size)
                details[:, number, at] = [measure(grey, where) for measure in DETAILS.values()]
        for name, own in zip(DETAILS, details, strict=True):
            off = 100 * np.abs(own / np.linspace(own[:, 0], own[:, -1], STEPS).T - 1).max(axis=1)
            goal = Goal(5, unit="%") if texture else None
            yield {
                "Detail": name,
                "--texture": "yes" if texture else "no",
                "Mean at each step": ", ".join(f"{each:.2f}" for each in own.mean(axis=0)),
                "Worst step, median morph": figure(np.median(off), goal, 1, "%"),
                "Worst morph": figure(off.max(), goal, 1, "%"),
                "Morphs within 5%": f"{(off <= 5).sum()} of {len(off)}",
            }


def eye_shift(pictures: list[tuple[Image, Floats]]) -> float:
    """The most that a pupil's pixels move from the first of these (pixels, eyes) to another."""
    (first, eyes), *others = ((grey_of(pixels), own) for pixels, own in pictures)
    side, shifts = round(2 * PUPIL_RADIUS * np.ptp(eyes[:, 0])), []
    tries = np.array(list(product(np.linspace(-4, 4, 33), repeat=2)))
    for (grey, _), eye in product(others, eyes):
        pupil = cv2.getRectSubPix(first, (side, side), eye.tolist())
        patches = (cv2.getRectSubPix(grey, (side, side), at.tolist()) for at in eye + tries)
        shifts.append(tries[np.argmin([np.square(each - pupil).sum() for each in patches])])
    return float(lengths(np.array(shifts)).max())


def transform_rows(faces: Specimens):
    halves = {
        "from": faces.only(range(0, len(faces), 2)),
        "to": faces.only(range(1, len(faces), 2)),
    }
    order, recipe = (
        Order("transform", {"": faces.only(range(6)), **halves}),
        Recipe(changes="shape"),
    )
    together = Pictures(order, replace(recipe, amount=(-50, 50)))
    apart = [Pictures(order, replace(recipe, amount=amount)) for amount in (-50, 50)]
    for name, pairs in {
        "one run": [[(together, 2 * n), (together, 2 * n + 1)] for n in range(6)],
        "two runs": [[(run, n) for run in apart] for n in range(6)],
    }.items():
        made = [
            [(run.pixels(run[n]), faces.scheme.anchors_of(run[n].shape)) for run, n in pair]
            for pair in pairs
        ]
        sizes = {pixels.shape for pair in made for pixels, _ in pair}
        points = max(lengths(a[1] - b[1]).max() for a, b in made)
        yield f"−50 and +50%, {name}: sizes", str(len(sizes))
        yield f"−50 and +50%, {name}: the eyes' points shift", figure(points, Goal(0.5, unit=" px"))
        yield (
            f"−50 and +50%, {name}: the pupils' pixels shift",
            f"{max(map(eye_shift, made)):.2f} px",
        )
    colours, most = Pictures(order, Recipe(changes="colour", amount=(0, 100))), 0
    for n in range(0, len(colours), 2):
        change = np.ptp([colours.pixels(colours[n + each]) for each in (0, 1)], axis=0)
        hull = cv2.convexHull(np.rint(colours[n].shape).astype(np.int32))
        most = max(most, cv2.fillConvexPoly(change, hull, (0, 0, 0)).max())
    yield "A colour transform's largest change outside the head, in grey levels", str(most)


def sliver_rows(faces: Specimens):
    """London's backdrop is a bright grey, which no skin at a jaw is."""
    pictures = Pictures(Order("align", {"": faces}), Recipe(mask=("outline",), ground=None))
    counts = []
    for picture in pictures:
        pixels, eyes = pictures.pixels(picture), faces.scheme.anchors_of(picture.shape)
        colours, alpha = pixels[round(eyes[0, 1]) :, :, :3], pixels[round(eyes[0, 1]) :, :, 3]
        is_backdrop = (colours.min(axis=2) > 180) & (np.ptp(colours, axis=2) < 15)
        depth = cv2.distanceTransform((alpha > 25).astype(np.uint8), cv2.DIST_L2, 0)
        counts.append(int((is_backdrop & (depth > 0) & (depth < 8)).sum()))
    what = "Outline masks that show the backdrop along the jaw, in over 10 pixels"
    yield what, f"{sum(count > 10 for count in counts)} of {len(counts)}"


def main() -> None:
    parser = parser_for(__doc__, ())
    parser.add_argument("--split", choices=("test", "train"), default="test")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    faces = Specimens.of(getattr(DataSet.read(options.data / "london"), options.split))
    rows = [*transform_rows(faces), *sliver_rows(faces)]
    print_table("Transforms and masks", ({"What": what, "Result": each} for what, each in rows))
    print_table("Cheek detail along morphs between two faces", detail_rows(faces))


if __name__ == "__main__":
    main()
