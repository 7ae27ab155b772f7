"""A shape analysis as tables and a page."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from workbench.analysis.reports import markup
from workbench.analysis.reports.tables import write_specimen_table, write_table
from workbench.analysis.shapes import ShapeAnalysis
from workbench.evaluation.gallery import series_colour
from workbench.evaluation.report.plots import embed, tidy
from workbench.io.text import counted

SHAPE_FILES = ("aligned.csv", "scores.csv", "components.csv", "mean.csv", markup.PAGE)
DRAWN_COMPONENTS, LISTED, MOST_DOTS = 3, 10, 2000
METHOD = (
    "Generalised Procrustes analysis without reflection, at centroid size 1, projected "
    "orthogonally into the tangent space of the mean; principal components of the covariance."
)


def write_shape_report(analysis: ShapeAnalysis, folder: Path) -> Path:
    """Writes `SHAPE_FILES`, and returns the path of the page."""
    specimens, numbers = analysis.specimens, range(1, len(analysis.variances) + 1)
    aligned, scores, components, mean = (folder / name for name in SHAPE_FILES[:-1])
    titles = (f"{axis}{index}" for index in range(len(analysis.mean)) for axis in "xy")
    coordinates = dict(zip(titles, analysis.aligned.reshape(len(specimens), -1).T, strict=True))
    units = {"unit": [scale.unit for scale in specimens.scales]}
    write_specimen_table(
        aligned, specimens, {"centroid_size": analysis.sizes, **coordinates}, units
    )
    own = {f"pc{number}": analysis.scores[:, number - 1] for number in numbers}
    mirrored = ["yes" if each else "no" for each in analysis.mirrored]
    write_specimen_table(
        scores, specimens, own, {"distance": analysis.distances, "mirrored": mirrored}
    )
    shares = {"percent": analysis.percents, "cumulative": analysis.percents.cumsum()}
    write_table(components, {"component": numbers, **shares, "variance": analysis.variances})
    x, y = analysis.mean.T
    write_table(mean, {"point": specimens.scheme.names, "x": x, "y": y})
    title = f"The shapes of {counted(len(specimens), specimens.noun)}"
    return markup.write_page(
        folder, "Shape analysis", title, analysis.remarks, _body(analysis), specimens
    )


def _body(analysis: ShapeAnalysis) -> str:
    percents, titles, distances = analysis.percents, analysis.specimens.titles, analysis.distances
    figures = {"Specimens": f"{len(titles):,}", "Points": str(len(analysis.mean))}
    figures |= {f"PC {number}": f"{each:.1f}%" for number, each in enumerate(percents[:2], 1)}
    far = (
        (
            titles[row],
            f"{distances[row]:.4f}",
            "a mirror image?" * int(analysis.mirrored[row]),
        )
        for row in analysis.farthest(LISTED)
    )
    grids = "Thin-plate grids from the mean, at two standard deviations to either side."
    return (
        markup.tiles(figures)
        + markup.article("Principal components", _scatter(analysis), METHOD)
        + markup.article("What the components do", _grids(analysis), grids)
        + markup.article(
            "Farthest from the mean", markup.table(("Specimen", "Procrustes distance", ""), far)
        )
    )


def _scatter(analysis: ShapeAnalysis) -> str:
    figure = Figure((9.5, 4.4), layout="constrained")
    scatter, bars = figure.subplots(1, 2, width_ratios=(2, 1))
    scores, percents = np.pad(analysis.scores[:, :2], ((0, 0), (0, 1))), [*analysis.percents, 0]
    is_crowded = len(scores) > MOST_DOTS
    scatter.plot(
        *scores.T[:2],
        "o",
        color=series_colour(0),
        markersize=2 if is_crowded else 4,
        alpha=0.7,
        rasterized=is_crowded,
    )
    scatter.set(xlabel=f"PC 1 ({percents[0]:.1f}%)", ylabel=f"PC 2 ({percents[1]:.1f}%)")
    scatter.set_aspect("equal", adjustable="datalim")
    shown = analysis.percents[:LISTED]
    bars.bar([str(number + 1) for number in range(len(shown))], shown, color=series_colour(0))
    bars.set(xlabel="Component", ylabel="% of the variance")
    for axes in (scatter, bars):
        tidy(axes)
    return embed(figure, "The specimens on the first two components")


def _grids(analysis: ShapeAnalysis) -> str:
    count, (weights, lines) = min(DRAWN_COMPONENTS, len(analysis.variances)), analysis.grid()
    figure = Figure((9.5, 5.5), layout="constrained")
    for (side, component), axes in np.ndenumerate(figure.subplots(2, count, squeeze=False)):
        score = (4 * side - 2) * np.sqrt(analysis.variances[component])
        shape = analysis.shape_at([component], [score])
        nodes = weights @ shape
        joined = np.vstack([np.vstack([nodes[line], [np.nan, np.nan]]) for line in lines])
        axes.plot(*joined.T, color="#b8bec8", linewidth=0.6)
        markup.draw_shape(axes, shape, analysis.specimens, series_colour(0))
        axes.set_title(f"PC {component + 1} = {score:+.3f}", fontsize=10)
    return embed(figure, "The shapes along the first components")
