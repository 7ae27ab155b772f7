"""The settings of each preset. Lengths are frame pixels; eyes are 64 of them apart."""

from dataclasses import dataclass

from workbench.training.stages.aam import AamPlan
from workbench.training.stages.asm import AsmPlan
from workbench.training.stages.hough import SearchPlan

REGRESSION_STEPS = (7.0, 5.0, 3.5, 2.0)
# Only many faces leave a further stage something to learn.
MANY_FACES = 1500
REGRESSION_STEPS_FOR_MANY = (7.0, 5.0, 3.5, 2.0, 2.0)
# A base model's vote is already close, and so is voting on the trunk.
REGRESSION_STEPS_AFTER_BASE = (3.5, 2.0)
TRUNK_STEPS = (8.0, 4.0)
TRUNK_SEARCH = SearchPlan(covariance_scale=0.4)
CONFIDENCE_STEP = 2.0


@dataclass(frozen=True)
class Preset:
    filter_steps: tuple[float, ...]  # a voting level for each; none: one level of the paper's SVMs
    hough: SearchPlan
    clm: SearchPlan
    aam: AamPlan
    outer_asm: AsmPlan
    classic_asm: AsmPlan
    second_opinions: bool = True  # in place of an AAM or ASM that earns no trust


_OUTER_ASM = AsmPlan(
    steps=(5.0, 3.0, 1.8),
    length=7,
    width=7,
    search=(3, 11),
    modes=24,
    iterations=2,
    softness=20.0,
    covariance_scale=3.0,
    slide=1.5,
)
_CLASSIC_ASM = AsmPlan(
    steps=(3.0, 2.3, 1.7, 1.3, 1.0),
    length=11,
    width=1,
    search=(1, 13),
    modes=10,
    iterations=3,
    softness=3.0,
    covariance_scale=5.0,
    slide=5.0,
)

PRESETS = {
    "default": Preset(
        filter_steps=(3.5, 2.0, 1.2),
        hough=SearchPlan(),
        clm=SearchPlan(side=13),
        aam=AamPlan(),
        outer_asm=_OUTER_ASM,
        classic_asm=_CLASSIC_ASM,
    ),
    "paper": Preset(
        filter_steps=(),
        hough=SearchPlan(side=25, last_focus=4.0, penalties=(1e-4,)),
        clm=SearchPlan(side=13, last_focus=4.0),
        aam=AamPlan(
            grey=True, scales=((4.0, 4.0), (2.0, 2.0)), iterations=10, covariance_scale=80.0
        ),
        outer_asm=_OUTER_ASM,
        classic_asm=_CLASSIC_ASM,
        second_opinions=False,
    ),
}
