"""Sequential sums of squares, tested by permuting residuals, as geomorph's `procD.lm` does."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.analysis.anova.confounds import confounds_of
from workbench.analysis.anova.design import Effect, effects_of
from workbench.analysis.anova.formula import terms_of
from workbench.analysis.anova.variables import (
    SIZE,
    USERS_SIZE,
    Variable,
    testable_columns,
    variable_of,
)
from workbench.analysis.shapes import ShapeAnalysis
from workbench.core.arrays import Floats, Mask
from workbench.io.errors import RequestError

PERMUTATIONS = 999
AT_ONCE = 2_000_000  # numbers in the permuted bases


class AnovaRow(NamedTuple):
    term: str
    df: int
    ss: float
    r2: float
    f: float = math.nan
    z: float = math.nan
    p: float = math.nan


@dataclass(frozen=True, eq=False)
class Anova:
    rows: tuple[AnovaRow, ...]  # the terms in their order, then the residuals and the total
    tested: Mask  # (k,) the specimens of the analysis that have every value
    effects: tuple[Effect, ...]  # among those
    variables: tuple[Variable, ...]  # of all specimens
    permutations: int
    remarks: tuple[str, ...]

    def grouping(self, most: int) -> list[str]:
        """The columns of its first factors, as many as make no more than `most` groups."""
        factors = [each.only(self.tested) for each in self.variables if not each.is_numeric]
        chosen: list[Variable] = []
        for each in factors:
            if len(set(zip(*(one.values for one in (*chosen, each)), strict=True))) <= most:
                chosen.append(each)
        return [each.name.column.replace(USERS_SIZE, SIZE) for each in chosen or factors[:1]]


def procrustes_anova(
    analysis: ShapeAnalysis,
    formula: str,
    permutations: int = PERMUTATIONS,
    progress: Callable[[float], None] = lambda share: None,
) -> Anova:
    """Test how shape depends on the terms of a formula, such as `size + species * site`.

    `size` is log centroid size; any other name is a column of the specimens. Each term is tested
    for what it adds to those before it. The same call always gives the same result.
    """
    specimens, columns = analysis.specimens, testable_columns(analysis)
    terms = terms_of(formula, columns)
    names = dict.fromkeys(name for term in terms for name in term)
    variables, remarks = [variable_of(analysis, name) for name in names], []
    for each in variables:
        if each.name.column == SIZE and USERS_SIZE in columns:
            remarks.append(f"{SIZE} is log centroid size. Your own column is {USERS_SIZE} here.")
        if each.missing.any():
            lack = "scale like the others'" if each.name.column == SIZE else each.name.column
            remarks.append(
                f"Left out of the test, as their {lack} is missing: {each.missing.sum():,}"
                f" ({specimens.named(each.missing)})."
            )
    tested = ~np.any([each.missing for each in variables], axis=0)
    used = [each.only(tested) for each in variables]
    for each in used:
        if len(np.unique(each.values)) < 2:
            cause = f"{each.name} cannot be tested, as it does not differ among the specimens."
            raise RequestError(" ".join([cause, *remarks]))
        remarks += each.remarks
    effects = effects_of(terms, used)
    if sum(each.basis.shape[1] for each in effects) >= tested.sum() - 1:
        widest = max(effects, key=lambda each: each.basis.shape[1])
        raise RequestError(
            f"{tested.sum():,} specimens are too few for this test: no variation is left to compare"
            f" with. {widest.title} takes the most, as with groups of one."
        )
    remarks += confounds_of(effects, specimens.only(np.flatnonzero(tested)))
    rows = _rows(analysis.scores[tested], effects, permutations, progress)
    return Anova(rows, tested, tuple(effects), tuple(variables), permutations, tuple(remarks))


def _rows(
    scores: Floats, effects: list[Effect], permutations: int, progress: Callable[[float], None]
) -> tuple[AnovaRow, ...]:
    rest, whole = scores - scores.mean(axis=0), np.hstack([each.basis for each in effects])
    total, free, start, rows = float(np.sum(rest**2)), len(rest) - 1 - whole.shape[1], 0, []
    for number, effect in enumerate(effects):
        df = effect.basis.shape[1]
        fitted = effect.basis @ (effect.basis.T @ rest)
        row = AnovaRow(effect.title, df, ss := float(np.sum(fitted**2)), ss / total)
        if df:
            ratios = []
            for explained in _explained(whole, rest, permutations):
                unexplained = np.maximum(np.sum(rest**2) - explained.sum(axis=1), 1e-14 * total)
                ratios += list(explained[:, start : start + df].mean(axis=1) / unexplained * free)
                progress((number + len(ratios) / (permutations + 1)) / len(effects))
            f = np.array(ratios)
            as_large = float(np.mean(f >= f[0] * (1 - 1e-9)))
            row = row._replace(f=float(f[0]), z=effect_size(f), p=as_large)
        rows.append(row)
        rest, start = rest - fitted, start + df
    left = float(np.sum(rest**2))
    ends = (
        AnovaRow("residuals", free, left, left / total),
        AnovaRow("total", len(rest) - 1, total, 1),
    )
    return *rows, *ends


def _explained(basis: Floats, residuals: Floats, permutations: int) -> Iterator[Floats]:
    """(orders, df) the sum of squares along each direction. The true order comes first."""
    (count, width), random = basis.shape, np.random.default_rng(0)
    yield np.sum((basis.T @ residuals) ** 2, axis=1)[None]
    batch, directions = max(AT_ONCE // (width * max(residuals.shape)), 1), basis.T.copy()
    for done in range(0, permutations, batch):
        orders = [random.permutation(count) for _ in range(min(batch, permutations - done))]
        # To shuffle the few directions is the same as to shuffle the many residuals, and quicker.
        shuffled = directions.take(orders, axis=1).reshape(-1, count)
        yield np.sum((shuffled @ residuals) ** 2, axis=1).reshape(width, -1).T


def effect_size(ratios: Floats) -> float:
    """The first as a standard deviate among them all, after the likeliest Box-Cox transform."""
    logs = np.log(np.maximum(ratios, 1e-12))
    logs = logs - logs.mean()
    if logs.std() < 1e-9:
        return math.nan
    # With a geometric mean of 1, the likeliest power is the one that leaves the least variance.
    powers = np.linspace(1e-6, 2, 201)  # as in geomorph, none goes beyond the logarithm
    best = min((np.expm1(power * logs) / power for power in powers), key=np.std)
    return float((best[0] - best.mean()) / best.std())
