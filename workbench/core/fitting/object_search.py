"""Searching a photo for a taught object, and checking each proposal with a fit."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.fitting.arguments import anchor_fault
from workbench.core.fitting.detection import Found
from workbench.core.fitting.fit import Maps, StepDetails
from workbench.core.model import Model
from workbench.core.networks.object_finder import ObjectFinder, Poses, Scan, Sighted
from workbench.core.networks.trunk import interpolated
from workbench.core.pyramid import Pyramid
from workbench.core.settings import DEFAULT_METHOD, FitSettings
from workbench.core.shape.geometry import Similarity, is_same_object, lengths, radius

# Few examples understate their range, so a photo that gives nothing is searched once more widely.
WIDER_SIZE, WIDER_TURN = 1.3, math.pi / 6
# A scan of more pixels is not turned in that search. In the first, it is made only if nothing is
# found without it, or something that is at most so many times as large as what it looks for.
MOST_CHEAP_PIXELS, NEIGHBOURS_SIZE = 150_000, 2.6
# Of the least evidence: a first fit that falls below it is not worth a second.
HOPELESS = 0.85
# Beside a sure object, another needs this share of its vote and of its evidence.
FURTHER_SHARE = 0.65
MAP_SIDE = 96


@dataclass(frozen=True, eq=False)
class ObjectDetector:
    model: Model
    finder: ObjectFinder
    photo: Pyramid
    method: str
    settings: FitSettings

    most_failures = (3, 3)
    further_share = FURTHER_SHARE

    @property
    def _poses(self) -> Poses:
        mirrored = self.model.allows_mirror_images(self.settings)
        return self.finder.poses.widened(turn=math.pi * self.settings.any_turn, mirrored=mirrored)

    def searches(self, found: Sequence[Found]) -> Iterator[Iterator[Sighted]]:
        finder, photo, poses = self.finder, self.photo, self._poses
        usual = list(finder.scans(photo, poses))
        least_step = math.sqrt(math.prod(photo.image.shape[:2]) / MOST_CHEAP_PIXELS)
        sizes = sorted({size for size, _, _ in usual}, reverse=True)
        dear = [size for size in sizes[1:] if finder.step(size) < least_step]
        yield self._guesses([each for each in usual if each[0] not in dear], found)
        for size in dear:
            smallest = min((radius(each.fit.points) for each in found), default=0)
            if smallest < NEIGHBOURS_SIZE * finder.step(size) * radius(finder.shape):
                yield self._guesses([each for each in usual if each[0] == size], found)
        if not found:
            wider = [
                (size, turns, mirrored)
                for size, turns, mirrored in finder.scans(
                    photo, poses.widened(WIDER_SIZE, WIDER_TURN)
                )
                if (size, turns, mirrored) not in usual
                and (not turns or finder.step(size) > least_step)
            ]
            yield self._guesses(wider, found)

    def _guesses(
        self, due: list[tuple[int, int, bool]], found: Sequence[Found]
    ) -> Iterator[Sighted]:
        tried: list[Sighted] = []
        for sighted in self.finder.elected([self.finder.scan(self.photo, *each) for each in due]):
            if found and tried and sighted.vote < FURTHER_SHARE * tried[0].vote:
                return
            # A rival for the same place is examined too, unless its vote is clearly worse.
            rivals = [each for each in tried if is_same_object(each.points, sighted.points)]
            if not any(_repeats(sighted, each) for each in rivals):
                tried.append(sighted)
                yield sighted

    def examined(self, guess: Sighted) -> Found | None:
        """The fit in the frame that a first fit gives."""
        model, finder, photo, anchors = self.model, self.finder, self.photo, guess.anchors
        for least in (HOPELESS * finder.least_evidence, finder.least_evidence):
            if anchor_fault(anchors, photo):
                return None
            fit = model.fit(photo, anchors, mirrored=guess.mirrored)
            features = model.features(photo, anchors, fit.mirrored)
            responses = finder.experts.score(features, features.to_image.inverse(fit.points))
            if (evidence := (guess.vote + float(responses.mean())) / 2) < least:
                return None
            anchors = model.scheme.anchors_of(fit.points)
        of_fitting = replace(self.settings, any_turn=False, mirrored=False, smooth=True)
        if (self.method, of_fitting) != (DEFAULT_METHOD, FitSettings()):
            fit = model.fit(
                photo, fit.anchors, None, self.method, settings=self.settings, mirrored=fit.mirrored
            )
        return Found(fit, evidence)

    def details(self) -> StepDetails:
        finder, nowhere = self.finder, np.full((self.model.scheme.size, 2), np.nan)
        scans = [finder.scan(self.photo, *each) for each in finder.scans(self.photo, self._poses)]
        kept: list[Sighted] = []
        for each in finder.elected(scans):
            kept += [] if any(is_same_object(each.points, at.points) for at in kept) else [each]
        arrays = {"anchors": np.array([each.anchors for each in kept]).reshape(-1, 2, 2)}
        if not scans:
            return StepDetails(nowhere, {}, arrays)
        responses, votes, to_image = _on_one_grid(scans, self.photo)
        maps = {
            "found": Maps(votes / votes.max(initial=2 * finder.least_vote), to_image[None]),
            "response": Maps(responses, np.tile(to_image, (len(responses), 1, 1)), finder.voters),
        }
        return StepDetails(nowhere, maps, arrays)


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
