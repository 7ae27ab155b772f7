"""Large plots of a track, one above the other on one time axis, over its blinks and states."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtWidgets import QWidget

from workbench.analysis.series.chart import Curve, Lane, Plot, lanes_of, plots_of
from workbench.analysis.series.track import Track
from workbench.ui import theme
from workbench.ui.plots import label_axes, plot_widget
from workbench.ui.widgets import column

AXIS_WIDTH, LANE_HEIGHT, TIME_AXIS_HEIGHT, CLICK = 78, 16, 40, 4  # pixels
FEWEST_SHOWN = 10  # frames


class _Row:
    """One plot, with the lines that run through all of them."""

    def __init__(self) -> None:
        self.widget = widget = plot_widget()
        widget.setMouseEnabled(x=True, y=False)
        widget.hideButtons()
        widget.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)  # All are saved as one.
        widget.disableAutoRange()
        widget.getAxis("left").setWidth(AXIS_WIDTH)
        self.here, self.rest = pyqtgraph.InfiniteLine(), pyqtgraph.InfiniteLine()
        self.marked = pyqtgraph.LinearRegionItem(movable=False, pen=pyqtgraph.mkPen(None))
        self.legend = pyqtgraph.LegendItem(colCount=4, horSpacing=8, verSpacing=0)
        self.legend.setParentItem(widget.getPlotItem().vb)
        self.legend.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.legend.anchor((1, 0), (1, 0), (0, -6))
        self.curves: list[tuple[Curve, Any]] = []

    def begin(self, left: str, bottom: str = "") -> None:
        colours, widget = theme.current(), self.widget
        widget.clear()
        self.legend.clear()
        self.legend.setLabelTextColor(colours.text)
        label_axes(widget, left, bottom)
        widget.getAxis("bottom").setStyle(showValues=bool(bottom))
        (tint := QColor(colours.accent)).setAlpha(50)
        self.marked.setBrush(tint)
        self.here.setPen(colours.text)
        self.rest.setPen(colours.muted, style=Qt.PenStyle.DashLine)
        for item in (self.marked, self.rest, self.here):
            widget.addItem(item, ignoreBounds=True)

    def show_plot(self, plot: Plot, has_rest: bool) -> None:
        self.begin(escape(plot.unit))
        self.curves = [(curve, pyqtgraph.PlotCurveItem(pen=curve.colour)) for curve in plot.curves]
        for curve, item in self.curves:
            self.widget.addItem(item)
            self.legend.addItem(item, escape(curve.title))
        if has_rest:
            self.legend.addItem(pyqtgraph.PlotCurveItem(pen=self.rest.pen), "rest frame")

    def show_lanes(self, lanes: Sequence[Lane], axis: str) -> None:
        self.begin("", axis)
        for y, lane in enumerate(lanes):
            if len(lane.spans):
                starts, ends = lane.spans.T
                style = {"brush": lane.colour, "pen": lane.colour}
                self.widget.addItem(
                    pyqtgraph.BarGraphItem(x0=starts, x1=ends, y=-y, height=0.6, **style)
                )
        self.widget.getAxis("left").setTicks([[(-y, lane.title) for y, lane in enumerate(lanes)]])
        self.widget.setYRange(0.4 - len(lanes), 0.6, padding=0)
        self.widget.setFixedHeight(LANE_HEIGHT * len(lanes) + TIME_AXIS_HEIGHT)

    def look(self, start: float, end: float) -> None:
        self.widget.setXRange(start, end, padding=0)
        shown = [curve.thinned(start, end, self.widget.width()) for curve, _ in self.curves]
        for (times, values), (_, item) in zip(shown, self.curves, strict=True):
            item.setData(
                times, values, connect="finite", antialias=len(times) < self.widget.width()
            )
        known = np.concatenate([[], *(values[np.isfinite(values)] for _, values in shown)])
        if len(known):
            room = float(np.ptp(known)) or 1  # The legend lies in what is added above.
            self.widget.setYRange(known.min() - 0.06 * room, known.max() + 0.24 * room, padding=0)


class SeriesView(QWidget):
    """A click goes to a frame, Shift+drag marks some, a drag moves and the wheel zooms."""

    clicked = Signal(int)
    marking = Signal(object)  # the first frame and the last

    def __init__(self) -> None:
        super().__init__()
        self._track: Track | None = None
        self.span = (0.0, 1.0)  # the times that are shown
        self._pressed = (0.0, 0)  # where, and on which frame
        self._is_looking = False
        self._column = column(spacing=2)
        self.setLayout(self._column)
        self.rows: list[_Row] = []
        self.lanes = self._new_row()

    def show_track(self, track: Track, names: Sequence[str]) -> None:
        plots, edges = plots_of(track, names), track.timeline.edges
        if self._track is None or self._track.timeline is not track.timeline:
            self.span = float(edges[0]), float(edges[-1])
        self._track = track
        while len(self.rows) < len(plots):
            self.rows.append(self._new_row())
        for row in self.rows[len(plots) :]:
            row.widget.deleteLater()
            self._column.removeWidget(row.widget)
        del self.rows[len(plots) :]
        for row, plot in zip(self.rows, plots, strict=True):
            row.show_plot(plot, track.rest is not None)
        self.lanes.show_lanes(lanes_of(track), track.timeline.axis)
        least = edges[-1] * min(FEWEST_SHOWN / len(track.timeline.times), 1)
        self._is_looking = True
        for row in self._all_rows:
            row.widget.setLimits(xMin=edges[0], xMax=edges[-1], minXRange=least)
            row.rest.setVisible(track.rest is not None)
            row.rest.setPos(edges[track.rest or 0])
        self._is_looking = False
        self._look(self.span)

    def show_position(self, frame: int, marked: tuple[int, int] | None) -> None:
        if self._track is None or frame >= len(times := self._track.timeline.times):
            return
        for row in self._all_rows:
            row.here.setPos(times[frame])
            row.marked.setVisible(marked is not None)
            if marked:
                row.marked.setRegion(self._track.timeline.edges.take(marked, mode="clip"))

    def show_all(self) -> None:
        if self._track:
            self._look(self._track.timeline.edges[[0, -1]])

    def x_of(self, frame: int) -> float:
        """In the pixels of any of the plots."""
        assert self._track
        place = QPointF(self._track.timeline.times[frame], 0)
        return float(self.lanes.widget.getViewBox().mapViewToScene(place).x())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QMouseEvent) and self._track):
            return False
        if Qt.MouseButton.LeftButton not in event.buttons() | event.button():
            return False
        x = event.position().x()
        is_marking = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if event.type() == QEvent.Type.MouseButtonPress:
            self._pressed = x, self._frame_at(x)
        elif event.type() == QEvent.Type.MouseButtonDblClick:
            self.show_all()
        elif is_marking:
            self.marking.emit(tuple(sorted((self._pressed[1], self._frame_at(x)))))
        elif event.type() == QEvent.Type.MouseButtonRelease and abs(x - self._pressed[0]) < CLICK:
            self.clicked.emit(self._frame_at(x))
        return is_marking and event.type() == QEvent.Type.MouseMove

    @property
    def _all_rows(self) -> list[_Row]:
        return [*self.rows, self.lanes]

    def _new_row(self) -> _Row:
        row = _Row()
        self._column.insertWidget(len(self.rows), row.widget, stretch=1)
        row.widget.viewport().installEventFilter(self)
        row.widget.getViewBox().sigXRangeChanged.connect(lambda _, span: self._look(span))
        return row

    def _look(self, span: Any) -> None:
        if not self._is_looking:
            self._is_looking, self.span = True, (float(span[0]), float(span[1]))
            for row in self._all_rows:
                row.look(*self.span)
            self._is_looking = False

    def _frame_at(self, x: float) -> int:
        assert self._track
        time = self.lanes.widget.getViewBox().mapSceneToView(QPointF(x, 0)).x()
        return int(np.abs(self._track.timeline.times - time).argmin())
