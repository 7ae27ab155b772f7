"""Beside an enlarged AAM or ASM: the pictures that it compared, and how its cost fell."""

from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.core.arrays import Floats
from workbench.core.fitting.fit import FUSED_MAPS, Step
from workbench.explanation.maps import COST, RESIDUAL, of_points, shares_of_range
from workbench.ui import theme
from workbench.ui.drawing import heat
from workbench.ui.plots import label_axes, plot_widget
from workbench.ui.widgets import column

TITLES = {"V": "Value", "H": "Hue", "E": "Edges"}
GAP, CURVE_HEIGHT = 6, 140


class StagePictures(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.strip = Strip()
        self.curve: Any = None
        self._column = column(self.strip)
        self.setLayout(self._column)
        self.hide()

    def show_step(self, step: Step | None, point: int | None, colours: str) -> None:
        self.setVisible(step is not None)
        if step is None:
            return
        self.strip.show_pictures(_pictures(step, point, colours))
        if COST in step.arrays:
            self._show_costs(step.arrays[COST])
        if self.curve:
            self.curve.setVisible(COST in step.arrays)

    def _show_costs(self, costs: Floats) -> None:
        if self.curve is None:
            self.curve = plot_widget()
            self.curve.setFixedHeight(CURVE_HEIGHT)
            self.curve.setMinimumWidth(100)
            self.curve.setToolTip("The cost rises where a finer scale has more detail to explain")
            self.dots = self.curve.plot(pen=None, symbolSize=6, symbolPen=None)
            self._column.addWidget(self.curve)
        label_axes(self.curve, "Cost", "Iteration")
        self.curve.getAxis("bottom").setTickSpacing(levels=[(1 + len(costs) // 10, 0)])
        # Dots alone, as costs at two scales cannot be compared.
        self.dots.setData(np.arange(len(costs)) + 1, costs, symbolBrush=theme.current().accent)


def _pictures(step: Step, point: int | None, colours: str) -> dict[str, QImage]:
    """Those of the whole face, or of the point, but for the vote's maps, which have their views."""
    values = {}
    for name, maps in step.maps.items():
        own = maps if maps.indices is None else of_points(maps, [] if point is None else [point])
        if own and name not in (*FUSED_MAPS, COST):
            values[name] = own.values[:1]
    shares = {name: shares_of_range(each)[0] for name, each in values.items()}
    # The face and its reconstruction share one grey scale, or they could not be compared.
    if len(pair := [name for name in ("warped", "reconstruction") if name in values]) == 2:
        both = shares_of_range(np.concatenate([values[name] for name in pair], axis=1))[0]
        shares |= zip(pair, np.split(both, 2), strict=True)
    return {
        TITLES.get(name, name.capitalize()): heat.coloured(
            each, colours if name == RESIDUAL else "grey"
        )
        for name, each in shares.items()
    }


class Strip(QWidget):
    """Pictures in a row, each above its title."""

    def __init__(self) -> None:
        super().__init__()
        self.pictures: dict[str, QImage] = {}

    def show_pictures(self, pictures: dict[str, QImage]) -> None:
        self.pictures = pictures
        self.setFixedHeight(7 * self.fontMetrics().height() + 2 * GAP if pictures else 0)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        line, count = self.fontMetrics().height(), max(len(self.pictures), 1)
        width = (self.width() + GAP) / count
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.current().muted))
            for number, (title, picture) in enumerate(self.pictures.items()):
                room = QRectF(number * width, GAP, width - GAP, 6 * line)
                size = (
                    picture.size().toSizeF().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
                )
                frame = QRectF(room.topLeft(), size)
                frame.moveCenter(room.center())
                painter.drawImage(frame, picture)
                painter.drawText(
                    QRectF(room.left(), room.bottom() + 3, room.width(), line), flags, title
                )
