"""The mapping between a photo's coordinates and a widget's."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

from workbench.core.arrays import Floats

MIN_SCALE, MAX_SCALE = 0.005, 80.0


@dataclass(frozen=True)
class Viewport:
    """The image point (x, y) lies at the middle of a widget of this width and height."""

    width: float
    height: float
    x: float = 0.0
    y: float = 0.0
    scale: float = 1.0  # widget pixels to an image pixel

    @property
    def rect(self) -> QRectF:
        return QRectF(0, 0, self.width, self.height)

    def to_view(self, points: Floats) -> Floats:
        """(..., 2) in the image to (..., 2) in the widget."""
        return np.asarray((points - np.array([self.x, self.y])) * self.scale + self._middle)

    def to_image(self, points: Floats) -> Floats:
        return np.asarray((points - self._middle) / self.scale + np.array([self.x, self.y]))

    def picture_transform(self, to_image: Floats) -> QTransform:
        """For drawing at (0, 0) a picture whose cell (column, row, 1) goes `to_image` (2, 3).

        Qt puts a cell's corner at whole numbers, and we its centre.
        """
        (xx, xy, x), (yx, yy, y) = (to_image * self.scale).tolist()
        left = x - (xx + xy) / 2 - self.x * self.scale + self.width / 2
        top = y - (yx + yy) / 2 - self.y * self.scale + self.height / 2
        return QTransform(xx, yx, xy, yy, left, top)

    def zoomed(self, factor: float, about: QPointF) -> "Viewport":
        scale = min(max(self.scale * factor, MIN_SCALE), MAX_SCALE)
        shift = 1 / self.scale - 1 / scale
        offset = about - self.rect.center()
        return replace(
            self, x=self.x + offset.x() * shift, y=self.y + offset.y() * shift, scale=scale
        )

    def resized(self, width: float, height: float) -> "Viewport":
        """The shorter side goes on showing as much of the photo."""
        growth = max(min(width, height), 1) / max(min(self.width, self.height), 1)
        return replace(self, width=width, height=height, scale=self.scale * growth)

    def panned(self, by: QPointF) -> "Viewport":
        return replace(self, x=self.x - by.x() / self.scale, y=self.y - by.y() / self.scale)

    def framing(self, points: Floats, margin: float) -> "Viewport":
        """Show those of `points` (n, 2) that are placed, with a share of their extent around."""
        placed = points[np.isfinite(points).all(axis=1)]
        if not len(placed):
            return self
        low, high = placed.min(axis=0), placed.max(axis=0)
        width, height = (np.maximum(high - low, 1) * (1 + 2 * margin)).tolist()
        scale = min(max(min(self.width / width, self.height / height), MIN_SCALE), MAX_SCALE)
        x, y = ((low + high) / 2).tolist()
        return replace(self, x=x, y=y, scale=scale)

    @property
    def _middle(self) -> Floats:
        return np.array([self.width / 2, self.height / 2])
