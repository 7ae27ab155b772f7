"""From landmarks to findings: measures, shape analysis and agreement."""

from workbench.analysis.agreement import Agreement, compare_raters, repeatability
from workbench.analysis.anova.table import Anova, procrustes_anova
from workbench.analysis.measures import centroid_sizes, measure_table, measures_of
from workbench.analysis.procrustes import bending_energies, superimpose
from workbench.analysis.series.tracks import time_series
from workbench.analysis.shapes import ShapeAnalysis, analyse_shapes
from workbench.analysis.specimens import Specimens

__all__ = [
    "Agreement",
    "Anova",
    "ShapeAnalysis",
    "Specimens",
    "analyse_shapes",
    "bending_energies",
    "centroid_sizes",
    "compare_raters",
    "measure_table",
    "measures_of",
    "procrustes_anova",
    "repeatability",
    "superimpose",
    "time_series",
]
