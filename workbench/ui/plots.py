"""pyqtgraph plots in the window's colours. The library loads with the first of them."""

from typing import Any

from PySide6.QtCore import Qt

from workbench.ui import theme


def plot_widget() -> Any:
    import pyqtgraph

    widget = pyqtgraph.PlotWidget(background=None, enableMenu=False)
    widget.setAntialiasing(True)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    # Only now, before an axis has a label: on one that has, this very call sets a factor of 1,000.
    for side in ("left", "bottom"):
        widget.getAxis(side).enableAutoSIPrefix(False)
    return widget


def label_axes(widget: Any, left: str, bottom: str) -> None:
    colours = theme.current()
    for side, title in (("left", left), ("bottom", bottom)):
        axis = widget.getAxis(side)
        axis.setPen(colours.faint)
        axis.setTextPen(colours.muted)
        axis.setLabel(title, color=colours.muted)
        axis.setStyle(maxTickLevel=0)
