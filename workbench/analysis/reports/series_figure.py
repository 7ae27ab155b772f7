"""A track's curves as an SVG figure, whose text can still be edited."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from workbench.analysis.series.chart import Lane, lanes_of, plots_of
from workbench.analysis.series.track import Track
from workbench.evaluation.report.plots import INK, tidy

WIDTH, PLOT_HEIGHT, LANE_HEIGHT = 9.5, 2.0, 0.17  # inches
MARGINS = {"left": 1.05, "right": 0.15, "top": 0.3, "bottom": 0.55}
COLUMNS = 1500


def series_svg(
    track: Track, names: Sequence[str], span: tuple[float, float] | None = None
) -> bytes:
    """Of those measures, between two times or else over the whole clip."""
    plots, lanes = plots_of(track, names), lanes_of(track)
    start, end = span or track.timeline.edges[[0, -1]]
    heights = [PLOT_HEIGHT] * len(plots) + [LANE_HEIGHT * len(lanes)]
    height = sum(heights) + 0.3 * len(plots) + MARGINS["top"] + MARGINS["bottom"]
    with rc_context(
        {"svg.fonttype": "none", "svg.hashsalt": "", "text.parse_math": False, "font.size": 9}
    ):
        figure = Figure((WIDTH, height))
        figure.subplots_adjust(
            MARGINS["left"] / WIDTH,
            MARGINS["bottom"] / height,
            1 - MARGINS["right"] / WIDTH,
            1 - MARGINS["top"] / height,
            hspace=0.3 * len(heights) / sum(heights),
        )
        grid = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)
        *above, below = grid[:, 0]
        for axes, plot in zip(above, plots, strict=True):
            for curve in plot.curves:
                shown = curve.thinned(start, end, COLUMNS)
                axes.plot(*shown, color=curve.colour, linewidth=1.1, label=curve.title)
            if track.rest is not None:
                at = track.timeline.times[track.rest]
                axes.axvline(at, color=INK, linestyle="--", linewidth=0.9, label="rest frame")
            axes.set_ylabel(plot.axis)
            axes.legend(
                frameon=False, ncols=4, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0
            )
            tidy(axes)
        _draw_lanes(below, lanes)
        below.set(xlim=(start, end), xlabel=track.timeline.axis)
        figure.savefig(drawing := BytesIO(), format="svg", metadata={"Date": None})
    return drawing.getvalue()


def _draw_lanes(axes: Axes, lanes: Sequence[Lane]) -> None:
    for y, lane in enumerate(lanes):
        x = lane.spans.repeat(2, axis=1)
        corners = np.dstack([x, np.broadcast_to(y + np.array([-0.35, 0.35, 0.35, -0.35]), x.shape)])
        bars = Path.make_compound_path_from_polys(corners)
        axes.add_artist(PathPatch(bars, color=lane.colour, linewidth=0.4))
    axes.set_yticks(range(len(lanes)), [lane.title for lane in lanes])
    axes.set_ylim(len(lanes) - 0.5, -0.5)
    tidy(axes)
