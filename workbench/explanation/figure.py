"""The figure of the Hough voting paper: a row for each point, with its three maps."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike

from workbench.core.arrays import Array, Floats
from workbench.core.errors import WorkbenchError
from workbench.core.fitting.fit import FUSED_MAPS, Fit, Maps, Step
from workbench.core.pyramid import Pyramid
from workbench.explanation.account import checked_point, checked_truth
from workbench.explanation.disagreement import disagreements
from workbench.explanation.maps import (
    FUSED,
    from_cells,
    of_point,
    peaks,
    shares_of_range,
    to_cells,
)
from workbench.explanation.stages import step_with, trace_of
from workbench.io.files import atomic_write

MAKER = "Landmark Workbench figure"
FORMATS = ("png", "svg", "pdf")
TEXT_AS_TEXT: Any = {"svg.fonttype": "none", "pdf.fonttype": 42}
USUAL_ROWS, MOST_ROWS = 3, 24
PANEL_INCHES, DOTS_AN_INCH, PHOTO_PIXELS = 1.7, 300, 320
FAINTEST = 0.03  # of a map's range; the panels are cut to what is stronger
FEWEST_CELLS = 15
GREY = np.array([[0.299, 0.587, 0.114]])
PEAK = {"marker": "o", "markersize": 9, "markeredgecolor": "#22d050", "markerfacecolor": "none"}
TRUTH = {"marker": "x", "markersize": 7, "markeredgecolor": "#ff2d2d"}


def map_figure(
    image: Array | Pyramid,
    fit: Fit,
    points: Sequence[int] = (),
    truth: ArrayLike | None = None,
    *,
    names: Sequence[str] = (),
    step: Step | None = None,
    colours: str = "inferno",
) -> Figure:
    """A matplotlib figure with a row for each point: its voting, response and fused map.

    image: the photo that was fitted.
    fit: made with `trace=True`.
    points: indices; by default the three on which the stages disagree most.
    truth: (n, 2) true points, to be marked with a red cross.
    names: of all n points; by default their numbers.
    step: of the trace; by default the first level of voting.
    colours: the name of a matplotlib colour map.
    """
    step, true = step or step_with(trace_of(fit), FUSED), checked_truth(fit, truth)
    if step is None or not set(FUSED_MAPS) <= set(step.map_names):
        raise WorkbenchError("this fit has no voting, response and fused maps to draw")
    points = [checked_point(fit, point) for point in points] or _most_disputed(fit, step)
    if len(points) > MOST_ROWS:
        raise WorkbenchError(f"a figure holds {MOST_ROWS} points at most, not {len(points)}")
    size = (3 * PANEL_INCHES + 0.35, len(points) * PANEL_INCHES + 0.75)
    figure, photo = Figure(size, layout="constrained"), Pyramid.of(image)
    grid = figure.subplots(len(points), 3, squeeze=False)
    for row, point in zip(grid, points, strict=True):
        name = f"Point {names[point] if names else point}"
        three = [maps for each in FUSED_MAPS if (maps := of_point(step.maps[each], point))]
        if len(three) < 3:
            raise WorkbenchError(f"{name} has no maps at {step.title}")
        _draw_row(row, photo, three, true[point], colours)
        row[0].set_ylabel(name, parse_math=False, fontsize=9)
    for axes, title in zip(grid[0], FUSED_MAPS, strict=True):
        axes.set_title(f"{title.capitalize()} map", fontsize=9)
    _draw_key(figure, grid[-1], colours, bool(np.isfinite(true[points]).any()))
    return figure


def save_figure(figure: Figure, path: str | Path) -> None:
    """As PNG, SVG or PDF, by the name's ending. In the last two, text stays text."""
    path = Path(path)
    kind = path.suffix.lower()[1:]
    if kind not in FORMATS:
        raise WorkbenchError(f"{path}: a figure's name ends in .png, .svg or .pdf")
    metadata = {"Software" if kind == "png" else "Creator": MAKER}
    with matplotlib.rc_context(TEXT_AS_TEXT), atomic_write(path) as file:
        figure.savefig(file, format=kind, dpi=DOTS_AN_INCH, metadata=metadata)


def _most_disputed(fit: Fit, step: Step) -> list[int]:
    ranked = (each.point for each in disagreements(fit))
    return [point for point in ranked if of_point(step.maps[FUSED], point)][:USUAL_ROWS]


def _draw_row(
    row: Sequence[Axes], photo: Pyramid, three: list[Maps], truth: Floats, colours: str
) -> None:
    """In the cells of the maps, so upright with the face."""
    (true_cell,) = to_cells(three[0], truth)
    (left, top), (right, bottom) = _window(three, true_cell)
    shares = (np.arange(PHOTO_PIXELS) + 0.5) / PHOTO_PIXELS
    cells = np.stack(np.meshgrid(left + shares * (right - left), top + shares * (bottom - top)), -1)
    x, y = from_cells(three[0], cells.reshape(-1, 2)).T.reshape(2, PHOTO_PIXELS, PHOTO_PIXELS)
    grey = photo.sample(x, y, float(np.hypot(x[0, 1] - x[0, 0], y[0, 1] - y[0, 0])), GREY)[0]
    for axes, maps in zip(row, three, strict=True):
        axes.imshow(0.65 * grey, "gray", vmin=0, vmax=255, extent=(left, right, bottom, top))
        (heights,) = shares_of_range(maps.values)
        heat = matplotlib.colormaps[colours](heights)
        heat[..., 3] = 0.85 * np.sqrt(np.minimum(heights / 0.4, 1))
        axes.imshow(heat, interpolation="bilinear")
        axes.add_line(_mark(to_cells(maps, peaks(maps))[0], PEAK))
        axes.add_line(_mark(true_cell, TRUTH))
        axes.set(xlim=(left, right), ylim=(bottom, top), xticks=[], yticks=[])
        axes.spines[:].set_visible(False)


def _window(three: list[Maps], true_cell: Floats) -> Floats:
    """Two corners of a square that holds all that the maps show, and the truth."""
    strongest = np.max([shares_of_range(maps.values)[0] for maps in three], axis=0)
    cells = np.vstack([np.argwhere(strongest >= FAINTEST * strongest.max())[:, ::-1], true_cell])
    low, high = np.nanmin(cells, axis=0), np.nanmax(cells, axis=0)
    half = max((high - low).max() + 1, FEWEST_CELLS) / 2
    return np.asarray((low + high) / 2 + np.array([[-half], [half]]))


def _mark(place: Floats, look: dict[str, object], label: str = "") -> Line2D:
    mark = Line2D(place[:1], place[1:], linestyle="", markeredgewidth=1.3, label=label)
    mark.set(**look, path_effects=[withStroke(linewidth=2.4, foreground="white")] * (look is TRUTH))
    return mark


def _draw_key(figure: Figure, row: Sequence[Axes], colours: str, has_truth: bool) -> None:
    marks = [_mark(np.zeros(2), PEAK, "Peak")] + [_mark(np.zeros(2), TRUTH, "Truth")] * has_truth
    row[0].legend(
        handles=marks, loc="upper left", bbox_to_anchor=(0, 0), ncols=2, frameon=False, fontsize=8,
        handletextpad=0.2, columnspacing=1,
    )  # fmt: skip
    ramp = row[-1].inset_axes((0.15, -0.11, 0.7, 0.05))
    bar = figure.colorbar(ScalarMappable(cmap=colours), ramp, orientation="horizontal")
    bar.set_ticks([0, 1], labels=["lowest", "peak"], fontsize=8)
