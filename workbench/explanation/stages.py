"""A trace as its stages, and the step that stands for each kind of map."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from workbench.core.arrays import Mask
from workbench.core.errors import WorkbenchError
from workbench.core.fitting.fit import FUSED_MAPS, Fit, Role, Step
from workbench.explanation.maps import FUSED


def trace_of(fit: Fit) -> tuple[Step, ...]:
    if fit.trace is None:
        raise WorkbenchError("this fit has no trace: make it with trace=True")
    return fit.trace


def stage_ends(trace: Sequence[Step]) -> list[Step]:
    """The last iteration of each stage."""
    return [step for step, after in pairwise(trace) if after.iteration == 0] + [*trace[-1:]]


def laid_out(fit: Fit) -> Fit:
    """With each stage's maps made now, rather than when they are first looked at."""
    for step in stage_ends(trace_of(fit)):
        _ = step.maps
    return fit


def step_with(trace: Sequence[Step], name: str) -> Step | None:
    """The step whose maps of this name tell most about the result.

    The three maps of a vote are taken together from its first level, which is the widest, and
    chooses among the peaks. Any other map is taken from the last step that has it.
    """
    ends = [step for step in stage_ends(trace) if name in step.map_names]
    if name in FUSED_MAPS:
        ends.sort(key=lambda step: (step.role is not Role.WIDE, FUSED not in step.map_names))
        return next(iter(ends), None)
    return ends[-1] if ends else None


def fitted_points(step: Step) -> Mask:
    """(n,) the points on which the step has an opinion; it passes the others on as they came."""
    owners = (maps.indices for maps in step.maps.values() if maps.indices is not None)
    own = np.zeros(len(step.points), bool)
    own[next(owners, step.arrays.get("indices", slice(None)))] = True
    return own
