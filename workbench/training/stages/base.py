"""Trains the first stages of a model that builds on a base."""

from dataclasses import replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.model import Model
from workbench.core.scheme import Scheme
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.core.shape.geometry import Similarity, lengths, radius
from workbench.core.shape.measurements import LOCATED, PLACED
from workbench.core.stages.base import BaseConfidence, BaseFit, Offsets, SchemeMapping
from workbench.io.detection import find_faces
from workbench.training.confidence import failure_of, log_error_deviation, stated_errors
from workbench.training.covariance import upright_mirror, with_mirrors
from workbench.training.cross_validation import CrossValidation, Folded, PipelineBuilder
from workbench.training.data.augmentation import AugmentedView
from workbench.training.data.samples import TrainingSet
from workbench.training.familiarity import train_familiarity
from workbench.training.mapping import PENALTIES, train_mapping, train_offsets
from workbench.training.threads import shared

SURVEYED_FACES = 6
# Of a base point's say in one of ours, and frame pixels between them: past these they are one.
SHARED_WEIGHT, SHARED_DISTANCE = 0.8, 2.5
LEAST_DEVIATION = 0.15  # few examples understate how far stated errors can be off


def slimmed(base: Model) -> Model:
    """What a new model takes from its base: every stage that moves its default method's points."""
    method = base.pipelines[DEFAULT_METHOD]
    moving = tuple(each for each in method.stages if not each.is_second_opinion)
    return replace(
        base,
        info=replace(base.info, image_hashes=()),
        pipelines={DEFAULT_METHOD: replace(method, stages=moving)},
        confidence=base.confidence_of(method),
        appearance=None,
    )


def find_base_anchors(data: TrainingSet, base: Model) -> Floats | None:
    """Where the base's anchors usually lie in our frame; None if it sees no faces here."""
    found = []
    for sample in data.samples[:: -(-len(data.samples) // SURVEYED_FACES)]:
        anchors = data.scheme.anchors_of(sample.points)
        try:  # most face schemes are anchored on the eyes, as the base is
            fits = [base.fit(sample.pyramid, anchors)]
        except WorkbenchError:
            fits = []
        if not fits or fits[0].presence < 0.5:
            fits = find_faces(sample.pyramid, base, settings=FitSettings(quick=True))
        centre = sample.points.mean(axis=0)
        near = [f for f in fits if lengths(f.points.mean(axis=0) - centre) < 1.5 * radius(f.points)]
        if near:
            to_frame = Similarity.between(anchors, data.frame.anchors)
            found.append(to_frame(base.scheme.anchors_of(near[0].points)))
    return np.median(found, axis=0) if found else None


def _pairs(
    validation: CrossValidation, fold: int | None, placed: Floats, scheme: Scheme
) -> tuple[Floats, Floats]:
    """Points of a scheme that were placed on the views outside a fold, and the true points."""
    used, own = np.array([view.fold != fold for view in validation.views]), validation.data.scheme
    theirs, ours = placed[used], validation.truth[used]
    if upright_mirror(own) and upright_mirror(scheme) and len(placed) == validation.face_count:
        return with_mirrors(theirs, scheme), with_mirrors(ours, own)
    return theirs, ours


def add_base_fit(builder: PipelineBuilder, base: Model, base_anchors: Floats) -> Folded[BaseFit]:
    validation, mean = builder.validation, builder.mean
    scheme, error = validation.data.scheme, LOCATED
    if is_same := scheme.has_points_of(base.scheme):
        base_anchors, error = validation.data.frame.anchors, PLACED
    unmapped = SchemeMapping(base.shape.mean, mean, np.empty(0))
    nothing = np.zeros(len(mean), np.intp)
    draft = BaseFit(base, base_anchors, error, unmapped, nothing, nothing > 0)

    def base_points(view: AugmentedView) -> Floats:
        view.memo[base] = result = draft.result(validation.context(view))
        view.forget_others()
        return view.to_image.inverse(result.points)

    found = np.array(list(shared(base_points, validation.views)))

    def trained(fold: int | None) -> BaseFit:
        faces = len({view.sample for view in validation.views if view.fold != fold})
        mapping = train_mapping(*_pairs(validation, fold, found, base.scheme), base, scheme, faces)
        weights = mapping.weights[::2, ::2]
        leads = weights.argmax(axis=0)
        is_near = lengths(mapping.base_mean[leads] - mapping.mean) < SHARED_DISTANCE
        is_shared = is_same | (is_near & (weights.max(axis=0) > SHARED_WEIGHT))
        mapping = replace(mapping, weights=mapping.weights.astype(np.float32))
        return replace(draft, mapping=mapping, leads=leads, is_shared=is_shared)

    stages = validation.each_fold_at_once(trained)
    builder.add("Base vote", stages, in_full=True)
    doubts = np.array([view.memo[base].doubt for view in validation.views]) if is_same else None
    builder.limit_to_familiar(train_familiarity(builder, doubts), doubts)
    return stages


def add_offsets(builder: PipelineBuilder) -> None:
    validation, placed = builder.validation, builder.points
    choices = validation.each_fold_at_once(
        lambda fold: train_offsets(*_pairs(validation, fold, placed, validation.data.scheme))
    )

    def stages(choice: int) -> Folded[Offsets]:
        return {
            fold: Offsets(replace(each[choice], weights=each[choice].weights.astype(np.float32)))
            for fold, each in choices.items()
        }

    def error(choice: int) -> float:
        return validation.mean_error(builder.anchored(builder.proposals_of(stages(choice))))

    best = min(range(len(PENALTIES)), key=error) if validation.is_held_out else -1
    builder.add("Offsets", stages(best))


def inherited_confidence(
    builder: PipelineBuilder, stages: Folded[BaseFit]
) -> Folded[BaseConfidence]:
    drafts = {fold: BaseConfidence(each, failure_of(builder), 1.0) for fold, each in stages.items()}
    real = lengths(builder.points - builder.validation.truth).mean(axis=1)
    deviation = log_error_deviation(real, stated_errors(builder, drafts).mean(axis=1))
    deviation = max(deviation, LEAST_DEVIATION)
    return {fold: replace(each, log_error_deviation=deviation) for fold, each in drafts.items()}
