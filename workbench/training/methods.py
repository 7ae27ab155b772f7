"""The seven methods, as lists over the same few stages."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from workbench.core.aam import Aam
from workbench.core.arrays import Floats
from workbench.core.asm import Align, Asm
from workbench.core.model import Model
from workbench.core.regression import Regression
from workbench.training.hough import Level, add_clm, add_hough
from workbench.training.parts import Parts
from workbench.training.regression import add_regression
from workbench.training.rehearsal import Draft, Folded
from workbench.training.transfer import add_base_vote

# Held-out views for a method that learns no trust, only how large its errors are.
BASELINE_VIEWS = 40
# After the regression vote each stage starts close: few iterations, at its finest scale, do.
POLISH_ITERATIONS = 2
SVM_CLM_PASSES = 3

Iterated = TypeVar("Iterated", Aam, Asm)


def _add_voting(draft: Draft, parts: Parts, levels: tuple[Level, ...]) -> None:
    for number, level in enumerate(levels, 1):
        add_hough(draft, f"Voting {number}", level, parts.votes, parts.preset.hough)


def _add_outer_start(draft: Draft, parts: Parts, with_modes: bool) -> None:
    if outer := parts.data.scheme.outer:
        stages = {
            fold: Align(shape, np.array(outer, dtype=np.intp), with_modes)
            for fold, shape in parts.shapes.items()
        }
        draft.add("Outer start", stages)


def _polishing(stages: Folded[Iterated]) -> Folded[Iterated]:
    return {
        fold: replace(stage, scales=stage.scales[-1:], iterations=POLISH_ITERATIONS)
        for fold, stage in stages.items()
    }


def combined(parts: Parts, base: tuple[Model, Floats] | None) -> tuple[Draft, Folded[Regression]]:
    """The method, and its last regression stage. `base` is a model and its anchors in our frame."""
    draft = Draft(parts.rehearsal, learns_trust=True)
    if base:
        parts.announce("Base vote")
        add_base_vote(draft, *base)
    for number, step in enumerate(parts.regression_steps, 1):
        parts.announce(title := f"Regression {number}")
        last = add_regression(draft, title, parts.bank, step, parts.regression_size, parts.rng)
    _add_voting(draft, parts, tuple(level.in_rounds(POLISH_ITERATIONS) for level in parts.levels))
    parts.announce("AAM and ASM")
    if parts.inner_aam:
        draft.add("AAM inner", _polishing(parts.inner_aam))
    if parts.outer_asm:
        draft.add("ASM outer", _polishing(parts.outer_asm))
    return draft, last


def _hough(parts: Parts) -> Draft:
    draft = Draft(parts.rehearsal, learns_trust=True)
    # From the anchors alone the way is long, so the coarsest level runs twice.
    _add_voting(draft, parts, parts.levels[:1] * bool(parts.preset.filter_steps) + parts.levels)
    return draft


def _baseline(parts: Parts) -> Draft:
    return Draft(parts.rehearsal.first(max(BASELINE_VIEWS, len(parts.data.samples) // 10)), False)


def _two_step(parts: Parts) -> Draft | None:
    if not parts.inner_aam:
        return None
    draft = _baseline(parts)
    draft.add("AAM inner", parts.inner_aam)
    _add_outer_start(draft, parts, with_modes=False)
    if parts.outer_asm:
        draft.add("ASM outer", parts.outer_asm)
    return draft


def _clm(parts: Parts) -> Draft:
    draft = _baseline(parts)
    repeats = 1 if parts.preset.filter_steps else SVM_CLM_PASSES - 1
    for number, experts in enumerate(parts.experts[:1] * repeats + parts.experts, 1):
        add_clm(draft, f"CLM {number}", experts, parts.shapes, parts.preset.clm)
    return draft


def _asm(parts: Parts) -> Draft:
    draft = _baseline(parts)
    draft.add("ASM", parts.classic_asm)
    return draft


def _aam(parts: Parts) -> Draft | None:
    if not parts.whole_aam:
        return None
    draft = _baseline(parts)
    draft.add("AAM", parts.whole_aam)
    return draft


def _progressive_aam(parts: Parts) -> Draft | None:
    if not parts.inner_aam or not parts.whole_aam:
        return None
    draft = _baseline(parts)
    draft.add("AAM inner", parts.inner_aam)
    _add_outer_start(draft, parts, with_modes=True)
    draft.add("AAM whole", parts.whole_aam)
    return draft


# A method gives None for a scheme that cannot have it, such as an AAM over points in a line.
OTHER_METHODS: dict[str, Callable[[Parts], Draft | None]] = {
    "hough": _hough,
    "two-step": _two_step,
    "clm": _clm,
    "asm": _asm,
    "aam": _aam,
    "progressive-aam": _progressive_aam,
}
