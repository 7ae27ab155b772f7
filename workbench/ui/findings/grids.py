"""Shapes as thin-plate grids from the mean."""

import math

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.analysis import ShapeAnalysis
from workbench.analysis.shapes import MAGNIFICATIONS
from workbench.core.arrays import Floats
from workbench.ui import theme
from workbench.ui.drawing import marks
from workbench.ui.drawing.viewport import Viewport
from workbench.ui.svg import offer_svg

MAGNIFICATION_TITLES = {0: "Magnify to suit"} | {n: f"Magnify {n}×" for n in MAGNIFICATIONS}
Align = Qt.AlignmentFlag


def growth_of(analysis: ShapeAnalysis) -> Floats:
    """Shapes of size 1 are past a viewport's range of zoom."""
    return np.array([1000.0, -1000 if analysis.specimens.y_is_up else 1000])


def draw_grid(
    painter: QPainter, viewport: Viewport, analysis: ShapeAnalysis, shape: Floats, colour: str
) -> None:
    weights, lines = analysis.grid
    nodes = viewport.to_view(weights @ shape * growth_of(analysis))
    painter.setPen(marks.pen(colour, 0.8))
    for line in lines:
        painter.drawPolyline(marks.placed(nodes[line]))


def draw_shape(
    painter: QPainter, viewport: Viewport, analysis: ShapeAnalysis, shape: Floats, colour: str
) -> None:
    points = viewport.to_view(shape * growth_of(analysis))
    marks.draw_contours(painter, points, analysis.specimens.scheme, marks.pen(colour, 1.3))
    marks.draw_dots(painter, points, colour, 2.5 if len(points) < 70 else 1.5)


class Grids(QWidget):
    """Several side by side, at one scale and one magnification."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(150, 150)
        self.save = offer_svg(self, self._paint)
        self.show_none("")

    def show_none(self, note: str) -> None:
        self._analysis: ShapeAnalysis | None = None
        self.titles: list[str] = []
        self.note = note
        self.update()

    def show_shapes(
        self, analysis: ShapeAnalysis, shapes: list[tuple[str, Floats, str]], times: float
    ) -> None:
        """Each with its title and colour. Without `times`, they are magnified to suit."""
        given = np.array([shape for _, shape, _ in shapes])
        times = times or analysis.plain_magnification(given)
        self._analysis, self._shapes = analysis, analysis.magnified(given, times)
        self.titles, self._colours = [each[0] for each in shapes], [each[2] for each in shapes]
        self.note = f"From the mean, magnified {times:g}×" if times != 1 else "From the mean"
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter)

    def _paint(self, painter: QPainter) -> None:
        colours, metrics = theme.current(), self.fontMetrics()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colours.muted))
        if (analysis := self._analysis) is None:
            painter.drawText(self.rect(), Align.AlignCenter | Qt.TextFlag.TextWordWrap, self.note)
            return
        painter.drawText(self.rect(), Align.AlignBottom | Align.AlignHCenter, self.note)
        nodes = (analysis.grid[0] @ self._shapes).reshape(-1, 2) * growth_of(analysis)
        line, cells = metrics.height() + 2, self._cells(np.ptp(nodes, axis=0))
        for title, shape, ink, cell in zip(
            self.titles, self._shapes, self._colours, cells, strict=True
        ):
            painter.setPen(QColor(colours.text))
            shown = metrics.elidedText(title, Qt.TextElideMode.ElideMiddle, cell.width())
            painter.drawText(cell, Align.AlignTop | Align.AlignHCenter, shown)
            viewport = Viewport(cell.width(), cell.height() - line).framing(nodes, 0.03)
            painter.save()
            painter.translate(cell.x(), cell.y() + line)
            draw_grid(painter, viewport, analysis, shape, colours.faint)
            draw_shape(painter, viewport, analysis, shape, ink)
            painter.restore()

    def _cells(self, extent: Floats) -> list[QRect]:
        """In as many columns as leave each grid the largest."""
        count, line = len(self.titles), self.fontMetrics().height() + 2

        def cell(across: int) -> tuple[int, int]:
            return self.width() // across, (self.height() - line) // math.ceil(count / across)

        across = max(
            range(1, count + 1), key=lambda n: min((cell(n) - np.array([0, line])) / extent)
        )
        width, height = cell(across)
        return [
            QRect(number % across * width, number // across * height, width, height)
            for number in range(count)
        ]
