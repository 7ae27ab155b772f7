"""Searching a photo for a taught object, and checking each proposal with a fit."""

import math
from dataclasses import replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.fitting.fit import Fit, Maps, Role, Step, StepDetails
from workbench.core.model import Model, anchor_fault
from workbench.core.networks.object_finder import ObjectFinder, Poses, Scan, Sighted
from workbench.core.networks.trunk import interpolated
from workbench.core.pyramid import Pyramid
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.core.shape.geometry import Similarity, lengths, radius

MOST_FAILURES = 3  # in a row, after which weaker proposals are not examined
# Few examples understate their range, so a photo that gives nothing is searched once more widely.
WIDER_SIZE, WIDER_TURN = 1.3, math.pi / 6
MOST_TURNED_PIXELS = 150_000  # in a scan of that search
# Of the least evidence: a first fit that falls below it is not worth a second.
HOPELESS = 0.85
SAME_OBJECT = 1.5  # standard deviations of the points
# Beside a sure object, another needs this share of its vote and of its evidence.
FURTHER_SHARE = 0.65
MAP_SIDE = 96


def _poses(model: Model, finder: ObjectFinder, settings: FitSettings) -> Poses:
    mirrored = model.allows_mirror_images(settings)
    return finder.poses.widened(turn=math.pi * settings.any_turn, mirrored=mirrored)


def _is_same(one: Floats, other: Floats) -> bool:
    """Whether either's centre lies among the other's points: a second fit may be turned."""
    apart = one.mean(axis=0) - other.mean(axis=0)
    spreads = (
        np.cov(each.T, bias=True) + (0.15 * radius(each)) ** 2 * np.eye(2) for each in (one, other)
    )
    return any(apart @ np.linalg.solve(spread, apart) < SAME_OBJECT**2 for spread in spreads)


def examined(
    model: Model, finder: ObjectFinder, pyramid: Pyramid, sighted: Sighted
) -> tuple[Fit, float] | None:
    """The fit in the frame that a first fit gives, and the evidence for it."""
    anchors = sighted.anchors
    for least in (HOPELESS * finder.least_evidence, finder.least_evidence):
        if anchor_fault(anchors, pyramid):
            return None
        fit = model.fit(pyramid, anchors, mirrored=sighted.mirrored)
        features = model.context(
            pyramid, anchors, {}, (), FitSettings(), mirrored=fit.mirrored
        ).features
        responses = finder.experts.score(features, features.to_image.inverse(fit.points))
        if (evidence := (sighted.vote + float(responses.mean())) / 2) < least:
            return None
        anchors = model.scheme.anchors_of(fit.points)
    return fit, evidence


def find_objects(
    pyramid: Pyramid, model: Model, finder: ObjectFinder, method: str, settings: FitSettings
) -> list[Fit]:
    poses, found = _poses(model, finder, settings), list[tuple[Fit, float]]()
    usual = list(finder.scans(pyramid, poses))
    least_step = math.sqrt(math.prod(pyramid.image.shape[:2]) / MOST_TURNED_PIXELS)
    wider = [
        (size, turns, mirrored)
        for size, turns, mirrored in finder.scans(pyramid, poses.widened(WIDER_SIZE, WIDER_TURN))
        if (size, turns, mirrored) not in usual and (not turns or finder.step(size) > least_step)
    ]
    for due in (usual, wider):
        failures, tried = 0, list[Sighted]()
        for sighted in finder.elected([finder.scan(pyramid, *each) for each in due]):
            if failures == MOST_FAILURES or (
                found and sighted.vote < FURTHER_SHARE * tried[0].vote
            ):
                break
            # A rival for the same place is examined too, unless its vote is clearly worse.
            rivals = [each for each in tried if _is_same(each.points, sighted.points)]
            if any(_repeats(sighted, each) for each in rivals):
                continue
            tried.append(sighted)
            result = examined(model, finder, pyramid, sighted)
            failures = 0 if result else failures + 1
            found += [result] if result else []
        if found:
            break
    kept: list[Fit] = []
    found.sort(key=lambda each: -each[1])
    for fit, evidence in found:
        if evidence > FURTHER_SHARE * found[0][1] and not any(
            _is_same(fit.points, other.points) for other in kept
        ):
            kept.append(fit)
    of_fitting = replace(settings, any_turn=False, mirrored=False, smooth=True)
    if (method, of_fitting) == (DEFAULT_METHOD, FitSettings()):
        return kept
    return [
        model.fit(pyramid, fit.anchors, None, method, settings=settings, mirrored=fit.mirrored)
        for fit in kept
    ]


def _repeats(sighted: Sighted, better: Sighted) -> bool:
    is_alike = lengths(sighted.points - better.points).mean() < 0.35 * radius(better.points)
    return bool(is_alike or sighted.vote < 0.8 * better.vote)


def _on_one_grid(scans: list[Scan], pyramid: Pyramid) -> tuple[Floats, Floats, Floats]:
    """The best responses and votes of all scans, and the (2, 3) place of their grid."""
    step = max(pyramid.image.shape[:2]) / MAP_SIDE
    to_image = Similarity(complex(step), complex(step - 1, step - 1) / 2)
    rows, columns = np.ceil(np.array(pyramid.image.shape[:2]) / step).astype(int)
    places = to_image(np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1))
    best = np.zeros(1, np.float32)
    for scan in scans:
        cells = np.dstack([scan.votes, scan.responses.transpose(1, 2, 0)])
        best = np.maximum(best, interpolated(cells, scan.to_image.inverse(places)))
    maps = best.transpose(2, 0, 1)
    return maps[1:], maps[:1], to_image.matrix


def object_finder_step(
    model: Model, finder: ObjectFinder, pyramid: Pyramid, settings: FitSettings
) -> Step:
    """The first search of a photo, to put before a trace. It places no point."""
    nowhere = np.full((model.scheme.size, 2), np.nan)

    def details() -> StepDetails:
        due = finder.scans(pyramid, _poses(model, finder, settings))
        scans = [finder.scan(pyramid, *each) for each in due]
        kept: list[Sighted] = []
        for each in finder.elected(scans):
            kept += [] if any(_is_same(each.points, other.points) for other in kept) else [each]
        arrays = {"anchors": np.array([each.anchors for each in kept]).reshape(-1, 2, 2)}
        if not scans:
            return StepDetails(nowhere, {}, arrays)
        responses, votes, to_image = _on_one_grid(scans, pyramid)
        maps = {
            "found": Maps(votes / votes.max(initial=2 * finder.least_vote), to_image[None]),
            "response": Maps(responses, np.tile(to_image, (len(responses), 1, 1)), finder.voters),
        }
        return StepDetails(nowhere, maps, arrays)

    return Step(
        "finder", "Finder", 0, nowhere, np.ones(len(nowhere)), details, Role.FINDER, ("found",)
    )
