"""Small labelled sets, made from the bundled portrait or drawn from nothing."""

from dataclasses import replace

import cv2
import numpy as np
from PIL import Image, ImageDraw

from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity

EYES = np.array([[203.0, 101.0], [247.0, 104.0]])
LEAF = Scheme(
    "leaf",
    ("tip", "a", "b", "stalk", "c", "d", "spot", "scar"),
    anchors=((0,), (3,)),
    contours={"edge": (0, 1, 2, 3, 4, 5, 0)},
    face=False,
)
LEAF_SHAPE = np.array(
    [[-60, 0], [-35, -22], [25, -38], [60, 4], [15, 24], [-25, 18], [-10, -5], [25, -12]], float
)


def imported(points):
    return Face.of(points, Source.IMPORT, Status.EDITED)


def portraits(folder, model, portrait, count):
    """The portrait moved, turned and scaled, with the model's fit to the original as labels."""
    points = model.fit(portrait, EYES).points
    random, images = np.random.default_rng(1), []
    for index in range(count):
        factor = random.uniform(0.9, 1.3) * np.exp(1j * random.uniform(-0.15, 0.15))
        centre = complex(110 + 45 * (index % 3), 100 + 35 * (index % 4))
        move = Similarity(factor, centre - factor * (225 + 115j))
        path = folder / f"person{index // 2}_{index}.png"
        Image.fromarray(cv2.warpAffine(portrait, move.matrix, (320, 310))).save(path)
        images.append(LabelledImage(path, (imported(move(points)),)))
    return LabelSet(model.scheme, tuple(images))


def leaves(folder, count, seed=0):
    random, images = np.random.default_rng(seed), []
    for index in range(count):
        factor = random.uniform(0.9, 1.2) * np.exp(2j * np.pi * random.random())
        place = Similarity(factor, complex(*random.uniform(90, 150, 2)))
        points = place(LEAF_SHAPE + random.normal(0, 1, LEAF_SHAPE.shape))
        picture = Image.new("L", (240, 250), 220)
        pen = ImageDraw.Draw(picture)
        pen.polygon([tuple(point) for point in points[:6]], 120)
        for point in points[6:]:
            pen.circle(tuple(point), 3, 20)
        picture.save(path := folder / f"leaf{index}.png")
        images.append(LabelledImage(path, (imported(points),)))
    return LabelSet(LEAF, tuple(images))


def points_of(labels, index):
    return labels.images[index].faces[0].points.copy()


def changed(labels, index, path=None, **changes):
    images = list(labels.images)
    old = images[index]
    images[index] = LabelledImage(path or old.path, (replace(old.faces[0], **changes),))
    return LabelSet(labels.scheme, tuple(images))
