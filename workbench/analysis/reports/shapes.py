"""A shape analysis as tables, figures and a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from workbench.analysis.anova.table import Anova, AnovaRow
from workbench.analysis.anova.wording import ANOVA_METHOD, ANOVA_TITLES, anova_cells
from workbench.analysis.colouring import MOST_SERIES, series_of
from workbench.analysis.groups import JOINT, Allometry, Group, groups_of
from workbench.analysis.reports import figures, markup
from workbench.analysis.reports.tables import Columns, write_specimen_table, write_table
from workbench.analysis.shapes import ShapeAnalysis
from workbench.core.arrays import Floats
from workbench.evaluation.report.plots import embedded, svg_of
from workbench.io.files import atomic_write
from workbench.io.output import Output
from workbench.io.text import counted

SHAPE_FILES = ("aligned.csv", "scores.csv", "components.csv", "mean.csv", markup.PAGE)
FIGURE_FILES = ("components.svg", "grids.svg", "groups.svg", "size.svg")
GROUPS_FILE, ANOVA_FILE = "groups.csv", "anova.csv"
LISTED = 10
METHOD = (
    "Generalised Procrustes analysis without reflection, at centroid size 1, projected "
    "orthogonally into the tangent space of the mean; principal components of the covariance."
)


@dataclass(frozen=True, eq=False)
class ShapeReport:
    analysis: ShapeAnalysis
    anova: Anova | None = None
    columns: Sequence[str] = ()  # whose values make the groups
    magnification: float | None = None  # of the grids; None: enough for each figure

    @cached_property
    def groups(self) -> list[Group]:
        return groups_of(self.analysis, self.columns)

    def write(self, folder: Path) -> Path:
        """Returns the path of the page. What an earlier report had and this one lacks goes."""
        analysis, anova = self.analysis, self.anova
        _write_tables(analysis, folder)
        written = set[str]()
        if anova:
            cells = (np.array(each) for each in zip(*anova.rows, strict=True))
            write_table(folder / ANOVA_FILE, dict(zip(AnovaRow._fields, cells, strict=True)))
            written.add(ANOVA_FILE)
        if named := [group for group in self.groups if group.name]:
            write_table(folder / GROUPS_FILE, _means_table(analysis, named))
            written.add(GROUPS_FILE)
        body = _tiles(analysis)
        if anova:
            table = markup.table(ANOVA_TITLES, map(anova_cells, anova.rows))
            body += markup.article("The test", table, ANOVA_METHOD.format(anova.permutations))
        for name, (title, note, drawing) in self._figures(named).items():
            with atomic_write(folder / name) as file:
                file.write(drawing)
            written.add(name)
            body += markup.article(title, embedded(drawing, title), note)
        if output := Output.current():
            lacking = {*FIGURE_FILES, GROUPS_FILE, ANOVA_FILE} - written
            output.stale.update(filter(output.manifest.entry, (output.folder / n for n in lacking)))
        specimens, remarks = analysis.specimens, anova.remarks if anova else ()
        title = f"The shapes of {counted(len(specimens), specimens.noun)}"
        body += _farthest(analysis)
        return markup.write_page(
            folder, "Shape analysis", title, [*analysis.remarks, *remarks], body, specimens
        )

    def _figures(self, named: list[Group]) -> dict[str, tuple[str, str, bytes]]:
        """By the name of its file, each one's title, note and SVG."""
        analysis, times = self.analysis, self.magnification
        series, legend = series_of(self.groups), JOINT.join(self.columns)
        components, grids, groups, size = FIGURE_FILES
        made = {
            components: (
                "Principal components",
                METHOD,
                figures.components_figure(analysis, series, legend),
            ),
            grids: (
                "What the components do",
                "Thin-plate grids from the mean, at two standard deviations to either side.",
                figures.grids_figure(analysis, times),
            ),
        }
        if len(named) > 1:
            means = figures.means_figure(analysis, series, times)
            note = "Each group's mean shape as a deformation of the mean of all."
            some = f" These are the {MOST_SERIES} largest groups."
            made[groups] = "Group means", note + some * (len(named) > MOST_SERIES), means
        if allometry := Allometry.of(analysis):
            made[size] = (
                "Shape against size",
                f"Size alone accounts for {allometry.share:.1%} of the variance of shape. The score"
                " is a shape's place along the direction in which size changes it.",
                figures.size_figure(analysis, allometry, series, legend, times),
            )
        return {name: (title, note, svg_of(figure)) for name, (title, note, figure) in made.items()}


def _coordinates(shapes: Floats) -> dict[str, Floats]:
    titles = (f"{axis}{index}" for index in range(shapes.shape[1]) for axis in "xy")
    return dict(zip(titles, shapes.reshape(len(shapes), -1).T, strict=True))


def _write_tables(analysis: ShapeAnalysis, folder: Path) -> None:
    specimens, numbers = analysis.specimens, range(1, len(analysis.variances) + 1)
    aligned, scores, components, mean = (folder / name for name in SHAPE_FILES[:-1])
    first = {"centroid_size": analysis.sizes, **_coordinates(analysis.aligned)}
    write_specimen_table(aligned, specimens, first, {"unit": [s.unit for s in specimens.scales]})
    own = {f"pc{number}": analysis.scores[:, number - 1] for number in numbers}
    mirrored = ["yes" if each else "no" for each in analysis.mirrored]
    write_specimen_table(
        scores, specimens, own, {"distance": analysis.distances, "mirrored": mirrored}
    )
    shares = {"percent": analysis.percents, "cumulative": analysis.percents.cumsum()}
    write_table(components, {"component": numbers, **shares, "variance": analysis.variances})
    x, y = analysis.mean.T
    write_table(mean, {"point": specimens.scheme.names, "x": x, "y": y})


def _means_table(analysis: ShapeAnalysis, groups: list[Group]) -> Columns:
    means = np.array([group.mean for group in groups])
    return {
        "group": [group.name for group in groups],
        "specimens": [len(group.rows) for group in groups],
        "distance": np.linalg.norm(means - analysis.mean, axis=(1, 2)),
        **_coordinates(means),
    }


def _tiles(analysis: ShapeAnalysis) -> str:
    tiles = {"Specimens": f"{len(analysis.specimens):,}", "Points": str(len(analysis.mean))}
    shares = enumerate(analysis.percents[:2], 1)
    return markup.tiles(tiles | {f"PC {number}": f"{each:.1f}%" for number, each in shares})


def _farthest(analysis: ShapeAnalysis) -> str:
    titles, distances = analysis.specimens.titles, analysis.distances
    rows = (
        (titles[row], f"{distances[row]:.4f}", "a mirror image?" * int(analysis.mirrored[row]))
        for row in analysis.farthest(LISTED)
    )
    table = markup.table(("Specimen", "Procrustes distance", ""), rows)
    return markup.article("Farthest from the mean", table)
