"""The trained parts that the methods share. Each is trained once, when it is first asked for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.core.networks.trunk import Trunk, TrunkExperts
from workbench.core.shape.measurements import PLACED, ROUGH
from workbench.core.shape.shape_model import ShapeModel
from workbench.core.stages.hough.response import Experts, FilterExperts
from workbench.core.stages.hough.voting import AnchorVotes
from workbench.core.stages.regression import Regression
from workbench.core.stages.two_step.aam import Aam
from workbench.core.stages.two_step.asm import Asm
from workbench.training.cross_validation import (
    LEAST_VIEWS,
    CrossValidation,
    Folded,
    PipelineBuilder,
)
from workbench.training.data.augmentation import Augmentation, AugmentationRanges, AugmentedDataset
from workbench.training.data.samples import TrainingSet
from workbench.training.presets import (
    CONFIDENCE_STEP,
    MANY_FACES,
    REGRESSION_STEPS,
    REGRESSION_STEPS_AFTER_BASE,
    REGRESSION_STEPS_FOR_MANY,
    TRUNK_SEARCH,
    TRUNK_STEPS,
    Preset,
)
from workbench.training.shapes import train_shape_model
from workbench.training.stages.aam import train_aam
from workbench.training.stages.asm import train_asm
from workbench.training.stages.experts import train_filters, train_svms
from workbench.training.stages.heads import train_trunk_experts
from workbench.training.stages.hough import Level, SearchPlan, train_level, train_votes
from workbench.training.stages.regression import (
    FACES_FOR_A_NETWORK,
    RegressionSize,
    train_regression,
)
from workbench.training.threads import shared

SHAPE_MODES = 70
# The mean and the modes of an appearance model add up to its faces again, and with fewer people
# than this they can be recognised at any but its coarsest scale.
PEOPLE_TO_HIDE_AMONG, PRIVATE_SCALES = 15, ((5.0, 6.0),)
# The most that the log of a face's height, in eye distances, varies among frontal portraits.
FRONTAL_HEIGHT_SPREAD = 0.065
# How far a person's drag or the finder leaves the anchors; each view draws one.
ANCHOR_ERRORS = (0.3, 0.3, 0.3, 0.6, 1.2, 1.2, 2.5)
# The same for a quick click or the finder, on held-out objects.
ROUGH_VIEWS = 2.0


def _stretch_for(data: TrainingSet) -> float:
    """A small set with turned heads has too few of them, so its faces are stretched to look so."""
    if not data.scheme.face or len(data.samples) >= FACES_FOR_A_NETWORK:
        return 0.0
    spread = float(np.log(data.shapes()[..., 1].std(axis=1) + 1e-6).std())
    return spread if spread > FRONTAL_HEIGHT_SPREAD else 0.0


@dataclass(frozen=True)
class Needs:
    """What a recipe's first stages leave to the others."""

    few_views: bool = False  # after learned features they only polish, which takes fewer
    short_way: bool = False  # so the coarse regressions are left out
    stretch: bool = True  # nothing else knows turned heads
    trunk: Trunk | None = None
    sure_variance: float = 0.0  # of the default method's last levels: see `LocalSearch`
    # The finest level has the last word. An AAM or ASM after it would bring the mean shape back.
    follows_closely: bool = False


class Parts:
    def __init__(
        self, data: TrainingSet, preset: Preset, rng: np.random.Generator, needs: Needs
    ) -> None:
        self.data, self.preset, self.rng, self.trunk = data, preset, rng, needs.trunk
        self.needs = needs
        # The eyes are a sure guide to a face. The anchors of other objects only say where to look.
        self.anchor_error = PLACED if data.scheme.face else ROUGH
        rough = (Augmentation(ROUGH_VIEWS), ROUGH, LEAST_VIEWS)
        self.validation = CrossValidation.of(data, rng, *(() if data.scheme.face else rough))
        count = len(data.samples)
        of_each = 3 if data.needs_few_views else 6
        fewest = 40 + of_each * count if needs.few_views else 100 + 8 * count
        views = int(np.clip(3 * count, min(fewest, 360), 10000))
        own_steps = REGRESSION_STEPS_FOR_MANY if count > MANY_FACES else REGRESSION_STEPS
        self.regression_steps = REGRESSION_STEPS_AFTER_BASE if needs.short_way else own_steps
        is_private = data.scheme.face and data.people < PEOPLE_TO_HIDE_AMONG
        self._aam_plan = replace(preset.aam, scales=PRIVATE_SCALES) if is_private else preset.aam
        steps = tuple({*self.regression_steps, *preset.filter_steps, *dict(self._aam_plan.scales)})
        bend = float(np.interp(count, (100, 2000), (4.0, 2.0)))
        ranges = AugmentationRanges(
            ANCHOR_ERRORS, bend, 0.1, _stretch_for(data) if needs.stretch else 0.0
        )
        self.dataset = AugmentedDataset(data, views, ranges, steps, self._seed())
        self.regression_size = RegressionSize.for_faces(count)
        self.regression: Folded[Regression] = {}  # the latest
        self._filters: dict[float, Folded[FilterExperts]] = {}

    def _seed(self) -> int:
        return int(self.rng.integers(2**32))

    @cached_property
    def shapes(self) -> Folded[ShapeModel]:
        return self.validation.each_fold_at_once(
            lambda fold: train_shape_model(self.data.shapes(fold), SHAPE_MODES)
        )

    @cached_property
    def votes(self) -> Folded[AnchorVotes]:
        return train_votes(self.validation, self.rng)

    def next_regression(self, builder: PipelineBuilder, step: float) -> Folded[Regression]:
        """On the errors that the builder still makes."""
        size = self.regression_size
        self.regression = train_regression(builder, self.dataset, step, size, self.rng)
        return self.regression

    def filters(self, step: float = CONFIDENCE_STEP) -> Folded[FilterExperts]:
        if step not in self._filters:
            self._filters[step] = train_filters(self.validation, self.dataset, step, self.rng)
        return self._filters[step]

    @cached_property
    def trunk_experts(self) -> Folded[TrunkExperts] | None:
        if self.trunk is None:
            return None
        experts = train_trunk_experts(self.validation, self.trunk, TRUNK_STEPS[0], self.rng)
        list(shared(experts[None].read, self.validation.views))
        return experts

    @cached_property
    def trunk_levels(self) -> tuple[Level, ...]:
        if (experts := self.trunk_experts) is None:
            return ()
        return tuple(
            self._level(
                {fold: replace(each, step=step) for fold, each in experts.items()}, TRUNK_SEARCH
            )
            for step in TRUNK_STEPS
        )

    @cached_property
    def experts(self) -> tuple[Folded[Experts], ...]:
        """For each voting level, coarse to fine."""
        return tuple(map(self.filters, self.preset.filter_steps)) or (
            train_svms(self.validation, self.dataset, self.rng),
        )

    @cached_property
    def levels(self) -> tuple[Level, ...]:
        return tuple(self._level(each, self.preset.hough) for each in self.experts)

    def _level(self, experts: Folded[Experts], plan: SearchPlan) -> Level:
        return train_level(self.validation, experts, self.shapes, self.votes, plan, self.rng)

    @cached_property
    def inner_aam(self) -> Folded[Aam] | None:
        return train_aam(self.validation, self.dataset, self.data.scheme.inner, self._aam_plan)

    @cached_property
    def whole_aam(self) -> Folded[Aam] | None:
        if not self.data.scheme.outer:
            return self.inner_aam
        every = tuple(range(self.data.scheme.size))
        return train_aam(self.validation, self.dataset, every, self._aam_plan)

    @cached_property
    def outer_asm(self) -> Folded[Asm] | None:
        if not (outer := self.data.scheme.outer):
            return None
        return train_asm(self.validation, self.dataset, outer, self.shapes, self.preset.outer_asm)

    @cached_property
    def classic_asm(self) -> Folded[Asm]:
        every = tuple(range(self.data.scheme.size))
        return train_asm(self.validation, self.dataset, every, self.shapes, self.preset.classic_asm)
