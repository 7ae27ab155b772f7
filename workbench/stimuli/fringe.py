"""Taking hair off foreheads, so that a transform does not print it on other people's."""

import cv2
import numpy as np

from workbench.core.arrays import Floats
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity
from workbench.io.pictures import pixel_grid
from workbench.stimuli.masks import skin_of
from workbench.stimuli.texture import LUMA

# In eye distances.
ABOVE_BROWS = (0.03, 0.1)  # from and to where the forehead begins
STRAND = 0.05  # gaps between strands that are narrower than twice this are hair too
# From and to which share of the skin's brightness a pixel becomes hair.
DARKER = (0.72, 0.55)


class Fringe:
    """Paints over dark hair above the brows, in pictures of one shape."""

    def __init__(self, shape: Floats, scheme: Scheme, size: tuple[int, int]) -> None:
        lines = (
            line for name, line in scheme.contours.items() if name.endswith(("brow", "brow_top"))
        )
        brows, eyes = shape[[index for line in lines for index in line]], scheme.anchors_of(shape)
        self._forehead: Floats | None = None
        if not (scheme.face and len(brows) and np.isfinite([*brows, *eyes]).all()):
            return
        level = Similarity.between(eyes, np.array([[-0.5, 0], [0.5, 0]]))
        (x, y), brows = level.move(*pixel_grid(*size)), level(brows)
        above = np.interp(x, *brows[np.argsort(brows[:, 0])].T) - y
        self._skin = (skin_of(shape, scheme, size[::-1]) == 1) & (y > 0)
        self._strand = STRAND / level.scale
        if self._skin.any():
            self._forehead = np.interp(above, ABOVE_BROWS, (0, 1)).astype(np.float32)

    def removed(self, picture: Floats) -> Floats:
        """With the face's own colour of skin in its place."""
        if self._forehead is None:
            return picture
        skin = np.percentile(picture[self._skin][::5], 65, axis=0).astype(np.float32)
        brightness = picture @ LUMA / max(float(skin @ LUMA), 1)
        hair = ((DARKER[0] - brightness) / (DARKER[0] - DARKER[1])).clip(0, 1)
        hair *= self._forehead == 1
        side = 4 * round(self._strand) + 1
        spread = cv2.dilate(hair, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))
        share = cv2.GaussianBlur(spread, (0, 0), 0.75 * self._strand) * self._forehead
        return np.asarray(picture + share[..., None] * (skin - picture))
