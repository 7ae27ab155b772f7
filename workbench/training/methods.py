"""The seven methods, as lists over the same few stages."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.asm import Align
from workbench.core.model import Model
from workbench.core.regression import Regression
from workbench.training.hough import add_clm, add_hough
from workbench.training.parts import Parts
from workbench.training.presets import REGRESSION_STEPS, REGRESSION_STEPS_AFTER_BASE
from workbench.training.regression import add_regression
from workbench.training.rehearsal import Draft, Folded
from workbench.training.transfer import add_base_vote

# Held-out views for a method that learns no trust, only how large its errors are.
BASELINE_VIEWS = 40
# After the votes, the AAM and the ASM start close: a few iterations at their finest scale do.
POLISH_ITERATIONS = 3
SVM_CLM_PASSES = 3


def _add_voting(draft: Draft, parts: Parts) -> None:
    for number, experts in enumerate(parts.experts, 1):
        add_hough(draft, f"Voting {number}", experts, parts.shapes, parts.votes, parts.preset.hough)


def _add_outer_start(draft: Draft, parts: Parts, with_modes: bool) -> None:
    if outer := parts.data.scheme.outer:
        stages = {
            fold: Align(shape, np.array(outer, dtype=np.intp), with_modes)
            for fold, shape in parts.shapes.items()
        }
        draft.add("Outer start", stages)


def combined(parts: Parts, base: tuple[Model, Floats] | None) -> tuple[Draft, Folded[Regression]]:
    """The method, and its last regression stage. `base` is a model and its anchors in our frame."""
    draft = Draft(parts.rehearsal, learns_trust=True)
    if base:
        parts.announce("Base vote")
        add_base_vote(draft, *base)
    for number, step in enumerate(REGRESSION_STEPS_AFTER_BASE if base else REGRESSION_STEPS, 1):
        parts.announce(title := f"Regression {number}")
        last = add_regression(draft, title, parts.bank, step, parts.regression_size, parts.rng)
    _add_voting(draft, parts)
    parts.announce("AAM and ASM")
    for title, stages in (("AAM inner", parts.inner_aam), ("ASM outer", parts.outer_asm)):
        if stages:
            polish = {
                fold: replace(stage, scales=stage.scales[-1:], iterations=POLISH_ITERATIONS)
                for fold, stage in stages.items()
            }
            draft.add(title, polish)
    return draft, last


def _hough(parts: Parts) -> Draft:
    draft = Draft(parts.rehearsal, learns_trust=True)
    _add_voting(draft, parts)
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
    passes = 1 if parts.preset.filter_steps else SVM_CLM_PASSES
    for number, experts in enumerate(parts.experts * passes, 1):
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
