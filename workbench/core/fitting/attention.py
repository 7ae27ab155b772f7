"""Which of a fit's errors most ask for a person's look."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.model import Model
from workbench.core.shape.geometry import Similarity, lengths

# In eye distances from between the eyes: where a face ends.
UNIT_EYES = np.array([[-0.5, 0], [0.5, 0]])
FOREHEAD, FACE_MIDDLE, FACE_REACH = -0.6, np.array([0, 0.55]), 1.33


def attention(model: Model, method: str) -> Floats:
    """(n,) weights for expected errors.

    Points on hair, ears and neck are always vague, and count as if they were as sure as most.
    """
    usual = model.pipelines[method].usual_errors
    eyes = model.frame.anchors if model.eyes is None else model.eyes
    places = Similarity.between(eyes, UNIT_EYES)(model.shape.mean)
    is_off = (places[:, 1] < FOREHEAD) | (lengths(places - FACE_MIDDLE) > FACE_REACH)
    return np.where(is_off & model.scheme.face, np.minimum(np.median(usual) / usual, 1), 1)
