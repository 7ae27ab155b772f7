"""The faces that a run did worst on, and the colours that the report and the window share."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Image
from workbench.core.errors import WorkbenchError
from workbench.core.pyramid import Pyramid
from workbench.evaluation.cutouts import OUTSIDE_GREY, cut_face
from workbench.evaluation.summary import Summary
from workbench.evaluation.truth import FaceRef
from workbench.io.images import read_image

# Okabe and Ito's colours, which stay apart for colour-blind readers.
SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7f7f7f")
TRUE_COLOUR = "#ff3b30"
FITTED_COLOUR = "#30e070"
GALLERY_SIZE = 12
SIDE = 256


def series_colour(index: int) -> str:
    return SERIES[index % len(SERIES)]


@dataclass(frozen=True, eq=False)
class GalleryItem:
    row: int  # of the run
    face: FaceRef
    verdict: str
    pixels: Image
    true: Floats  # (n, 2) in the picture; NaN where missing
    fitted: Floats  # (n, 2) in the picture; NaN if the face was not found


def worst_faces(summary: Summary) -> list[GalleryItem]:
    run, errors = summary.run, summary.run.errors
    entries = []
    for row in summary.worst(GALLERY_SIZE):
        face, true = run.truth.faces[row], run.truth.points[row]
        try:
            photo = Pyramid(read_image(face.path))
        except WorkbenchError:
            photo = Pyramid(np.full((1, 1), OUTSIDE_GREY, np.uint8))
        fitted = run.points[row]
        cutout = cut_face(photo, np.concatenate([true, fitted]), SIDE)
        verdict = f"error {errors[row]:.1f}" if run.found[row] else run.misses[row]
        entries.append(
            GalleryItem(row, face, verdict, cutout.pixels, cutout.place(true), cutout.place(fitted))
        )
    return entries
