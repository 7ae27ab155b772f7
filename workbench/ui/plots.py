"""pyqtgraph plots in the window's colours. The library loads with the first of them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath
from PySide6.QtWidgets import QGraphicsItem

from workbench.ui import theme
from workbench.ui.svg import offer_svg

CURSOR = 0  # The key of an item's data that marks it as a pointer, which a saved plot leaves out.


def plot_widget() -> Any:
    import pyqtgraph

    widget = pyqtgraph.PlotWidget(background=None, enableMenu=False)
    widget.setAntialiasing(True)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    # Only now, before an axis has a label: on one that has, this very call sets a factor of 1,000.
    for side in ("left", "bottom"):
        widget.getAxis(side).enableAutoSIPrefix(False)
    offer_svg(widget, partial(_paint, widget))
    return widget


def _paint(widget: Any, painter: QPainter) -> None:
    """First the data, then a margin over what reaches past the axes, and on that the axes."""
    data, whole = widget.getViewBox(), widget.viewport().rect()
    around = [item for item in widget.getPlotItem().childItems() if item is not data]
    margin = QPainterPath()
    margin.addRect(whole)
    margin.addRect(widget.mapFromScene(data.sceneBoundingRect()).boundingRect())
    with _as_shapes(widget):
        with _hidden(
            [*around, *(item for item in widget.items() if QGraphicsItem.data(item, CURSOR))]
        ):
            widget.render(painter, QRectF(whole), whole)
        painter.fillPath(margin, QColor(theme.current().base))
        with _hidden([data]):
            widget.render(painter, QRectF(whole), whole)


@contextmanager
def _as_shapes(widget: Any) -> Iterator[None]:
    """On screen dots are stamped from pictures, which would not stay sharp."""
    with ExitStack() as restoring:
        for item in widget.items():
            restoring.callback(item.setCacheMode, item.cacheMode())
            item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
            if hasattr(item, "setExportMode"):
                restoring.callback(item.setExportMode, False)
                item.setExportMode(True, {"antialias": True})
        yield


@contextmanager
def _hidden(items: list[QGraphicsItem]) -> Iterator[None]:
    """They keep their places in the layout."""
    with ExitStack() as restoring:
        for item in items:
            restoring.callback(item.setOpacity, item.opacity())
            item.setOpacity(0)
        yield


def label_axes(widget: Any, left: str, bottom: str) -> None:
    colours = theme.current()
    for side, title in (("left", left), ("bottom", bottom)):
        axis = widget.getAxis(side)
        axis.setPen(colours.faint)
        axis.setTextPen(colours.muted)
        axis.setLabel(title, color=colours.muted)
        axis.setStyle(maxTickLevel=0)
