"""What leads a model's default method. This is the one place where models differ."""

import math
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.fitting.confidence import Confidence
from workbench.core.fitting.pipeline import Pipeline
from workbench.core.model import Model
from workbench.core.networks.object_finder import ObjectFinder
from workbench.core.networks.reader import FaceReader
from workbench.core.networks.trunk import Trunk
from workbench.core.shape.geometry import carried
from workbench.core.stages.base import BaseFit
from workbench.io.models.files import OPEN_MODEL, load_model
from workbench.io.models.trunk import CREDIT
from workbench.training.cross_validation import Folded, PipelineBuilder
from workbench.training.data.samples import TrainingSet
from workbench.training.methods import Task, add_voting, local_stages, two_steps
from workbench.training.object_finder import train_object_finder
from workbench.training.options import TrainingOptions
from workbench.training.parts import Needs, Parts
from workbench.training.stages import base, learned

FACES_TO_BEAT_THE_TRUNK = 50
TRUST_AFTER_A_BASE = 0.1
FEW_SPECIMENS = 7
SURE_VARIANCES = ((3, 15), (30.0, 0.0))  # by the number of examples


@dataclass(eq=False)
class Recipe:
    """From the examples alone. The other recipes start from something that knows more."""

    data: TrainingSet
    options: TrainingOptions
    eyes: Floats | None  # (2, 2) in the frame, where the examples are faces that a finder knows

    def inherited(self) -> Model | None:
        """The model whose terms and credits this one takes on."""
        return None

    def credit(self) -> str:
        return ""

    def needs(self) -> Needs:
        return Needs()

    def tasks(self, builder: PipelineBuilder, parts: Parts) -> list[Task]:
        return local_stages(builder, parts)

    def confidence(self, builder: PipelineBuilder, parts: Parts) -> Folded[Confidence] | None:
        """The default method's own, where its first stage can tell more than local experts."""
        return None

    def pipeline(self, builder: PipelineBuilder, parts: Parts) -> Pipeline:
        return builder.method()

    def finder(self, builder: PipelineBuilder, parts: Parts) -> FaceReader | ObjectFinder | None:
        return None


@dataclass(eq=False)
class OnTrunk(Recipe):
    trunk: Trunk

    def credit(self) -> str:
        return CREDIT

    def needs(self) -> Needs:
        count = len(self.data.samples)
        needs = Needs(True, count < FACES_TO_BEAT_THE_TRUNK, trunk=self.trunk)
        if self.data.scheme.face:
            return needs
        # A few specimens say little of how others vary, and that is what people set out to measure.
        sure = float(np.interp(count, *SURE_VARIANCES))
        return replace(needs, sure_variance=sure, follows_closely=count <= FEW_SPECIMENS)

    def tasks(self, builder: PipelineBuilder, parts: Parts) -> list[Task]:
        lead = ("Learned experts", lambda: add_voting(builder, parts, parts.trunk_levels))
        return [lead, *local_stages(builder, parts)]

    def finder(self, builder: PipelineBuilder, parts: Parts) -> ObjectFinder | None:
        if self.eyes is not None or not parts.trunk_experts:
            return None
        finder = train_object_finder(builder, parts.trunk_experts, parts.rng)
        mirrored = self.options.mirrored and self.data.scheme.is_handed
        poses = finder.poses.widened(turn=math.pi * self.options.any_turn, mirrored=mirrored)
        return replace(finder, poses=poses)


@dataclass(eq=False)
class OnBase(Recipe):
    base: Model
    base_anchors: Floats  # (2, 2) in the frame
    _stages: Folded[BaseFit] = field(default_factory=dict)

    def inherited(self) -> Model:
        return self.base

    def needs(self) -> Needs:
        return Needs(few_views=True, short_way=True, stretch=False)

    def tasks(self, builder: PipelineBuilder, parts: Parts) -> list[Task]:
        def lead() -> None:
            self._stages = base.add_base_fit(builder, base.slimmed(self.base), self.base_anchors)
            builder.usual_trust = TRUST_AFTER_A_BASE
            base.add_offsets(builder)

        return [("Base vote", lead), *local_stages(builder, parts)]

    def confidence(self, builder: PipelineBuilder, parts: Parts) -> Folded[Confidence]:
        return base.inherited_confidence(builder, self._stages)

    def finder(self, builder: PipelineBuilder, parts: Parts) -> FaceReader | ObjectFinder | None:
        return None if self.base.has_taught_finder else self.base.finder


@dataclass(eq=False)
class OnNetworks(Recipe):
    networks: learned.Networks

    def needs(self) -> Needs:
        return Needs(short_way=True)

    def tasks(self, builder: PipelineBuilder, parts: Parts) -> list[Task]:
        def second_opinions() -> None:
            for title, stages in two_steps(parts):
                builder.add_second_opinion(title, stages)

        fine = partial(learned.add_fine_level, builder, parts, self.networks.reader)
        return [
            ("Wide level", partial(learned.add_wide_level, builder, self.networks)),
            *(("Fine levels", partial(fine, *steps)) for steps in learned.FINE_STEPS),
            ("AAM and ASM", second_opinions),
        ]

    def confidence(self, builder: PipelineBuilder, parts: Parts) -> Folded[Confidence]:
        return learned.train_reading_confidence(builder, self.networks.reader, parts.rng)

    def pipeline(self, builder: PipelineBuilder, parts: Parts) -> Pipeline:
        return learned.with_wider_covariance(builder, parts.rng)

    def finder(self, builder: PipelineBuilder, parts: Parts) -> FaceReader:
        return self.networks.reader


def choose_recipe(data: TrainingSet, options: TrainingOptions) -> Recipe:
    if options.networks:
        return OnNetworks(data, options, None, options.networks)
    offered, eyes = options.base_for(data.scheme), None
    if offered and (anchors := base.find_base_anchors(data, offered)) is not None:
        theirs = offered.frame.anchors
        eyes = carried(theirs if offered.eyes is None else offered.eyes, theirs, anchors)
        return OnBase(data, options, eyes, offered, anchors)
    if data.scheme.face:
        eyes = base.find_base_anchors(data, load_model(OPEN_MODEL))
    trunk = options.obtain_trunk()
    return OnTrunk(data, options, eyes, trunk) if trunk else Recipe(data, options, eyes)
