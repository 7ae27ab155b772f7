"""What makes a term's result doubtful, in sentences that name it."""

from collections.abc import Iterator
from itertools import islice, product
from math import prod

import numpy as np

from workbench.analysis.anova.design import Effect
from workbench.analysis.anova.formula import Name
from workbench.analysis.groups import JOINT
from workbench.analysis.specimens import PLACED, Specimens
from workbench.io.text import listed

MOST_NAMED = 12
MUCH_OVERLAP = 0.5  # of a term's own variation, the share that earlier terms hold
# Who placed the points goes with a term if that explains so much of it, and hardly by chance.
LEAST_SHARE, CHANCE = 0.1, 0.05


def confounds_of(effects: list[Effect], specimens: Specimens) -> Iterator[str]:
    for number, effect in enumerate(effects):
        yield from _groups_of_one(effect, specimens)
        if len(effect.term) == 1:
            yield from _overlap(effect, effects[:number])
        else:
            yield from _lacking_combinations(effect, effects[:number])
        yield from _placing(effect, specimens)
    yield from _repeats(effects, specimens)


def _groups_of_one(effect: Effect, specimens: Specimens) -> Iterator[str]:
    if len(effect.factors) == len(effect.term):
        names, rows, counts = np.unique(effect.groups, return_index=True, return_counts=True)
        pairs = zip(names[counts == 1], rows[counts == 1], strict=True)
        if alone := [f"{name} ({specimens.titles[row]})" for name, row in pairs]:
            yield (
                f"Under {effect.title}, a group of one specimen shows nothing of how that group"
                f" varies: {listed(alone, MOST_NAMED)}."
            )


def _overlap(effect: Effect, earlier: list[Effect]) -> Iterator[str]:
    if not earlier:
        return
    own, left = effect.own_basis, effect.basis.shape[1]
    shares = np.array([np.sum((each.basis.T @ own) ** 2) / own.shape[1] for each in earlier])
    much = shares >= shares.max() / 4
    others = " and ".join(
        each.title for each, is_much in zip(earlier, much, strict=True) if is_much
    )
    if not left:
        yield (
            f"{effect.title} is confounded with {others}, so it cannot be tested. Whatever is found"
            f" for {others} may as well be due to {effect.title}."
        )
    elif left < own.shape[1]:
        yield (
            f"{effect.title} is partly confounded with {others}, and keeps {left} of its"
            f" {own.shape[1]} degrees of freedom. What they share counts for {others}."
        )
    elif shares.sum() > MUCH_OVERLAP:
        yield (
            f"{effect.title} is largely confounded with {others} ({shares.sum():.0%} of its"
            f" variation). What they share counts for {others}; try the other order too."
        )


def _lacking_combinations(effect: Effect, earlier: list[Effect]) -> Iterator[str]:
    """A nested term, whose parts do not all come before it, is expected to lack some."""
    levels = [np.unique(each.values).tolist() for each in effect.factors]
    parts, left = [set(each.term) for each in earlier], effect.basis.shape[1]
    is_crossed = all(set(effect.term) - {name} in parts for name in effect.term)
    if left and not (is_crossed and left < prod(len(each) - 1 for each in levels)):
        return
    present = set(effect.groups.tolist())
    absent = (name for name in map(JOINT.join, product(*levels)) if name not in present)
    lacking = ", ".join(islice(absent, MOST_NAMED))
    result = "is tested only in part" if left else "cannot be tested"
    yield (
        f"{effect.title} is confounded with the terms before it, and {result}."
        + f" Combinations without a specimen include {lacking}." * bool(lacking)
    )


def _placing(effect: Effect, specimens: Specimens) -> Iterator[str]:
    by_hand = specimens.by_hand
    if by_hand.all() or not by_hand.any() or Name(PLACED) in effect.term:
        return
    from scipy.special import betainc

    basis = effect.own_basis if len(effect.term) == 1 else effect.basis
    centred, (count, freedoms) = by_hand - by_hand.mean(), basis.shape
    share = min(float(np.sum((centred @ basis) ** 2) / np.sum(centred**2)), 1.0)
    chance = betainc((count - 1 - freedoms) / 2, freedoms / 2, 1 - share)
    if freedoms and share >= LEAST_SHARE and chance < CHANCE:
        groups = effect.groups
        counts = [
            f"{by_hand[groups == name].sum():,} of {np.sum(groups == name):,} in {name or 'all'}"
            for name in np.unique(groups)
        ]
        yield (
            f"Placing by hand or by the model is confounded with {effect.title}, and may show as a"
            f" difference of shape. Placed by hand: {listed(counts, MOST_NAMED)}. Place all alike,"
            f" or put the term {PLACED} first."
        )


def _repeats(effects: list[Effect], specimens: Specimens) -> Iterator[str]:
    pairs = zip(specimens.places, specimens.faces, strict=True)
    subjects = [name for place, face in pairs if (name := face.subject_in(place.path))]
    tested = {name.column for effect in effects for name in effect.term}
    if len(set(subjects)) < len(subjects) and not tested & {"subject", "track"}:
        yield (
            f"{len(subjects):,} specimens show only {len(set(subjects)):,} subjects or tracks. The"
            " test takes each as independent, so its p values may be too small."
        )
