"""Searching a photo with the finder network, and checking what it proposes."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.fitting.confidence import logistic
from workbench.core.fitting.detection import Candidate
from workbench.core.fitting.fit import Role, Step, StepDetails
from workbench.core.model import Model, anchor_fault
from workbench.core.networks.finder import SCALE_STEP, EyeVotes, Finder, elected, face_map
from workbench.core.pyramid import Pyramid
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.core.shape.measurements import UNMEASURED

# The photo's mean side in pixels: for the first search, for turned ones, and for the finest.
USUAL_SIDE, TURNED_SIDE, LARGEST_SIDE = 440, 250, 1500
LARGEST_SCALE = 0.7
# Eyes that are fewer pixels apart than this in a search suggest still smaller faces nearby.
SMALL_EYES = 12
# Log odds: the finder's for any face, for one beside a sure face, and with the fit's added.
LEAST_SCORE, LEAST_FURTHER_SCORE, LEAST_EVIDENCE = -1.5, 1.0, 3.0
SURE = logistic(9.0)
FIRST_LOOK_MARGIN = 5.0
MOST_FAILURES = 4  # in one search, after which weaker proposals are not examined


def scale_for(pyramid: Pyramid, side: float) -> float:
    return min(LARGEST_SCALE, side / math.sqrt(math.prod(pyramid.image.shape[:2])))


def examined(model: Model, pyramid: Pyramid, eyes: Floats, score: float) -> Candidate | None:
    """The fit near (2, 2) proposed eyes, if with the finder's score it makes a face likely."""
    if anchor_fault(eyes, pyramid):
        return None
    pipeline = model.pipelines[DEFAULT_METHOD]
    context = model.context(pyramid, eyes, {}, (), FitSettings(), UNMEASURED)
    estimate = pipeline.run(context)
    points = context.features.to_image(estimate.points)
    if anchor_fault(anchors := model.scheme.anchors_of(points), pyramid):
        return None
    # The second look, from better anchors, may need the network again. Most failures are spared it.
    second, confidence = context.features.at(model.frame, anchors), model.confidence_of(pipeline)
    for features, margin in ((context.features, FIRST_LOOK_MARGIN), (second, 0)):
        _, presence = confidence.assess(features, estimate, context.hidden)
        if (evidence := score + _log_odds(presence)) < LEAST_EVIDENCE - margin:
            return None
    return Candidate(points, anchors, logistic(evidence))


def network_candidates(
    pyramid: Pyramid, model: Model, known: Sequence[Candidate] = ()
) -> Iterator[Candidate]:
    """Each as soon as it is found, while its responses are remembered. A face may come twice."""
    finder = model.finder
    assert isinstance(finder, Finder)
    found = list(known)

    def search(scans: list[EyeVotes]) -> Iterator[Candidate]:
        failures = 0
        for eyes, score in elected(scans, LEAST_SCORE):
            sure = [each for each in found if each.presence > SURE]
            if failures == MOST_FAILURES or (sure and score < LEAST_FURTHER_SCORE):
                return
            if any(each.covers(eyes.mean(axis=0)) for each in sure):
                continue
            if new := examined(model, pyramid, eyes, score):
                found.append(new)
                yield new
            else:
                failures += 1

    def may_hold_smaller() -> bool:
        return min((math.dist(*each.anchors) for each in found), default=0) * scale < SMALL_EYES

    yield from search(finder.scan(pyramid, scale := scale_for(pyramid, USUAL_SIDE)))
    for turns in (1, 3, 2):
        if not any(each.presence > SURE for each in found):
            turned = finder.scan(pyramid, scale_for(pyramid, TURNED_SIDE), quarter_turns=turns)
            yield from search(turned)
    while scale < 0.8 * (limit := scale_for(pyramid, LARGEST_SIDE)) and may_hold_smaller():
        scale = min(scale * SCALE_STEP, limit)
        yield from search(finder.scan(pyramid, scale, coarsest=scale))


def _log_odds(chance: float) -> float:
    return math.log((chance + 1e-9) / (1 - chance + 1e-9))


def finder_step(finder: Finder, pyramid: Pyramid, size: int) -> Step:
    """The first search of a photo, to put before a trace. It places none of the `size` points."""
    nowhere = np.full((size, 2), np.nan)

    def details() -> StepDetails:
        scans = finder.scan(pyramid, scale_for(pyramid, USUAL_SIDE))
        eyes = np.array([pair for pair, _ in elected(scans, LEAST_SCORE)]).reshape(-1, 2, 2)
        return StepDetails(nowhere, {"found": face_map(scans)} if scans else {}, {"anchors": eyes})

    return Step("finder", "Finder", 0, nowhere, np.ones(size), details, Role.FINDER, ("found",))
