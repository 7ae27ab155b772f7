"""dlib's shape predictor: an ensemble of regression trees (Kazemi and Sullivan 2014)."""

from dataclasses import dataclass
from math import ceil
from pathlib import Path

import dlib
import numpy as np

from benchmarks.contestants.frame import Frame, flipped, to_photo
from benchmarks.support.cache import Fitter
from workbench.core.arrays import Floats, Image
from workbench.core.labels import LabelSet

MODEL = "predictor.dat"
LARGE_SET = 500  # faces
ENOUGH_STARTS = 20_000  # over all faces, before mirroring


@dataclass(frozen=True)
class DlibTrees:
    """dlib's defaults (10 × 500 trees), regularised more for few faces. Its 20 starts a face
    take most of an hour on thousands of faces, so the largest sets get fewer unless `full`."""

    full: bool = False
    name = "dlib"

    def options(self, labels: LabelSet) -> dlib.shape_predictor_training_options:
        options = dlib.shape_predictor_training_options()
        faces = sum(1 for _ in labels.faces())
        if faces < LARGE_SET:
            options.nu, options.tree_depth = 0.05, 2
        if not self.full:
            enough = ceil(ENOUGH_STARTS / faces)
            options.oversampling_amount = min(options.oversampling_amount, enough)
        return options

    def starts(self, labels: LabelSet) -> int:
        return self.options(labels).oversampling_amount

    def spec(self, labels: LabelSet) -> str:
        return f"dlib {dlib.__version__}, {self.options(labels)}"

    def train(self, labels: LabelSet, folder: Path) -> None:
        frame = Frame.around(labels)
        examples = list(frame.examples(labels))
        if labels.scheme.mirror is not None:
            twins = list(labels.scheme.mirror)
            examples += [flipped(crop, points[twins]) for crop, points in examples]
        shapes = [
            [dlib.full_object_detection(_box(frame), _whole_pixels(points))]
            for _, points in examples
        ]
        crops = [crop for crop, _ in examples]
        dlib.train_shape_predictor(crops, shapes, self.options(labels)).save(str(folder / MODEL))

    def fitter(self, labels: LabelSet, folder: Path) -> Fitter:
        frame = Frame.around(labels)
        predictor = dlib.shape_predictor(str(folder / MODEL))

        def fit(image: Image, anchors: Floats) -> Floats:
            crop, matrix = frame.crop(image, anchors)
            parts = predictor(crop, _box(frame)).parts()
            return to_photo(np.array([(part.x, part.y) for part in parts], float), matrix)

        return fit


def _box(frame: Frame) -> dlib.rectangle:
    left, top, width, height = frame.box
    return dlib.rectangle(left, top, left + width, top + height)


def _whole_pixels(points: Floats) -> list[dlib.point]:
    return [dlib.point(round(x), round(y)) for x, y in points]
