"""Faces of nobody, drawn from a colour appearance model of a labelled set."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy.interpolate import LinearNDInterpolator

from workbench.core.arrays import Floats
from workbench.core.labels import Face, LabelledImage, LabelSet, Source, Status
from workbench.core.shape.geometry import Similarity, procrustes
from workbench.io.formats import write_labels
from workbench.io.images import read_image

COUNT = 20
COLUMNS, ROWS = 240, 300
EYES = np.array([[88.0, 138.0], [152.0, 138.0]])
MODES = 30
# Pixels that one unit of colour is worth, when shape and colour are joined for the PCA.
COLOUR_WEIGHT = 0.004
_BORDER = np.array(
    [(x, y) for x in (-40, COLUMNS / 2, COLUMNS + 40) for y in (-40, ROWS / 2, ROWS + 40)]
)[np.arange(9) != 4]


def warped(image: Floats, source: Floats, target: Floats, border: Floats) -> Floats:
    """The piecewise affine warp that brings `source` points of the image to `target`."""
    lookup = LinearNDInterpolator(np.vstack([target, _BORDER]), np.vstack([source, border]))
    places = lookup(*np.meshgrid(np.arange(COLUMNS), np.arange(ROWS))).astype(np.float32)
    return cv2.remap(image, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def write_synthetic_faces(labels: LabelSet, folder: Path) -> None:
    scheme, faces = labels.scheme, list(labels.faces())
    to_canvas = [Similarity.between(scheme.anchors_of(face.points), EYES) for _, face in faces]
    mean, shapes = procrustes(
        np.array([move(face.points) for move, (_, face) in zip(to_canvas, faces, strict=True)])
    )
    textures = np.array(
        [
            warped(read_image(path).astype(np.float32), face.points, mean, move.inverse(_BORDER))
            for move, (path, face) in zip(to_canvas, faces, strict=True)
        ]
    )
    joined = np.hstack(
        [shapes.reshape(len(faces), -1), COLOUR_WEIGHT * textures.reshape(len(faces), -1)]
    )
    centre = joined.mean(axis=0)
    _, strengths, modes = np.linalg.svd(joined - centre, full_matrices=False)
    deviations = strengths[:MODES] / np.sqrt(len(faces) - 1)

    rng, images = np.random.default_rng(0), []
    folder.mkdir(exist_ok=True)
    for number in range(1, COUNT + 1):
        drawn = centre + (0.85 * rng.normal(size=MODES).clip(-2, 2) * deviations) @ modes[:MODES]
        texture = (drawn[mean.size :] / COLOUR_WEIGHT).reshape(ROWS, COLUMNS, 3).astype(np.float32)
        pose = Similarity.between(EYES, EYES + rng.normal(0, 1.5, (2, 2)) + rng.normal(0, 3, 2))
        points = pose(drawn[: mean.size].reshape(-1, 2)).round(2)
        pixels = warped(texture, mean, points, _BORDER) + rng.normal(0, 1.5, (ROWS, COLUMNS, 1))
        path = folder / f"synthetic_{number:02}.jpg"
        Image.fromarray(pixels.clip(0, 255).round().astype(np.uint8)).save(path, quality=88)
        images.append(LabelledImage(path, (Face.of(points, Source.IMPORT, Status.EDITED),)))
    write_labels(LabelSet(scheme, tuple(images)), folder / "labels.csv", replace=True)
