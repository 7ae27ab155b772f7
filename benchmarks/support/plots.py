"""Figures of panels side by side, in the style of the product's reports."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from workbench.evaluation.report.plots import tidy

PANEL_INCHES = (4.6, 3.7)
ERROR_LABEL = "Mean error, % of anchor distance"


def panels(titles: Sequence[str], share_y: bool = False) -> tuple[Figure, list[Axes]]:
    figure = Figure((PANEL_INCHES[0] * len(titles), PANEL_INCHES[1]), layout="constrained")
    row = list(figure.subplots(1, len(titles), sharey=share_y, squeeze=False)[0])
    for axes, title in zip(row, titles, strict=True):
        axes.set_title(title, loc="left")
        tidy(axes)
    return figure, row
