"""The report's plots and faces, as markup that carries its own data."""

from base64 import b64encode
from collections.abc import Mapping
from html import escape
from io import BytesIO
from itertools import pairwise
from warnings import catch_warnings, filterwarnings

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import PercentFormatter
from PIL import Image

from workbench.core.arrays import Floats
from workbench.core.scheme import Scheme
from workbench.evaluation.gallery import (
    FITTED_COLOUR,
    SIDE,
    TRUE_COLOUR,
    GalleryItem,
    series_colour,
)
from workbench.evaluation.metrics import share_within
from workbench.evaluation.summary import Section, Summary

INK = "#4b5563"
GRID = "#8080802e"  # see-through, to suit a light or a dark ground
ERROR_COLOUR_MAP = "plasma"
CURVE_STEPS = 400
LEGEND_ROWS_INSIDE = 3


def draw_curves(axes: Axes, errors: Mapping[str, Floats], limit: float, label: str) -> None:
    """A cumulative error curve for each name. Faces not found keep a curve below 100%."""
    thresholds = np.linspace(0, limit, CURVE_STEPS)
    for index, (name, values) in enumerate(errors.items()):
        shares = share_within(values, thresholds)
        axes.plot(thresholds, shares, color=series_colour(index), linewidth=2, label=name)
    axes.set(xlim=(0, limit), ylim=(0, 1.02), xlabel=label, ylabel="Within this error")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, loc="lower right")
    tidy(axes)


def curves_picture(section: Section) -> str:
    figure, axes = _figure(width=9.5)
    errors = {summary.run.trial.method: summary.errors for summary in section.summaries}
    draw_curves(axes, errors, section.curve_limit, "Error, % of anchor distance")
    axes.axvline(section.threshold, color="#808080", linestyle=":", linewidth=1.2)
    axes.annotate("failures →", (section.threshold, 1.02), (0, 3), textcoords="offset points")
    if len(errors) > LEGEND_ROWS_INSIDE:
        axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1)
    return embed(figure, "Cumulative error curves")


def points_picture(summary: Summary) -> str:
    """Each point's mean error on the mean shape, by colour and by size."""
    figure, axes = _figure(width=4.6)
    scheme, shape = summary.run.truth.scheme, summary.run.truth.mean_shape
    errors = summary.point_errors
    largest = float(np.nanmax(errors, initial=0.01))
    for contour in scheme.contours.values():
        axes.plot(*shape[list(contour)].T, color="#80808066", linewidth=1.2, zorder=1)
    sizes = (15 + 110 * errors / largest) * min(1, 68 / scheme.size)
    dots = axes.scatter(
        shape[:, 0], shape[:, 1], sizes, errors, cmap=ERROR_COLOUR_MAP, vmin=0, vmax=largest
    )
    dots.set(zorder=2, edgecolor="#808080", linewidth=0.4)
    axes.set_aspect("equal")
    axes.invert_yaxis()
    axes.set_axis_off()
    bar = figure.colorbar(
        dots, ax=axes, shrink=0.7, aspect=28, label="Mean error, % of anchor distance"
    )
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(length=0)
    return embed(figure, "Mean error of each point, on the mean shape")


def stages_picture(errors: Mapping[str, float], colour: str) -> str:
    """A bar for each stage, from the top down in the order run."""
    figure, axes = _figure(width=4.6)
    bars = axes.barh(range(len(errors)), list(errors.values()), height=0.62, color=colour)
    axes.bar_label(bars, fmt="%.2f", padding=4)
    axes.set_yticks(range(len(errors)), list(errors), parse_math=False)
    axes.set_xlabel("Mean error, % of anchor distance")
    axes.invert_yaxis()
    axes.margins(x=0.12)
    tidy(axes)
    axes.grid(False, axis="y")
    return embed(figure, "Mean error after each stage")


def tidy(axes: Axes) -> None:
    axes.spines[:].set_visible(False)
    axes.grid(color=GRID)
    axes.set_axisbelow(True)
    axes.tick_params(length=0, pad=6)


def face_picture(entry: GalleryItem, scheme: Scheme) -> str:
    photo = BytesIO()
    Image.fromarray(entry.pixels).save(photo, "JPEG", quality=85)
    return (
        f'<svg viewBox="0 0 {SIDE} {SIDE}" role="img" aria-label="{escape(entry.face.title)}">'
        f'<image width="{SIDE}" height="{SIDE}" href="{_data_address(photo, "jpeg")}"/>'
        f"{_shape(entry.true, scheme, TRUE_COLOUR)}"
        f"{_shape(entry.fitted, scheme, FITTED_COLOUR)}</svg>"
    )


def _shape(points: Floats, scheme: Scheme, colour: str) -> str:
    # In SVG a pixel's centre is at a half.
    at = {i: f"{x:.1f} {y:.1f}" for i, (x, y) in enumerate(points + 0.5) if not np.isnan(x + y)}
    edges = (edge for contour in scheme.contours.values() for edge in pairwise(contour))
    lines = "".join(f"M{at[a]}L{at[b]}" for a, b in edges if a in at and b in at)
    dots = "".join(f"M{place}h0" for place in at.values())
    return (
        f'<g stroke="{colour}" stroke-linecap="round" fill="none">'
        f'<path d="{lines}" stroke-width="0.8" opacity="0.8"/>'
        f'<path d="{dots}" stroke-width="{3 if scheme.size > 30 else 4.5}"/></g>'
    )


def _figure(width: float) -> tuple[Figure, Axes]:
    figure = Figure((width, 3.8), layout="constrained")
    return figure, figure.subplots()


def embed(figure: Figure, description: str) -> str:
    return embedded(svg_of(figure), description)


def embedded(drawing: bytes, description: str) -> str:
    return f'<img alt="{description}" src="{_data_address(BytesIO(drawing), "svg+xml")}">'


def svg_of(figure: Figure) -> bytes:
    """With all its text in one colour. The same figure gives the same bytes."""
    for axes in figure.axes:
        axes.set_facecolor("none")
        axes.tick_params(colors=INK)
    for text in figure.findobj(Text):
        text.set_color(INK)
    drawing = BytesIO()
    # Text stays text, which a journal's editor can change and any script's letters are shown in.
    with rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}), catch_warnings():
        filterwarnings("ignore", "Glyph")
        figure.savefig(drawing, format="svg", metadata={"Date": None}, dpi=300)
    return drawing.getvalue()


def _data_address(data: BytesIO, kind: str) -> str:
    return f"data:image/{kind};base64,{b64encode(data.getvalue()).decode()}"
