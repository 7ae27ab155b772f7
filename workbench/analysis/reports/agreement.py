"""An agreement study as tables, a consensus file and a page."""

from itertools import compress
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from workbench.analysis.agreement import Agreement
from workbench.analysis.reports import markup
from workbench.analysis.reports.tables import Columns, write_specimen_table, write_table
from workbench.core.arrays import Floats
from workbench.core.shape.geometry import lengths
from workbench.evaluation.gallery import series_colour
from workbench.evaluation.metrics import known_mean
from workbench.evaluation.report.plots import embed
from workbench.io.formats import write_labels
from workbench.io.text import listed

AGREEMENT_FILES = (
    *("summary.csv", "points.csv", "raters.csv", "bias.csv", "specimens.csv", "consensus.csv"),
    markup.PAGE,
)
LISTED = 15


def _pooled(scatter: Floats, axis: int) -> Floats:
    return np.asarray(np.sqrt(known_mean(scatter**2, axis)))


def summary_of(agreement: Agreement) -> dict[str, float]:
    anova, scatter = agreement.anova, agreement.scatter
    return {
        "repeatability": anova.repeatability,
        "specimens": len(agreement.consensus),
        "raters": len(agreement.raters),
        "unchecked_fits": int(agreement.unchecked.sum()),
        "scatter": float(_pooled(scatter.ravel(), 0)),
        "scatter_percent": float(_pooled((100 * scatter / agreement.radii[:, None]).ravel(), 0)),
        "mean_square_among": anova.among,
        "mean_square_within": anova.within,
        "df_among": anova.freedoms[0],
        "df_within": anova.freedoms[1],
    }


def write_agreement_report(agreement: Agreement, folder: Path) -> Path:
    """Writes `AGREEMENT_FILES`, and returns the path of the page."""
    summary, points, raters, bias, specimens, consensus = (folder / n for n in AGREEMENT_FILES[:-1])
    names, offsets, scatter = agreement.consensus.scheme.names, agreement.offsets, agreement.scatter
    percents, flat = 100 * scatter / agreement.radii[:, None], offsets.reshape(len(offsets), -1, 2)
    (dx, dy), figures = known_mean(flat, axis=1).T, summary_of(agreement)
    by_point: Columns = {
        "point": range(len(names)),
        "name": names,
        "scatter": _pooled(scatter, 0),
        "scatter_percent": _pooled(percents, 0),
    }
    by_rater: Columns = {
        "rater": agreement.raters,
        "specimens": (~np.isnan(agreement.points).all(axis=(2, 3))).sum(axis=1),
        "unchecked_fits": agreement.unchecked.sum(axis=1),
        "bias_x": dx,
        "bias_y": dy,
        "mean_distance": known_mean(lengths(flat), axis=1),
    }
    write_table(summary, {name: np.array([value], float) for name, value in figures.items()})
    write_table(points, by_point)
    write_table(raters, by_rater)
    x, y = known_mean(offsets, axis=1).reshape(-1, 2).T
    each_rater = [rater for rater in agreement.raters for _ in names]
    write_table(
        bias,
        {
            "rater": each_rater,
            "point": [*range(len(names))] * len(offsets),
            "bias_x": x,
            "bias_y": y,
        },
    )
    own = {"scatter": _pooled(scatter, 1), "scatter_percent": _pooled(percents, 1)}
    write_specimen_table(specimens, agreement.consensus, own, {})
    write_labels(agreement.consensus_labels, consensus, "csv", replace=True)

    share = figures["repeatability"]
    body = markup.tiles(
        {
            "Repeatability": "–" if np.isnan(share) else f"{share:.3f}",
            "Scatter": f"{figures['scatter']:.3g}",
            "Specimens": f"{len(agreement.consensus):,}",
            "Raters": str(len(agreement.raters)),
        }
    )
    circles = "On the first specimen, a circle of each point's standard deviation among the raters."
    body += markup.article("Where they differ", _circles(agreement, _pooled(percents, 0)), circles)
    body += markup.article(
        "Each rater's bias", _listed(by_rater), "The mean offset from the other raters' mean."
    )
    body += markup.article("The largest disagreements", _largest(agreement))
    body += markup.article("Each point's scatter", _listed(by_point))
    title = f"Agreement of {len(agreement.raters)} raters"
    return markup.write_page(
        folder, "Agreement", title, agreement.remarks, body, agreement.consensus
    )


def _listed(columns: Columns) -> str:
    titles = [title.replace("_", " ").capitalize() for title in columns]
    rows = zip(*columns.values(), strict=True)
    return markup.table(
        titles, ([f"{c:.3g}" if isinstance(c, float) else str(c) for c in r] for r in rows)
    )


def _circles(agreement: Agreement, percents: Floats) -> str:
    figure, shape = Figure((9.5, 5), layout="constrained"), agreement.consensus.points[0]
    axes = figure.subplots()
    for (x, y), size in zip(shape, percents * agreement.radii[0] / 100, strict=True):
        if np.isfinite(x + size):
            axes.add_patch(Circle((x, y), size, color=series_colour(0), alpha=0.3, linewidth=0))
    markup.draw_shape(axes, shape, agreement.consensus)
    return embed(figure, "The scatter of each point")


def _largest(agreement: Agreement) -> str:
    distances, specimens = np.nan_to_num(lengths(agreement.offsets)), agreement.consensus
    worst = (distances / agreement.radii[:, None]).max(axis=0)
    rows = []
    for row, point in zip(
        *np.unravel_index(np.argsort(-worst, axis=None)[:LISTED], worst.shape), strict=True
    ):
        own = distances[:, row, point]
        # Of two raters, neither is farther from the other.
        raters = listed([*compress(agreement.raters, np.isclose(own, own.max()))])
        name = specimens.scheme.names[point]
        rows.append((specimens.titles[row], name, raters, f"{own.max():.3g}"))
    return markup.table(("Specimen", "Point", "Rater", "Distance from the others"), rows)
