"""The figures of a shape analysis, each made to be saved as it is."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from workbench.analysis.colouring import Series
from workbench.analysis.groups import Allometry
from workbench.analysis.reports import markup
from workbench.analysis.shapes import ShapeAnalysis
from workbench.core.arrays import Floats
from workbench.evaluation.gallery import series_colour
from workbench.evaluation.report.plots import tidy

DRAWN_COMPONENTS, MOST_BARS, MOST_DOTS = 3, 10, 2000
WIDTH, FAINT = 9.5, "#b8bec8"
MARKERS = "os^D"


def components_figure(analysis: ShapeAnalysis, series: list[Series], legend: str) -> Figure:
    figure = Figure((WIDTH, 4.4), layout="constrained")
    scatter, bars = figure.subplots(1, 2, width_ratios=(5, 2))
    scores, percents = np.pad(analysis.scores[:, :2], ((0, 0), (0, 1))), [*analysis.percents, 0]
    _draw_dots(scatter, scores[:, :2], series, legend)
    scatter.set(xlabel=f"PC 1 ({percents[0]:.1f}%)", ylabel=f"PC 2 ({percents[1]:.1f}%)")
    scatter.set_aspect("equal", adjustable="datalim")
    shown = analysis.percents[:MOST_BARS]
    bars.bar([str(number + 1) for number in range(len(shown))], shown, color=FAINT)
    bars.set(xlabel="Component", ylabel="% of the variance")
    tidy(bars)
    return figure


def grids_figure(analysis: ShapeAnalysis, times: float | None) -> Figure:
    count = min(DRAWN_COMPONENTS, len(analysis.variances))
    scores = 2 * np.sqrt(analysis.variances[:count])
    ends = {
        f"PC {number + 1} = {side * score:+.3f}".replace("-", "−"): analysis.shape_at(
            [number], [side * score]
        )
        for side in (-1, 1)
        for number, score in enumerate(scores)
    }
    return _grids(analysis, ends, [series_colour(0)] * len(ends), count, times)


def means_figure(analysis: ShapeAnalysis, series: list[Series], times: float | None) -> Figure:
    means = {f"{s.group.name} (n = {len(s.rows):,})": s.group.mean for s in series if s.group}
    colours = [each.colour for each in series if each.group]
    return _grids(analysis, means, colours, 2 if len(means) in (2, 4) else 3, times)


def size_figure(
    analysis: ShapeAnalysis,
    allometry: Allometry,
    series: list[Series],
    legend: str,
    times: float | None,
) -> Figure:
    figure, sizes = Figure((WIDTH, 4.4), layout="constrained"), allometry.log_sizes
    cells = figure.subplot_mosaic("AB;AC", width_ratios=(2, 1))
    axes = cells.pop("A")
    _draw_dots(axes, np.column_stack([sizes, allometry.scores]), series, legend)
    for each in series:
        axes.plot(*allometry.line(each.rows).T, color=each.colour, linewidth=1.2)
    axes.set_xlabel(analysis.size_title, parse_math=False)
    axes.set_ylabel("Shape (regression score)")
    shapes = allometry.ends(analysis.mean)
    _draw_grids([*cells.values()], analysis, shapes, [series_colour(0)] * 2, times)
    return figure


def _draw_dots(axes: Axes, places: Floats, series: list[Series], legend: str) -> None:
    is_crowded = len(places) > MOST_DOTS
    size, dots = 2 if is_crowded else 4.5, []
    for each in series:
        marker = MARKERS[each.symbol]
        dots += axes.plot(
            *places[each.rows].T, marker, color=each.colour, ms=size, mew=0, rasterized=is_crowded
        )
    if legend:
        names = [each.name for each in series]
        key = axes.legend(
            dots, names, title=legend, frameon=False, loc="upper left", bbox_to_anchor=(1, 1)
        )
        for text in (key.get_title(), *key.get_texts()):
            text.set_parse_math(False)
    tidy(axes)
    axes.locator_params(nbins=6)


def _grids(
    analysis: ShapeAnalysis,
    shapes: dict[str, Floats],
    colours: list[str],
    across: int,
    times: float | None,
) -> Figure:
    (width, height), down = np.ptp(analysis.mean, axis=0), -(-len(shapes) // across)
    tall = WIDTH / across * np.clip((height + 0.15 * width) / (1.15 * width), 0.3, 0.9) + 0.35
    figure = Figure((WIDTH, down * tall), layout="constrained")
    cells = [figure.add_subplot(down, across, number + 1) for number in range(len(shapes))]
    _draw_grids(cells, analysis, shapes, colours, times)
    return figure


def _draw_grids(
    cells: Sequence[Axes],
    analysis: ShapeAnalysis,
    shapes: dict[str, Floats],
    colours: list[str],
    times: float | None,
) -> None:
    """All at one scale and one magnification, each over the mean."""
    weights, lines = analysis.grid
    times = times or analysis.plain_magnification(np.array([*shapes.values()]))
    drawn = analysis.magnified(np.array([*shapes.values()]), times)
    grids = weights @ drawn
    for axes, title, shape, nodes, colour in zip(cells, shapes, drawn, grids, colours, strict=True):
        joined = np.vstack([np.vstack([nodes[line], [np.nan, np.nan]]) for line in lines])
        axes.plot(*joined.T, color=FAINT, linewidth=0.6)
        axes.update_datalim([grids.min(axis=(0, 1)), grids.max(axis=(0, 1))])
        if len(shape) < 80:
            axes.plot(*analysis.mean.T, "o", color="#8a909a", mfc="none", ms=3, mew=0.6)
        markup.draw_shape(axes, shape, analysis.specimens, colour)
        axes.set_title(title + f", magnified {times:g}×" * (times != 1), size=10, parse_math=False)
