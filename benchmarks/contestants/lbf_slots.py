"""Any scheme's points, seated in the two layouts that FacemarkLBF can train on.

LBF always adds mirror images, and knows which points change places only for 29 and 68 points.
With any other count it learns every left point from right ones as well.
"""

from math import ceil

import numpy as np

from workbench.core.arrays import Ints

# fmt: off
PAIRS = {
    29: ((0, 1), (2, 3), (4, 6), (5, 7), (8, 9), (10, 11), (12, 14), (13, 15), (16, 17), (18, 19),
         (22, 23)),
    68: (*((k, 16 - k) for k in range(8)), *((k, 43 - k) for k in range(17, 22)), (31, 35),
         (32, 34), *((k, 81 - k) for k in range(36, 40)), (40, 47), (41, 46), (48, 54), (49, 53),
         (50, 52), (55, 59), (56, 58), (60, 64), (61, 63), (65, 67)),
}
# fmt: on


def seat(mirror: tuple[int, ...]) -> Ints:
    """(models, slots): the point in each slot, twins in slots that LBF swaps.

    Points repeat to fill spare slots. A scheme too large for one model is dealt out to several
    like cards, so that each sees the whole face. It needs a pair and a point on the midline.
    """
    pairs = np.array([(point, twin) for point, twin in enumerate(mirror) if point < twin])
    midline = np.array([point for point, twin in enumerate(mirror) if point == twin])

    def models_needed(slots: int) -> int:
        pair_count = len(PAIRS[slots])
        return max(ceil(len(pairs) / pair_count), ceil(len(midline) / (slots - 2 * pair_count)))

    slots = 29 if models_needed(29) == 1 else 68
    models = models_needed(slots)
    paired = np.array(PAIRS[slots])
    single = np.setdiff1d(np.arange(slots), paired)
    seats = np.empty((models, slots), int)
    for model in range(models):
        seats[model, paired] = pairs[(model + models * np.arange(len(paired))) % len(pairs)]
        seats[model, single] = midline[(model + models * np.arange(len(single))) % len(midline)]
    return seats
