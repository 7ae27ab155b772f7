"""The table of a test as people read it, in the terminal, the window and the report."""

import math

from workbench.analysis.anova.table import AnovaRow

ANOVA_TITLES = ("Term", "Df", "SS", "R²", "F", "Z", "p")
ANOVA_METHOD = (
    "Procrustes ANOVA with sequential sums of squares: each term is tested for what it adds to"
    " those above it, by {:,} random permutations of the residuals. Z is the effect size, and size"
    " is log centroid size."
)
_FORMS = ("#.5g", ".3f", ".3f", ".2f", ".3g")


def anova_cells(row: AnovaRow) -> list[str]:
    numbers = zip(row[2:], _FORMS, strict=True)
    shown = ("" if math.isnan(value) else format(value, form) for value, form in numbers)
    return [row.term, f"{row.df:,}", *shown]
