"""Specimens on two components. The mouse hovers, opens and probes; the wheel zooms."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent

from workbench.core.arrays import Floats, Ints
from workbench.core.shape.geometry import lengths
from workbench.ui import theme
from workbench.ui.plots import label_axes, plot_widget

REACH, DRAG_START = 9, 4  # pixels
CROWD = 1500


class Scatter(QObject):
    hovered = Signal(object)  # a row, or None
    clicked = Signal(int)
    probed = Signal(object)  # the (2,) scores under the dragging mouse

    def __init__(self) -> None:
        import pyqtgraph

        super().__init__()
        self.widget = plot_widget()
        self.widget.setAspectLocked(True)
        self.widget.hideButtons()
        self.widget.setMinimumHeight(170)
        self._scores: Floats = np.empty((0, 2))
        self._dots = [self.widget.plot(pen=None, symbol="o", symbolPen=None) for _ in range(12)]
        self._marks = pyqtgraph.ScatterPlotItem(brush=None, size=15)
        self._probe = pyqtgraph.ScatterPlotItem(symbol="+", size=15)
        for item in (self._marks, self._probe):
            self.widget.addItem(item, ignoreBounds=True)
        for item in self._dots:  # so that moving a mark does not paint thousands of dots again
            item.scatter.setCacheMode(item.CacheMode.DeviceCoordinateCache)
        self._pressed: QPointF | None = None
        self._is_probing = False
        self.widget.viewport().installEventFilter(self)

    def show(
        self, scores: Floats, titles: list[str], groups: list[tuple[Ints, str]], refit: bool
    ) -> None:
        """`groups` are rows with their colour."""
        self._scores = scores
        label_axes(self.widget, titles[1], titles[0])
        for number, item in enumerate(self._dots):
            rows, colour = groups[number] if number < len(groups) else (np.empty(0, int), "black")
            (brush := QColor(colour)).setAlpha(150 if len(scores) > CROWD else 220)
            item.setData(
                *scores[rows].T, symbolBrush=brush, symbolSize=4 if len(scores) > CROWD else 8
            )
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
