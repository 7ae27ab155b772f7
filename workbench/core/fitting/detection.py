"""From a detector's guesses to one fit for each real object. A face is one kind of object."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from workbench.core.fitting.fit import Fit, Role, Step, StepDetails
from workbench.core.shape.geometry import is_same_object

Guess = TypeVar("Guess")


@dataclass(frozen=True, eq=False)
class Found:
    fit: Fit
    evidence: float  # on the detector's own scale, above 0


class Detector(Protocol[Guess]):
    """Searches one photo for one model's objects."""

    # In a row, after which a search's weaker guesses are not examined: before and after a find.
    most_failures: tuple[int, int]
    further_share: float  # of the best object's evidence, which any other needs

    def searches(self, found: Sequence[Found]) -> Iterator[Iterator[Guess]]:
        """Each search's guesses, the best first. `found` grows meanwhile, and may end it all."""

    def examined(self, guess: Guess) -> Found | None:
        """The fit that a guess leads to, if an object is there."""

    def details(self) -> StepDetails:
        """The first search's map `found`, and its guesses' `anchors`."""


def detect(detector: Detector[Guess], known: Sequence[Fit] = ()) -> list[Fit]:
    """The most confident first. Time is saved by passing over `known` objects."""
    found = [Found(fit, np.inf) for fit in known]
    for guesses in detector.searches(found):
        failures = 0
        for guess in guesses:
            new = detector.examined(guess)
            found += [new] if new else []
            if (failures := 0 if new else failures + 1) >= detector.most_failures[bool(found)]:
                break
    ranked, kept = sorted(found[len(known) :], key=lambda each: -each.evidence), list[Fit]()
    for each in ranked:
        is_new = not any(is_same_object(each.fit.points, other.points) for other in kept)
        if is_new and each.evidence > detector.further_share * ranked[0].evidence:
            kept.append(each.fit)
    return sorted(kept, key=lambda fit: -fit.confidence)


def search_step(detector: Detector[Guess], size: int) -> Step:
    """To put before a trace. It places none of the `size` points."""
    nowhere = np.full((size, 2), np.nan)
    return Step(
        "finder", "Finder", 0, nowhere, np.ones(size), detector.details, Role.FINDER, ("found",)
    )
