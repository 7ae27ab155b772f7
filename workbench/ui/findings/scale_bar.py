"""The scale bar, on a photo that has a scale."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from workbench.controller.session import Session
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport

LONGEST = 150  # pixels of the widget


def paint_scale_bar(session: Session, painter: QPainter, viewport: Viewport) -> None:
    if not (scale := session.cursor.scale) or session.photos.current is None:
        return
    most = LONGEST * scale.per_pixel / viewport.scale
    decade = 10.0 ** math.floor(math.log10(most))
    length = decade * max(step for step in (1, 2, 5) if step <= max(most / decade, 1))
    width, text = LONGEST * length / most, f"{length:g} {scale.unit}"
    room = max(width, painter.fontMetrics().horizontalAdvance(text)) + 24
    plate = QRectF(viewport.width - room - 12, viewport.height - 56, room, 44)
    marks.draw_plate(painter, plate)
    painter.drawText(plate.adjusted(0, 5, 0, 0), Qt.AlignmentFlag.AlignHCenter, text)
    middle, half = np.array([plate.center().x(), plate.bottom() - 11]), np.array([width / 2, 0])
    left, right = middle - half, middle + half
    tick = np.array([0, 4])
    starts, ends = (
        np.array([left, left - tick, right - tick]),
        np.array([right, left + tick, right + tick]),
    )
    marks.draw_segments(painter, starts, ends, marks.pen("white", 1.6))
