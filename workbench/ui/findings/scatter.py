"""Specimens on two axes. The mouse hovers, opens and probes; the wheel zooms."""

from collections.abc import Sequence
from html import escape
from itertools import zip_longest

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtWidgets import QGraphicsItem

from workbench.analysis.colouring import MOST_SERIES, Series
from workbench.core.arrays import Floats
from workbench.core.shape.geometry import lengths
from workbench.ui import theme
from workbench.ui.plots import CURSOR, label_axes, plot_widget

REACH, DRAG_START = 9, 4  # pixels
CROWD, LEGEND_LINE = 1500, 18
SYMBOLS = ("o", "s", "t1", "d")


class Scatter(QObject):
    hovered = Signal(object)  # a row, or None
    clicked = Signal(int)
    probed = Signal(object)  # the (2,) scores under the dragging mouse

    def __init__(self, same_scale: bool = True) -> None:
        import pyqtgraph

        super().__init__()
        self.widget = plot_widget()
        self.widget.setAspectLocked(same_scale)
        self.widget.hideButtons()
        self.widget.setMinimumHeight(170)
        self._scores: Floats = np.empty((0, 2))
        (self.save,) = self.widget.actions()
        self._dots = [self.widget.plot(pen=None, symbolPen=None) for _ in range(MOST_SERIES + 1)]
        self._lines = [self.widget.plot() for _ in self._dots]
        self.legend = pyqtgraph.LegendItem(verSpacing=-6, frame=False)
        self.widget.getPlotItem().layout.addItem(self.legend, 2, 3, Qt.AlignmentFlag.AlignTop)
        self._marks = pyqtgraph.ScatterPlotItem(brush=None, size=15)
        self._probe = pyqtgraph.ScatterPlotItem(symbol="+", size=15)
        for item in (self._marks, self._probe):
            self.widget.addItem(item, ignoreBounds=True)
            QGraphicsItem.setData(item, CURSOR, True)
        for item in self._dots:  # so that moving a mark does not paint thousands of dots again
            item.scatter.setCacheMode(item.CacheMode.DeviceCoordinateCache)
        self._pressed: QPointF | None = None
        self._is_probing = False
        self.widget.viewport().installEventFilter(self)

    def show(
        self,
        scores: Floats,
        titles: list[str],
        series: list[Series],
        refit: bool,
        lines: Sequence[Floats] = (),
    ) -> None:
        """`scores` are (k, 2), and each of the series may have a line."""
        self._scores, is_crowded = scores, len(scores) > CROWD
        label_axes(self.widget, escape(titles[1]), escape(titles[0]))
        self.legend.clear()
        self.legend.setLabelTextColor(theme.current().text)
        for dots, curve, each, line in zip_longest(self._dots, self._lines, series, lines):
            dots.setData([], [])
            curve.setData([], [])
            if each is None:
                continue
            (brush := QColor(each.colour)).setAlpha(150 if is_crowded else 220)
            looks = {"symbol": SYMBOLS[each.symbol], "symbolSize": 4 if is_crowded else 8}
            dots.setData(*scores[each.rows].T, symbolBrush=brush, **looks)
            if line is not None:
                curve.setData(*line.T, pen=each.colour)
            if series[0].group:
                self.legend.addItem(dots, escape(each.name))
        self.legend.setMaximumHeight(len(self.legend.items) * LEGEND_LINE + LEGEND_LINE // 2)
        if refit:
            self.widget.enableAutoRange()

    def mark(self, rows: list[int], probe: Floats) -> None:
        ink = theme.current().text
        self._marks.setData(pos=self._scores[rows], pen=ink)
        self._probe.setData(pos=probe[None], pen=None, brush=ink)

    def spot_of(self, scores: Floats) -> QPointF:
        """In the widget."""
        return QPointF(
            self.widget.mapFromScene(self.widget.getViewBox().mapViewToScene(QPointF(*scores)))
        )

    def _scores_at(self, spot: QPointF) -> Floats:
        point = self.widget.getViewBox().mapSceneToView(self.widget.mapToScene(spot.toPoint()))
        return np.array([point.x(), point.y()])

    def _row_at(self, spot: QPointF) -> int | None:
        apart = lengths(
            (self._scores - self._scores_at(spot)) / self.widget.getViewBox().viewPixelSize()
        )
        apart[np.isnan(apart)] = np.inf
        return int(apart.argmin()) if apart.min(initial=np.inf) <= REACH else None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.hovered.emit(None)
        if not isinstance(event, QMouseEvent):
            return False
        spot, is_left = event.position(), event.button() == Qt.MouseButton.LeftButton
        if event.type() == QEvent.Type.MouseButtonDblClick:
            self.widget.enableAutoRange()
        elif event.type() == QEvent.Type.MouseButtonPress and is_left:
            self._pressed, self._is_probing = spot, False
        elif event.type() == QEvent.Type.MouseButtonRelease and is_left:
            if (
                self._pressed is not None
                and not self._is_probing
                and (row := self._row_at(spot)) is not None
            ):
                self.clicked.emit(row)
            self._pressed = None
        elif self._pressed is None:
            self.hovered.emit(self._row_at(spot))
            return False
        elif self._is_probing or (spot - self._pressed).manhattanLength() > DRAG_START:
            self._is_probing = True
            # A drag on an axis moves along it alone.
            plot = self.widget.getViewBox().sceneBoundingRect()
            along = [self._pressed.x() >= plot.left(), self._pressed.y() <= plot.bottom()]
            self.probed.emit(self._scores_at(spot) * along)
        return True
