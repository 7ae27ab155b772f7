"""Drawn leaves, laid down at random: the tutorial's samples, and an object that turns freely."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from scipy.interpolate import splev, splprep

from workbench.core.arrays import Floats
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import to_pairs
from workbench.io.formats import write_labels
from workbench.io.schemes import save_scheme
from workbench.io.text import write_text

SCHEME = Scheme(
    "leaf7",
    ("stalk", "base", "lobe_1", "lobe_2", "tip", "lobe_3", "lobe_4"),
    anchors=((1,), (4,)),
    mirror=(0, 1, 6, 5, 4, 3, 2),
    contours={"stalk": (0, 1)},
    face=False,
    object="leaf",
    plural="leaves",
)
COLUMNS, ROWS, FINER = 560, 420, 3
# How many leaves each sample photo shows.
COUNTS = (1, 1, 1, 1, 1, 2, 1, 1, 0, 1, 2, 1)


class Kind(NamedTuple):
    width: float = 1.0  # how far the side lobes reach
    first_turn: float = 0.0  # in whole turns
    turns: float = 1.0


HABITATS = {"sun": Kind(0.85, -0.28, 0.06), "shade": Kind(1.15, -0.28, 0.06)}
STUDIED, TAUGHT = 16, 4


def _grain(rng: np.random.Generator, size: float) -> Floats:
    noise = rng.standard_normal((int(ROWS / size) + 2, int(COLUMNS / size) + 2), np.float32)
    return cv2.resize(noise, (COLUMNS, ROWS), interpolation=cv2.INTER_CUBIC)[..., None]


def _cover(*lines: tuple[np.ndarray, float]) -> Floats:
    """Of complex polylines with their widths; a width of 0 fills."""
    mask = np.zeros((ROWS * FINER, COLUMNS * FINER), np.uint8)
    for line, width in lines:
        corners = [np.rint(to_pairs(line) * FINER + (FINER - 1) / 2).astype(np.int32)]
        if width:
            cv2.polylines(mask, corners, False, 255, round(width * FINER))
        else:
            cv2.fillPoly(mask, corners, 255)
    return cv2.resize(mask, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)[..., None] / 255


def _curve(*through: complex) -> np.ndarray:
    spline, _ = splprep(to_pairs(np.array(through)).T, s=0, k=2)
    return np.array(splev(np.linspace(0, 1, 24), spline)).T @ [1, 1j]


def _draw_leaf(
    picture: Floats, centre: complex, size: float, rng: np.random.Generator, kind: Kind
) -> Floats:
    axis = size * np.exp(2j * np.pi * (kind.first_turn + kind.turns * rng.random()))
    base, fan, width = centre - 0.3 * axis, rng.normal(1, 0.07), rng.normal(kind.width, 0.07)
    angles = fan * np.radians([-100, -48, 0, 48, 100]) + rng.normal(0, 0.04, 5)
    reaches = np.array([0.58 * width, 0.85 * width, 1, 0.85 * width, 0.58 * width])
    arms = axis * reaches * rng.normal(1, 0.04, 5) * np.exp(1j * angles)
    notches = [0, *(rng.normal(0.29, 0.02) * (arms[:-1] + arms[1:])), 0]
    edges = []
    for arm, before, after in zip(arms, notches, notches[1:], strict=False):
        bulge = 0.2 * (arm / abs(arm) * size) * 1j
        edges += [
            _curve(before, 0.68 * arm - 0.8 * bulge, arm),
            _curve(arm, 0.68 * arm + 0.8 * bulge, after),
        ]
    end = -axis * rng.uniform(0.45, 0.6) * np.exp(1j * rng.normal(0, 0.15))
    stalk = base + _curve(0, -0.25 * axis, end)
    veins = [(base + np.array([0, arm]), 1.3) for arm in arms]
    twigs = [
        (base + arm * np.array([at, at + 0.13 + 0.1j * side]), 0.7)
        for arm in arms
        for at in (0.35, 0.5, 0.65)
        for side in (-1, 1)
    ]
    blade = _cover((base + np.concatenate(edges), 0))
    green = np.array([rng.uniform(50, 150), rng.uniform(95, 140), rng.uniform(30, 60)])
    picture *= 1 - 0.3 * np.roll(cv2.GaussianBlur(blade, (0, 0), 4), (4, 3), (0, 1))[..., None]
    picture += blade * (green * (1 + 0.09 * _grain(rng, 30) + 0.04 * _grain(rng, 3)) - picture)
    picture += 0.7 * blade * _cover(*veins, *twigs) * (green + 55 - picture)
    picture += _cover((stalk, 3.2)) * (green * [1, 0.7, 0.7] - picture)
    return to_pairs(np.array([base + end, base, *(base + arms)]))


def write_leaves(
    folder: Path, counts: tuple[int, ...] = COUNTS, seed: int = 0, kinds: Sequence[Kind] = ()
) -> LabelSet:
    rng, images = np.random.default_rng(seed), []
    folder.mkdir(parents=True, exist_ok=True)
    for number, count in enumerate(counts, 1):
        picture = rng.uniform(185, 235) - rng.uniform(0, 25) * np.array([0, 0.4, 1])
        picture = picture + 5 * _grain(rng, 150) + 3 * _grain(rng, 2)
        for _ in range(6):
            spot = complex(*rng.uniform(0, [COLUMNS, ROWS])) + rng.normal(0, 5, (2, 2)) @ [1, 1j]
            picture *= 1 - rng.uniform(0.2, 0.6) * _cover((spot, rng.uniform(1, 4)))
        faces = []
        for place in range(count):
            centre = complex(COLUMNS * (place + 0.5) / count, ROWS / 2)
            centre += complex(*rng.normal(0, 22 / count**2, 2))
            size = rng.uniform(150, 195) - 35 * (count - 1)
            points = _draw_leaf(picture, centre, size, rng, kinds[number - 1] if kinds else Kind())
            faces.append(Face.of(points.round(2), Source.IMPORT, Status.EDITED))
        path = folder / f"leaf_{number:02}.jpg"
        Image.fromarray(picture.clip(0, 255).round().astype(np.uint8)).save(path, quality=85)
        images.append(LabelledImage(path, tuple(faces)))
    return LabelSet(SCHEME, tuple(images))


def write_sample_leaves(folder: Path) -> None:
    """The photos lie apart from their labels, so that they open without them."""
    labels = write_leaves(folder / "photos")
    write_labels(labels.only(lambda _: True), folder / "labels.csv", replace=True)
    save_scheme(SCHEME, folder / "scheme.toml")


def write_leaf_study(folder: Path) -> None:
    """Upright leaves of two habitats, which differ in width, on two sites, which do not."""
    habitats = [*HABITATS] * (STUDIED // 2)
    labels = write_leaves(folder / "photos", (1,) * STUDIED, 3, [HABITATS[h] for h in habitats])
    write_labels(labels, folder / "all-points.tps", replace=True)
    write_labels(LabelSet(SCHEME, labels.images[:TAUGHT]), folder / "first-four.tps", replace=True)
    save_scheme(SCHEME, folder / "scheme.toml")
    rows = (
        f"{image.path.name},{habitat},{'hill' if number % 4 < 2 else 'valley'}\n"
        for number, (image, habitat) in enumerate(zip(labels.images, habitats, strict=True))
    )
    write_text(folder / "sheet.csv", ["image,habitat,site\n", *rows])
