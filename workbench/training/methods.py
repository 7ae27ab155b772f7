"""The seven methods, as lists over the same few stages."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from workbench.core.stages.two_step.asm import Align
from workbench.training.cross_validation import Folded, PipelineBuilder
from workbench.training.parts import Parts
from workbench.training.stages.hough import Level, add_clm, add_hough

# Held-out views for a method that learns no trust, only how large its errors are.
BASELINE_VIEWS = 40
# After the regression vote each stage starts close, so few iterations do.
POLISH_ITERATIONS = 2
SVM_CLM_PASSES = 3

# A piece of a training run, with the title under which its progress is told.
Task = tuple[str, Callable[[], object]]


def add_voting(builder: PipelineBuilder, parts: Parts, levels: tuple[Level, ...]) -> None:
    for level in levels:
        add_hough(builder, builder.numbered("Voting"), level, parts.votes, parts.preset.hough)


def _add_outer_start(builder: PipelineBuilder, parts: Parts, with_modes: bool) -> None:
    if outer := parts.data.scheme.outer:
        stages = {
            fold: Align(shape, np.array(outer, dtype=np.intp), with_modes)
            for fold, shape in parts.shapes.items()
        }
        builder.add("Outer start", stages)


def local_stages(builder: PipelineBuilder, parts: Parts) -> list[Task]:
    """What the default method learns from the examples, after a recipe's first stages."""

    def regression(title: str, step: float) -> None:
        builder.add(title, parts.next_regression(builder, step))

    def voting() -> None:
        needs, levels = parts.needs, parts.levels[bool(parts.trunk_levels) :]
        *coarser, finest = (
            each.searching(POLISH_ITERATIONS, needs.sure_variance) for each in levels
        )
        add_voting(builder, parts, tuple(coarser))
        builder.usual_trust = 1.0 if needs.follows_closely else builder.usual_trust
        add_voting(builder, parts, (finest,))

    def two_step() -> None:
        for title, stages in two_steps(parts):
            opinion = stages if parts.preset.second_opinions else None
            if opinion and parts.needs.follows_closely:
                builder.add_second_opinion(title, opinion)
                continue
            polishing = {k: replace(s, iterations=POLISH_ITERATIONS) for k, s in stages.items()}
            builder.add(title, polishing, second_opinion=opinion)

    steps = {f"Regression {number}": step for number, step in enumerate(parts.regression_steps, 1)}
    return [
        *((title, partial(regression, title, step)) for title, step in steps.items()),
        *(("Local experts", partial(parts.filters, step)) for step in parts.preset.filter_steps),
        ("Voting", voting),
        ("AAM and ASM", two_step),
    ]


def two_steps(parts: Parts) -> list[tuple[str, Folded[Any]]]:
    """The AAM and the ASM at their finest scales, since in the default method they start close."""
    both: dict[str, Folded[Any] | None] = {
        "AAM inner": parts.inner_aam,
        "ASM outer": parts.outer_asm,
    }
    return [
        (title, {fold: replace(each, scales=each.scales[-1:]) for fold, each in stages.items()})
        for title, stages in both.items()
        if stages
    ]


def _hough(parts: Parts) -> PipelineBuilder:
    builder = PipelineBuilder(parts.validation, learns_trust=True)
    # From the anchors alone the way is long, so the coarsest level runs twice, or the trunk leads.
    first = parts.trunk_levels or parts.levels[:1] * bool(parts.preset.filter_steps)
    add_voting(builder, parts, first + parts.levels)
    return builder


def _baseline(parts: Parts) -> PipelineBuilder:
    validation = parts.validation
    if validation.is_held_out:
        validation = validation.one_of_each()
    return PipelineBuilder(
        validation.first(max(BASELINE_VIEWS, len(parts.data.samples) // 10)), False
    )


def _two_step(parts: Parts) -> PipelineBuilder | None:
    if not parts.inner_aam:
        return None
    builder = _baseline(parts)
    builder.add("AAM inner", parts.inner_aam)
    _add_outer_start(builder, parts, with_modes=False)
    if parts.outer_asm:
        builder.add("ASM outer", parts.outer_asm)
    return builder


def _clm(parts: Parts) -> PipelineBuilder:
    builder = _baseline(parts)
    repeats = 1 if parts.preset.filter_steps else SVM_CLM_PASSES - 1
    for number, experts in enumerate(parts.experts[:1] * repeats + parts.experts, 1):
        add_clm(builder, f"CLM {number}", experts, parts.shapes, parts.preset.clm)
    return builder


def _asm(parts: Parts) -> PipelineBuilder:
    builder = _baseline(parts)
    builder.add("ASM", parts.classic_asm)
    return builder


def _aam(parts: Parts) -> PipelineBuilder | None:
    if not parts.whole_aam:
        return None
    builder = _baseline(parts)
    builder.add("AAM", parts.whole_aam)
    return builder


def _progressive_aam(parts: Parts) -> PipelineBuilder | None:
    if not parts.inner_aam or not parts.whole_aam:
        return None
    builder = _baseline(parts)
    builder.add("AAM inner", parts.inner_aam)
    _add_outer_start(builder, parts, with_modes=True)
    builder.add("AAM whole", parts.whole_aam)
    return builder


# A method gives None for a scheme that cannot have it, such as an AAM over points in a line.
OTHER_METHODS: dict[str, Callable[[Parts], PipelineBuilder | None]] = {
    "hough": _hough,
    "two-step": _two_step,
    "clm": _clm,
    "asm": _asm,
    "aam": _aam,
    "progressive-aam": _progressive_aam,
}
