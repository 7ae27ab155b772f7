"""Markdown tables, with each figure beside the figure to reach."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.evaluation.metrics import known_mean

ERROR_NOTE = "Errors are means, in % of the distance between the true anchors."


@dataclass(frozen=True)
class Goal:
    most: float | None = None
    least: float | None = None
    unit: str = ""

    def __str__(self) -> str:
        if self.least is None:
            return f"at most {self.most:g}{self.unit}"
        if self.most is None:
            return f"at least {self.least:g}{self.unit}"
        return f"{self.least:g} to {self.most:g}{self.unit}"

    def is_met_by(self, value: float) -> bool:
        """Never by NaN."""
        low_enough = self.most is None or value <= self.most
        return bool(low_enough and (self.least is None or value >= self.least))


# Of `combined` from true anchors, trained on the whole set and nothing else.
ERROR_GOALS = {
    "300w": Goal(3.9),
    "imm": Goal(5.0),
    "bioid": Goal(2.6),
    "london": Goal(3.2),
    "flywings": Goal(0.5),
}


def figure(value: float, goal: Goal | None = None, decimals: int = 2, unit: str = "") -> str:
    text = "none" if np.isnan(value) else f"{value:.{decimals}f}{goal.unit if goal else unit}"
    if goal is None:
        return text
    return f"{text} ({goal}: {'met' if goal.is_met_by(value) else '**missed**'})"


def mean_error(errors: Floats, goal: Goal | None = None) -> str:
    """A face without a fit is NaN. It is counted in the cell, and the goal is then missed."""
    mean, failed = float(known_mean(errors)), int(np.isnan(errors).sum())
    if not failed:
        return figure(mean, goal)
    return f"{figure(mean)}, and {failed} not fitted" + (f" ({goal}: **missed**)" if goal else "")


def found_share(errors: Floats, goal: Goal | None = None) -> str:
    return figure(100 * float(np.mean(~np.isnan(errors))), goal, 1, "%")


def print_table(title: str, rows: Iterable[Mapping[str, object]], note: str = "") -> None:
    """The rows' keys are the headings. A table with no rows is left out."""
    rows = list(rows)
    if not rows:
        return
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    cells = [[str(row.get(heading, "")) for heading in headings] for row in rows]
    lines = [f"| {' | '.join(line)} |" for line in (headings, ["---"] * len(headings), *cells)]
    print(
        "\n\n".join(filter(None, (f"### {title}", "\n".join(lines), note))), end="\n\n", flush=True
    )
