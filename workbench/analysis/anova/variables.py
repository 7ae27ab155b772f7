"""A column as a test takes it: as numbers if all its values are, and otherwise as groups."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from workbench.analysis.anova.formula import Name
from workbench.analysis.groups import is_blank
from workbench.analysis.shapes import ShapeAnalysis
from workbench.core.arrays import Array, Floats, Mask
from workbench.io.errors import RequestError
from workbench.io.formats.tables.spreadsheet import may_be_thousands, ungrouped
from workbench.io.text import listed, quoted

SIZE, USERS_SIZE = "size", "size_column"
# With so few whole numbers, a column may well hold the codes of groups.
FEW_CODES = 12
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Variable:
    name: Name
    values: Array  # (k,) numbers, NaN where missing; or the names of groups, empty where missing

    @property
    def is_numeric(self) -> bool:
        return bool(self.values.dtype.kind == "f")

    @property
    def missing(self) -> Mask:
        return np.asarray(np.isnan(self.values) if self.is_numeric else self.values == "")

    def only(self, which: Mask) -> "Variable":
        return replace(self, values=self.values[which])

    @property
    def remarks(self) -> list[str]:
        distinct = np.unique(self.values).tolist()
        if self.is_numeric:
            if 2 < len(distinct) <= FEW_CODES and all(value.is_integer() for value in distinct):
                return [
                    f"{self.name} is taken as a quantity. If its numbers name groups, write"
                    f" factor({self.name})."
                ]
            return []
        spellings = defaultdict(list)
        for value in distinct:
            spellings[value.casefold()].append(value)
        alike = [" and ".join(each) for each in spellings.values() if len(each) > 1]
        warning = f"Groups of {self.name} that differ only in letter case are kept apart"
        return [f"{warning}: {listed(alike)}."] if alike else []


def testable_columns(analysis: ShapeAnalysis) -> list[str]:
    specimens = analysis.specimens
    filled = (name for name in specimens.column_names if any(specimens.column(name)))
    return [SIZE, *(USERS_SIZE if name == SIZE else name for name in filled)]


def variable_of(analysis: ShapeAnalysis, name: Name) -> Variable:
    if name.column == SIZE:
        if name.function:
            raise RequestError(f"{SIZE} is log centroid size already; write just {SIZE}")
        return Variable(name, analysis.log_sizes)
    specimens = analysis.specimens
    is_renamed = name.column == USERS_SIZE and SIZE in specimens.column_names
    cells = specimens.column(SIZE if is_renamed else name.column)
    cells = ["" if is_blank(cell) else cell.strip() for cell in cells]
    are_names = name.function == "factor" or name.column in ("subject", "track", "folder", "id")
    numbers = None if are_names else _numbers(name.column, cells)
    if name.function == "log":
        if numbers is None or (numbers <= 0).any():
            raise RequestError(f"{name} needs numbers above 0")
        numbers = np.log(numbers)
    return Variable(name, np.array(cells) if numbers is None else numbers)


def _numbers(column: str, cells: list[str]) -> Floats | None:
    words = {cell: ungrouped(cell.replace("−", "-")) for cell in dict.fromkeys(cells) if cell}
    others = [cell for cell, word in words.items() if not _NUMBER.fullmatch(word)]
    if others and len(words) > 4 * len(others):
        raise RequestError(
            f"{column} holds numbers, but also {listed([*map(quoted, others)])}; correct that, or"
            f" write factor({column}) if it names groups"
        )
    if others:
        return None
    marked = [word for word in words.values() if "," in word]
    if marked and len(marked) < len(words) and all(map(may_be_thousands, marked)):
        raise RequestError(
            f"{quoted(marked[0])} under {column} may have decimals or thousands; write the column"
            " without thousands separators, and with decimal points"
        )
    return np.array([float(words[c].replace(",", ".")) if c else math.nan for c in cells])
