"""Specimens in groups by their columns: each group's mean shape, and shape against size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.analysis.shapes import ShapeAnalysis
from workbench.core.arrays import Array, Floats, Ints
from workbench.io.folders import natural_key

JOINT = " × "
_BLANK = ("", "na", "n/a", "#n/a", "nan", "null", "?")


def is_blank(cell: str) -> bool:
    """Not "none" nor "-", which may well be a treatment."""
    return cell.strip().lower() in _BLANK


def group_names(columns: Sequence[Sequence[str] | Array], count: int) -> Array:
    """(count,) each specimen's values together; empty if one of them is missing."""
    rows = zip(*columns, strict=True) if columns else [()] * count
    return np.array(["" if any(map(is_blank, row)) else JOINT.join(row) for row in rows], str)


@dataclass(frozen=True, eq=False)
class Group:
    name: str  # empty for the specimens that have no value
    rows: Ints
    mean: Floats  # (n, 2), of their aligned shapes


def groups_of(analysis: ShapeAnalysis, columns: Sequence[str]) -> list[Group]:
    """One for each combination of the columns' values, in their natural order."""
    specimens = analysis.specimens
    each = group_names([specimens.column(name) for name in columns], len(specimens))
    names, codes, counts = np.unique(each, return_inverse=True, return_counts=True)
    members = np.split(np.argsort(codes, kind="stable"), counts.cumsum()[:-1])
    groups = (
        Group(str(name), rows, analysis.aligned[rows].mean(axis=0))
        for name, rows in zip(names, members, strict=True)
    )
    return sorted(groups, key=lambda group: (not group.name, natural_key(group.name)))


@dataclass(frozen=True, eq=False)
class Allometry:
    """The regression of shape on log centroid size, over all specimens that have such a size."""

    log_sizes: Floats  # (k,), NaN where a size is in another unit than the others
    scores: Floats  # (k,) each shape's place along the direction in which size changes it
    slope: Floats  # (n, 2), for each unit of log size
    share: float  # of the variance of shape

    @staticmethod
    def of(analysis: ShapeAnalysis) -> "Allometry | None":
        """None where all have one size, as shapes that were scaled beforehand do."""
        sizes = analysis.log_sizes
        known = ~np.isnan(sizes)
        if np.ptp(sizes[known]) < 1e-4:
            return None
        away, centred = analysis.aligned - analysis.aligned[known].mean(axis=0), sizes[known]
        centred = centred - centred.mean()
        slope = np.tensordot(centred, away[known], 1) / np.sum(centred**2)
        scores = np.tensordot(away, slope, 2) / (np.linalg.norm(slope) or 1)
        share = np.sum(slope**2) * np.sum(centred**2) / (np.sum(away[known] ** 2) or 1)
        return Allometry(sizes, scores, slope, float(share))

    def ends(self, mean: Floats) -> dict[str, Floats]:
        """The (n, 2) shapes that the regression gives the smallest and the largest specimen."""
        sizes = self.log_sizes - np.nanmean(self.log_sizes)
        ends = {"Smallest": np.nanmin(sizes), "Largest": np.nanmax(sizes)}
        return {title: mean + self.slope * size for title, size in ends.items()}

    def line(self, rows: Ints) -> Floats:
        """(2, 2) the ends of the straight line through these specimens; (0, 2) without one."""
        rows = rows[~np.isnan(self.log_sizes[rows])]
        sizes = self.log_sizes[rows]
        if len(rows) < 3 or np.ptp(sizes) < 1e-4:
            return np.empty((0, 2))
        ends = np.array([sizes.min(), sizes.max()])
        return np.column_stack([ends, np.polyval(np.polyfit(sizes, self.scores[rows], 1), ends)])
