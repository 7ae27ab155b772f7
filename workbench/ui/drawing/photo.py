"""Drawing a photo of any size in a time that depends on the widget's size alone."""

import cv2
import numpy as np
from PySide6.QtGui import QImage, QPainter

from workbench.core.arrays import Floats, Image
from workbench.core.pyramid import Pyramid
from workbench.ui.drawing.viewport import Viewport

# From this zoom on, pixels are drawn as the squares that they are.
CRISP_SCALE = 8.0
DIMMING = 0.46


def to_qimage(pixels: Image) -> QImage:
    """A copy of grey, RGB or RGBA pixels."""
    formats = {
        (): QImage.Format.Format_Grayscale8,
        (3,): QImage.Format.Format_RGB888,
        (4,): QImage.Format.Format_RGBA8888,
    }
    packed = np.ascontiguousarray(pixels)
    height, width = packed.shape[:2]
    return QImage(packed.data, width, height, packed.strides[0], formats[packed.shape[2:]]).copy()


def draw_picture(
    painter: QPainter, viewport: Viewport, picture: QImage, to_image: Floats, smooth: bool = True
) -> None:
    """`to_image` (2, 3) takes the picture's (column, row, 1) to the image."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.setTransform(viewport.picture_transform(to_image), combine=True)
    painter.drawImage(0, 0, picture)
    painter.restore()


def corners_of(photo: Pyramid) -> Floats:
    height, width = photo.image.shape[:2]
    return np.array([[-0.5, -0.5], [width - 0.5, height - 0.5]])


def draw_photo(
    painter: QPainter,
    viewport: Viewport,
    photo: Pyramid,
    tone: tuple[float, float] = (0, 0),
    is_dimmed: bool = False,
) -> None:
    """`tone` is brightness and contrast, each from -1 to 1. Dimmed, it is a ground for maps."""
    level = photo.level_for(1 / (viewport.scale * painter.device().devicePixelRatioF()))
    pixels, cell = photo.level(level), 2**level
    seen = viewport.to_image(np.array([[0.0, 0.0], [viewport.width, viewport.height]])) / cell
    left, top = np.maximum(seen[0] - 2, 0).astype(int).tolist()
    right, bottom = np.maximum(seen[1] + 3, 0).astype(int).tolist()
    crop = pixels[top:bottom, left:right]
    if not crop.size:
        return
    if any(tone):
        crop = np.asarray(cv2.LUT(crop, _tone_curve(*tone)), np.uint8)
    if is_dimmed:
        grey = crop if crop.ndim == 2 else cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
        crop = np.asarray(cv2.convertScaleAbs(grey, alpha=DIMMING), np.uint8)
    centre = (cell - 1) / 2
    to_image = np.array([[cell, 0, left * cell + centre], [0, cell, top * cell + centre]])
    draw_picture(painter, viewport, to_qimage(crop), to_image, viewport.scale < CRISP_SCALE)


def _tone_curve(brightness: float, contrast: float) -> Image:
    """Brightness bends the curve, which opens shadows without burning out highlights."""
    bent = np.linspace(0, 1, 256) ** (3.0**-brightness)
    stretched = (bent - 0.5) * 3.0**contrast + 0.5
    return np.asarray(np.clip(stretched * 255 + 0.5, 0, 255), np.uint8)
