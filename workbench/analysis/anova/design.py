"""What each term adds to those before it, as directions among the specimens."""

from dataclasses import dataclass

import numpy as np

from workbench.analysis.anova.formula import Term, title_of
from workbench.analysis.anova.variables import Variable
from workbench.analysis.groups import group_names
from workbench.core.arrays import Array, Floats
from workbench.io.errors import RequestError

MOST_GROUPS, MOST_CELLS = 2000, 50_000_000
ROUNDING = 1e-7


@dataclass(frozen=True, eq=False)
class Effect:
    term: Term
    variables: tuple[Variable, ...]
    basis: Floats  # (k, df), orthonormal, and orthogonal to the mean and to the earlier terms

    @property
    def title(self) -> str:
        return title_of(self.term)

    @property
    def factors(self) -> list[Variable]:
        return [each for each in self.variables if not each.is_numeric]

    @property
    def groups(self) -> Array:
        """(k,) the name of each specimen's combination of the factors."""
        return group_names([each.values for each in self.factors], len(self.basis))

    @property
    def own_basis(self) -> Floats:
        """As if it came first."""
        return _beyond(_mean(len(self.basis)), _columns(self.term, self.variables))


def effects_of(terms: list[Term], variables: list[Variable]) -> list[Effect]:
    by_name, effects = {each.name: each for each in variables}, []
    earlier = _mean(len(variables[0].values))
    for term in terms:
        own = tuple(by_name[name] for name in term)
        effects.append(Effect(term, own, _beyond(earlier, _columns(term, own))))
        earlier = np.hstack([earlier, effects[-1].basis])
    return effects


def _mean(count: int) -> Floats:
    return np.full((count, 1), count**-0.5)


def _columns(term: Term, variables: tuple[Variable, ...]) -> Floats:
    """One for each group, of length 1: the product of the quantities within it, and 0 outside."""
    count = len(variables[0].values)
    product, codes = np.ones(count), np.zeros(count, int)
    for each in variables:
        if each.is_numeric:
            product = product * each.values / np.abs(each.values).max()
        else:
            own = np.unique(each.values, return_inverse=True)[1]
            codes = np.unique(codes * count + own, return_inverse=True)[1]
    if (groups := codes.max() + 1) > (most := min(MOST_GROUPS, MOST_CELLS // count)):
        raise RequestError(f"{title_of(term)} has {groups:,} groups; the limit is {most:,}")
    columns = np.zeros((count, groups))
    columns[np.arange(count), codes] = product
    return np.asarray(columns / np.maximum(np.linalg.norm(columns, axis=0), ROUNDING))


def _beyond(earlier: Floats, columns: Floats) -> Floats:
    for _ in range(2):  # The second pass removes what rounding left of the first.
        columns = columns - earlier @ (earlier.T @ columns)
    directions, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(directions[:, lengths > ROUNDING])
