"""The order that came out, beside what a paper claims."""

from collections.abc import Mapping, Sequence
from itertools import groupby


def claim_row(
    preset: str, measure: str, values: Mapping[str, float], winner: str, losers: Sequence[str]
) -> dict[str, object]:
    """The paper claims that the winner's value is below each loser's."""
    ranked = groupby(sorted(values, key=values.__getitem__), key=values.__getitem__)
    unbeaten = [name for name in losers if not values[winner] < values[name]]
    return {
        "Preset": preset,
        "Measure": measure,
        "Order, best first": " < ".join(" = ".join(names) for _, names in ranked),
        "The paper": f"{winner} beats {' and '.join(losers)}",
        "Outcome": f"**differs**: it does not beat {' or '.join(unbeaten)}"
        if unbeaten
        else "agrees",
    }
