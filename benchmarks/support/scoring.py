"""Fitting a set's test faces, for the cases that `workbench.evaluation` does not run."""

import time
from collections.abc import Mapping

import numpy as np

from benchmarks.support.cache import Fitter
from workbench.core.arrays import Floats, Image
from workbench.core.errors import WorkbenchError
from workbench.core.labels import LabelSet
from workbench.evaluation.metrics import FAILURE_ABOVE, known_mean, relative_error
from workbench.io.images import read_image


def error_of(fitter: Fitter, image: Image, points: Floats, anchors: Floats) -> float:
    """From the true anchors; NaN where the fitter refuses them."""
    try:
        return float(relative_error(fitter(image, anchors), points, anchors))
    except WorkbenchError:
        return np.nan


def side_by_side(
    fitters: Mapping[str, Fitter], labels: LabelSet
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Each fitter's errors and CPU seconds, (k,). They take turns, so all meet the same load."""
    errors, seconds = ({name: [] for name in fitters} for _ in range(2))
    for path, face in labels.faces():
        image, anchors = read_image(path), labels.scheme.anchors_of(face.points)
        for name, fitter in fitters.items():
            before = time.process_time()
            errors[name].append(error_of(fitter, image, face.points, anchors))
            seconds[name].append(time.process_time() - before)
    return tuple({name: np.array(own) for name, own in each.items()} for each in (errors, seconds))


def confidence_area(errors: Floats, confidence: Floats) -> float:
    """The area under the ROC curve for telling good fits from failed; NaN without both kinds."""
    good, failed = confidence[errors <= FAILURE_ABOVE], confidence[errors > FAILURE_ABOVE]
    return float(known_mean((np.sign(good[:, None] - failed) + 1) / 2))
