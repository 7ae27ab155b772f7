"""Learns to place a new scheme's points from those that a base model fits."""

from dataclasses import replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.model import Model
from workbench.core.settings import DEFAULT_METHOD
from workbench.core.shape.geometry import Similarity, lengths, radius
from workbench.core.shape.warp import closeness, warp_weights
from workbench.core.stages.base_vote import BaseVote, SchemeMapping, fit_base
from workbench.core.stages.hough.level import HoughLevel
from workbench.core.stages.two_step.aam import Aam
from workbench.core.stages.two_step.asm import Asm
from workbench.io.detection import find_faces
from workbench.training.covariance import upright_mirror, with_mirrors
from workbench.training.cross_validation import CrossValidation, PipelineBuilder
from workbench.training.data.augmentation import AugmentedView
from workbench.training.data.samples import TrainingSet
from workbench.training.threads import shared

SURVEYED_FACES = 6
# In radii of the base shape: how far the warp reaches, and how far a learned correction does.
WARP_REACH, CORRECTION_REACH = 0.8, 0.8
WARP_SMOOTHING = 0.05
PENALTIES = (1e2, 3e2, 1e3, 3e3, 1e4, 1e9)


def slimmed(base: Model) -> Model:
    """What a new model takes from its base: finding faces, the votes and the finest level."""
    method = base.pipelines[DEFAULT_METHOD]
    finest = [each for each in method.stages if isinstance(each.stage, HoughLevel)][-1:]
    votes = [each for each in method.stages if not isinstance(each.stage, HoughLevel | Aam | Asm)]
    pipelines = {DEFAULT_METHOD: replace(method, stages=(*votes, *finest))}
    info = replace(base.info, image_hashes=())
    confidence = base.confidence_of(method)
    return replace(base, info=info, pipelines=pipelines, confidence=confidence, appearance=None)


def find_base_anchors(data: TrainingSet, base: Model) -> Floats | None:
    """Where the base's anchors usually lie in our frame; None if it sees no faces here."""
    found = []
    for sample in data.samples[:: -(-len(data.samples) // SURVEYED_FACES)]:
        anchors = data.scheme.anchors_of(sample.points)
        try:  # most face schemes are anchored on the eyes, as the base is
            fits = [base.fit(sample.pyramid, anchors)]
        except WorkbenchError:
            fits = []
        if not fits or fits[0].confidence < 0.5:
            fits = find_faces(sample.pyramid, base)
        centre = sample.points.mean(axis=0)
        near = [f for f in fits if lengths(f.points.mean(axis=0) - centre) < 1.5 * radius(f.points)]
        if near:
            to_frame = Similarity.between(anchors, data.frame.anchors)
            found.append(to_frame(base.scheme.anchors_of(near[0].points)))
    return np.median(found, axis=0) if found else None


def _train_mappings(base_points: Floats, truth: Floats) -> list[SchemeMapping]:
    """One for each penalty, from (k, m, 2) base points and the (k, n, 2) points that go with them.

    A smooth warp needs no training. Ridge regression corrects it, from the base points nearby.
    """
    usual = base_points.mean(axis=0)
    to_usual = Similarity.between(usual, base_points).inverse
    theirs, ours = to_usual(base_points), to_usual(truth)
    base_mean, mean, size = theirs.mean(axis=0), ours.mean(axis=0), radius(usual)
    warp = np.kron(warp_weights(base_mean, mean, WARP_REACH * size, WARP_SMOOTHING).T, np.eye(2))
    inputs = (theirs - base_mean).reshape(len(ours), -1)
    left = (ours - mean).reshape(len(ours), -1) - inputs @ warp

    near = np.repeat(closeness(mean, base_mean, CORRECTION_REACH * size), 2, axis=1)
    gram, cross = inputs.T @ inputs, (inputs.T @ left).reshape(len(warp), -1, 2)
    corrections = np.zeros((len(PENALTIES), *cross.shape))
    for point, weights in enumerate(near):
        used = np.argsort(weights)[-48:]
        scale = weights[used, None]
        values, vectors = np.linalg.eigh(scale * gram[np.ix_(used, used)] * scale.T)
        turned = vectors.T @ (scale * cross[used, point])
        for correction, penalty in zip(corrections, PENALTIES, strict=True):
            correction[used, point] = scale * (vectors / (values + penalty)) @ turned
    return [SchemeMapping(base_mean, mean, warp + each.reshape(warp.shape)) for each in corrections]


def _mappings_without(
    fold: int | None, validation: CrossValidation, base: Model, found: Floats
) -> list[SchemeMapping]:
    used = np.array([view.fold != fold for view in validation.views])
    theirs, ours, scheme = found[used], validation.truth[used], validation.data.scheme
    if (
        upright_mirror(scheme)
        and upright_mirror(base.scheme)
        and len(found) == validation.face_count
    ):
        theirs, ours = with_mirrors(theirs, base.scheme), with_mirrors(ours, scheme)
    return _train_mappings(theirs, ours)


def add_base_vote(builder: PipelineBuilder, base: Model, base_anchors: Floats) -> None:
    validation = builder.validation

    def base_points(view: AugmentedView) -> Floats:
        points = fit_base(base, view, base_anchors)
        view.forget_others()
        return points

    found = list(shared(base_points, validation.views))
    mappings = validation.each_fold_at_once(
        lambda fold: _mappings_without(fold, validation, base, np.array(found))
    )
    proposals = np.array(
        [
            [mapping.carry(points) for mapping in validation.unseen_by(view, mappings)]
            for view, points in zip(validation.views, found, strict=True)
        ]
    ).swapaxes(0, 1)
    errors = [validation.mean_error(builder.anchored(each)) for each in proposals]
    best = int(np.argmin(errors)) if validation.is_held_out else -1
    stages = {fold: BaseVote(base, base_anchors, each[best]) for fold, each in mappings.items()}
    builder.add("Base vote", stages, list(proposals[best]))
