"""What a measure is. `analysis/measures.py` takes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from workbench.core.errors import WorkbenchError
from workbench.core.stored import stored

# For each kind, the fewest and the most places; a ratio has two measures in their stead.
PLACES = {"distance": (2, 2), "angle": (3, 3), "length": (2, 10_000), "area": (3, 10_000)}
RATIO = "ratio"


@stored("measure")
@dataclass(frozen=True)
class Measure:
    kind: str  # one of PLACES, or RATIO
    places: tuple[tuple[int, ...], ...] = ()  # each is the centre of its points
    terms: tuple[str, ...] = ()  # of a ratio: the measures above and below the line
    note: str = ""  # its definition in words, and its source

    def __post_init__(self) -> None:
        if self.kind == RATIO:
            if len(self.terms) != 2:
                raise WorkbenchError("a ratio names two measures")
            return
        fewest, most = PLACES[self.kind]
        if not (fewest <= len(self.places) <= most and all(self.places)):
            count = f"{fewest}" if fewest == most else f"{fewest} to {most:,}"
            raise WorkbenchError(f"{self.kind} takes {count} places, each with a point or more")

    @property
    def points(self) -> tuple[int, ...]:
        return tuple(index for place in self.places for index in place)


def check_ratios(measures: Mapping[str, Measure]) -> None:
    for name, measure in measures.items():
        for term in measure.terms:
            if term not in measures or measures[term].kind == RATIO:
                fault = "is itself a ratio" if term in measures else "is no measure"
                raise WorkbenchError(f"the ratio {name!r} names {term!r}, which {fault}")


def measures_among(
    measures: Mapping[str, Measure], kept: Sequence[int | None]
) -> dict[str, Measure]:
    """Those that need no other points than `kept`, which are numbered anew in that order."""
    numbers = {index: number for number, index in enumerate(kept)}
    return without_broken_ratios(
        {
            name: replace(each, places=tuple(tuple(numbers[i] for i in p) for p in each.places))
            for name, each in measures.items()
            if numbers.keys() >= set(each.points)
        }
    )


def without_broken_ratios(measures: Mapping[str, Measure]) -> dict[str, Measure]:
    return {name: each for name, each in measures.items() if measures.keys() >= set(each.terms)}
